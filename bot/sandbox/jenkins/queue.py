"""The build queue: quiet periods, coalescing, blocking, and what a restart forgets."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

from .builds import Build
from .parameters import Values, are_equal
from .scm import post_status
from .tree import Bean

if TYPE_CHECKING:
    from .controller import Jenkins
    from .jobs import Job

Hold = tuple[str, bool]  # Why, and whether the item counts as blocked.
LEFT_ITEMS_LAST = 300
SAVE_LAG = 60


@dataclass(eq=False)
class QueueItem:
    id: int
    job: Job
    causes: list[Bean]
    parameters: Values
    since: float
    due: float
    state: Literal["waiting", "blocked", "buildable", "pending", "left"] = "waiting"
    why: str | None = None
    cancelled: bool = False
    build: Build | None = None
    step_of: Build | None = None  # Set on a placeholder: a running build's step that waits for an agent.


class Queue:
    def __init__(self, jenkins: Jenkins) -> None:
        self.items: dict[int, QueueItem] = {}
        self.left: dict[int, QueueItem] = {}
        self.held: Hold | None = None
        self._jenkins, self._clock = jenkins, jenkins.clock
        self._next_id = self._saved_id = 1
        self._saving = False

    def find(self, number: str) -> QueueItem | None:
        return (self.items.get(int(number)) or self.left.get(int(number))) if number.isdecimal() else None

    def listed(self) -> list[QueueItem]:
        """In the order of `queue/api/json`, which is not that of age."""

        def those(state: str) -> list[QueueItem]:
            return [item for item in self.items.values() if item.state == state]

        waiting = sorted(those("waiting"), key=lambda item: item.due)
        return [*waiting, *those("blocked"), *reversed(those("buildable")), *reversed(those("pending"))]

    def take_id(self) -> int:
        if not self._saving:
            self._saving = True
            self._clock.after(SAVE_LAG, self._save)
        self._next_id += 1
        return self._next_id - 1

    def schedule(self, job: Job, cause: Bean, parameters: Values, delay: float | None) -> tuple[QueueItem, bool]:
        """The item, and whether it was there already. With no `delay`, the quiet period applies."""
        if delay is None:
            delay = self._jenkins.quiet_period if job.quiet_period is None else job.quiet_period
        now = self._clock.now
        open_items = (item for item in job.waiting if item.state != "pending")
        twin = next((item for item in open_items if are_equal(job.parameters, item.parameters, parameters)), None)
        if item := twin:
            item.causes.append(cause)
            item.due = min(item.due, now + delay)
        else:
            item = QueueItem(self.take_id(), job, [cause], parameters, now, now + delay)
            self.items[item.id] = item
            job.waiting.append(item)
            if job.strategy and (revision := job.revision()):
                post_status(job, revision.commit, "queued", job.url)
        self._clock.after(delay, partial(self._consider, item))
        return item, twin is not None

    def add_placeholder(self, build: Build, why: str) -> QueueItem:
        now = self._clock.now
        item = QueueItem(self.take_id(), build.job, [], {}, now, now, "buildable", why, step_of=build)
        self.items[item.id] = item
        return item

    def cancel(self, item: QueueItem) -> bool:
        if item.state in ("pending", "left"):
            return False
        item.cancelled = True
        self.leave(item)
        if item.step_of and item.step_of.building:
            item.step_of.finish("ABORTED", log="Queue task was cancelled")
        return True

    def leave(self, item: QueueItem) -> None:
        self._remove(item)
        self.left[item.id] = item
        self._clock.after(LEFT_ITEMS_LAST, partial(self._expire, item))

    def reconsider(self, items: Iterable[QueueItem]) -> None:
        for item in items:
            self._clock.after(0, partial(self._consider, item))

    def restart(self, *, crash: bool) -> None:
        """A crash loses the items that came since the last save, and their ids are used again."""
        self.left.clear()
        if crash:
            self._next_id = self._saved_id
            for item in [item for item in self.items.values() if item.id >= self._saved_id]:
                self._remove(item)
        self._saved_id = self._next_id

    def _consider(self, item: QueueItem) -> None:
        if item.step_of or item.state in ("pending", "left") or item.due > self._clock.now:
            return
        if hold := self._blockage(item.job):
            item.why, blocked = hold
            item.state = "blocked" if blocked else "buildable"
        else:
            item.state, item.why = "pending", None
            item.job.starting += 1
            self._clock.after(self._jenkins.pending_delay, partial(self._hand_over, item))

    def _blockage(self, job: Job) -> Hold | None:
        if job.concurrency == "block" and (job.active or job.starting):
            number = job.active[-1].number if job.active else job.next_number
            return f"Build #{number} is already in progress (ETA: N/A)", True
        return job.held or self.held

    def _hand_over(self, item: QueueItem) -> None:
        if item.state == "left":  # Lost in a crash.
            item.job.starting -= 1
            self.reconsider(item.job.waiting)
            return
        self.leave(item)
        self._clock.after(self._jenkins.start_delay, partial(self._start, item))

    def _start(self, item: QueueItem) -> None:
        item.job.starting -= 1
        item.build = Build(item.job, item.id, item.causes, item.parameters)
        item.build.run()

    def _remove(self, item: QueueItem) -> None:
        item.state, item.why = "left", None
        del self.items[item.id]
        if not item.step_of:
            item.job.waiting.remove(item)

    def _expire(self, item: QueueItem) -> None:
        if self.left.get(item.id) is item:
            del self.left[item.id]

    def _save(self) -> None:
        self._saved_id, self._saving = self._next_id, False
