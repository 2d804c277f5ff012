"""Stays inside GitHub's rate limits. Nothing here sleeps: a call that must wait raises, and frees its worker."""

import math
import re
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Protocol

from bot import metrics
from bot.github.transport import Answer
from bot.model import HOUR, MINUTE, Later, Unavailable

_LIMITED = re.compile(r"rate limit|temporarily blocked|abuse detection", re.IGNORECASE)
_HOURLY_PER_MINUTELY = 500 / 80


class SharedBudget(Protocol):
    """Counts uses for all replicas. `limits` maps a window in seconds to the most uses in it."""

    def take(self, name: str, limits: Mapping[float, int]) -> float:
        """Spends one use and returns 0, or returns the seconds to wait."""

    def wait(self, name: str, limits: Mapping[float, int]) -> float:
        """The same answer, with nothing spent."""


class Priority(Enum):
    """The share of each limit that a kind of call may use, so that what is left goes to the more urgent ones."""

    EFFECT = 1.0
    STATUS = 0.95  # A commit status. These are counted apart from other writes, and only by the minute.
    REPLY = 0.9  # A first reply, or a reaction.
    LOW = 0.75  # Edits, refusals and looking around.


@dataclass
class _Quota:
    left: float = 1  # The share of the hour's requests.
    reset: float = 0
    blocked_until: float = 0
    # Limits in a row, for writes and for reads apart: reads go on succeeding while only writes are blocked.
    strikes: Counter[bool] = field(default_factory=Counter)


class Pacer:
    def __init__(self, writes_per_minute: int, budget: SharedBudget | None) -> None:
        self._per_minute = writes_per_minute
        self._budget = budget
        self._quotas: defaultdict[str, _Quota] = defaultdict(_Quota)

    def admit(self, account: str, priority: Priority, *, write: bool, spend: bool = True) -> None:
        quota, now = self._quotas[account], time.time()
        if quota.blocked_until > now:
            raise Unavailable("GitHub", "limited my requests", retry_after=quota.blocked_until - now, limit=True)
        urgent = priority is Priority.EFFECT
        if quota.reset > now and quota.left < (1 - priority.value) / 10:
            raise Later(quota.reset - now, hold=False)
        if write and self._per_minute and self._budget:
            share = self._per_minute * priority.value
            # The windows are a little long, since a write reaches GitHub some time after it is counted here.
            limits: dict[float, int] = {MINUTE + 2: math.ceil(share), HOUR + 2: math.ceil(share * _HOURLY_PER_MINUTELY)}
            name = f"writes:{account}"
            if priority is Priority.STATUS:
                name, limits = f"statuses:{account}", {MINUTE + 2: limits[MINUTE + 2]}
            if wait := (self._budget.take if spend else self._budget.wait)(name, limits):
                raise Later(wait + (1 - priority.value) * 10, hold=urgent)

    def observe(self, account: str, answer: Answer, *, write: bool) -> None:
        """Learns from an answer, and raises if it is a rate limit."""
        quota, headers, now = self._quotas[account], answer.headers, time.time()
        remaining, limit, reset = (headers.get(f"x-ratelimit-{name}", "") for name in ("remaining", "limit", "reset"))
        if remaining.isdigit() and limit.isdigit() and reset.isdigit():
            quota.left, quota.reset = int(remaining) / max(1, int(limit)), int(reset)
            metrics.QUOTA.labels(account).set(int(remaining))
        if answer.status < 400:
            quota.strikes[write] = 0
            return
        if (named := retry_after(answer)) is not None:
            wait = named
        elif answer.status in (403, 429) and remaining == "0":
            wait = quota.reset - now
        elif _is_secondary_limit(answer):
            quota.strikes[write] += quota.blocked_until <= now
            wait = MINUTE * 2 ** (min(max(quota.strikes[write], 1), 5) - 1)
        else:
            return
        wait = min(max(wait, 1), HOUR)
        quota.blocked_until = max(quota.blocked_until, now + wait)
        raise Unavailable("GitHub", "limited my requests", retry_after=wait, limit=True)


def retry_after(answer: Answer) -> float | None:
    seconds = answer.headers.get("retry-after", "")
    return min(float(seconds), HOUR) if seconds.isdigit() else None


def _is_secondary_limit(answer: Answer) -> bool:
    if answer.status == 422:  # Its errors may quote what was sent, so a looser match could be a label's name.
        return "was submitted too quickly" in str(answer.data)
    return answer.status == 429 or (answer.status == 403 and bool(_LIMITED.search(answer.message)))
