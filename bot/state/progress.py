"""How far each command of a comment has got. It is stored with the job, so that a restart repeats nothing."""

from dataclasses import dataclass, field
from typing import Literal

from bot.ci import BuildStatus
from bot.comments import Command
from bot.worker import Attempts

Outcome = Literal["done", "partly", "mistake", "refused", "limited", "failed", "overtaken", "ignored"]


@dataclass
class LabelPlan:
    add: list[str]  # What is left to do.
    remove: list[str]
    attempts: Attempts = field(default_factory=Attempts)
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


@dataclass
class Start:
    """The intent to queue one build. It is on disk before the request is sent."""

    line: BuildStatus
    attempts: Attempts
    stop: list[int] = field(default_factory=list)  # Fixed beforehand, so that a resumed job spares its own build.
    stopped: list[int] = field(default_factory=list)
    unqueue: list[int] = field(default_factory=list)
    hurry: bool = True
    queued_at: float = 0


@dataclass
class JobRun:
    """One job of a `run ci`."""

    only_if_failed: bool = False
    done: bool = False
    lines: dict[str, BuildStatus] = field(default_factory=dict)  # By path.
    starts: dict[str, Start] = field(default_factory=dict)
    missing_since: float = 0
    appeared: float = 0
    was_disabled: bool = False
    scanned: bool = False
    failed_on: list[str] = field(default_factory=list)


@dataclass
class Stop:
    """What a `cancel ci` found in one job at first, and has still to stop."""

    lines: list[BuildStatus]
    builds: list[tuple[str, int]]
    items: list[tuple[str, int, int]]  # Path, queue id and lowest build number.
    tries: int = 0
    spared: bool = False  # The builds of a later push were left alone.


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
    labels: LabelPlan | None = None
    runs: dict[str, JobRun] | None = None
    approved: str | None = None
    stops: dict[str, Stop] = field(default_factory=dict)

    @property
    def lines(self) -> list[BuildStatus]:
        return [line for run in (self.runs or {}).values() for line in run.lines.values()]

    def complain(self, *notes: str) -> None:
        self.complaints += [note for note in notes if note not in self.complaints]


@dataclass
class Progress:
    steps: list[Step] | None = None
    told: str = ""  # A digest of the last reply that was handed over before the end.
