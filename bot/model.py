"""Values and errors that every layer shares."""

import re
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from enum import IntEnum
from hashlib import sha256
from typing import Any

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
MASK = "****"


def digest(text: str, length: int = 16) -> str:
    """A short hash of a text, for keys and comparisons. Digests are stored, so the method must never change."""
    return sha256(text.encode()).hexdigest()[:length]


def masked(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, MASK)
    return text


class Role(IntEnum):
    """What someone is to a repository. An admin may do whatever a committer may."""

    NONE = 0
    TRIAGE = 1
    COMMITTER = 2


@dataclass(frozen=True)
class User:
    id: int
    login: str
    bot: bool = False


@dataclass(frozen=True)
class Repo:
    id: int
    name: str  # Today's owner/name on GitHub.
    key: str  # Its name in the configuration, which differs after a rename.
    private: bool = False


@dataclass(frozen=True)
class Thread:
    """An issue or a pull request."""

    repo: Repo
    number: int
    is_pull: bool = True
    open: bool = True
    author: User | None = None
    created: float = 0

    @property
    def key(self) -> str:
        return f"{self.repo.id}#{self.number}"


@dataclass(frozen=True)
class PullInfo:
    """What decides which jobs a pull request has, and what they are told. Webhooks and the API both give it."""

    number: int
    head: str
    base: str  # The base branch's name.
    base_commit: str = ""
    branch: str = ""  # The head's branch.
    title: str = ""
    labels: tuple[str, ...] = ()
    url: str = ""
    author: str = ""
    from_own_source: bool = False  # The head is in this repository, or in the author's own fork.

    @property
    def skips_ci(self) -> bool:
        return re.search(r"\[skip\W+ci\]", self.title, re.IGNORECASE) is not None


def pull_info(data: Any) -> PullInfo:
    """From a pull request's JSON."""
    head, base, author = data["head"], data["base"], data.get("user") or {}
    source = head.get("repo") or {}  # Null once a fork is deleted.
    same_repo = source.get("id") == (base.get("repo") or {}).get("id", 0)
    return PullInfo(
        data["number"],
        head["sha"],
        base["ref"],
        base.get("sha") or "",
        head.get("ref") or "",
        data.get("title") or "",
        tuple(label["name"] for label in data.get("labels") or ()),
        data.get("html_url") or "",
        author.get("login") or "",
        same_repo or (source.get("owner") or {}).get("id") == author.get("id", 0),
    )


@dataclass(frozen=True)
class Push:
    """A branch moved to this commit."""

    commit: str
    at: float  # By GitHub's clock, rounded down to a whole second.


class SetupError(Exception):
    """The operator must change something. The message says what, and is shown without a traceback."""


class Unavailable(Exception):
    """A service gave no usable answer, and may give one later."""

    def __init__(
        self, service: str, reason: str, *, maybe_done: bool = False, retry_after: float = 0, limit: bool = False
    ) -> None:
        super().__init__(f"{service} {reason}")
        self.maybe_done = maybe_done  # A write may have taken effect.
        self.retry_after = retry_after
        self.limit = limit  # It was a rate limit, which ends by itself and so does not count as a failure.


class Refused(Exception):
    """A service said no, and would say so again. The message is in our words, and is safe to post."""

    def __init__(self, service: str, reason: str, status: int = 0) -> None:
        super().__init__(f"{service} {reason}")
        self.status = status


class Later(Exception):
    """Nothing is wrong, but the task must go on at a later time."""

    def __init__(self, seconds: float, *, hold: bool = True) -> None:
        super().__init__(f"in {seconds:.1f} s")
        self.seconds = seconds
        self.hold = hold  # Whether later tasks of its lane must wait for it.


class LeaseLost(Exception):
    """Another worker has taken the task over."""


# `HttpClient` calls this just before each write. In a worker it raises `LeaseLost` if the task has been taken over.
fence: ContextVar[Callable[[], None]] = ContextVar("fence", default=lambda: None)
