"""Repeats a read that failed quickly, so that work of many reads survives a service that fails now and then."""

import time
from collections.abc import Callable
from typing import TypeVar

from bot.model import Unavailable

T = TypeVar("T")

QUICKLY = 1.0  # Seconds. A slower failure goes back to the inbox, and frees its worker.


def reread(read: Callable[[], T]) -> T:
    began = time.monotonic()
    try:
        return read()
    except Unavailable as error:
        if error.retry_after or time.monotonic() - began > QUICKLY:
            raise
    return read()
