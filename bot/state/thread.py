"""What the bot stores about each thread. Only tasks in the thread's own lane change it, so it needs no lock."""

from dataclasses import dataclass, field, replace

from bot.ci import Arguments, BuildStatus, PastHead, Revision, Ticket
from bot.github import Pull
from bot.model import DAY, Thread, User, digest
from bot.state.facts import Fact
from bot.store import Store, Write

EVERY = "*"  # As a key, stands for every label or every job.
MOST_HEADS = 50  # In `ThreadRecord.heads`.


@dataclass(frozen=True)
class Stamp:
    """When a command was given, so that one which comes late can tell that it would undo a newer one."""

    at: float
    task: int
    step: int = 0
    kind: str = ""  # The kind of comment. With `id`, it orders two new comments that were written in the same second.
    id: int = 0

    def older_than(self, other: "Stamp | None") -> bool:
        if other is None or self.at != other.at:
            return other is not None and self.at < other.at
        if self.kind and self.kind == other.kind and self.id != other.id:
            return self.id < other.id
        return (self.task, self.step) < (other.task, other.step)

    def mark(self, stamps: dict[str, "Stamp"], name: str) -> None:
        """Records this stamp under the name, unless a newer one is there."""
        if not self.older_than(stamps.get(name)):
            stamps[name] = self


@dataclass(frozen=True)
class Started:
    """The last build that the bot started or adopted in a job."""

    at: float
    queue_id: int | None
    floor: int  # The build has this number or a higher one.
    replaced: tuple[int, ...] = ()  # The builds that were stopped for it.


@dataclass(frozen=True)
class QueuedItem:
    """A build that the bot has queued or adopted, and that no task of the thread has yet seen begin."""

    ticket: Ticket
    arguments: Arguments


@dataclass(frozen=True)
class Head:
    """The pull request's latest commit, as far as the bot has heard. The times are on GitHub's clock."""

    commit: str
    seen: float  # When the bot first heard of this commit.
    at: float  # When the pull request last changed.
    open: bool = True
    late: bool = False  # Its webhook was lost, so it may have been pushed long before `seen`.
    branch: str | None = None  # The base branch,
    retargeted: float = 0  # and when that was last changed.
    current_since: float = 0  # When it last got a new commit or base, or was reopened. 0 if no event has said.
    labels: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Approval:
    """An `ok to test`."""

    commit: str
    branch: str
    lasting: bool = False  # It was given under `approval: pull-request`, and so for later pushes too.


@dataclass
class ThreadRecord:
    """A thread's recent commands, started builds, head commits and approvals."""

    labels: dict[str, Stamp] = field(default_factory=dict)  # The last command, by label, and EVERY for `update`.
    updater: User | None = None  # Who gave that `update`.
    ran: dict[str, Stamp] = field(default_factory=dict)  # The last `run ci`, by job.
    cancelled: dict[str, Stamp] = field(default_factory=dict)  # The last `cancel ci`, by job, and EVERY for closing.
    started: dict[str, Started] = field(default_factory=dict)  # By `run_key`.
    queued: dict[str, QueuedItem] = field(default_factory=dict)  # By `BuildStatus.request`.
    stopped: dict[str, list[int]] = field(default_factory=dict)  # By path: the queue ids last told to stop.
    head: Head | None = None
    heads: list[PastHead] = field(default_factory=list)  # Oldest first.
    reopened: float = 0
    approval: Approval | None = None
    cleared: str | None = None  # The last head that was found to be approved, or to need no approval.
    to_start: list[str] = field(default_factory=list)  # The jobs that start on a push, and have yet to on this head.
    notices: dict[str, BuildStatus] = field(default_factory=dict)  # By job: why it did not.
    vouched: dict[str, str] = field(default_factory=dict)  # By job: the commit on which a committer last started it.
    built_by_server: bool = False  # Jenkins has built this pull request of its own accord. It may since have forgotten.
    uses: dict[str, list[float]] = field(default_factory=dict)  # The times of each use of an hourly cap.

    @property
    def newest_commit(self) -> str | None:
        """The head, as an event or a command last found it. `head` follows a command's finding a moment later."""
        return self.heads[-1].commit if self.heads else self.head.commit if self.head else None

    def add_head(self, commit: str, since: float, by: float) -> None:
        """Records that the head moved to this commit, at some time from `since` to `by`."""
        if not self.heads or self.heads[-1].commit != commit:
            past = [replace(one, until=one.until or by) for one in self.heads]
            self.heads = [*past, PastHead(commit, since)][-MOST_HEADS:]

    def stop_waiting(self, job: str) -> None:
        """Records that the job no longer waits to start on this head."""
        self.notices.pop(job, None)
        self.to_start = [other for other in self.to_start if other != job]

    def revision(self, pull: Pull | None = None) -> Revision | None:
        """What the pull request is now: by `pull` if GitHub was asked, and otherwise by its webhooks."""
        if pull:
            return self.revision_of(pull)
        if not (head := self.head):
            return None
        # GitHub's times are whole seconds, and Jenkins may hear of a push before the bot does.
        pushed = 0 if head.late else min(head.seen, head.at) - 1
        return Revision(head.commit, head.branch, pushed, head.retargeted, tuple(self.heads), head.labels)

    def revision_of(self, pull: Pull) -> Revision:
        heard = self.revision() or Revision("", None)
        retargeted = heard.retargeted if heard.branch in (None, pull.base) else pull.updated
        pushed = heard.pushed if heard.commit == pull.head else 0
        return Revision(pull.head, pull.base, pushed, retargeted, heard.heads, pull.labels)


def run_key(path: str, arguments: Arguments) -> str:
    """Names one run of a job: builds with other arguments have another key."""
    return f"{path}?{digest(str(arguments))}" if arguments else path


RECORD = Fact("thread", ThreadRecord, 90 * DAY)  # By the thread's key.

# By "repository id:commit": the pull requests that have had this head. A status names none, so this is its only link.
PULLS_OF = Fact("pulls-of", list[int], 90 * DAY)


def load_record(store: Store, thread: Thread) -> ThreadRecord:
    return RECORD.get(store, thread.key) or ThreadRecord()


def save_record(store: Store, thread: Thread, record: ThreadRecord) -> Write:
    return RECORD.put(store, thread.key, record)


def link_commit(store: Store, thread: Thread, commit: str) -> Write:
    """Records that the commit is this pull request's head."""
    return PULLS_OF.update(store, f"{thread.repo.id}:{commit}", lambda known: sorted({thread.number, *(known or ())}))
