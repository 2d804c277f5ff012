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

    If no thread of the pool has begun the call by then, the waiting thread runs it itself. So calls that start other
    calls cannot deadlock when the pool is full.
    """
    future = _pool.submit(copy_context().run, call, *args)
    return lambda: call(*args) if future.cancel() else future.result()


def each(call: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Calls side by side, and returns the results in order. If any fail, raises the first error once all have ended."""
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
    """Like `each`, but `width` at a time, so that background work leaves threads and connections for commands."""
    return [result for first in range(0, len(items), width) for result in each(call, items[first : first + width])]
