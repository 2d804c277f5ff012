"""GitHub's time: UTC, in whole seconds."""

import time
from dataclasses import dataclass


@dataclass
class Clock:
    ahead: float = 0  # Seconds by which it leads this machine's. To a client, -180 is its own clock three minutes fast.

    def exact(self) -> float:
        return time.time() + self.ahead

    def now(self, at: float | None = None) -> int:
        """The second to record for an action, which `at` can backdate."""
        return int(self.exact() if at is None else at)


def stamp(at: float | None) -> str | None:
    return None if at is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at))
