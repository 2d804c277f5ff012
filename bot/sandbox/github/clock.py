"""GitHub's time: UTC, in whole seconds."""

import time


def now(at: float | None = None) -> int:
    return int(time.time() if at is None else at)


def stamp(at: float | None) -> str | None:
    return None if at is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at))
