"""The GitHub permissions and webhook events that the bot uses. `init` asks for these, and `doctor` checks them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from bot.config import RepoSettings

WEBHOOK_PATH = "/webhook"
_LEVELS = (None, "read", "write", "admin")


@dataclass(frozen=True)
class FeaturesInUse:
    """What the bot is to do in one repository."""

    key: str
    repo: RepoSettings
    admins: tuple[str, ...]
    posts_statuses: bool  # It has a plain job with a commit status. Only Jenkins knows which jobs are plain.

    @property
    def committers(self) -> list[str]:
        """The logins and teams that the configuration makes committers here."""
        return list(dict.fromkeys((*self.admins, *self.repo.committers)))

    @property
    def trusted(self) -> tuple[str, ...]:
        return self.repo.ci.trusted if self.repo.ci else ()

    @property
    def needs(self) -> list["Need"]:
        return [need for need in NEEDS if need.used(self)]


@dataclass(frozen=True)
class Need:
    permission: str  # Its name in the API.
    title: str  # Its name on GitHub's settings pages.
    level: str
    events: Mapping[str, str]  # The events that the permission lets an App receive, each with its title.
    purpose: str
    used: Callable[[FeaturesInUse], object] = lambda usage: True
    vital: Callable[[RepoSettings], object] = lambda repo: True  # If not, the bot only does a little worse without it.

    def __str__(self) -> str:
        return f"{self.title}: {self.level}"

    def met_by(self, granted: Mapping[str, str]) -> bool:
        return granted.get(self.permission) in _LEVELS[_LEVELS.index(self.level) :]


def _reads_checks(usage: FeaturesInUse) -> bool:
    return bool(usage.repo.ci or usage.repo.status_labels)


NEEDS = (
    Need(
        "metadata", "Metadata", "read", {"label": "Labels"}, "to notice changed labels at once", vital=lambda _: False
    ),
    Need(
        "issues",
        "Issues",
        "write",
        {"issue_comment": "Issue comments", "issues": "Issues"},
        "to hear comments, react to them, label issues, and open those that `track` asks for",
    ),
    Need(
        "pull_requests",
        "Pull requests",
        "write",
        {
            "pull_request": "Pull requests",
            "pull_request_review": "Pull request reviews",
            "pull_request_review_comment": "Pull request review comments",
        },
        "to hear of pull requests and reviews, and to reply and label there",
    ),
    Need(
        "statuses",
        "Commit statuses",
        "read",
        {"status": "Statuses"},
        "to learn at once that a build has ended",
        used=lambda usage: _reads_checks(usage) and not usage.posts_statuses,
        vital=lambda repo: repo.status_labels or repo.explain == "always" or (repo.ci and repo.ci.retry),
    ),
    Need(
        "statuses",
        "Commit statuses",
        "write",
        {"status": "Statuses"},
        "to post the results of plain jobs",
        used=lambda usage: usage.posts_statuses,
    ),
    Need(
        "checks",
        "Checks",
        "read",
        {"check_run": "Check runs", "check_suite": "Check suites"},
        "to count checks outside Jenkins",
        used=_reads_checks,
        vital=lambda _: False,
    ),
    Need("actions", "Actions", "read", {}, "to tell workflows apart", used=_reads_checks, vital=lambda _: False),
    Need(
        "members",
        "Members",
        "read",
        {},
        "to know who is in a team or an organization",
        used=lambda usage: any("/" in name for name in (*usage.committers, *usage.trusted)),
    ),
)


def events(some: Iterable[Need]) -> dict[str, str]:
    return {name: title for need in some for name, title in need.events.items()}
