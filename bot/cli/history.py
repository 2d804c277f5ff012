"""`prbot history`."""

import json
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.common import config_option, hanging, place, printable
from bot.model import SetupError

if TYPE_CHECKING:
    from bot.store import Entry

_COLOURS = {"done": "green", "waiting": "cyan", "failed": "red"}


@click.command()
@click.argument("where", metavar="[OWNER/REPO[#N]]", required=False)
@config_option
@click.option("--limit", "-n", type=click.IntRange(1, 10**6), default=50, show_default=True, help="Entries to show.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
def history(where: str | None, config: Path, limit: int, as_json: bool) -> None:
    """Show who asked for what, what was decided, and what still waits."""
    from bot.config import load_secrets, load_settings
    from bot.setup.history import entries
    from bot.store import Store, StoreDown

    repo, number = place(where or "")
    if where and not repo:
        raise click.BadParameter("write OWNER/REPO, OWNER/REPO#N or a thread's URL.", param_hint="the thread")
    settings, secrets = load_settings(config), load_secrets(config.parent)
    store = Store(secrets.database_url)
    try:
        with closing(store.database):
            found = entries(store, settings.names, limit, repo, number)
    except StoreDown as error:
        raise SetupError(f"Cannot read the database {store.database.name}: {error}") from None
    rows = [_row(entry, secrets.hidden) for entry in found]
    if as_json:
        click.echo(json.dumps(rows, indent=2))
    elif rows:
        click.echo("\n".join(map(_for_people, rows)))
    elif repo and not settings.repo(repo):
        click.echo(f"Nothing is recorded. {repo} is not under repos in {config}, so the bot ignores it.")
    else:
        click.echo(
            f"Nothing is recorded. A comment is recorded only if it mentions @{' or @'.join(settings.names)}, "
            "and is not by a bot.\nIf there was one, see the webhook's Recent Deliveries, and run `prbot doctor`."
        )


def _row(entry: "Entry", hidden: list[str]) -> dict[str, str | int]:
    texts = {name: printable(getattr(entry, name), hidden) for name in ("login", "command", "outcome", "detail")}
    at = datetime.fromtimestamp(entry.at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return {"at": at, "repo": entry.repo, "number": entry.number, **texts}


def _for_people(row: dict[str, str | int]) -> str:
    outcome = click.style(f"{row['outcome']:9}", fg=_COLOURS.get(str(row["outcome"]), "yellow"))
    who = f"{row['login']}: " if row["login"] else ""
    line = f"{click.style(row['at'], dim=True)}  {row['repo']}#{row['number']}  {outcome} {who}{row['command']}"
    return f"{line}\n{hanging('    ', str(row['detail']), 4)}" if row["detail"] else line
