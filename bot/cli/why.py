"""`prbot why`: the `why` command, in a terminal."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.common import config_option, place
from bot.model import Refused, Thread

if TYPE_CHECKING:
    from bot.replies.builds import Link
    from bot.triage.explanation import Explanation


@click.command()
@click.argument("pull", metavar="OWNER/REPO#N")
@config_option
@click.option("--json", "as_json", is_flag=True, help="Print the failures and the slower tests as one JSON object.")
def why(pull: str, config: Path, as_json: bool) -> None:
    """Say whether a pull request's failed builds are its own doing.

    The pull request's URL works too. Nothing is posted, and no server needs to run.
    """
    name, number = place(pull)
    if not (name and number):
        raise click.BadParameter("write it like acme/app#12.", param_hint="OWNER/REPO#N")

    from rich.console import Console
    from rich.markdown import Markdown

    from bot.cli.open_archive import open_archive
    from bot.context.checks import open_checks
    from bot.features.tracking.citations import with_issues
    from bot.features.why.evidence import explain
    from bot.replies.why import reply
    from bot.state.thread import load_record

    with open_archive(config, name) as (archive, repo):
        services, thread = archive.services, Thread(repo, number)
        try:
            found = services.github.pull(thread)
        except Refused as error:
            if error.status != 404:
                raise
            raise click.ClickException(f"{repo.name} has no pull request {thread.number}.") from None
        ci, revision = archive.ci, load_record(services.store, thread).revision_of(found)
        explanation = explain(archive, thread, lambda: revision, list(ci.jobs))
        explanation = with_issues(services, repo, explanation)
        if not as_json:
            explanation = replace(explanation, checks=open_checks(services, thread, revision.commit))
    if as_json:
        click.echo(json.dumps(_as_data(explanation, ci.link), indent=2))
        _warn(explanation)
        return
    text = reply(explanation, services.handle, ci.settings, ci.link, logs=True, folded=False)
    if sys.stdout.isatty():
        Console().print(Markdown(text, code_theme="ansi_dark", inline_code_theme="ansi_dark"))
    else:
        click.echo(text)


def _as_data(explanation: "Explanation", link: "Link") -> dict[str, object]:
    from bot.replies.why_words import VERDICTS

    failures = [
        {
            "job": job.status.job,
            "build": build.number,
            "test": finding.failure.test_name,
            "verdict": VERDICTS[finding.verdict],
            "tentative": finding.tentative,
            "issue": explanation.issue_of(finding),
            "evidence": [link(one.path, one.number) for one in finding.evidence],
            "excerpt": (test and test.message) or build.excerpt,
        }
        | ({"outdated": job.outdated.value} if job.outdated else {})
        for job in explanation.jobs
        for finding in job.findings
        for build, test in [(finding.failure.build, finding.failure.test)]
    ]
    slower = [{"job": job.status.job} | vars(one) for job in explanation.jobs for one in job.slower]
    return {"failures": failures, "slower": slower}


def _warn(explanation: "Explanation") -> None:
    for job in explanation.jobs:
        if job.status.detail:
            click.echo(f"Warning: {job.status.job}: {job.status.detail}", err=True)
    if explanation.gaps:
        click.echo(f"Warning: {explanation.gaps} of the builds could not be read.", err=True)
