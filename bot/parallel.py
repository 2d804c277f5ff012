"""Running calls side by side."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_pool = ThreadPoolExecutor(128, "side")


def start(call: Callable[..., R], *args: object) -> Callable[[], R]:
    """Starts a call, and returns the function that waits for its result. Call that once.

    If no thread has picked the call up by then, the waiter runs it, so nested calls cannot exhaust the pool.
    """
    future = _pool.submit(copy_context().run, call, *args)
    return lambda: call(*args) if future.cancel() else future.result()


def each(call: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """The results in order. Every call runs to its end before the first error is raised."""
    todo = list(items)
    if not todo:
        return []
    waits = [lambda: call(todo[0]), *(start(call, item) for item in todo[1:])]
    results, errors = [], []
    for wait in waits:
        try:
            results.append(wait())
        except Exception as error:
            errors.append(error)
    if errors:
        raise errors[0]
    return results


def in_turns(call: Callable[[T], R], items: Sequence[T], width: int = 8) -> list[R]:
    """A few at a time, for work that nobody waits for: it should not take the threads and connections of the rest."""
    return [result for first in range(0, len(items), width) for result in each(call, items[first : first + width])]
