"""`prbot excerpt`: the lines of a build log that explain its failure."""

import json
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from bot.triage import Reading

_TESTS_SHOWN = 10


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a file.")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(readable=False, allow_dash=True))
@click.pass_context
def excerpt(context: click.Context, files: tuple[str, ...], as_json: bool) -> None:
    """Show the lines of each build log that explain its failure.

    A FILE of - is standard input. A log may be gzipped. Needs no configuration and no network.
    """
    from bot.cli.log_files import UnreadableLog, chunks_of
    from bot.triage import read_log

    unread = False
    for file in files:
        try:
            reading = read_log(chunks_of(file))
        except UnreadableLog as error:
            click.echo(f"Error: cannot read {click.format_filename(file)}: {error}.", err=True)
            unread = True
        else:
            click.echo(_as_json(file, reading) if as_json else _for_people(file, reading))
    if unread:
        context.exit(1)


def _fault_name(reading: "Reading") -> str | None:
    from bot.replies.why_words import FAULTS

    return FAULTS[reading.infrastructure].name if reading.infrastructure else None


def _as_json(file: str, reading: "Reading") -> str:
    return json.dumps(
        {
            "file": file,
            "lines": reading.lines,
            "text": reading.text,
            "signature": reading.signature,
            "tests": [failure.name for failure in reading.failures],
            "infrastructure": _fault_name(reading),
            "machine_suspected": reading.machine_suspected,
            "running_test": reading.running_test,
            "has_error": reading.has_error,
            "downstream": [{"name": build.name, "number": build.number} for build in reading.downstream],
            "merge_conflict": reading.merge_conflict,
        }
    )


def _for_people(file: str, reading: "Reading") -> str:
    rows = [click.style("standard input" if file == "-" else click.format_filename(file), bold=True)]
    if not reading.lines:
        return f"{rows[0]}\n  The log holds nothing to show.\n"
    width = len(str(reading.lines[-1])) + 2
    previous = reading.lines[0] - 1
    for number, line in zip(reading.lines, reading.text.split("\n"), strict=True):
        if number > previous + 2:
            rows.append(click.style("⋮".rjust(width), dim=True))
        rows.append(f"{click.style(str(number).rjust(width), fg='cyan')}  {line}")
        previous = number
    rows.append("")
    rows += [f"{click.style('Failed:', fg='red')} {failure.name}" for failure in reading.failures[:_TESTS_SHOWN]]
    if len(reading.failures) > _TESTS_SHOWN:
        rows.append(f"and {len(reading.failures) - _TESTS_SHOWN} more, which --json lists")
    if reading.merge_conflict:
        rows.append(click.style("Jenkins could not merge the pull request.", fg="yellow"))
    if fault := _fault_name(reading):
        rows.append(f"{click.style('Infrastructure:', fg='yellow')} {fault}")
    if reading.machine_suspected:
        rows.append(click.style("There are signs of a fault of the machine or network.", fg="yellow"))
    if reading.running_test:
        rows.append(f"{click.style('Cut short in:', fg='red')} {reading.running_test}")
    for build in reading.downstream[:_TESTS_SHOWN]:
        suffix = f" #{build.number}" if build.number else ""
        rows.append(f"{click.style('Another build failed:', fg='red')} {build.name}{suffix}")
    rows.append(click.style(f"Signature: {reading.signature or 'none, as the log names no cause'}", dim=True))
    return "\n".join([*rows, ""])
