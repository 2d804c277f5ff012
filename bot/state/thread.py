"""What the bot remembers of a thread. Only jobs in the thread's own lane change it."""

from dataclasses import dataclass, field

from bot.model import DAY, Thread, User
from bot.state.facts import Fact
from bot.store import Store, Write

EVERY = "*"


@dataclass(frozen=True)
class Stamp:
    """When a command was given, so that one which comes late can tell that it would undo a newer one."""

    at: float
    job: int
    step: int = 0
    kind: str = ""  # With `id`, orders two new comments of one second.
    id: int = 0

    def older_than(self, other: "Stamp | None") -> bool:
        if other is None or self.at != other.at:
            return other is not None and self.at < other.at
        if self.kind and self.kind == other.kind and self.id != other.id:
            return self.id < other.id
        return (self.job, self.step) < (other.job, other.step)

    def mark(self, stamps: dict[str, "Stamp"], name: str) -> None:
        if not self.older_than(stamps.get(name)):
            stamps[name] = self


@dataclass(frozen=True)
class Started:
    """The last build that a command started or adopted in a job."""

    at: float
    queue_id: int | None
    floor: int
    replaced: tuple[int, ...] = ()  # The builds that were stopped for it.


@dataclass(frozen=True)
class Head:
    commit: str
    seen: float  # When the bot first heard of it.
    at: float  # GitHub's time for the latest change.
    open: bool = True


@dataclass
class Memory:
    labels: dict[str, Stamp] = field(default_factory=dict)  # By label, and EVERY for `update`.
    updater: User | None = None  # Who gave that `update`.
    ran: dict[str, Stamp] = field(default_factory=dict)  # By job.
    cancelled: dict[str, Stamp] = field(default_factory=dict)  # By job, and EVERY for closing.
    started: dict[str, Started] = field(default_factory=dict)  # By path.
    head: Head | None = None
    reopened: float = 0
    approved: str | None = None  # The commit that a committer last ran.
    uses: dict[str, list[float]] = field(default_factory=dict)  # Of the hourly caps.


MEMORY = Fact("thread", Memory, 30 * DAY)  # By the thread's key.


def recall(store: Store, thread: Thread) -> Memory:
    return MEMORY.get(store, thread.key) or Memory()


def remember(store: Store, thread: Thread, memory: Memory) -> Write:
    return MEMORY.put(store, thread.key, memory)
