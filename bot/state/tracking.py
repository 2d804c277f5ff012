"""Which failures are tracked in which issues."""

from dataclasses import dataclass, field

from bot.model import DAY
from bot.state.facts import Fact
from bot.state.replies import Posting
from bot.triage.identity import FailureIdentity
from bot.triage.trackable import Occurrence


@dataclass(frozen=True)
class Filing:
    """Who opens a failure's issue. It is stored before the request is sent, so that no other task sends one too."""

    task: int
    at: float  # On the database's clock.
    asked_on: str  # The pull request and its commit, which together get only so many issues.


@dataclass(frozen=True)
class Tracked:
    identity: FailureIdentity
    issue: int | None = None  # None while it is being opened.
    filing: Filing | None = None  # None if a person named the issue.


@dataclass
class IssueComment:
    """The one comment that the bot keeps up in an issue."""

    posting: Posting = field(default_factory=Posting)
    task: int = 0  # The id of the task whose attempts `posting` counts.


FOR_GOOD = 3650 * DAY
TRACKED = Fact("tracked", dict[str, Tracked], FOR_GOOD)  # By the repository's id, and then by `FailureIdentity.key`.

# Both by the issue's key. The hits are the last of each pull request, and outlast the memory of their builds.
HITS = Fact("hits", list[Occurrence], FOR_GOOD)
ISSUE_COMMENT = Fact("issue-comment", IssueComment, FOR_GOOD)
