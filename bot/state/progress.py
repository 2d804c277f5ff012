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
    add: list[str]  # What is left to do.
    remove: list[str]
    attempts: Attempts = field(default_factory=Attempts)
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    created: list[str] = field(default_factory=list)  # They had been deleted, and adding them brought them back.


@dataclass
class Step:
    phrase: int
    command: Command | None = None  # None until it has been read.
    outcome: Outcome | None = None  # None until it has ended.
    admitted: bool = False  # Past the cap on commands,
    counted: bool = False  # and the one on `run ci`.
    recorded: bool = False  # In the history.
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
        self.complaints += [note for note in notes if note not in self.complaints]


@dataclass
class Progress:
    steps: list[Step] | None = None
    clauses: str = ""  # A digest of the clauses that the steps' `phrase` numbers refer to.
    told: str = ""  # A digest of the last reply that was handed over before the end.
