"""What the bot reads from GitHub, as plain data, and how each is made from its JSON."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from bot.model import PullInfo, Push, User, pull_info

DELETED = User(0, "ghost")  # Any deleted account. GitHub shows one as null, or under this login.


def moment(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def timestamp(at: float) -> str:
    """The reverse of `moment`, for a query."""
    return datetime.fromtimestamp(at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def user(data: Any) -> User:
    return User(data["id"], data["login"]) if data and data["login"] != DELETED.login else DELETED


def default_branch(data: Any) -> str:
    return str(data["default_branch"])


@dataclass(frozen=True)
class Pull:
    number: int
    open: bool
    draft: bool
    title: str
    head: str
    base: str  # The branch's name.
    pushed_at: float | None  # The latest push to any branch of the head's repository.
    labels: tuple[str, ...]
    updated: float
    info: PullInfo
    mergeable: bool | None = None  # False for a conflict. None in lists, and while GitHub works it out.
    requested: tuple[str, ...] = ()  # The people and teams who were asked for a review, and have not given it.
    author: int = 0  # By id. Deleted accounts are all 0.
    source: str = ""  # The owner/name of the head's repository, unless that was deleted.


@dataclass(frozen=True)
class Review:
    id: int
    user: User
    state: str  # APPROVED, CHANGES_REQUESTED or DISMISSED.
    commit: str | None
    at: float


def pull(data: Any) -> Pull:
    source = data["head"].get("repo") or {}
    pushed_at = source.get("pushed_at")
    asked = [*(data.get("requested_reviewers") or ()), *(data.get("requested_teams") or ())]
    return Pull(
        number=data["number"],
        open=data["state"] == "open",
        draft=bool(data.get("draft")),
        title=data["title"],
        head=data["head"]["sha"],
        base=data["base"]["ref"],
        pushed_at=moment(pushed_at) if pushed_at else None,
        labels=label_names(data.get("labels")),
        updated=moment(data["updated_at"]) if data.get("updated_at") else 0,
        info=pull_info(data),
        mergeable=data.get("mergeable"),
        requested=tuple(reviewer(one) for one in asked if one),
        author=user(data.get("user")).id,
        source=source.get("full_name") or "",
    )


def pulls(data: Any) -> tuple[Pull, ...]:
    return tuple(map(pull, data))


def pushes(data: Any) -> tuple[Push, ...]:
    return tuple(Push(one["after"], moment(one["timestamp"])) for one in data)


def label_names(data: Any) -> tuple[str, ...]:
    return tuple(label["name"] for label in data or ())


def reviewer(data: Any) -> str:
    """A person's login, or "/" and a team's slug."""
    return str(data.get("login") or f"/{data.get('slug')}")


def deciding_reviews(data: Any) -> tuple[Review, ...]:
    """The reviews that approve, ask for changes or were dismissed."""
    return tuple(
        Review(
            one["id"], writer, one["state"], one.get("commit_id"), moment(at) if (at := one.get("submitted_at")) else 0
        )
        for one in data
        if (writer := user(one["user"])) != DELETED and one["state"] not in ("COMMENTED", "PENDING")
    )
