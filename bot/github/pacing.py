"""Keeps requests inside GitHub's rate limits. A call that must wait raises instead of sleeping, to free its worker."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import Enum
from typing import Protocol

from bot import metrics
from bot.github.clock import Clock
from bot.github.transport import Answer, check_outage
from bot.model import HOUR, MINUTE, Later, Unavailable

APP_ACCOUNT = "app"  # Requests in an App's own name, which have no hourly quota.
_LIMITED = re.compile(r"rate limit|temporarily blocked|abuse detection", re.IGNORECASE)
_HOURLY_PER_MINUTELY = 500 / 80  # GitHub allows 80 writes a minute, but only 500 an hour.
_LONGEST_BACKOFF = 16 * MINUTE  # After secondary limits that do not say how long to wait.


class SharedBudget(Protocol):
    """Counts uses for all replicas. `limits` maps a window in seconds to the most uses in it."""

    def take(self, name: str, limits: Mapping[float, int]) -> float:
        """Spends one use and returns 0, or returns the seconds to wait."""

    def wait(self, name: str, limits: Mapping[float, int]) -> float:
        """The same answer, with nothing spent."""


class Priority(Enum):
    """How urgent a call is. The value is the share of the write budget that such calls may use."""

    EFFECT = 1.0  # What a command does, and the reads that it needs.
    STATUS = 0.95  # A commit status. These are counted apart from other writes, and only by the minute.
    REPLY = 0.9  # A first reply, or a reaction.
    LOW = 0.75  # Edits, refusals and status labels.
    BACKGROUND = 0.5  # Every call inside `in_background`.


@dataclass
class QuotaUse:
    """What the requests inside one `in_background` cost."""

    # For each request that cost quota, the hourly limit that its answer named. None if GitHub named no limit.
    limits: list[int | None] = field(default_factory=list)


_background: ContextVar[QuotaUse | None] = ContextVar("background", default=None)


@contextmanager
def in_background() -> Iterator[QuotaUse]:
    """Gives the lowest priority to the requests made inside it, and counts the quota that they spend."""
    use = QuotaUse()
    outer = _background.set(use)
    try:
        yield use
    finally:
        _background.reset(outer)


@dataclass
class _Quota:
    """What is known of one account's limits. Times are by GitHub's clock."""

    left: float = 1  # The share of the hour's requests that is unspent.
    reset: float = 0
    blocked_until: dict[Priority, float] = field(default_factory=lambda: dict.fromkeys(Priority, 0))
    # Secondary limits in a row. Reads and writes count apart, since reads go on working while writes are blocked.
    strikes: Counter[tuple[Priority, bool]] = field(default_factory=Counter)


class Pacer:
    """An `account` is whatever GitHub counts a limit against, such as a user or an installation."""

    def __init__(self, writes_per_minute: int, budget: SharedBudget | None, clock: Clock) -> None:
        self._per_minute = writes_per_minute
        self._budget = budget
        self._clock = clock
        self._quotas: defaultdict[str, _Quota] = defaultdict(_Quota)

    def send(
        self, account: str, request: Callable[[], Answer], priority: Priority = Priority.EFFECT, *, write: bool = False
    ) -> Answer:
        """Makes the request if the limits allow. Returns a success or a refusal, and raises on trouble that will pass.

        A `write` changes what people see, and spends the write budget. Making a token is not a write.
        """
        if use := _background.get():
            priority = Priority.BACKGROUND
        self.admit(account, priority, write=write)
        answer = request()
        check_outage(answer, write=write)
        limit = self._note_quota(account, answer)
        self._check_limit(self._quotas[account], answer, priority, write)
        cost_quota = answer.status != 304 and account != APP_ACCOUNT and (limit or answer.status < 300)
        if use and cost_quota:
            use.limits.append(limit)
        if answer.status == 403 and "suspended" in answer.message:  # An owner can lift it, so commands are kept.
            raise Unavailable("GitHub", "has suspended my credentials", retry_after=MINUTE)
        return answer

    def admit(self, account: str, priority: Priority, *, write: bool, spend: bool = True) -> None:
        """Raises `Later` or `Unavailable` if such a request must wait."""
        quota, now = self._quotas[account], self._clock.now()
        if (blocked := quota.blocked_until[priority] - now) > 0:
            raise Unavailable("GitHub", "limited my requests", retry_after=min(blocked, HOUR), limit=True)
        kept_for_more_urgent = (1 - priority.value) / 10
        if quota.reset > now and quota.left < kept_for_more_urgent:
            raise Later(min(quota.reset - now, HOUR), hold=False)
        if write and (wait := self._wait_for_write_budget(account, priority, spend=spend)):
            # Less urgent calls come back a little later, so that the more urgent get the budget first.
            raise Later(wait + (1 - priority.value) * 10, hold=priority is Priority.EFFECT)

    def _wait_for_write_budget(self, account: str, priority: Priority, *, spend: bool) -> float:
        """The seconds until such a write is allowed. If that is 0, `spend` counts the write."""
        if not self._per_minute or not self._budget:
            return 0
        ask = self._budget.take if spend else self._budget.wait
        share = self._per_minute * priority.value
        # The windows are a little long, since a write reaches GitHub some time after it is counted here.
        minute, hour = MINUTE + 2, HOUR + 2
        if priority is Priority.STATUS:
            return ask(f"statuses:{account}", {minute: math.ceil(share)})
        return ask(f"writes:{account}", {minute: math.ceil(share), hour: math.ceil(share * _HOURLY_PER_MINUTELY)})

    def _note_quota(self, account: str, answer: Answer) -> int | None:
        """Remembers what the answer says of the hourly quota, and returns its size."""
        told = [answer.headers.get(f"x-ratelimit-{name}", "") for name in ("remaining", "limit", "reset")]
        if not all(map(str.isdecimal, told)):
            return None
        remaining, limit, reset = map(int, told)
        quota = self._quotas[account]
        quota.left, quota.reset = remaining / max(1, limit), reset
        metrics.QUOTA.labels(account).set(remaining)
        return limit

    def _check_limit(self, quota: _Quota, answer: Answer, priority: Priority, write: bool) -> None:
        """Raises if the answer is a rate limit, and holds back the calls that are no more urgent than this one.

        More urgent calls still try once. A secondary limit may be about one endpoint, and a command must not wait
        because polling met one. A spent hourly quota holds back every call.
        """
        now, kind = self._clock.now(), (priority, write)
        if answer.status < 400:
            quota.strikes[kind] = 0
            return
        spent = _quota_is_spent(answer)
        if answer.retry_after is not None:
            wait = answer.retry_after
        elif spent:
            wait = quota.reset + 1 - now  # GitHub's clock is known only to a second.
        elif _is_secondary_limit(answer):
            if quota.blocked_until[priority] <= now:  # Requests that were under way together count as one.
                quota.strikes[kind] += 1
            wait = min(MINUTE * 2 ** max(quota.strikes[kind] - 1, 0), _LONGEST_BACKOFF)
        else:
            return
        wait = min(max(wait, 1), HOUR)
        for other in Priority:
            if spent or other.value <= priority.value:
                quota.blocked_until[other] = max(quota.blocked_until[other], now + wait)
        raise Unavailable("GitHub", "limited my requests", retry_after=wait, limit=True)


def _quota_is_spent(answer: Answer) -> bool:
    """Whether a request was refused because the hourly quota has run out."""
    if answer.headers.get("x-ratelimit-remaining") != "0":
        return False
    return answer.status in (403, 429) or any(error.startswith("API rate limit") for error in answer.errors)


def _is_secondary_limit(answer: Answer) -> bool:
    if answer.status == 422:  # Its errors may quote what was sent, so a looser match could be a label's name.
        return "was submitted too quickly" in str(answer.data)
    return answer.status == 429 or (answer.status == 403 and bool(_LIMITED.search(answer.message)))
