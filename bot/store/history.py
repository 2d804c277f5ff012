"""Who asked for what, what was decided, and what came of it."""

import time
from dataclasses import dataclass

from sqlalchemy import bindparam, func, insert, select

from bot.model import HOUR
from bot.store.database import Database, Write
from bot.store.schema import history, tasks


@dataclass(frozen=True)
class Entry:
    repo: str
    number: int
    login: str
    command: str
    outcome: str
    detail: str = ""
    actor: str | None = None  # Set on the commands that count towards the caps on flooding.
    at: float = 0


_ADD = insert(history)
_ACTOR = bindparam("who", type_=tasks.c.actor.type)
_RECENT = select(
    select(func.count()).where(history.c.actor == _ACTOR, history.c.at > bindparam("since")).scalar_subquery()
    + select(func.count()).where(tasks.c.actor == _ACTOR, tasks.c.id < bindparam("task")).scalar_subquery()
)


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, entry: Entry) -> Write:
        # PostgreSQL refuses a null character, which people can type.
        typed = {name: getattr(entry, name).replace("\0", "\ufffd") for name in ("command", "detail")}
        return lambda tx: tx.run(_ADD, **vars(entry) | typed | {"at": tx.now})

    def commands_before(self, actor: str, task_id: int) -> int:
        """The actor's commands in the last hour, with one for each earlier comment that is still in the inbox."""
        return int(self._database.read(_RECENT, {"who": actor, "since": time.time() - HOUR, "task": task_id})[0][0])

    def latest(self, limit: int, repo: str | None = None, number: int | None = None) -> list[Entry]:
        """Oldest first."""
        query = select(*(history.c[name] for name in Entry.__dataclass_fields__)).order_by(history.c.id.desc())
        if repo:
            query = query.where(history.c.repo == repo)
        if number:
            query = query.where(history.c.number == number)
        return [Entry(*row) for row in reversed(self._database.read(query.limit(limit)))]
