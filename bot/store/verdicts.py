"""The record of the verdicts that the bot has posted."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from sqlalchemy import select

from bot.store.database import Database, Write
from bot.store.schema import posted_verdicts


@dataclass(frozen=True)
class VerdictRow:
    """One verdict on one failure of one build. `schema.py` explains the fields."""

    pull: int
    job: str
    path: str
    number: int
    started: float
    failure: str
    test: str | None
    signature: str | None
    machine: str | None
    verdict: str
    tentative: bool
    known_number: int
    known_base: float
    at: float = 0


class Verdicts:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._add = database.insert(posted_verdicts).on_conflict_do_nothing()

    def add(self, repo: int, rows: Sequence[VerdictRow]) -> Write:
        """A verdict that is posted again keeps its first row."""
        return lambda tx: (
            rows and tx.connection.execute(self._add, [vars(row) | {"repo": repo, "at": tx.now} for row in rows])
        )

    def find(self, repo: int, *, since: float = 0, **equal: object) -> list[VerdictRow]:
        """Those posted since then, oldest first. Each other argument names a column and gives its value."""
        column = posted_verdicts.c
        query = select(*(column[one.name] for one in fields(VerdictRow))).where(column.at >= since)
        rows = self._database.read(query.filter_by(repo=repo, **equal).order_by(column.id))
        return [VerdictRow(*row) for row in rows]
