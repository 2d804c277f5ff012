"""`prbot serve`."""

import os
import re
from collections.abc import Callable
from pathlib import Path

import click

from bot.cli.common import config_option, load


@click.command()
@config_option
@click.option("--bind", metavar="HOST:PORT", help="Where to listen.  [default: 0.0.0.0, on $PORT or 8080]")
@click.option("--dry-run", is_flag=True, help="Decide and record, but write to neither GitHub nor Jenkins.")
def serve(config: Path, bind: str | None, dry_run: bool) -> None:
    """Run the webhook server and its workers."""
    from bot.web import server

    bind = bind or f"0.0.0.0:{os.environ.get('PORT') or 8080}"
    if not (address := re.fullmatch(r"(.*):(\d{1,5})", bind)) or int(address[2]) > 65535:
        raise click.BadParameter(f"{bind!r} is not HOST:PORT.", param_hint="--bind or $PORT")
    loaded = server.apart(lambda: load(config, serving=True))

    def start() -> tuple[object, Callable[[float], None]]:
        import structlog

        from bot import logs
        from bot.app import Bot
        from bot.web.routes import create_app

        settings, secrets = loaded()
        logs.configure(secrets.hidden)
        bot = Bot(settings, secrets, dry_run=dry_run)
        bot.start()
        structlog.get_logger().info("listening", address=bind)
        return create_app(bot, secrets.webhook_secret), bot.stop

    server.serve(bind if address[1] else f"0.0.0.0{bind}", start)
