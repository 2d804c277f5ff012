"""`prbot serve`."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from bot.cli.common import config_option, load
from bot.model import SetupError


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
        from bot import logs

        self._config, self._bind, self._dry_run = config, bind, dry_run
        self._settings, self._secrets = load(config, serving=True)
        self._hidden = set(self._secrets.hidden)
        logs.configure(self._hidden)

    def read_again(self) -> bool:
        from bot import logs
        from bot.app import check_templates

        with _keeping_the_old_configuration():
            settings, secrets = load(self._config, serving=True)
            self._hidden.update(secrets.hidden)  # Tasks that are running still use the old secrets.
            logs.configure(self._hidden)
            check_templates(settings)
            if secrets.database_url != self._secrets.database_url:
                raise SetupError("PRBOT_DATABASE_URL has changed, and that needs a restart.")
            self._settings, self._secrets = settings, secrets
            return True
        return False

    def start(self) -> object:
        import structlog

        from bot.app import Bot
        from bot.web.buffering import BufferingApp

        self._bot = Bot(self._settings, self._secrets, dry_run=self._dry_run)
        self._bot.start()
        structlog.get_logger().info("listening", address=self._bind)
        return BufferingApp(self._bot)

    def reload(self) -> None:
        if self.read_again():
            with _keeping_the_old_configuration():
                self._bot.reload(self._settings, self._secrets)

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
