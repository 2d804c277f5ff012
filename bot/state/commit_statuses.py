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
    state: State
    cause: Cause | None
    number: int | None
    of_build: bool  # It told of a build, and not merely of why there is none.
    pendings: int = 0  # How many pending ones in a row end with this one.
    unsure: bool = False  # A later write may have taken effect.


@dataclass
class StatusProgress:
    cut: int = 0  # The last crashed attempt whose writes have been made good.


POSTED = Fact("commit-status", dict[str, Posted], 90 * DAY)  # By "repository id:commit", and then by context.
