"""A cache that threads share."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Generic, TypeVar

from cachetools import TTLCache

V = TypeVar("V")


class Cache(Generic[V]):
    """Plain data with an age. Concurrent misses share one fetch, and its error if it fails."""

    def __init__(self, seconds: float, size: int = 4096) -> None:
        self._values: TTLCache[Hashable, V] = TTLCache(size, seconds, timer=time.time)
        self._fetching: dict[Hashable, Future[V]] = {}
        self._lock = threading.Lock()

    def peek(self, key: Hashable) -> V | None:
        with self._lock:
            return self._values.get(key)

    def drop(self, key: Hashable) -> None:
        with self._lock:
            self._values.pop(key, None)

    def get(self, key: Hashable, fetch: Callable[[], V], *, fresh: bool = False) -> V:
        with self._lock:
            if not fresh and (value := self._values.get(key)) is not None:
                return value
            shared = self._fetching.get(key)
            if shared is None:
                mine = self._fetching[key] = Future()
        if shared:
            return shared.result()
        try:
            mine.set_result(fetch())
        except Exception as error:
            mine.set_exception(error)
        with self._lock:
            del self._fetching[key]
            self._values[key] = value = mine.result()
        return value
