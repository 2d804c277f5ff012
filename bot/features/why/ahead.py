"""A request that several of an inquiry's jobs may need, and that can be under way before they do."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from bot import parallel

T = TypeVar("T")


class Ahead(Generic[T]):
    """The call is made at most once. All who wait for it share its result, or its error."""

    def __init__(self, call: Callable[[], T]) -> None:
        self._call, self._outcome, self._claim = call, Future[T](), threading.Lock()

    def start(self) -> None:
        if not self._claim.locked():
            parallel.start(self._run)

    def result(self) -> T:
        self._run()
        return self._outcome.result()

    def _run(self) -> None:
        if self._claim.acquire(blocking=False):
            try:
                self._outcome.set_result(self._call())
            except BaseException as error:
                self._outcome.set_exception(error)
