"""Which pull requests wait for their base to pass, and what the bot has done unasked about their failures."""

import time
from dataclasses import dataclass, field, replace

from bot.model import DAY, Thread
from bot.state.facts import Fact
from bot.store import Store, Write
from bot.triage.mending import Breakage, Retried

LONGEST_WAIT = 30 * DAY


@dataclass(frozen=True)
class Waiting:
    """A pull request that is red because of its base."""

    thread: Thread
    commit: str
    branch: str
    since: float
    jobs: dict[str, Breakage]


@dataclass
class Aftercare:
    """The reruns and notices that the bot has given one pull request unasked, so that none is repeated."""

    judged: str = ""  # A digest of the failed builds that were last judged for `ci.retry`.
    retried: list[Retried] = field(default_factory=list)
    notified: list[str] = field(default_factory=list)  # The commits that have had their notice.


@dataclass(frozen=True)
class RetryOrder:
    """The payload of a `retry` task."""

    thread: Thread
    wanted: list[Retried]


WAITING = Fact("waiting-for-base", dict[int, Waiting], LONGEST_WAIT)  # By the repository's id, then by pull request.
AFTERCARE = Fact("aftercare", Aftercare, 400 * DAY)  # By the thread's key.


def wait_for_base(store: Store, new: Waiting, instead_of: Waiting | None = None) -> Write:
    """Adds to what a pull request waits for. The jobs of `instead_of` are taken off first, unless they have changed."""

    def change(stored: dict[int, Waiting] | None) -> dict[int, Waiting]:
        others = {number: one for number, one in (stored or {}).items() if one.since > time.time() - LONGEST_WAIT}
        old, gone = others.pop(new.thread.number, None), instead_of.jobs if instead_of else {}
        same = old.jobs if old and (old.commit, old.branch) == (new.commit, new.branch) else {}
        kept = {name: one for name, one in same.items() if one != gone.get(name)}
        jobs = kept | new.jobs | {name: one for name, one in kept.items() if one.told}
        return others | ({new.thread.number: replace(new, jobs=jobs)} if jobs else {})

    return WAITING.update(store, new.thread.repo.id, change)
