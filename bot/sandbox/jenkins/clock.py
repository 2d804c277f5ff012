"""Time without timers: events wait in a heap, and run when someone next looks."""

import heapq
import itertools
import threading
import time
from collections import deque
from collections.abc import Callable

Event = Callable[[], object]
PATIENCE = 5.0  # Seconds that a driver call waits for another thread's callbacks, so that it cannot deadlock.


def millis(seconds: float) -> int:
    return round(seconds * 1000)


class Clock:
    """`with clock:` takes the lock and runs due events before and after the block. It may be nested."""

    def __init__(self, lock: threading.RLock) -> None:
        self.now = time.time()  # While an event runs, this is the time at which it fell due.
        self.serving = False  # The server holds the lock around a request, and delivers the callbacks itself.
        self._lock = lock
        self._depth = 0
        self._events: list[tuple[float, int, Event]] = []
        self._order = itertools.count()
        self._callbacks: deque[Event] = deque()
        self._delivering = threading.RLock()

    def after(self, seconds: float, event: Event) -> None:
        heapq.heappush(self._events, (self.now + seconds, next(self._order), event))

    def when_unlocked(self, callback: Event) -> None:
        """For calls to other services, which may call back."""
        self._callbacks.append(callback)

    def deliver(self, *, wait: bool) -> None:
        """Runs the callbacks in order, unless another thread is doing so."""
        if self._delivering.acquire(timeout=PATIENCE if wait else 0):
            try:
                while self._callbacks:
                    self._callbacks.popleft()()
            finally:
                self._delivering.release()
            if self._callbacks:  # Added by a thread that gave way to this one.
                self.deliver(wait=False)

    def __enter__(self) -> None:
        self._lock.acquire()
        self._depth += 1
        if self._depth == 1:
            try:
                self._advance(time.time())
            except BaseException:
                self._depth -= 1
                self._lock.release()
                raise

    def __exit__(self, *_: object) -> None:
        outermost = self._depth == 1
        try:
            if outermost:
                self._advance(self.now)
            owed = outermost and not self.serving and bool(self._callbacks)
        finally:
            self._depth -= 1
            self._lock.release()
        if owed:
            self.deliver(wait=True)

    def _advance(self, until: float) -> None:
        while self._events and self._events[0][0] <= until:
            self.now, _, event = heapq.heappop(self._events)
            event()
        self.now = until
