"""Keeps storage bounded."""

from functools import partial
from typing import Any

from sqlalchemy import Column, delete, select

from bot.model import DAY, HOUR
from bot.store.database import Database, Transaction
from bot.store.facts import KEEP
from bot.store.schema import facts, history, posted_verdicts, seen, spends

BATCH = 1000  # Rows a write, so that pruning never keeps a webhook waiting.
_AGES = (
    (seen.c.at, KEEP),
    (facts.c.expires, 0),
    (history.c.at, 30 * DAY),
    (spends.c.at, 2 * HOUR),
    (posted_verdicts.c.at, 400 * DAY),
)


def prune(database: Database) -> None:
    for column, age in _AGES:
        while database.write(partial(_delete_some, column, age)) == BATCH:
            pass
    if not database.postgres:
        database.empty_log()


def _delete_some(column: Column[Any], age: float, tx: Transaction) -> int:
    (key,) = column.table.primary_key
    old = select(key).where(column < tx.now - age).limit(BATCH)
    return int(tx.run(delete(column.table).where(key.in_(old))).rowcount)
