"""Lets one download at a time be parsed, and small downloads go first.

Parsing needs Python's interpreter lock. If many threads competed for it, every command would slow down.
"""

import heapq
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

LARGE = 8 << 20  # Downloads that have passed this many bytes take equal turns, so that none waits for long.


class Turns:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._taken = False
        self._waiting: list[tuple[int, int, threading.Event]] = []
        self._arrivals = count()

    @contextmanager
    def take(self, bytes_so_far: int) -> Iterator[None]:
        """Waits for the turn. Of those who wait, the one that has read the least gets it next."""
        mine = threading.Event()
        with self._lock:
            if self._taken:
                heapq.heappush(self._waiting, (min(bytes_so_far, LARGE), next(self._arrivals), mine))
            else:
                self._taken = True
                mine.set()
        mine.wait()
        try:
            yield
        finally:
            with self._lock:
                if self._waiting:
                    heapq.heappop(self._waiting)[-1].set()
                else:
                    self._taken = False
