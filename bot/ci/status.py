"""Where one build stands."""

from dataclasses import dataclass
from enum import StrEnum


class State(StrEnum):
    NO_JOB = "no job in Jenkins yet"
    NEVER = "not built yet"
    WAITING = "waiting"
    QUEUED = "queued"
    RUNNING = "running"
    PASSED = "passed"
    FAILED = "failed"
    UNSTABLE = "unstable"
    ABORTED = "aborted"
    SKIPPED = "not built"
    SUPERSEDED = "superseded"
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"
    NOT_STARTED = "not started"


RESULTS = {
    None: State.RUNNING,
    "SUCCESS": State.PASSED,
    "FAILURE": State.FAILED,
    "UNSTABLE": State.UNSTABLE,
    "ABORTED": State.ABORTED,
    "NOT_BUILT": State.SKIPPED,
}
FAILURES = (State.FAILED, State.UNSTABLE, State.ABORTED)


@dataclass
class BuildStatus:
    job: str
    path: str  # In Jenkins: the pull request's job, or the project while there is none.
    state: State
    number: int | None = None
    started: float = 0
    seconds: float = 0
    commit: str | None = None
    why: str = ""  # Jenkins' words on why it is queued.
    note: str = ""  # Ours.
    queue_id: int | None = None
    floor: int = 0  # The build that is being waited for has this number or a higher one.

    @property
    def live(self) -> bool:
        return self.state in (State.QUEUED, State.RUNNING)
