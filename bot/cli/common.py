"""What the commands share."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.model import SetupError, masked

if TYPE_CHECKING:
    from bot.config import Secrets, Settings

config_option = click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    default="prbot.yml",
    show_default=True,
    help="The configuration. Secrets come from PRBOT_ variables, or from prbot.env beside it.",
)

_PLACE = r"(?:https?://[^/]+/)?([\w.-]+/[\w.-]+)(?:(?:#|/pull/|/issues/)([1-9]\d{0,8})(?:[/#?].*)?)?"


def place(text: str) -> tuple[str | None, int | None]:
    """The repository and the number in OWNER/REPO#N or a thread's URL, as far as `text` has them."""
    match = re.fullmatch(_PLACE, text, re.ASCII)
    return (match[1].lower(), int(match[2]) if match[2] else None) if match else (None, None)


def load(config: Path, *, serving: bool = False) -> tuple["Settings", "Secrets"]:
    from bot.config import load_secrets, load_settings
    from bot.config.secrets import where_secrets_go

    settings, secrets = load_settings(config), load_secrets(config.parent)
    if problems := secrets.problems(settings, serving=serving):
        raise SetupError("\n".join([*problems, where_secrets_go(config.parent)]))
    return settings, secrets


def printable(text: str, hidden: Iterable[str] = ()) -> str:
    """One line that shows no secret and cannot steer a terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "" for c in masked(text, hidden))


def hanging(head: str, text: str, indent: int) -> str:
    """`text` after a `head` that is `indent` columns wide. It is wrapped only on a terminal, so that grep finds it."""
    if not sys.stdout.isatty():
        return head + text
    width = max(40, min(shutil.get_terminal_size().columns, 120) - indent)
    return head + f"\n{' ' * indent}".join(textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False))
