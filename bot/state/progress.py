"""How far each command of a comment has got. It is stored with the task, so that a restart repeats nothing."""

from dataclasses import dataclass, field
from typing import Literal

from bot.ci import BuildStatus
from bot.comments import Command
from bot.state.builds import JobRun, Stop
from bot.worker import Attempts

Outcome = Literal["done", "partly", "mistake", "refused", "limited", "failed", "overtaken", "ignored"]


@dataclass
class LabelPlan:
    """The labels that one command changes. Each moves from `add` or `remove` to `added` or `removed`."""

    add: list[str]  # What is left to do.
    remove: list[str]
    attempts: Attempts = field(default_factory=Attempts)
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    created: list[str] = field(default_factory=list)  # They had been deleted, and adding them brought them back.


@dataclass
class Step:
    """One command of a comment: what it means, how far it has got, and what to reply."""

    phrase: int  # Which of the comment's clauses it is, or -1 for an edit's. It has nothing to do with `ci.phrases`.
    command: Command | None = None  # None until it has been read.
    outcome: Outcome | None = None  # None until it has ended.
    admitted: bool = False  # It has been checked against the hourly cap on commands.
    counted: bool = False  # It has been counted towards the hourly cap on `run ci`.
    recorded: bool = False  # It has ended, and has its entry in the history.
    complaints: list[str] = field(default_factory=list)
    answer: str = ""
    typed: str = ""  # What the writer typed, if it was a mistake.
    labels: LabelPlan | None = None
    runs: dict[str, JobRun] | None = None
    approved: str | None = None  # The commit that its writer could see, once that has been checked,
    approved_base: str | None = None  # and the base branch that it had then.
    stops: dict[str, Stop] = field(default_factory=dict)

    @property
    def statuses(self) -> list[BuildStatus]:
        """Those of the builds that it starts."""
        return [status for run in (self.runs or {}).values() for status in run.statuses]

    def complain(self, *notes: str) -> None:
        """Adds sentences about what went wrong to the reply, each only once."""
        self.complaints += [note for note in notes if note not in self.complaints]


@dataclass
class Progress:
    """The progress of a `comment` or `retry` task."""

    steps: list[Step] | None = None
    clauses: str = ""  # A digest of the clauses that the steps' `phrase` numbers refer to.
    told: str = ""  # A digest of the last provisional reply, if one was sent while a command waited.
