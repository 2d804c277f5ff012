"""`prbot doctor`."""

from collections import Counter
from pathlib import Path

import click

from bot.cli.common import config_option, hanging, printable


@click.command()
@config_option
def doctor(config: Path) -> None:
    """Check the credentials, permissions, jobs and labels. Changes nothing.

    The exit status is 1 if any line says FAIL.
    """
    from bot.setup.doctor import Examination
    from bot.setup.findings import Level

    colours = {Level.OK: "green", Level.UNKNOWN: "cyan", Level.WARN: "yellow", Level.FAIL: "red"}
    examination = Examination(config)
    report = examination.report()
    hidden = examination.secrets.hidden if examination.secrets else []
    for heading, findings in report.items():
        click.secho(heading, bold=True)
        for finding in findings:
            mark = click.style(f"  {finding.level.value:6}", fg=colours[finding.level])
            click.echo(hanging(mark, printable(finding.text, hidden), 8))
            if finding.fix:
                word = "Do:  " if finding.level is Level.UNKNOWN else "Fix: "
                click.echo(hanging(" " * 8 + click.style(word, bold=True), printable(finding.fix, hidden), 13))
    count = Counter(finding.level for findings in report.values() for finding in findings)
    verdict = f"Not ready: {count[Level.FAIL]} to fix" if count[Level.FAIL] else "Ready: nothing to fix"
    click.secho(f"\n{verdict}, {count[Level.WARN]} to consider, {count[Level.UNKNOWN]} not checked (?).", bold=True)
    raise SystemExit(1 if count[Level.FAIL] else 0)
