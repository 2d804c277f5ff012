"""`prbot report`: what CI has cost lately, and how the bot's verdicts have held up."""

import gc
import json
import re
from pathlib import Path

import click

from bot.cli.common import config_option
from bot.model import DAY, HOUR

_UNITS = {"h": HOUR, "d": DAY, "w": 7 * DAY}


def _seconds(context: click.Context, option: click.Parameter, text: str) -> int:
    if not (found := re.fullmatch(r"([1-9][0-9]{0,3})([hdw])", text)):
        raise click.BadParameter("write it like 36h, 7d or 4w.")
    return int(found[1]) * _UNITS[found[2]]


@click.command()
@click.argument("repository", metavar="OWNER/REPO")
@config_option
@click.option("--since", default="7d", show_default=True, callback=_seconds, help="The period: 36h, 7d, 4w and so on.")
@click.option("--json", "as_json", is_flag=True, help="Print every job, failure and verdict, as one JSON object.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Also write a page with charts there.")
def report(repository: str, config: Path, since: int, as_json: bool, html: Path | None) -> None:
    """Show the failures that hit most pull requests, and where build hours go.

    It first reads the builds that the bot has not. Nothing is posted, and no server needs to run.
    """
    if html and not html.parent.is_dir():  # Before the reading, which can take long.
        raise click.BadParameter(f"there is no folder {html.parent}.", param_hint="--html")

    from bot.cli.open_archive import open_archive
    from bot.cli.reporting.data import as_data
    from bot.cli.reporting.page import as_page
    from bot.cli.reporting.terminal import as_text
    from bot.cli.reporting.words import unread
    from bot.features.report import make_report
    from bot.features.why.reader import read_everything

    with open_archive(config, repository) as (archive, repo):
        if not archive.ci.settings.remember_days:
            raise click.ClickException(f"ci.remember_days is 0 for {repo.name}, so there are no builds to report on.")
        read_everything(archive)
        gc.disable()  # With 100,000 builds, a third of the time would go on searching them for garbage.
        try:
            made = make_report(archive.services, repo, since)
        finally:
            gc.enable()
    click.echo(json.dumps(as_data(made), indent=2) if as_json else as_text(made, repo.name))
    if as_json and made.unread:
        click.echo(f"Warning: {unread(made)}", err=True)
    if html:
        try:
            html.write_text(as_page(made, repo.name, archive.ci.link), encoding="utf-8")
        except OSError as error:
            raise click.ClickException(f"Cannot write {html}: {error.strerror}.") from None
