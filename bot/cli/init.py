"""`prbot init`."""

import os
import textwrap
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING, Any

import click

from bot.cli.common import config_option, printable
from bot.model import SetupError

if TYPE_CHECKING:
    from bot.config import Settings
    from bot.setup.interview import Answers

_PEM = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("repo", metavar="[OWNER/REPO]", required=False)
@click.option("--jenkins", metavar="URL", help="The Jenkins that builds the repository.")
@click.option("--no-jenkins", is_flag=True, help="Set up a bot for labels only.")
@click.option("--project", multiple=True, metavar="PATH", help="A multibranch project. Repeatable.  [default: found]")
@click.option("--job", multiple=True, metavar="PATH", help="A plain job. Repeatable.  [default: found]")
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
@click.option("--force", is_flag=True, help="Add to the files if they exist, and keep backups.")
def init(config: Path, force: bool, port: int, **flags: Any) -> None:
    """Write prbot.yml and its secrets file, prbot.env. If prbot.yml exists, print the section to add.

    At a terminal it asks for what the flags leave out. Secrets come from hidden prompts, or from PRBOT_GITHUB_TOKEN,
    PRBOT_JENKINS_USER and PRBOT_JENKINS_TOKEN.
    """
    from bot.config import load_secrets
    from bot.setup import files
    from bot.setup.additions import additions, merged_text
    from bot.setup.interview import Flags, Interview

    existing = _existing(config, force)
    may_write = force or not existing
    if may_write:
        _make_room(config, force)
    plan = Interview(Flags(**flags), load_secrets(config.parent), existing, may_write).plan()
    if not existing:
        _write(config, files.settings_text(plan.data), plan, port)
        return
    addition = files.commented(additions(plan, existing))
    if not addition:
        click.echo(f"{config} has {plan.repo} and its jobs already.")
    elif force:
        click.echo(f"Adding this to {config}, whose other keys stay:\n\n{_printable_lines(addition)}")
    else:
        click.echo(f"Add this to {config}, or give --force to have it added:\n\n{_printable_lines(addition)}\n")
    if force:
        _write(config, merged_text(config.read_bytes(), addition), plan, port)
    else:
        click.echo("Nothing was changed. After a change, run `prbot doctor`.")


def _existing(config: Path, force: bool) -> "Settings | None":
    """The settings to add to, if there are any."""
    from bot.config import load_settings

    if not config.is_file():
        return None
    try:
        return load_settings(config)
    except SetupError as error:
        if not force:
            advice = "Mend that, or give --force to start afresh and keep a backup. Nothing was changed."
            raise SetupError(f"{error}\n{advice}") from None
        click.echo(f"{error}\nSo the new {config} will have none of its repositories. Copy them from the backup.")
        return None


def _make_room(config: Path, force: bool) -> None:
    """Checks that the files can be written. This comes before any question, so that no answer is lost to it."""
    from bot.setup.files import targets
    from bot.setup.questions import agreed

    if len(set(paths := targets(config))) < len(paths):
        raise SetupError(f"{config.name} is another of the files that this writes. Give --config another name.")
    if not os.access(config.parent, os.W_OK | os.X_OK) or any(path.is_dir() for path in paths):
        raise SetupError(f"Cannot write the files in {config.parent.absolute()}. Choose a folder with --config.")
    existing = ", ".join(str(path) for path in paths if os.path.lexists(path))
    if existing and not force and not agreed(f"Replace {existing}?", default=False):
        raise SetupError(f"Already there: {existing}. Nothing was changed. Give --force to replace.")


def _write(config: Path, text: str, plan: "Answers", port: int) -> None:
    """Creates the App if one was asked for, writes the files, and says what to do next."""
    from bot.config import load_secrets
    from bot.config.secrets import variable
    from bot.config.yaml_file import parse_settings
    from bot.setup import files, manifest
    from bot.setup.needs import FeaturesInUse
    from bot.setup.next_steps import next_steps

    try:
        settings = parse_settings(text.encode(), config)
    except SetupError as error:
        raise SetupError(f"The new file would not be valid, so nothing was written:\n{error}") from None
    section = settings.repo(key := plan.repo.lower())
    assert section is not None
    usage = FeaturesInUse(key, section, settings.admins, posts_statuses=bool(plan.jobs and plan.jobs.plain))
    secrets, app = plan.secrets.model_dump(), None
    if plan.create_app:
        app = manifest.create_app(
            settings, usage, plan.webhook_url, organization=plan.organization, port=port, show=_open
        )
        secrets |= {
            "github_app_id": app.id,
            "github_private_key": app.private_key,
            "webhook_secret": app.webhook_secret,
        }
    secrets["webhook_secret"] = secrets["webhook_secret"] or token_hex(32)
    backups = files.write_all(config, text, plan.secrets.model_validate(secrets))

    env, _, schema = files.targets(config)
    click.echo(f"\nWrote {config}, {schema} for editors, and {env}.\nOnly you can read {env}. Do not commit it.")
    if backups:
        click.echo(f"Kept as backups, not to be committed: {', '.join(map(str, backups))}.")
    if ci := section.ci:
        jobs = [*([f"each project in {ci.folder}"] if ci.folder else []), *ci.named.values()]
        click.echo(printable(f"Jenkins jobs: {', '.join(jobs)}."))
    stale = [variable(field) for field, value in load_secrets(config.parent) if value != secrets[field].strip()]
    steps = [f"Unset {name}, which would win over the value that you typed." for name in stale]
    click.secho("\nNext:", bold=True)
    for number, step in enumerate([*steps, *next_steps(config, settings, usage, plan, app)], 1):
        click.echo(f"{number}. {textwrap.indent(_printable_lines(step), '   ').lstrip()}")


def _printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.splitlines()))


def _open(address: str) -> None:
    click.echo(
        f"\nOpen this in a browser that is signed in to GitHub as an owner:\n\n  {address}\n\nWaiting for the App..."
    )
