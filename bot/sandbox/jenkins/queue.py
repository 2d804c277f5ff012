"""The build queue: quiet periods, coalescing, blocking, and what a restart forgets."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Literal

from .builds import Build
from .parameters import Values, compared
from .scm import post_status
from .tree import Bean

if TYPE_CHECKING:
    from .controller import Jenkins
    from .downstream import Child
    from .jobs import Job

Hold = tuple[str, bool]  # Why, and whether the item counts as blocked.
LEFT_ITEMS_LAST = 300
SAVE_LAG = 60
NO_EXECUTOR: Hold = ("Waiting for next available executor", False)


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
    number: int = 0  # Set for a matrix configuration: its parent's.
    compared: Values = field(default_factory=dict)  # Its parameters, as merging sees them.
    awaited_as: list[Child] = field(default_factory=list)


class Queue:
    def __init__(self, jenkins: Jenkins) -> None:
        self.items: dict[int, QueueItem] = {}
        self.left: dict[int, QueueItem] = {}
        self.held: Hold | None = None
        self.busy_executors = 0
        self._without_executor: deque[QueueItem] = deque()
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

    def schedule(
        self, job: Job, cause: Bean, parameters: Values, delay: float | None, *, number: int = 0
    ) -> tuple[QueueItem, bool]:
        """The item, and whether it was there already. With no `delay`, the quiet period applies."""
        if delay is None:
            delay = self._jenkins.quiet_period if job.quiet_period is None else job.quiet_period
        now = self._clock.now
        values = compared(job.parameters, parameters)
        equal = (item for item in job.waiting if item.compared == values and item.number == number)
        twin = next((item for item in equal if item.state != "pending"), None)
        if item := twin:
            item.causes.append(cause)
            item.due = min(item.due, now + delay)
        else:
            item = QueueItem(self.take_id(), job, [cause], parameters, now, now + delay, number=number, compared=values)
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
        for child in item.awaited_as:
            child.note_end("ABORTED")
        return True

    def leave(self, item: QueueItem) -> None:
        self._remove(item)
        self.left[item.id] = item
        self._clock.after(LEFT_ITEMS_LAST, partial(self._expire, item))

    def reconsider(self, items: Iterable[QueueItem]) -> None:
        for item in items:
            self._clock.after(0, partial(self._consider, item))

    def note_end(self, job: Job) -> None:
        """One of the job's builds has ended, which may free an executor or unblock the next build."""
        self.busy_executors -= job.needs_executor
        self._clock.after(0, self._hand_out_executors)
        self._clock.after(0, partial(self._unblock, job))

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
            if hold is NO_EXECUTOR:
                self._without_executor.append(item)
        else:
            item.state, item.why = "pending", None
            item.job.starting += 1
            self.busy_executors += item.job.needs_executor
            self._clock.after(self._jenkins.pending_delay, partial(self._hand_over, item))

    def _blockage(self, job: Job) -> Hold | None:
        if job.concurrency == "block" and (job.active or job.starting):
            number = job.active[-1].number if job.active else job.next_number
            return f"Build #{number} is already in progress (ETA: N/A)", True
        return job.held or self.held or (NO_EXECUTOR if job.needs_executor and self._all_busy() else None)

    def _all_busy(self) -> bool:
        return self._jenkins.executors is not None and self.busy_executors >= self._jenkins.executors

    def _hand_out_executors(self) -> None:
        while self._without_executor and not self._all_busy():
            self._consider(self._without_executor.popleft())

    def _unblock(self, job: Job) -> None:
        for item in job.waiting:
            if item.state == "blocked":
                self._consider(item)

    def _hand_over(self, item: QueueItem) -> None:
        if item.state == "left":  # Lost in a crash.
            item.job.starting -= 1
            self.note_end(item.job)
            return
        self.leave(item)
        self._clock.after(self._jenkins.start_delay, partial(self._start, item))

    def _start(self, item: QueueItem) -> None:
        item.job.starting -= 1
        self.busy_executors -= item.job.needs_executor  # The build takes it over.
        item.build = Build(item.job, item.id, item.causes, item.parameters, item.number)
        item.build.awaited_as = item.awaited_as
        for child in item.awaited_as:
            child.note_start()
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
