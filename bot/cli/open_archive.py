"""Connects `prbot why` and `prbot flaky` to the services and the database. They work with or without a server."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from bot.app import connect
from bot.cli.common import load
from bot.features.why import forget_old_builds
from bot.features.why.archive import Archive
from bot.model import Later, Refused, Repo, SetupError, Unavailable
from bot.store import StoreDown


@contextmanager
def open_archive(config: Path, name: str) -> Iterator[tuple[Archive, Repo]]:
    """Gives the reader of one repository's builds, and turns the services' errors into messages for a terminal."""
    settings, secrets = load(config)
    if (section := settings.repo(key := name.lower())) is None:
        raise SetupError(f"{name!r} is not under repos in {config}, which has {', '.join(settings.sections)}.")
    if not section.ci:
        raise SetupError(f"repos.{key} has no ci in {config}, so there are no builds to look at.")
    services = connect(settings, secrets)
    try:
        with closing(services.store.database), _ReadingBar() as bar:
            services.store.migrate()
            repo = services.github.repo(key)
            if not services.open(repo).has_ci():
                places = ", ".join(section.ci.paths)
                raise SetupError(f"Jenkins has no multibranch project for {key} at {places}, so it has no builds.")
            forget_old_builds(services)  # There may be no server to do it.
            yield Archive(services, services.open(repo).ci, progress=bar.note), repo
    except (Refused, Unavailable) as error:
        raise click.ClickException(f"{error}.") from None
    except Later as wait:
        raise click.ClickException(f"GitHub's quota is low. Try again {wait}.") from None
    except StoreDown as error:
        raise SetupError(f"Cannot use the database {services.store.database.name}: {error}") from None
    except KeyboardInterrupt:
        os._exit(130)  # An orderly exit would wait for every download.


class _ReadingBar(Progress):
    def __init__(self) -> None:
        columns = TextColumn("Reading builds"), BarColumn(), MofNCompleteColumn()
        shown = sys.stderr.isatty()
        super().__init__(*columns, console=Console(stderr=True, quiet=not shown), transient=True, disable=not shown)
        self._builds, self._found, self._counting = self.add_task("", total=None), 0, threading.Lock()

    def note(self, found: int, done: int) -> None:
        with self._counting:
            self._found += found
            self.update(self._builds, total=self._found or None, advance=done)
