"""Reads many remembered builds at once, with only the columns that a report or a list of hits needs."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import or_, select

from bot.store.database import Database
from bot.store.schema import builds, failures

_COUNTED = ~failures.c.alias


class Surveys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def builds(self, repo: int, columns: Sequence[str]) -> Sequence[Any]:
        """These columns of all a repository's builds, in no order."""
        return self._database.read(select(*(builds.c[name] for name in columns)).where(builds.c.repo == repo))

    def failures(self, repo: int) -> Sequence[Any]:
        """The build's id, the test, the signature and the fault, for all a repository's failures."""
        columns = failures.c.build, failures.c.test, failures.c.signature, failures.c.fault
        return self._database.read(select(*columns).where(failures.c.repo == repo, _COUNTED))

    def sightings(
        self, repo: int, *, tests: Collection[str], signatures: Collection[str], faults: Collection[str]
    ) -> Sequence[Any]:
        """The failures that have any of these values: the test, signature and fault, and which build had it."""
        column = failures.c
        query = (
            select(column.test, column.signature, column.fault)
            .add_columns(*(builds.c[name] for name in ("job", "path", "number", "started", "pull")))
            .join_from(failures, builds, column.build == builds.c.id)
            .where(column.repo == repo, _COUNTED)
            .where(or_(column.test.in_(tests), column.signature.in_(signatures), column.fault.in_(faults)))
        )
        return self._database.read(query)
