"""Holds background reading to a fifth of GitHub's hourly quota, so that commands always have the rest.

Each quota has an allowance, which all replicas share. It starts at `BURST` requests and refills evenly. An answer of
304, "not modified", costs nothing.
"""

import random
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Literal

from bot.context.services import Services
from bot.github import in_background
from bot.model import HOUR, MINUTE, Later
from bot.state.intake import ALLOWANCE, Allowance

Api = Literal["rest", "graphql"]  # Each has a quota of its own.

SHARE = 1 / 5
BURST = 200
PLENTY = 0.6  # Reads that can wait are made only while this part of a full allowance is left.
USUAL_QUOTA = 5000  # Assumed until GitHub names another.
NO_QUOTA = 10**9  # For a server that names none, as Enterprise Server by default.


class QuotaShare:
    """The allowances during one round of reading. Use it in `with`, which stores what was spent."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._stored: dict[str, Allowance | None] = {}
        self._spent: defaultdict[str, list[int | None]] = defaultdict(list)
        self._lock = threading.Lock()

    def __enter__(self) -> "QuotaShare":
        return self

    def __exit__(self, *_: object) -> None:
        store = self._services.store
        if names := [name for name, spent in self._spent.items() if spent]:
            store.write(*(ALLOWANCE.update(store, name, partial(self._after_spending, name)) for name in names))

    def has(self, key: str, *, keep: float = 0, api: Api = "rest") -> bool:
        """Whether a read for this repository may begin. `keep` is the part of a full allowance to leave for others."""
        name = self._name(key, api)
        with self._lock:
            if name not in self._stored:
                self._stored[name] = ALLOWANCE.get(self._services.store, name)
            allowance = self._after_spending(name, self._stored[name])
        return allowance.left > keep * _burst(allowance.hourly)

    @contextmanager
    def spending(self, key: str, api: Api = "rest") -> Iterator[None]:
        """Charges the requests made inside it to this repository's allowance, and gives them the lowest priority."""
        with in_background() as use:
            try:
                yield
            finally:
                with self._lock:
                    self._spent[self._name(key, api)] += use.limits

    def _name(self, key: str, api: Api) -> str:
        return f"{api}:{self._services.github.quota_owner(key)}"

    def _after_spending(self, name: str, before: Allowance | None) -> Allowance:
        now, spent = self._services.github.now(), self._spent[name]
        before = before or Allowance(BURST, now, USUAL_QUOTA)
        if spent:
            before = replace(before, hourly=spent[-1] or NO_QUOTA)
        burst = _burst(before.hourly)
        earned = max(0, now - before.at) * (before.hourly * SHARE - burst) / HOUR  # So any one hour stays in the share.
        return Allowance(min(burst, before.left + earned) - len(spent), now, before.hourly)


@contextmanager
def when_affordable(services: Services, key: str) -> Iterator[None]:
    """Charges the reads inside it to the background's allowance. Raises `Later` if little of that is left.

    The rest is kept for catch-up, which matters more than a routine recheck.
    """
    with QuotaShare(services) as share:
        if not share.has(key, keep=PLENTY / 2):
            raise Later(random.uniform(2, 10) * MINUTE, hold=False)
        with share.spending(key):
            yield


def _burst(hourly: int) -> float:
    return min(BURST, hourly * SHARE / 5)
