"""The GitHub permissions and webhook events that the bot uses. `init` asks for these, and `doctor` checks them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from bot.config import RepoSettings, Settings

WEBHOOK_PATH = "/webhook"
_LEVELS = (None, "read", "write", "admin")


@dataclass(frozen=True)
class Need:
    permission: str  # Its name in the API,
    title: str  # and on GitHub's settings pages.
    level: str
    events: Mapping[str, str]  # Those that the permission lets an App hear, with their titles likewise.
    purpose: str
    used: Callable[[RepoSettings, bool], object] = lambda repo, teams: True  # `teams`: some team has a role.
    vital: Callable[[RepoSettings], object] = lambda repo: True  # If not, the bot only does a little worse without it.

    def __str__(self) -> str:
        return f"{self.title}: {self.level}"

    def met_by(self, granted: Mapping[str, str]) -> bool:
        return granted.get(self.permission) in _LEVELS[_LEVELS.index(self.level) :]


NEEDS = (
    Need(
        "metadata", "Metadata", "read", {"label": "Labels"}, "to notice changed labels at once", vital=lambda _: False
    ),
    Need(
        "issues",
        "Issues",
        "write",
        {"issue_comment": "Issue comments", "issues": "Issues"},
        "to hear comments, react to them and label issues",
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
        used=lambda repo, teams: repo.ci or repo.status_labels,
        vital=lambda repo: repo.status_labels or repo.explain == "always",
    ),
    Need(
        "checks",
        "Checks",
        "read",
        {"check_run": "Check runs", "check_suite": "Check suites"},
        "for status labels to count checks outside Jenkins",
        used=lambda repo, teams: repo.status_labels,
        vital=lambda _: False,
    ),
    Need("members", "Members", "read", {}, "to know who is in a team", used=lambda repo, teams: teams),
)


def people(settings: Settings, key: str) -> list[str]:
    """The logins and teams that the configuration gives a role in a repository."""
    return list(dict.fromkeys((*settings.admins, *settings.repos[key].committers)))


def needs(settings: Settings, key: str) -> list[Need]:
    """What a repository's features use."""
    repo, teams = settings.repos[key], any("/" in name for name in people(settings, key))
    return [need for need in NEEDS if need.used(repo, teams)]


def events(some: Iterable[Need]) -> dict[str, str]:
    return {name: title for need in some for name, title in need.events.items()}
