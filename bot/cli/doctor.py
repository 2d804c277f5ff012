"""`prbot doctor`."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.common import config_option, hanging, place, printable

if TYPE_CHECKING:
    from bot.setup.doctor import Report
    from bot.setup.findings import Finding

FEW_REPOS = 5  # With more, only failures and warnings are printed.
_COLOURS = {"ok": "green", "?": "cyan", "warn": "yellow", "FAIL": "red"}


@click.command()
@config_option
@click.option("--repo", metavar="OWNER/REPO", help="Check only this repository.")
@click.option("--all", "everything", is_flag=True, help="Print every line, even with over five repositories.")
def doctor(config: Path, repo: str | None, everything: bool) -> None:
    """Check the credentials, permissions, jobs and labels. Changes nothing.

    The exit status is 1 if any line says FAIL.
    """
    from bot.setup.doctor import THOROUGH, Examination
    from bot.setup.findings import Level

    only, _ = place(repo or "")
    if repo is not None and not only:
        raise click.BadParameter("write OWNER/REPO.", param_hint="--repo")
    examination = Examination(config, only)
    report = examination.report()
    brief = len(report.repos) > FEW_REPOS and not everything
    shown = _problems(report) if brief else report.general | report.repos
    for heading, findings in shown.items():
        click.secho(printable(heading), bold=True)
        for finding in findings:
            _show(finding, examination.secrets.hidden if examination.secrets else [])

    count = Counter(one.level for found in (*report.general.values(), *report.repos.values()) for one in found)
    to_fix, to_consider = (
        sum(one.level is level for found in shown.values() for one in found) for level in (Level.FAIL, Level.WARN)
    )
    if brief:
        click.echo(f"\nIn {len(report.repos)} repositories, {count[Level.OK]} checks passed. --all prints every line.")
    if report.skimmed:
        click.echo(
            f"To spare GitHub's quota, labels, people and a token's reach were checked in the first {THOROUGH} "
            f"repositories, and not in the other {report.skimmed}. --repo checks any one in full."
        )
    verdict = f"Not ready: {to_fix} to fix" if to_fix else "Ready: nothing to fix"
    click.secho(f"\n{verdict}, {to_consider} to consider, {count[Level.UNKNOWN]} not checked (?).", bold=True)
    raise SystemExit(1 if to_fix else 0)


def _problems(report: "Report") -> dict[str, list["Finding"]]:
    """Only the failures and warnings. One that several repositories share appears once, under all their names."""
    from bot.setup.findings import Level, listed

    headings_of = defaultdict(list)
    for heading, findings in (report.general | report.repos).items():
        for finding in findings:
            if finding.level in (Level.WARN, Level.FAIL):
                headings_of[finding].append(heading)
    grouped = defaultdict(list)
    for finding, headings in headings_of.items():
        grouped[listed(headings, FEW_REPOS)].append(finding)
    return grouped


def _show(finding: "Finding", hidden: list[str]) -> None:
    mark = finding.level.value
    click.echo(hanging(click.style(f"  {mark:6}", fg=_COLOURS[mark]), printable(finding.text, hidden), 8))
    if finding.fix:
        word = "Do:  " if mark == "?" else "Fix: "
        click.echo(hanging(" " * 8 + click.style(word, bold=True), printable(finding.fix, hidden), 13))
    for line in finding.snippet:
        click.echo(" " * 15 + printable(line, hidden))
