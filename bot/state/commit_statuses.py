"""What the bot last posted as each commit's statuses."""

from dataclasses import dataclass

from bot.ci import Cause, State
from bot.model import DAY, Repo
from bot.state.facts import Fact


@dataclass(frozen=True)
class OfCommit:
    """The payload of a `commit-status` task."""

    repo: Repo
    commit: str


@dataclass(frozen=True)
class Posted:
    """One status of a commit."""

    state: State
    cause: Cause | None
    number: int | None
    of_build: bool  # It told of a build, and not merely of why there is none.
    job: str = ""
    path: str = ""
    started: float = 0  # Tells the build from another with its number, in a job that was deleted and made again.
    pendings: int = 0  # How many pending ones in a row end with this one.
    unsure: bool = False  # A later write may have taken effect.

    @property
    def pending(self) -> bool:
        return self.state in (State.WAITING, State.QUEUED, State.RUNNING)

    @property
    def red(self) -> bool:
        return not self.pending and self.state is not State.PASSED


@dataclass
class StatusProgress:
    """The progress of a `commit-status` task."""

    cut: int = 0  # The number of the last crashed attempt that has been dealt with. It may have posted unrecorded.
    refused: bool = False  # The history has been told that GitHub refuses a status.


POSTED = Fact("commit-status", dict[str, Posted], 90 * DAY)  # By "repository id:commit", and then by context.
