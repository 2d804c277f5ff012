"""What a task is given while it works on one thread: for a command, or after a push or a close."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from bot.cache import Once, lazy_property
from bot.ci import Build, BuildStatus, Cause, JobState, PullRef, Revision, State
from bot.config import RepoSettings
from bot.context.checks import own_open_statuses
from bot.context.jobs import RepoJobs
from bot.context.repository import Repository
from bot.context.services import Services
from bot.events import PullChanged
from bot.model import HOUR, PullInfo, Role, Thread, User
from bot.state import tasks
from bot.state.commit_statuses import Posted
from bot.state.spending import SPENT, Spend
from bot.state.thread import Head, Stamp, ThreadRecord, link_commit, load_record
from bot.state.watch import SNAPSHOT, Snapshot
from bot.store import Entry
from bot.worker import Task


def stored_snapshot(services: Services, thread: Thread) -> Once[Snapshot]:
    """What the watcher last stored of the thread's builds. It is read once, when it is first needed."""
    return Once(lambda: SNAPSHOT.get(services.store, thread.key) or Snapshot())


def pull_ref(
    services: Services,
    thread: Thread,
    since: float,
    record: ThreadRecord | None = None,
    head: Callable[[], str] = str,
    stored: Once[Snapshot] | None = None,
) -> PullRef:
    """Describes a pull request to a driver. What is stored about it is loaded only if the driver asks."""
    loaded = Once(lambda: record or load_record(services.store, thread))
    snapshot = stored or stored_snapshot(services, thread)

    def had_head(commit: str) -> bool:
        return any(one.commit == commit for one in loaded().heads) or commit == head()

    def earlier(path: str) -> list[Build]:
        views = (snapshot().jobs or {}).values()
        return [build for view in views for state in view.states if state.path == path for build in state.builds]

    return PullRef(thread.number, since, had_head, earlier, lambda run: snapshot().first_arguments(run))


class Turn:
    """One task's work on a thread. The thread's tasks run one at a time, so no other changes its record meanwhile."""

    def __init__(
        self, services: Services, task: Task, thread: Thread, record: ThreadRecord, stamp: Stamp, user: User | None
    ) -> None:
        self.services, self.task, self.thread, self.record = services, task, thread, record
        self.stamp = stamp
        self.user = user  # Who the work is for, and whose caps it counts towards.
        self.pull = Once(lambda: services.github.pull(thread))  # The pull request as it is now.
        self.info: Callable[[], PullInfo] = lambda: self.pull().info  # A webhook that is fresh may stand in for it.
        self.began = time.time()
        self.queued_before = dict(record.queued)  # A copy, since this turn's starts and stops go on side by side.
        self._snapshot = stored_snapshot(services, thread)

    @staticmethod
    def after(services: Services, task: Task, change: PullChanged, record: ThreadRecord) -> "Turn":
        """The turn that a change to a pull request sets off. Its builds count towards the cap of whoever caused it."""
        user = change.by or change.thread.author
        return Turn(services, task, change.thread, record, Stamp(change.at, task.row.id), user)

    @cached_property
    def repository(self) -> Repository:
        return self.services.open(self.thread.repo)

    @property
    def settings(self) -> RepoSettings:
        return self.repository.settings

    @property
    def ci(self) -> RepoJobs:
        return self.repository.ci

    @cached_property
    def ref(self) -> PullRef:
        """The pull request, for a driver."""
        return pull_ref(self.services, self.thread, self.began, self.record, lambda: self.info().head, self._snapshot)

    def note_head(self) -> None:
        """Reads the pull request's head commit from GitHub, and adds it to the thread's record.

        Call it before starting a build that only its commit ties to the pull request. If no event has told of this head
        or base yet, it also adds the task that the missing event would have.
        """
        pull, record, now = self.pull(), self.record, self.services.github.now()
        head = record.head or Head(pull.head, now, pull.updated, late=True, branch=pull.base, labels=pull.labels)
        record.head = head
        if pull.updated < head.at:  # The API lags behind the webhooks.
            return
        record.add_head(pull.head, head.at, pull.updated)
        self.task.stage(link_commit(self.services.store, self.thread, pull.head))
        if pull.open and (head.commit, head.branch or pull.base) != (pull.head, pull.base):
            missed = PullChanged(self.thread, "edited", pull.updated, pull.head, pull.base, late=True, info=pull.info)
            self.task.stage(tasks.pull(missed, f"task {self.task.row.id}"))

    def add_to_history(self, what: str, detail: str) -> None:
        """Adds something that no command asked for to the history."""
        self.task.stage(
            self.services.history(Entry(self.thread.repo.key, self.thread.number, "", what, "done", detail))
        )

    def revision(self) -> Revision:
        return self.record.revision_of(self.pull())

    def newest_builds(self, job: str, state: JobState) -> list[BuildStatus]:
        """What a fresh reading of a job amounts to, together with what the watcher knows of builds that are gone."""
        return [self.as_posted(status) for status in self._snapshot().latest(job, state, self.revision())]

    def lacks_head(self, status: BuildStatus) -> bool:
        """Whether a job's newest build is none at all, or is not of the pull request as it is now."""
        return status.state is State.NEVER or status.outdated(self.revision()) is not None

    def as_posted(self, status: BuildStatus) -> BuildStatus:
        """Marks a build that did not fail in Jenkins, if the bot has posted an error for it on the head commit."""
        if status.state not in (State.PASSED, State.SKIPPED):
            return status
        for posted in self._red_statuses:
            if (posted.path, posted.number, posted.started) == (status.path, status.number, status.started):
                return replace(status, state=posted.state, cause=posted.cause or Cause.NOT_A_PASS)
        return status

    @lazy_property
    def _red_statuses(self) -> list[Posted]:
        statuses = own_open_statuses(self.services, self.thread.repo, self.pull().head, self.pull().base)
        return [posted for posted in statuses.values() if posted.red]

    def has(self, role: Role) -> bool:
        return self.user is not None and self.repository.has(self.user, role)

    def spend(self, what: str, amount: int, most: int, *, save: bool = False) -> bool:
        """Counts `amount` towards the user's hourly cap. With `save`, the same commit stores the task's progress.

        False if that would pass `most`, and the user has no role. Nothing is counted then. Calling it again in the same
        command replaces the amount. GitHub is asked for the role only once the cap is reached.
        """
        mine, fits = f"{self.stamp.task}:{self.stamp.step}", False

        def count(spent: dict[str, Spend] | None) -> dict[str, Spend]:
            nonlocal fits
            recent = {key: one for key, one in (spent or {}).items() if one.at > time.time() - HOUR}
            fits = amount + sum(one.amount for key, one in recent.items() if key != mine) <= most
            return recent | {mine: Spend(time.time(), amount)} if fits else recent

        person = f"{what}:{self.thread.repo.id}:{self.user.id if self.user else 0}"
        counting = SPENT.update(self.services.store, person, count)
        if save:
            self.task.stage(counting)
            self.task.save()
        else:
            self.services.store.write(counting)
        return fits or (self.user is not None and self.repository.has(self.user, Role.TRIAGE))
