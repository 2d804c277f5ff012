"""`Fact`, with which the other modules here declare what the bot remembers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from bot.store import Store, Write

T = TypeVar("T")


@dataclass(frozen=True)
class Fact(Generic[T]):
    """One kind of stored value, with its type and lifetime. In each method, `about` says whose value is meant.

    It might be a thread's key or a repository's id. `put` and `update` only return a write: stage it on a task, or pass
    it to `Store.write`.
    """

    prefix: str
    kind: type[T]
    keep: float  # Seconds from its last change until it may be pruned.

    def key(self, about: object) -> str:
        return f"{self.prefix}:{about}"

    def get(self, store: Store, about: object) -> T | None:
        return store.facts.get(self.key(about), self.kind)

    def get_many(self, store: Store, abouts: Iterable[str]) -> dict[str, T]:
        """Those that are stored, in one read."""
        found = store.facts.get_many([self.key(about) for about in abouts], self.kind)
        return {key.removeprefix(self.key("")): value for key, value in found.items()}

    def put(self, store: Store, about: object, value: T) -> Write:
        return store.facts.put(self.key(about), value, self.keep)

    def update(self, store: Store, about: object, change: Callable[[T | None], T]) -> Write:
        """Reads and writes in one transaction, for a fact that tasks of several lanes change."""
        return store.facts.update(self.key(about), self.kind, change, self.keep)
