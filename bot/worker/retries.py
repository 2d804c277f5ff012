"""When a job that did not finish runs again, if at all. Pure but for jitter."""

import random

from bot.model import DAY, MINUTE, Later, Unavailable
from bot.store import Claimed, Retry
from bot.store.inbox import ALWAYS

HOLD = 60  # Seconds for which a waiting job keeps later ones of its lane waiting.
MAX_CRASHES = 6


def after(error: Exception, job: Claimed, now: float, patience: float) -> Retry | None:
    """None means that the job is given up.

    Crashes are forgotten only when a job rests. Each is followed by a pause to look for what it may have written.
    """
    holds_until = max(job.created + HOLD, now + HOLD / 4) if job.holds_until == ALWAYS else job.holds_until
    if isinstance(error, Later):
        if error.hold:  # The clock of a failure keeps running through the pauses between its looks.
            return Retry(error.seconds, job.background, holds_until, job.cut, job.crashes, job.failing_since)
        return Retry(error.seconds, True, 0, job.cut)
    if isinstance(error, Unavailable) and error.limit:
        delay = error.retry_after + random.random()
        return Retry(delay, job.background, holds_until, job.cut, job.crashes) if now - job.created < 3 * DAY else None
    if isinstance(error, Unavailable):
        since = job.failing_since or now
        delay = _back_off(now - since)
        if now < job.created + HOLD:  # One try falls on the end of the hold, when those who wait are told.
            delay = min(delay, job.created + HOLD + 0.05 - now)
        retry = Retry(max(delay, error.retry_after), job.background, holds_until, job.cut, job.crashes, since)
        return retry if now - since < patience else None
    if job.crashes + 1 >= MAX_CRASHES:
        return None
    delay = _back_off(2**job.crashes - 1)
    return Retry(delay, job.background, holds_until, job.attempts, job.crashes + 1, job.failing_since)


def apart(job: Claimed) -> Retry | None:
    """Jobs that keep dying together are spread out, so that the one which kills the process takes no other along."""
    if job.crashes >= 3 and job.cut == job.attempts - 1:
        delay = random.uniform(0, job.crashes)
        return Retry(delay, job.background, job.holds_until, job.cut, job.crashes, job.failing_since)
    return None


def _back_off(failing_for: float) -> float:
    """Half as long as the trouble has lasted, which grows the pauses geometrically."""
    longest = 10 if failing_for < 5 * MINUTE else MINUTE
    return min(longest, 0.5 + failing_for / 2) * random.uniform(0.5, 1)
