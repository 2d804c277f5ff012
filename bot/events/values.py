"""The events that the bot acts on, whether a webhook brought them or catch-up found them."""

from dataclasses import dataclass
from typing import Literal

from bot.ci.checks import CheckReport
from bot.model import PullInfo, Repo, Thread, User, digest

TextKind = Literal["comment", "diff", "review", "description"]


@dataclass(frozen=True)
class Said:
    """Someone wrote or edited text that may hold commands."""

    thread: Thread
    kind: TextKind
    id: int  # Each kind has its own ids. A description has its thread's number.
    user: User
    body: str
    at: float  # When it was written or edited, by GitHub's clock, in whole seconds.
    before: str | None = None  # The text that an edit replaced.
    editor: Literal["writer", "other", "unknown"] = "writer"
    under: int | None = None  # For a diff comment, the one that began its discussion.
    commit: str | None = None  # The head that a review was made on, or that a pull request was opened with.
    drafted: float | None = None  # When it was first typed, if that was before `at`, as in a draft review.

    @property
    def written(self) -> float:
        """When it was typed. Its writer could see only what had happened by then."""
        return self.drafted or self.at

    @property
    def source(self) -> str:
        """Names the comment, review or description. It is the same for all its versions."""
        return f"{self.kind}:{self.thread.repo.id}:{self.id}"

    @property
    def key(self) -> str:
        """Names this version of the text, in the same way for a webhook, a redelivery and catch-up."""
        if self.before is None and self.editor != "unknown":
            return self.source
        version = digest(repr((self.at, self.before, self.body)), 24)
        return f"{self.source}:{'unverified' if self.editor == 'unknown' else 'edit'}:{version}"


@dataclass(frozen=True)
class PullChanged:
    """Something happened to a pull request, such as a push, a review or a new label."""

    thread: Thread
    action: str  # GitHub's own word, or "reviewed".
    at: float
    head: str
    base: str
    merged: bool = False
    newcomer: bool = False
    label: str | None = None
    by: User | None = None  # Who caused the change, if a webhook says so.
    late: bool = False  # Found by catching up.
    info: PullInfo | None = None
    retargeted: bool = False  # Its base branch was changed.


@dataclass(frozen=True)
class CommitChecked:
    """A status or a check run changed, or a check suite ended."""

    repo: Repo
    commit: str
    ended: bool
    url: str = ""  # Where a status links to.
    report: CheckReport | None = None


@dataclass(frozen=True)
class LabelsChanged:
    """A label was created, edited or deleted in the repository. This is not about a thread's labels."""

    repo: Repo


Event = Said | PullChanged | CommitChecked | LabelsChanged
