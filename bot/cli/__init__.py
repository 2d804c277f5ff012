"""The `prbot` command. Each subcommand imports its heavy modules itself, so that `--help` is quick."""

import click

from bot import __version__
from bot.cli.excerpt import excerpt


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="prbot")
def main() -> None:
    """Runs Jenkins builds and sets GitHub labels from comments. New here? Try `prbot demo`."""


main.add_command(excerpt)
