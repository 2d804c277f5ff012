"""What `why` remembers, apart from the summaries of builds."""

from dataclasses import dataclass, field

from bot.model import DAY
from bot.state.facts import Fact
from bot.state.replies import Posting


@dataclass
class ExplanationComment:
    """The one comment that `explain: always` keeps up on a pull request."""

    posting: Posting = field(default_factory=Posting)
    job: int = 0  # The id of the task (not a CI job) whose attempts `posting` counts. The name is a stored key.
    basis: str = ""  # A digest of the builds that it describes.
    text: str = ""  # A digest of what it says. Empty while a write may be under way.
    told: list[str] = field(default_factory=list)  # The failed builds that it explains.
    commit: str = ""  # The head commit when it was last written.


@dataclass
class ExplanationProgress:
    """The progress of an `explain` task."""

    handled: str = ""  # The id of the last wake-up.
    basis: str = ""  # A digest of the builds that it is trying to explain,
    woken: float = 0  # and when it began to.
    pause: float = 0  # Before the next try, if some build could not be read.


COMMENT = Fact("explanation", ExplanationComment, 400 * DAY)  # By the thread's key.


@dataclass(frozen=True)
class Remembered:
    """The repository and jobs that the memory's builds under one repository id belong to."""

    key: str  # The repository's name in the configuration.
    jobs: tuple[str, ...]


@dataclass(frozen=True)
class PullsListed:
    """How far GitHub's list of pull requests has been read. If `jobs` or `days` change, reading starts again."""

    until: float = 0  # Every update before this, by GitHub's clock, has been seen.
    jobs: tuple[str, ...] = ()
    days: int = 0


# Both by the repository's id.
REMEMBERED = Fact("remembered", Remembered, 3650 * DAY)
PULLS_LISTED = Fact("pulls-listed", PullsListed, 90 * DAY)


@dataclass
class ReaderProgress:
    """The progress of a `remember` task."""

    asked_github: float = 0  # When it last asked for the list of pull requests,
    active: float = 0  # and the latest update that the list showed.
