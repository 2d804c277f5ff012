"""Rates that all replicas share."""

from collections.abc import Mapping

from sqlalchemy import bindparam, delete, func, insert, select

from bot.store.database import Database, Transaction
from bot.store.schema import spends

_NAMED = spends.c.name == bindparam("which")
_NTH_LATEST = select(spends.c.at).where(_NAMED).order_by(spends.c.at.desc()).limit(1).offset(bindparam("skip"))
_LATEST = select(func.max(spends.c.at)).where(_NAMED)
_SPEND = insert(spends)
_CLEAR = delete(spends).where(_NAMED)
_FORGET_FUTURE = delete(spends).where(spends.c.at > bindparam("now"))


class Budget:
    def __init__(self, database: Database) -> None:
        self._database = database

    def take(self, name: str, limits: Mapping[float, int]) -> float:
        """Spends one use and returns 0, or returns the seconds to wait. `limits` maps a window to its most uses."""

        def take(tx: Transaction) -> float:
            wait = 0.0
            for window, most in limits.items():
                if at := tx.run(_NTH_LATEST, which=name, skip=most - 1).scalar():
                    wait = max(wait, at + window - tx.now)
            if not wait:
                tx.run(_SPEND, name=name, at=tx.now)
            return wait

        return self._database.write(take)

    def wait(self, name: str, limits: Mapping[float, int]) -> float:
        """The seconds that `take` would ask to wait now. It spends nothing."""
        now, waits = self._database.now(), [0.0]
        for window, most in limits.items():
            waits += [
                at + window - now for (at,) in self._database.read(_NTH_LATEST, {"which": name, "skip": most - 1})
            ]
        return max(waits)

    def book(self, name: str, seconds: float) -> float:
        """Books the next free stretch of a timetable, and returns the seconds until it begins."""

        def book(tx: Transaction) -> float:
            begins: float = max(tx.now, tx.run(_LATEST, which=name).scalar() or 0)
            tx.run(_CLEAR, which=name)
            tx.run(_SPEND, name=name, at=begins + seconds)
            return begins - tx.now

        return self._database.write(book)

    def rewind(self, tx: Transaction) -> None:
        """Forgets the uses that lie in the future. The clock was put back, so their real times are unknown."""
        tx.run(_FORGET_FUTURE, now=tx.now)
