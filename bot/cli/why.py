"""`prbot why`: the `why` command, in a terminal."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.common import config_option, place
from bot.model import Refused, Thread

if TYPE_CHECKING:
    from bot.replies.builds import Link
    from bot.replies.why import Explanation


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

    from bot.cli.inquiring import inquiring
    from bot.features.why.evidence import explain
    from bot.replies.why import reply

    with inquiring(config, name) as (archive, repo):
        services, thread = archive.services, Thread(repo, number)
        try:
            found = services.github.pull(thread)
        except Refused as error:
            if error.status != 404:
                raise
            raise click.ClickException(f"{repo.name} has no pull request {thread.number}.") from None
        explanation = explain(archive, thread, lambda: found, list((ci := services.open(repo).ci).jobs))
    if as_json:
        click.echo(json.dumps(_as_data(explanation, archive.server.link), indent=2))
        _warn(explanation)
        return
    text = reply(explanation, services.handle, ci.settings, archive.server.link, logs=True, folded=False)
    if sys.stdout.isatty():
        Console().print(Markdown(text, code_theme="ansi_dark", inline_code_theme="ansi_dark"))
    else:
        click.echo(text)


def _as_data(explanation: "Explanation", link: "Link") -> dict[str, object]:
    failures = [
        {
            "job": account.line.job,
            "build": build.number,
            "test": test.name if test else None,
            "verdict": finding.verdict.value,
            "evidence": [link(one.path, one.number) for one in finding.evidence],
            "excerpt": (test and test.message) or build.excerpt,
        }
        for account in explanation.accounts
        for finding in account.findings
        for build, test in [(finding.fault.build, finding.fault.test)]
    ]
    slower = [{"job": account.line.job} | vars(one) for account in explanation.accounts for one in account.slower]
    return {"failures": failures, "slower": slower}


def _warn(explanation: "Explanation") -> None:
    for account in explanation.accounts:
        if account.line.detail:
            click.echo(f"Warning: {account.line.job}: {account.line.detail}", err=True)
    if explanation.gaps:
        click.echo(f"Warning: {explanation.gaps} of the builds could not be read.", err=True)
