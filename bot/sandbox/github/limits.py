"""Primary and secondary rate limits."""

import math
from collections import defaultdict, deque
from dataclasses import dataclass

from bot.sandbox.github.clock import Clock
from bot.sandbox.github.errors import ApiError, invalid

Key = tuple[str, int]  # A login, which is empty for anonymous callers, and an installation's id or 0.


@dataclass
class _Window:
    reset: int
    used: int = 0


class Limits:
    """Quota is counted for each login, and for each installation of an App. Every write counts as content."""

    def __init__(self, clock: Clock, *, on: bool) -> None:
        self._clock = clock
        self.on = on  # Whether there is a primary limit. Enterprise Server has none until `enforce` or `exhaust`.
        self.status = 403  # Or 429. With 422, a secondary limit calls a write spam instead.
        self.retry_after = True  # Whether a secondary limit says how long to wait.
        self.hourly, self.writes_per_minute, self.writes_per_hour = 10_000_000, 0, 0
        self._writes_blocked_until = self._all_blocked_until = 0.0
        self._exhausted: dict[str, int] = {}
        self._windows: dict[Key, _Window] = {}
        self._writes: defaultdict[Key, deque[float]] = defaultdict(deque)

    def enforce(self, *, hourly: int = 5000, writes_per_minute: int = 80, writes_per_hour: int = 500) -> None:
        """Applies github.com's limits, or those given. A write limit of 0 is none."""
        self.hourly, self.writes_per_minute, self.writes_per_hour = hourly, writes_per_minute, writes_per_hour
        self.on = True

    def exhaust(self, login: str, seconds: float = 3600) -> None:
        """Leaves this login no primary quota until a reset, `seconds` from now."""
        self._exhausted[login.lower()] = math.ceil(self._clock.exact() + seconds)
        self.on = True

    def block(self, seconds: float, *, everything: bool = False) -> None:
        """Refuses every write for a while, as a secondary limit. `everything` adds reads, and an App's own requests."""
        self._writes_blocked_until = self._clock.exact() + seconds
        self._all_blocked_until = self._writes_blocked_until if everything else 0

    def used(self, login: str) -> int:
        """The primary quota that this login has spent in its current hour."""
        return sum(self._window(key).used for key in list(self._windows) if key[0] == login.lower())

    def report(self, key: Key) -> dict[str, int]:
        if (reset := self._exhausted.get(key[0], 0)) > self._clock.exact():
            return {"limit": self.hourly, "remaining": 0, "used": self.hourly, "reset": reset}
        window = self._window(key)
        limit = self.hourly if key[0] else 60
        return {"limit": limit, "remaining": max(0, limit - window.used), "used": window.used, "reset": window.reset}

    def admit(self, key: Key | None, *, write: bool) -> None:
        """Raises the refusal, if a limit is reached. A request in an App's own name has no key, and no quota."""
        if (wait := self._all_blocked_until - self._clock.exact()) > 0:
            raise self._secondary(wait, "Please wait a few minutes before you try again.")
        if not key:
            return
        if self.on and not self.report(key)["remaining"]:
            raise ApiError(self.status, f"API rate limit exceeded for {key[0] or 'this address'}.")
        if write:
            self._admit_write(self._writes[key])

    def charge(self, key: Key) -> None:
        self._window(key).used += 1

    def _admit_write(self, writes: deque[float]) -> None:
        moment, free_at = self._clock.exact(), self._writes_blocked_until
        while writes and writes[0] <= moment - 3600:
            writes.popleft()
        for cap, span in ((self.writes_per_minute, 60), (self.writes_per_hour, 3600)):
            if 0 < cap <= len(writes):
                free_at = max(free_at, writes[-cap] + span)
        if free_at > moment:
            raise self._secondary(free_at - moment, "You have been temporarily blocked from content creation.")
        writes.append(moment)

    def _secondary(self, wait: float, detail: str) -> ApiError:
        if self.status == 422:
            return invalid("IssueComment", "base", "custom", "was submitted too quickly")
        headers = {"Retry-After": str(math.ceil(wait))} if self.retry_after else {}
        return ApiError(self.status, f"You have exceeded a secondary rate limit. {detail}", headers=headers)

    def _window(self, key: Key) -> _Window:
        window = self._windows.get(key)
        if not window or window.reset <= self._clock.exact():
            window = self._windows[key] = _Window(int(self._clock.exact()) + 3600)
        return window
