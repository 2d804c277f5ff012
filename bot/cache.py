"""Computing a value once and sharing it among threads: for one piece of work (`Once`), or for a time (`Cache`)."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

from cachetools import TTLCache

V = TypeVar("V")


class Once(Generic[V]):
    """A call that is made at most once, by the first thread to ask. All share its result, or its error."""

    def __init__(self, call: Callable[[], V]) -> None:
        self.created = time.time()
        self._call, self._outcome, self._claim = call, Future[V](), threading.Lock()

    def __call__(self) -> V:
        if self._claim.acquire(blocking=False):
            try:
                self._outcome.set_result(self._call())
            except BaseException as error:
                self._outcome.set_exception(error)
        return self._outcome.result()


class lazy_property(Generic[V]):
    """A property that is worked out when it is first read, and then kept. Use it for one that waits for I/O.

    On Python 3.11, `functools.cached_property` holds one lock for all instances, so unrelated tasks would take turns.
    """

    def __init__(self, method: Callable[[Any], V]) -> None:
        self._method = method

    def __get__(self, instance: Any, owner: type | None = None) -> V:
        value = vars(instance)[self._method.__name__] = self._method(instance)
        return value


class Cache(Generic[V]):
    """Values that are kept for some seconds. Threads that miss the same key share one fetch."""

    def __init__(self, seconds: float, size: int = 4096) -> None:
        self._values: TTLCache[Hashable, Once[V]] = TTLCache(size, seconds, timer=time.time)
        self._fetching: dict[Hashable, Once[V]] = {}
        self._lock = threading.Lock()

    def peek(self, key: Hashable) -> V | None:
        """The kept value, or None. It never fetches."""
        with self._lock:
            kept = self._values.get(key)
        return kept() if kept else None

    def drop(self, key: Hashable) -> None:
        with self._lock:
            self._values.pop(key, None)

    def get(self, key: Hashable, fetch: Callable[[], V], *, fresh: bool = False, since: float = 0) -> V:
        """Returns the kept value, or waits for another thread's fetch, or else calls `fetch` and keeps the result.

        With `fresh`, a kept value is not used. With `since`, no fetch that began before that time is used.
        """
        with self._lock:
            usable = (None if fresh else self._values.get(key), self._fetching.get(key))
            shared = next((one for one in usable if one and since <= one.created), None)
            if shared is None:
                mine = self._fetching[key] = Once(fetch)
        if shared:
            return shared()
        try:
            value = mine()
            with self._lock:
                self._values[key] = mine
            return value
        finally:
            with self._lock:
                if self._fetching.get(key) is mine:
                    del self._fetching[key]
