"""Checks of this machine: the secrets, the clock and the database."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bot.app import check_disk
from bot.config import Secrets, Settings
from bot.config.secrets import ENV_FILE, where_secrets_go
from bot.setup.findings import Finding, fail, ok, warn
from bot.store import Store
from bot.store.migrate import REVISIONS
from bot.store.probe import file_of, format_of

SHORT_SECRET = 12
CLOCK_TOLERANCE = 30  # Seconds.


def check_secrets(folder: Path, settings: Settings | None, secrets: Secrets) -> Iterator[Finding]:
    problems = secrets.problems(settings, serving=True)
    yield from map(fail, problems[:-1])
    yield fail(problems[-1], where_secrets_go(folder)) if problems else ok("Every secret is set.")
    if 0 < len(secrets.webhook_secret) < SHORT_SECRET:
        yield warn(
            "PRBOT_WEBHOOK_SECRET is short enough to guess, and whoever has it can give commands in any name.",
            "Make one with `openssl rand -hex 32`, and set it here and in the webhook.",
        )
    if (file := folder / ENV_FILE).is_file() and file.stat().st_mode & 0o007:
        yield warn(f"Other users of this machine have access to {file}.", f"chmod 600 {file}")


def check_clock(lead: float | None) -> Iterator[Finding]:
    """`lead` is how many seconds this machine's clock is ahead of the `Date` of GitHub's answers, if there were any."""
    if lead is None:
        return
    if abs(lead) <= CLOCK_TOLERANCE:
        yield ok("This machine's clock agrees with GitHub's.")
    else:
        gap = f"{abs(lead):.0f} seconds" if abs(lead) < 120 else f"{abs(lead) / 60:.0f} minutes"
        yield warn(
            f"This machine's clock is {gap} {'ahead of' if lead > 0 else 'behind'} GitHub's.",
            "Keep it set with NTP. The bot goes by GitHub's time, but its log and `prbot history` show this machine's.",
        )


def check_database(secrets: Secrets) -> Iterator[Finding]:
    store = Store(secrets.database_url)
    check_disk(store)
    with closing(store.database):
        found, file = format_of(store), file_of(store)
    name = file or store.database.name
    if file and (not os.access(file.parent, os.W_OK) or (file.exists() and not os.access(file, os.W_OK))):
        yield fail(
            f"This user cannot write the database {file}, or its folder.",
            "Make the folder and give it to the user that runs the bot, or change PRBOT_DATABASE_URL.",
        )
    elif found is None:
        yield ok(f"The database {name} will be set up by `prbot serve`.")
    elif found != REVISIONS[-1]:
        yield warn(f"The database {name} has an older format.", "Back it up: `prbot serve` will upgrade it.")
    else:
        yield ok(f"The database {name} is up to date.")
