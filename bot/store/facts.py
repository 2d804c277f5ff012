"""What the bot remembers between tasks: typed values under a key, each with a time when it expires."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TypeVar

from sqlalchemy import Executable, bindparam, select

from bot.model import DAY
from bot.store.codec import decode, encode
from bot.store.database import Database, Transaction, Write
from bot.store.schema import facts

T = TypeVar("T")

KEEP = 8 * DAY  # Longer than GitHub can redeliver.
_GET = select(facts.c.value).where(facts.c.key == bindparam("key"))
_GET_MANY = select(facts.c.key, facts.c.value).where(facts.c.key.in_(bindparam("keys", expanding=True)))


@dataclass(frozen=True)
class Put:
    """The write that replaces a fact. Of several that a task stages for one key, only the last is needed."""

    statement: Executable
    key: str
    value: object
    keep: float

    def __call__(self, tx: Transaction) -> None:
        tx.run(self.statement, key=self.key, value=encode(self.value), expires=tx.now + self.keep)


class Facts:
    def __init__(self, database: Database) -> None:
        self._database = database
        insert = database.insert(facts)
        self._put = insert.on_conflict_do_update(
            index_elements=[facts.c.key], set_={"value": insert.excluded.value, "expires": insert.excluded.expires}
        )

    def get(self, key: str, kind: type[T]) -> T | None:
        rows = self._database.read(_GET, {"key": key})
        return decode(kind, rows[0].value) if rows else None

    def get_many(self, keys: Collection[str], kind: type[T]) -> dict[str, T]:
        return {row.key: decode(kind, row.value) for row in self._database.read(_GET_MANY, {"keys": list(keys)})}

    def put(self, key: str, value: object, keep: float = KEEP) -> Write:
        """The value is read when the write commits, and is pruned some time after `keep` seconds."""
        return Put(self._put, key, value, keep)

    def update(self, key: str, kind: type[T], change: Callable[[T | None], T], keep: float) -> Write:
        """Stores what `change` makes of the stored value. Writes run one at a time, so no other change is lost."""

        def write(tx: Transaction) -> None:
            stored = tx.run(_GET, key=key).scalar()
            self.put(key, change(decode(kind, stored) if stored else None), keep)(tx)

        return write
