"""Tracks which repositories are busy, so that background reading spends its quota on those."""

import threading
from collections.abc import Callable, Collection, Mapping

from bot.context.services import Services
from bot.state.intake import BUSY

FEW = 5  # A bot that serves no more repositories than this treats them all as busy.


class BusyRepositories:
    def __init__(self, services: Callable[[], Services]) -> None:
        self._services = services  # Gives the current ones, which a reload replaces.
        self._unsaved: dict[str, float] = {}
        self._lock = threading.Lock()

    def note(self, key: str) -> None:
        """Marks the repository as active now. It does no I/O, so it cannot delay the answer to a webhook."""
        with self._lock:
            self._unsaved[key] = self._services().github.now()

    def busy(self, keys: Collection[str]) -> dict[str, float]:
        """The busy ones among these, with when each was last active, latest first.

        It also stores what this replica has noted, for the others and for the next start.
        """
        store, now = self._services().store, self._services().github.now()
        with self._lock:
            noted, self._unsaved = self._unsaved, {}
        if noted:
            store.write(BUSY.update(store, "", lambda stored: (stored or {}) | noted))
        if len(keys) <= FEW:
            return dict.fromkeys(keys, now)
        stored, served = BUSY.get(store, "") or {}, set(keys)
        return {key: min(stored[key], now) for key in sorted(stored.keys() & served, key=lambda key: -stored[key])}

    def forget(self, quiet: Mapping[str, float]) -> None:
        """Takes these off the busy list, except any that has been active after its time here."""

        def rest(stored: dict[str, float] | None) -> dict[str, float]:
            return {key: at for key, at in (stored or {}).items() if at > quiet.get(key, 0)}

        if quiet:
            self._services().store.write(BUSY.update(self._services().store, "", rest))
