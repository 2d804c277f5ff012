"""`prbot demo`."""

import signal
import sys
from pathlib import Path

import click

from bot.model import SetupError

_ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@click.command()
@click.option("--interactive", "-i", is_flag=True, help="Type the comments yourself, as whoever you like.")
@click.option(
    "--svg",
    metavar="FILE",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also save the thread as a picture.",
)
def demo(interactive: bool, svg: Path | None) -> None:
    """Play a pull request against a built-in GitHub and Jenkins.

    It starts the real server on loopback, needs no account or network, and leaves nothing behind.
    """
    from bot.cli.playground.stage import staged

    if svg and not svg.parent.is_dir():
        raise click.BadParameter(f"there is no folder {svg.parent}.", param_hint="--svg")
    for ending in _ENDINGS:
        signal.signal(ending, _leave)
    with staged() as stage:
        # The server takes longest to start, so these load meanwhile.
        from bot.cli.playground import prompt, script
        from bot.cli.playground.screen import Screen

        screen = Screen()
        screen.note("The real prbot server, between a simulated GitHub and Jenkins on this machine.")
        stage.server.wait_until_ready()
        (prompt if interactive else script).play(stage, screen)
    if svg:
        try:
            svg.write_text(screen.picture(), "utf-8")
        except OSError as error:
            raise SetupError(f"Cannot write {svg}: {error.strerror}.") from None


def _leave(number: int, frame: object) -> None:
    """Unwinds, so that everything is cleaned up. A second Ctrl-C must not cut that short."""
    for ending in _ENDINGS:
        signal.signal(ending, signal.SIG_IGN)
    sys.exit(128 + number)
