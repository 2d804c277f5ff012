"""Decides when a task that did not finish runs again, if at all. It does no I/O, but its pauses are partly random."""

import random

from bot.model import DAY, MINUTE, Later, Unavailable
from bot.store import Claimed, Retry
from bot.store.inbox import ALWAYS

HOLD = 60  # Seconds for which a waiting task keeps the later ones of its lane waiting.
LONGEST_PAUSE = 30  # Seconds between tries in a long outage, so that work resumes soon after it.
MAX_CRASHES = 6  # Tries of a handler that raises an unexpected error.
MAX_DEATHS = 12  # Tries of a task that ends with its process. It gets more, since a kill is seldom the task's doing.


def after(error: Exception, row: Claimed, now: float, patience: float) -> Retry | None:
    """Schedules a task whose handler raised `error`. None means that it is given up.

    Only `Later(hold=False)` resets the count of crashes and the time of the first failure. A plain `Later` must not,
    because `Task.once` raises one after every failed write, and such a task would never be given up.
    """
    age = now - row.added
    holds_until = now + max(HOLD - age, HOLD / 4) if row.holds_until == ALWAYS else row.holds_until
    holds_until = min(holds_until, now + HOLD)  # The clock may have been put back during the attempt.
    if isinstance(error, Later):
        if error.hold:
            return Retry(error.seconds, row.background, holds_until, row.cut, row.crashes, row.failing_since)
        return Retry(error.seconds, True, 0, row.cut)
    if isinstance(error, Unavailable) and error.limit:
        delay = error.retry_after + random.random()
        return Retry(delay, row.background, holds_until, row.cut, row.crashes) if age < 3 * DAY else None
    if isinstance(error, Unavailable):
        since = min(row.failing_since or now, now)
        delay = _back_off(now - since)
        if 0 <= age < HOLD:  # One try falls just after the hold's end, so that the commenter is told on time.
            delay = min(delay, HOLD - age + 0.05)
        retry = Retry(max(delay, error.retry_after), row.background, holds_until, row.cut, row.crashes, since)
        return retry if min(now - since, age) < patience else None
    if row.crashes + 1 >= MAX_CRASHES:
        return None
    delay = _back_off(2**row.crashes - 1)
    return Retry(delay, row.background, holds_until, row.attempts, row.crashes + 1, row.failing_since)


def spread_out(row: Claimed) -> Retry | None:
    """Delays a task that keeps dying with the process, by a random time that grows with each death.

    Tasks that died together then start apart, so that the one which kills the process takes no other with it. A run of
    kills from outside has time to pass before the task's tries are used up.
    """
    if row.crashes >= 3 and row.cut == row.attempts - 1:
        delay = _back_off(2**row.crashes)
        return Retry(delay, row.background, row.holds_until, row.cut, row.crashes, row.failing_since)
    return None


def _back_off(failing_for: float) -> float:
    """A pause of up to half as long as the trouble has lasted, so that the pauses grow geometrically."""
    longest = 10 if failing_for < 5 * MINUTE else LONGEST_PAUSE
    return min(longest, 0.5 + failing_for / 2) * random.uniform(0.5, 1)
