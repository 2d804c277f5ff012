"""What a CI server shows of a job and its builds. These are stored, so the values of the enums are ids."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

# The parameters that set one run apart, sorted by name: those that differ from the job's defaults, less the ones that
# the bot fills in. Builds with different arguments are different runs, and prove nothing about each other.
Arguments = tuple[tuple[str, str], ...]


class State(StrEnum):
    NO_JOB = "no_job"  # The server has no job for this pull request.
    NEVER = "never"  # The job exists, and has no build.
    WAITING = "waiting"  # The bot has not been able to ask for the build yet.
    QUEUED = "queued"
    RUNNING = "running"
    PASSED = "passed"
    FAILED = "failed"
    UNSTABLE = "unstable"
    ABORTED = "aborted"
    SKIPPED = "skipped"  # It ended without building anything.
    SUPERSEDED = "superseded"  # A newer build took its place.
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"
    NOT_STARTED = "not_started"


RESULTS = {
    None: State.RUNNING,
    "SUCCESS": State.PASSED,
    "FAILURE": State.FAILED,
    "UNSTABLE": State.UNSTABLE,
    "ABORTED": State.ABORTED,
    "NOT_BUILT": State.SKIPPED,
}
FAILURES = (State.FAILED, State.UNSTABLE, State.ABORTED)  # The one meaning of "failed".


class Origin(StrEnum):
    """Who started a build."""

    SERVER = "server"  # The server itself, as on a push or a scan.
    UPSTREAM = "upstream"  # Another build.
    BOT = "bot"
    PERSON = "person"  # Any other user of the server.
    UNKNOWN = "unknown"


class Gone(StrEnum):
    """Why a ticket leads to no build."""

    CANCELLED = "cancelled"  # It was taken out of the queue.
    DISCARDED = "discarded"  # The build, or its whole job, was deleted.
    UNSEEN = "unseen"  # There is no trace of it. That is also so for a moment between the queue and the build.


@dataclass(frozen=True)
class Ticket:
    """Identifies one build, from before it is requested until it ends."""

    path: str  # The job's full name on the server.
    floor: int = 0  # The build has this number or a higher one.
    queue_id: int | None = None
    number: int | None = None


@dataclass(frozen=True, kw_only=True)
class Run:
    """What a queued build and a started one have in common."""

    queue_id: int
    commit: str | None = None  # The head that it fetched or, where the job does not say, that it was asked to build.
    branch: str | None = None  # The pull request's base branch, where the job says.
    arguments: Arguments = ()
    hides_values: bool = False  # It has a parameter whose value the server does not show, such as a password or a file.
    origin: Origin = Origin.UNKNOWN
    upstream: tuple[str, int] | None = None  # The job and number of the build that started it.


@dataclass(frozen=True, kw_only=True)
class Queued(Run):
    waiting_for: str = ""  # The server's own words.


@dataclass(frozen=True, kw_only=True)
class Build(Run):
    number: int
    result: str | None  # A key of `RESULTS`. None until it has ended, whatever the server has set so far.
    started: float
    seconds: float = 0
    base: str | None = None  # The base branch's commit, for a pull request.
    merged: bool = False  # It built the merge of `commit` and `base`.
    fetched: tuple[str, ...] = ()  # The commits that the server shows it to have checked out.
    cancelled: bool = False  # A person or the bot aborted it, and not a timeout.
    failed_tests: int = 0  # So far, if it is still running.

    @property
    def state(self) -> State:
        return RESULTS.get(self.result, State.UNKNOWN)

    @property
    def repeatable(self) -> bool:
        """False if someone may have given it a value that cannot be read. The bot and the server give none."""
        return not self.hides_values or self.origin not in (Origin.PERSON, Origin.UNKNOWN)

    @property
    def failed(self) -> bool:
        return self.state in FAILURES


@dataclass(frozen=True)
class Parameter:
    """One parameter that a job declares."""

    kind: str  # "text", "boolean", "choice", or "other" for those that a comment can never set.
    default: str | None = None
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class JobState:
    """One job's builds of one pull request or branch."""

    path: str
    buildable: bool
    next_number: int
    queued: tuple[Queued, ...]
    builds: tuple[Build, ...]  # The newest few, newest first.
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    variant: str = ""  # Set where a job builds a pull request in two ways: "head" or "merge".

    @property
    def runs(self) -> list[Build | Queued]:
        """Queued or started, newest first."""
        return [*reversed(self.queued), *self.builds]

    @property
    def running(self) -> list[Build]:
        return [build for build in self.builds if build.result is None]

    @property
    def ever_queued(self) -> bool:
        return bool(self.queued) or self.next_number > 1

    def ticket(self, run: Build | Queued) -> Ticket:
        if isinstance(run, Build):
            return Ticket(self.path, run.number, run.queue_id, run.number)
        return Ticket(self.path, self.next_number, run.queue_id)

    def find(self, ticket: Ticket) -> Build | Queued | None:
        """What the ticket stands for, if this state shows it. `floor` guards against an id reused after a crash."""
        if ticket.number:
            return next((build for build in self.builds if build.number == ticket.number), None)
        runs: list[Build | Queued] = [*(one for one in self.builds if one.number >= ticket.floor), *self.queued]
        return next((run for run in runs if run.queue_id == ticket.queue_id), None)
