"""Primary and secondary rate limits."""

import math
import time
from collections import defaultdict, deque
from dataclasses import dataclass

from bot.sandbox.github.errors import ApiError

SECONDARY = "You have exceeded a secondary rate limit and have been temporarily blocked from content creation."


@dataclass
class _Window:
    reset: int
    used: int = 0


class Limits:
    """Quota is counted for each login, and for each installation of an App. Every write counts as content."""

    def __init__(self) -> None:
        self.status = 403  # Or 429.
        self.retry_after = True  # Whether a secondary limit says how long to wait.
        self.refused = 0
        self._windows: dict[tuple[str, int], _Window] = {}
        self._writes: defaultdict[tuple[str, int], deque[float]] = defaultdict(deque)
        self.lift()

    def lift(self) -> None:
        """Puts the limits out of reach. Quota is still counted and reported."""
        self.hourly, self.writes_per_minute, self.writes_per_hour = 10_000_000, 0, 0
        self._blocked_until = 0.0
        self._exhausted: dict[str, int] = {}

    def enforce(
        self,
        *,
        hourly: int = 5000,
        writes_per_minute: int = 80,
        writes_per_hour: int = 500,
        status: int = 403,
        retry_after: bool = True,
    ) -> None:
        """Applies github.com's limits, or those given. A write limit of 0 is none."""
        self.hourly, self.writes_per_minute, self.writes_per_hour = hourly, writes_per_minute, writes_per_hour
        self.status, self.retry_after = status, retry_after

    def exhaust(self, login: str, seconds: float = 3600) -> None:
        """Leaves this login no primary quota until a reset, `seconds` from now."""
        self._exhausted[login.lower()] = math.ceil(time.time() + seconds)

    def block(self, seconds: float) -> None:
        """Refuses every write for a while, as a secondary limit."""
        self._blocked_until = time.time() + seconds

    def used(self, login: str) -> int:
        """The primary quota that this login has spent in its current hour."""
        return sum(self._window(key).used for key in list(self._windows) if key[0] == login.lower())

    def report(self, key: tuple[str, int]) -> dict[str, int]:
        if (reset := self._exhausted.get(key[0], 0)) > time.time():
            return {"limit": self.hourly, "remaining": 0, "used": self.hourly, "reset": reset}
        window = self._window(key)
        limit = self.hourly if key[0] else 60
        return {"limit": limit, "remaining": max(0, limit - window.used), "used": window.used, "reset": window.reset}

    def admit(self, key: tuple[str, int], *, write: bool) -> None:
        """Raises the refusal, if a limit is reached."""
        if not self.report(key)["remaining"]:
            self.refused += 1
            raise ApiError(self.status, f"API rate limit exceeded for {key[0] or 'this address'}.")
        if not write:
            return
        moment, writes = time.time(), self._writes[key]
        while writes and writes[0] <= moment - 3600:
            writes.popleft()
        free_at = self._blocked_until
        for cap, span in ((self.writes_per_minute, 60), (self.writes_per_hour, 3600)):
            if 0 < cap <= len(writes):
                free_at = max(free_at, writes[-cap] + span)
        if free_at > moment:
            self.refused += 1
            wait = {"Retry-After": str(math.ceil(free_at - moment))} if self.retry_after else {}
            raise ApiError(self.status, SECONDARY, headers=wait)
        writes.append(moment)

    def charge(self, key: tuple[str, int]) -> None:
        self._window(key).used += 1

    def _window(self, key: tuple[str, int]) -> _Window:
        window = self._windows.get(key)
        if not window or window.reset <= time.time():
            window = self._windows[key] = _Window(int(time.time()) + 3600)
        return window
