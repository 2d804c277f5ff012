"""`prbot init`."""

import os
import textwrap
from pathlib import Path
from secrets import token_hex
from typing import Any

import click

from bot.cli.common import config_option, printable
from bot.model import Refused, SetupError, Unavailable

_PEM = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("repo", metavar="[OWNER/REPO]", required=False)
@click.option("--jenkins", metavar="URL", help="The Jenkins that builds the repository.")
@click.option("--no-jenkins", is_flag=True, help="Set up a bot for labels only.")
@click.option("--project", multiple=True, metavar="PATH", help="A multibranch project. Repeatable.  [default: found]")
@click.option("--name", metavar="HANDLE", help="What commands mention: an account that the project owns.")
@click.option("--url", metavar="URL", help="Where GitHub will reach the bot.")
@click.option("--create-app", is_flag=True, help="Create a GitHub App, through a page for your browser.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="PORT", help="That page's port, for ssh -L.")
@click.option("--admin", multiple=True, metavar="WHO", help="A login or org/team that may do everything. Repeatable.")
@click.option("--status-labels", is_flag=True, help="Keep a status label on each pull request.")
@click.option("--show-logs", type=click.Choice(["if-private", "always", "never"]), help="Where logs may be quoted.")
@click.option("--api-url", metavar="URL", help="For Enterprise Server: https://HOST/api/v3.")
@click.option("--github-ca-file", type=_PEM, help="A private certificate authority for GitHub.")
@click.option("--jenkins-ca-file", type=_PEM, help="A private certificate authority for Jenkins.")
@config_option
@click.option("--force", is_flag=True, help="Replace the files if they exist.")
def init(config: Path, force: bool, port: int, **flags: Any) -> None:
    """Write prbot.yml and its secrets file, prbot.env.

    At a terminal it asks for what the flags leave out. Secrets come from hidden prompts, or from PRBOT_GITHUB_TOKEN,
    PRBOT_JENKINS_USER and PRBOT_JENKINS_TOKEN.
    """
    from bot.config import Settings, load_secrets
    from bot.setup import files, manifest
    from bot.setup.findings import remedy
    from bot.setup.interview import Flags, interview
    from bot.setup.next_steps import next_steps
    from bot.setup.questions import checked

    _make_room(config, force)
    try:
        plan = interview(Flags(**flags), load_secrets(config.parent))
    except (Refused, Unavailable) as error:
        raise SetupError(f"{error}. {_in_flags(remedy(error))} Nothing was written.") from None
    settings, secrets, app = checked(Settings, plan.data, "the answers"), plan.secrets.model_dump(), None
    if plan.create_app:
        key = plan.repo.lower()
        app = manifest.create_app(
            settings, key, plan.webhook_url, organization=plan.organization, port=port, show=_open
        )
        secrets |= {
            "github_app_id": app.id,
            "github_private_key": app.private_key,
            "webhook_secret": app.webhook_secret,
        }
    secrets["webhook_secret"] = secrets["webhook_secret"] or token_hex(32)
    files.write_all(config, plan.data, plan.secrets.model_validate(secrets))

    env, _, schema = files.targets(config)
    click.echo(f"\nWrote {config}, {schema} for editors, and {env}.\nOnly you can read {env}. Do not commit it.")
    if ci := settings.repos[plan.repo.lower()].ci:
        jobs = f"each project in {ci.folder}" if ci.folder else ", ".join(ci.named.values())
        click.echo(printable(f"Jenkins jobs: {jobs}."))
    click.secho("\nNext:", bold=True)
    for number, step in enumerate(next_steps(config, settings, plan, app), 1):
        click.echo(f"{number}. {textwrap.indent(step, '   ').lstrip()}")


def _make_room(config: Path, force: bool) -> None:
    """Before any question, so that no answer and no new App's key is lost to it."""
    from bot.setup.files import targets
    from bot.setup.questions import agreed

    if len(set(paths := targets(config))) < len(paths):
        raise SetupError(f"{config.name} is another of the files that this writes. Give --config another name.")
    if not os.access(config.parent, os.W_OK | os.X_OK) or any(path.is_dir() for path in paths):
        raise SetupError(f"Cannot write the files in {config.parent.absolute()}. Choose a folder with --config.")
    existing = ", ".join(str(path) for path in paths if os.path.lexists(path))
    if existing and not force and not agreed(f"Replace {existing}?", default=False):
        raise SetupError(f"Already there: {existing}. Nothing was changed. Give --force to replace.")


def _in_flags(fix: str) -> str:
    """There is no configuration to mend yet."""
    flags = {
        "github.api_url": "--api-url",
        "github.ca_file": "--github-ca-file",
        "jenkins.ca_file": "--jenkins-ca-file",
        "jenkins.url": "--jenkins",
    }
    for key, flag in flags.items():
        fix = fix.replace(key, flag)
    return fix


def _open(address: str) -> None:
    click.echo(
        f"\nOpen this in a browser that is signed in to GitHub as an owner:\n\n  {address}\n\nWaiting for the App..."
    )
