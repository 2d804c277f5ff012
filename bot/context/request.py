"""One permitted command, as its handler sees it."""

import threading
import time
from dataclasses import dataclass, field

from bot.comments import Command
from bot.config import RepoSettings
from bot.context.repository import Builds, Repository
from bot.context.services import Services
from bot.events import Said
from bot.github import Pull
from bot.model import Role, Thread
from bot.state.progress import Step
from bot.state.thread import Memory, Stamp
from bot.worker import Task

PROMPTLY = 5  # Seconds.


@dataclass
class Request:
    services: Services
    task: Task
    said: Said
    memory: Memory
    steps: list[Step]
    index: int
    _pull: Pull | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def step(self) -> Step:
        return self.steps[self.index]

    @property
    def thread(self) -> Thread:
        return self.said.thread

    @property
    def repository(self) -> Repository:
        return self.services.open(self.thread.repo)

    @property
    def settings(self) -> RepoSettings:
        return self.repository.settings

    @property
    def ci(self) -> Builds:
        return self.repository.ci

    @property
    def stamp(self) -> Stamp:
        said = self.said
        return Stamp(said.at, self.task.row.id, self.index, said.kind if said.before is None else "", said.id)

    @property
    def late(self) -> bool:
        """People may have done other things since the comment."""
        return time.time() > self.said.written + PROMPTLY

    def has(self, role: Role) -> bool:
        return self.repository.has(self.said.user, role)

    def pull(self) -> Pull:
        """The pull request as it is now. GitHub is asked once, however many jobs want to know."""
        with self._lock:
            self._pull = self._pull or self.services.github.pull(self.thread)
            return self._pull

    def jobs(self, command: Command) -> list[str]:
        """The jobs that a command is about, where no list means all of them."""
        projects = self.ci.projects
        if command.all or command.failed:
            return [name for name in projects if name not in command.but]
        return [name for name in command.names if name in projects]
