"""`prbot flaky`: the tests that come and go on a branch."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bot.cli.common import config_option

if TYPE_CHECKING:
    from bot.replies.builds import Link
    from bot.triage.trends import Flake

_SHOWN = 30
_STRIP = 30


@click.command()
@click.argument("repository", metavar="OWNER/REPO")
@config_option
@click.option("--branch", help="The branch to look at.  [default: the repository's default branch]")
@click.option("--builds", type=click.IntRange(2, 100), default=50, show_default=True, help="Builds of each job.")
@click.option("--json", "as_json", is_flag=True, help="Print every such test, as one JSON object.")
def flaky(repository: str, config: Path, branch: str | None, builds: int, as_json: bool) -> None:
    """Rank the tests that come and go on the base branch.

    A test counts if one failure of it has come and gone twice, or if it failed and passed on one commit.
    """
    from bot import parallel
    from bot.ci import Job
    from bot.cli.open_archive import open_archive
    from bot.features.why.evidence import read_branch
    from bot.features.why.reader import read_everything
    from bot.triage.summaries import Detail, Summary, detail_needed, keys_of_failures
    from bot.triage.trends import flakes, rank

    with open_archive(config, repository) as (archive, repo):
        name, memory = branch or archive.services.github.default_branch(repo), archive.memory
        jobs = {key: job for key, job in archive.ci.jobs.items() if job.options.is_for(name)}
        if archive.ci.settings.remember_days:
            read_everything(archive)
            archive.gaps.clear()  # Only the branch's own builds are counted below.

        def history_of(job: Job) -> list[Summary]:
            def latest(keys: Collection[str] = ()) -> list[Summary]:
                return memory.load(memory.find(pull=None, job=job.name, branch=name, former=False, limit=builds), keys)

            state = job.driver.read_branch(name, builds=builds)
            read_branch(archive, job, name, state, builds, Detail.TESTS)
            if (found := latest()) and detail_needed(found) is Detail.LOG:
                read_branch(archive, job, name, state, builds, Detail.LOG)
            return latest(keys_of_failures(found))

        histories = parallel.each(history_of, jobs.values())
    found = [(job, flake) for job, history in zip(jobs, histories, strict=True) for flake in flakes(history)]
    rows = [_row(job, flake, archive.ci.link) for job, flake in sorted(found, key=lambda pair: rank(pair[1]))]
    read, unread = sum(one.read for history in histories for one in history), len(archive.gaps)
    if not read and not unread:
        raise click.ClickException(f"Jenkins has no finished build of {name!r}. Name another branch with --branch.")
    if as_json:
        click.echo(json.dumps({"branch": name, "builds": read, "unread_builds": unread, "tests": rows}, indent=2))
    else:
        click.echo(
            _for_people(rows, f"{read} builds of {name}" + (f" ({unread} more could not be read)" * bool(unread)))
        )


def _row(job: str, flake: "Flake", link: "Link") -> dict[str, Any]:
    from bot.triage.summaries import Seen

    record, marks = flake.record, {Seen.SAME: "F", Seen.OTHER: "f", Seen.PASSED: "."}
    return {
        "job": job,
        "test": flake.test,
        "episodes": len(record.recoveries),
        "failures": len(record.failures),
        "runs": record.runs,
        "history": "".join(marks.get(seen, "-") for _, seen in reversed(record.entries)),
        "evidence": [link(one.path, one.number) for one in record.failures],
    }


def _for_people(rows: list[dict[str, Any]], where: str) -> str:
    if not rows:
        return f"No test comes and goes in {where}."
    lines = [f"Tests that come and go in {where}:", ""]
    for place, row in enumerate(rows[:_SHOWN], 1):
        strip = row["history"][-_STRIP:].replace("F", click.style("F", fg="red"))
        lines += [
            f"{place:>3}. {click.style(row['test'], bold=True)} in {row['job']}",
            f"     {strip}  failed {row['failures']} of {row['runs']} runs, last in {row['evidence'][0]}",
        ]
    if len(rows) > _SHOWN:
        lines.append(f"     and {len(rows) - _SHOWN} more, which --json lists")
    return "\n".join(
        [*lines, "", click.style("Oldest first: F failed, f failed otherwise, . passed, - did not run", dim=True)]
    )
