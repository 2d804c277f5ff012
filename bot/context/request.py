"""One command of a comment, as its handler sees it."""

from bot.comments import Command
from bot.context.services import Services
from bot.context.turn import Turn
from bot.events import Said
from bot.state.progress import Step
from bot.state.thread import Stamp, ThreadRecord
from bot.worker import Task

PROMPTLY = 5  # Seconds within which a command does not count as `late`.


class Request(Turn):
    """A `Turn` for one command: the comment (`said`), and the `step` in which the handler puts its reply."""

    def __init__(
        self, services: Services, task: Task, said: Said, record: ThreadRecord, steps: list[Step], index: int
    ) -> None:
        stamp = Stamp(said.at, task.row.id, index, said.kind if said.before is None else "", said.id)
        super().__init__(services, task, said.thread, record, stamp, said.user)
        self.said = said
        self.step = steps[index]
        self.earlier_steps = steps[:index]

    @property
    def late(self) -> bool:
        """Whether the comment is more than a few seconds old, so that people may have changed things since."""
        return self.services.github.now() > self.said.written + PROMPTLY

    @property
    def by_author(self) -> bool:
        return self.thread.author is not None and self.thread.author.id == self.said.user.id

    def jobs(self, command: Command) -> list[str]:
        """The names of the jobs that a command is about, less those that are only for other base branches."""
        return list(filter(self.is_for_base, self.named_jobs(command)))

    def named_jobs(self, command: Command) -> list[str]:
        named = self.ci.jobs if command.all or command.failed else command.names
        return [name for name in named if name in self.ci.jobs and name not in command.but]

    def is_for_base(self, job: str) -> bool:
        options = self.ci.jobs[job].options
        return not options.branches or options.is_for(self.pull().base)
