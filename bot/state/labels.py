"""What the bot remembers about a thread's labels, and about the checks that its status label follows."""

from dataclasses import dataclass, field

from bot.ci.checks import CheckReport, CheckState, CommitCheck
from bot.model import DAY, User
from bot.state.facts import Fact


@dataclass(frozen=True)
class Addition:
    user: User  # Who wrote the command.
    at: int  # When the bot sent the label, by GitHub's clock.


@dataclass
class CommandedLabels:
    """Whose commands changed each label, since GitHub's own record names only the bot. Keys are case-folded names."""

    added: dict[str, list[Addition]] = field(default_factory=dict)  # Oldest first, since a command last removed it.
    removed: dict[str, User] = field(default_factory=dict)


COMMANDED = Fact("commanded-labels", CommandedLabels, 5 * 365 * DAY)  # By the thread's key.


@dataclass
class ReportedChecks:
    """The latest webhook about each check of a commit."""

    count: int = 0  # Of the reports so far.
    reports: dict[str, tuple[int, CheckReport]] = field(default_factory=dict)  # Each with `count` as it arrived.
    at: float = 0  # When the last one arrived.

    def since(self, count: int) -> list[CommitCheck]:
        return [report.check for arrival, report in self.reports.values() if arrival > count]


REPORTED = Fact("reported-checks", ReportedChecks, 3 * DAY)  # By "repository id:commit".


@dataclass
class ChecksRead:
    """The counted checks of a commit, as the status label last read them from GitHub."""

    checks: list[CommitCheck] = field(default_factory=list)
    reports: int = 0  # `ReportedChecks.count` just before that read.
    results: dict[str, CheckState] = field(default_factory=dict)  # By name: how each check and workflow last ended.
    ended: list[str] = field(default_factory=list)  # Those of `checks` that have ended before, by run and name.


@dataclass
class StatusRecord:
    """What the bot last did about a pull request's status label. Each push begins a new record."""

    basis: str  # A digest of what the label was worked out from, apart from other services' checks.
    applied: str  # The status label that the pull request was left with, or "" for none.
    head: str
    worked_out: str = ""  # The label that the rules gave. A person may have chosen another, or none.
    adding: list[str] = field(default_factory=list)  # The labels of changes that are under way, or were cut short.
    closed: bool = False
    ci: CheckState | None = None  # Of builds and checks together.
    edition: str | None = None  # `PULL_EDITION` just before the pull request was last read.
    began: float = 0  # When the bot first looked at this commit.
    conflict: bool = False  # GitHub's last definite answer.
    requests: dict[str, int] = field(default_factory=dict)  # By awaited reviewer: the newest review before the request.
    rounds: int = 0  # How often another bot, or a person who is no committer, took the label off without a command.
    swings: int = 0  # How often other services' checks alone have changed the label since `basis` last changed.
    relabelled: list[float] = field(default_factory=list)  # When the status label last changed, by GitHub's clock.
    jobs: list[str] = field(default_factory=list)  # The paths of the jobs whose builds the bot has read.
    read: ChecksRead = field(default_factory=ChecksRead)


STATUS = Fact("status-label", StatusRecord, 90 * DAY)  # By the thread's key.

# By the thread's key. It changes with each event about the pull request itself, as opposed to its builds and checks.
PULL_EDITION = Fact("pull-edition", str, 90 * DAY)
