"""Values and errors that every layer shares."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from enum import IntEnum
from hashlib import sha256

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
MASK = "****"


def digest(text: str, length: int = 16) -> str:
    """Stands for a text in a key or a comparison. Digests are stored, so this must never change."""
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
        self.limit = limit  # A rate limit, which ends by itself and so is no failure.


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
        self.hold = hold  # Later tasks of its lane wait for it.


class LeaseLost(Exception):
    """Another worker has taken the task over."""


# Both clients call this just before each write. In a worker it raises `LeaseLost` if the task has been taken over.
fence: ContextVar[Callable[[], None]] = ContextVar("fence", default=lambda: None)
