"""One task's turn in a thread's lane: a command, or what a push or a close sets off."""

import time
from functools import cached_property

from bot.cache import Once
from bot.ci import PullRef, Revision
from bot.config import RepoSettings
from bot.context.jobs import RepoJobs
from bot.context.repository import Repository
from bot.context.services import Services
from bot.model import HOUR, Role, Thread, User
from bot.state.spending import SPENT, Spend
from bot.state.thread import Memory, Stamp
from bot.worker import Task


class Turn:
    """While it lasts, no other task changes the thread's `memory`."""

    def __init__(
        self, services: Services, task: Task, thread: Thread, memory: Memory, stamp: Stamp, user: User | None
    ) -> None:
        self.services, self.task, self.thread, self.memory = services, task, thread, memory
        self.stamp = stamp
        self.user = user  # Who the work is for, and whose caps it counts towards.
        self.pull = Once(lambda: services.github.pull(thread))  # The pull request as it is now.
        self.began = time.time()

    @cached_property
    def repository(self) -> Repository:
        return self.services.open(self.thread.repo)

    @property
    def settings(self) -> RepoSettings:
        return self.repository.settings

    @property
    def ci(self) -> RepoJobs:
        return self.repository.ci

    @property
    def ref(self) -> PullRef:
        """The pull request, for a driver."""
        return PullRef(self.thread.number, self.began)

    def revision(self) -> Revision:
        return self.memory.revision_of(self.pull())

    def has(self, role: Role) -> bool:
        return self.user is not None and self.repository.has(self.user, role)

    def spend(self, what: str, amount: int, most: int) -> bool:
        """Counts `amount` towards the user's hourly cap, and saves the task's progress in the same commit.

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
        self.task.stage(SPENT.update(self.services.store, person, count))
        self.task.save()
        return fits or (self.user is not None and self.repository.has(self.user, Role.TRIAGE))
