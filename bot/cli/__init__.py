"""The `prbot` command. Each subcommand imports its heavy modules itself, so that `--help` is quick."""

from importlib import import_module
from typing import Any

import click

from bot import __version__
from bot.model import SetupError

# Each is the function of that name, in the module of that name.
COMMANDS = ("demo", "init", "doctor", "serve", "history", "why", "flaky", "report", "excerpt", "schema")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return getattr(import_module(f"bot.cli.{name}"), name) if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SetupError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="prbot")
def main() -> None:
    """Runs Jenkins builds and sets GitHub labels from comments. New here? Try `prbot demo`."""
