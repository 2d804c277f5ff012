"""GitHub's clock, learned from the `Date` header of its answers.

Every time in a webhook or an answer is by that clock, and ours may be minutes or hours away from it.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime


class Clock:
    """Until GitHub has answered once, it shows our own time."""

    def __init__(self) -> None:
        self.known = False  # Whether GitHub has told its time yet.
        self._set(0)

    def now(self) -> float:
        """GitHub's time, in seconds since the epoch. Setting our own clock back does not move it.

        A jump forward is believed until GitHub's next answer, since the machine may have been asleep.
        """
        return max(self._readings())

    def earliest(self) -> float:
        """Like `now`, but it believes no jump forward. Use it to decide that something is too old to act on."""
        return min(self._readings())

    @contextmanager
    def timing(self) -> Iterator[Callable[[str], None]]:
        """Wrap a request in this, and pass the answer's `Date` to the function that it yields."""
        sent, sent_steadily = time.time(), time.monotonic()

        def learn(date: str) -> None:
            with suppress(ValueError):
                told, received = parsedate_to_datetime(date).timestamp(), time.time()
                took = max(received - sent, time.monotonic() - sent_steadily)
                self._narrow(told - received, told + 1 + took - received)  # The header has whole seconds.

        yield learn

    def _narrow(self, least: float, most: float) -> None:
        """Moves our idea of how far GitHub is ahead into this range, by as little as it can."""
        ahead = self._ahead[0]
        if least <= 0 <= most and not least - 1 <= ahead <= most + 1:  # Our clock was wrong, and has been corrected.
            ahead = 0
        self._set(min(max(ahead, least), most))
        self.known = True

    def _set(self, ahead: float) -> None:
        """Stores GitHub's lead over the wall clock and over the monotonic one, in one assignment for other threads."""
        self._ahead = ahead, ahead + time.time() - time.monotonic()

    def _readings(self) -> tuple[float, float]:
        of_wall, of_monotonic = self._ahead
        return time.time() + of_wall, time.monotonic() + of_monotonic
