"""`prbot serve`."""

import mmap
import os
import pickle
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.common import config_option, load
from bot.model import SetupError

if TYPE_CHECKING:
    from bot.config import Secrets, Settings

_MOST_CONFIGURATION = 64 * 2**20  # Bytes. Only those that are written take any memory.


@click.command()
@config_option
@click.option("--bind", metavar="HOST:PORT", help="Where to listen.  [default: 0.0.0.0, on $PORT or 8080]")
@click.option("--dry-run", is_flag=True, help="Decide and record, but write to neither GitHub nor Jenkins.")
def serve(config: Path, bind: str | None, dry_run: bool) -> None:
    """Run the webhook server and its workers.

    SIGHUP makes it read the configuration and the secrets again.
    """
    from bot.web import server

    bind = bind or f"0.0.0.0:{os.environ.get('PORT') or 8080}"
    if not (address := re.fullmatch(r"(.*):(\d{1,5})", bind)) or int(address[2]) > 65535:
        raise click.BadParameter(f"{bind!r} is not HOST:PORT.", param_hint="--bind or $PORT")
    bind = bind if address[1] else f"0.0.0.0{bind}"
    server.serve(bind, _ServedBot(config, bind, dry_run))


class _ServedBot:
    """The bot, as the `Service` of `bot.web.server`, which says when each method is called."""

    def __init__(self, config: Path, bind: str, dry_run: bool) -> None:
        self._config, self._bind, self._dry_run = config, bind, dry_run
        # The configuration in use, in memory that the master shares with its workers. A worker that replaces a dead
        # one begins with it, and not with the file, which may have an error by then.
        self._in_use = mmap.mmap(-1, _MOST_CONFIGURATION)
        self._hidden: set[str] = set()
        self._use(*self._read())

    def start(self) -> object:
        import structlog

        from bot.app import Bot
        from bot.web.buffering import BufferingApp

        settings, self._secrets = pickle.loads(self._in_use)
        self._hide(self._secrets)
        self._bot = Bot(settings, self._secrets, dry_run=self._dry_run)
        self._bot.start()
        structlog.get_logger().info("listening", address=self._bind)
        return BufferingApp(self._bot)

    def reload(self) -> None:
        import structlog

        from bot.app import check_templates

        with _keeping_the_old_configuration():
            settings, secrets = self._read()
            check_templates(settings)
            if secrets.database_url != self._secrets.database_url:
                raise SetupError("PRBOT_DATABASE_URL has changed, and that needs a restart.")
            self._bot.reload(settings, secrets)
            self._use(settings, secrets)
            structlog.get_logger().info("reloaded", repos=len(settings.repos), patterns=len(settings.patterns))

    def _read(self) -> "tuple[Settings, Secrets]":
        settings, secrets = load(self._config, serving=True)
        self._hide(secrets)
        return settings, secrets

    def _hide(self, secrets: "Secrets") -> None:
        from bot import logs

        self._hidden.update(secrets.hidden)  # Tasks that are running still use the old secrets.
        logs.configure(self._hidden)

    def _use(self, settings: "Settings", secrets: "Secrets") -> None:
        pickled = pickle.dumps((settings, secrets))
        self._in_use[: len(pickled)] = pickled

    def stop(self, patience: float) -> None:
        self._bot.stop(patience)


@contextmanager
def _keeping_the_old_configuration() -> Iterator[None]:
    """Logs an error in a new configuration, and goes on."""
    import structlog

    try:
        yield
    except SetupError as error:
        structlog.get_logger().error("the configuration has an error, so the old one stays", reason=str(error))
    except Exception:
        structlog.get_logger().exception("the configuration could not be applied, so the old one stays")
