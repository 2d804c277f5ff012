"""What the commands share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.model import SetupError

if TYPE_CHECKING:
    from bot.config import Secrets, Settings

config_option = click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    default="prbot.yml",
    show_default=True,
    help="The configuration. Secrets come from PRBOT_ variables, or from prbot.env beside it.",
)


def load(config: Path, *, serving: bool = False) -> tuple["Settings", "Secrets"]:
    from bot.config import load_secrets, load_settings

    settings, secrets = load_settings(config), load_secrets(config.parent)
    if problems := secrets.problems(settings, serving=serving):
        raise SetupError("\n".join(problems))
    return settings, secrets
