"""How far starting or stopping a job's builds has got. It is stored with the task, so a restart repeats nothing."""

from dataclasses import dataclass, field
from enum import StrEnum

from bot.ci import BuildStatus, Ticket
from bot.events import PullChanged
from bot.replies.refusals import Denial
from bot.worker import Attempts


class Phase(StrEnum):
    """The states of starting a job. `features/builds/start.py` moves between them, and the manual draws them."""

    UNREAD = "unread"  # Jenkins has to be read, to decide what to do.
    AWAITING_JOB = "awaiting_job"  # Jenkins has no job for this pull request yet.
    PLANNED = "planned"  # The intent is on disk. The request may or may not have been sent.
    QUEUED = "queued"  # Jenkins has the build. Those that it replaces may still have to be stopped.
    DONE = "done"


@dataclass
class Start:
    """One build that is wanted. It is PLANNED, QUEUED or DONE."""

    status: BuildStatus
    phase: Phase
    attempts: Attempts = field(default_factory=Attempts)
    replaces: list[Ticket] = field(default_factory=list)  # Fixed beforehand, so a resumed task spares its own build.
    before: list[int] = field(default_factory=list)  # The queue ids that were there first, and so are not its own.
    sent: bool = False  # The bot asked for this build, and did not merely find it.
    queued_at: float = 0
    followed: bool = False  # The watcher has been told of it.
    tries: int = 0  # At stopping what it replaces.


@dataclass
class JobRun:
    """One job that is to be started. It is UNREAD, AWAITING_JOB, PLANNED or DONE."""

    only_if_needed: bool = False  # As for `[failed]`: only if it failed, or has not built the head commit.
    phase: Phase = Phase.UNREAD
    starts: list[Start] = field(default_factory=list)
    notice: BuildStatus | None = None  # Shown while the job has no build, or instead of one.
    denials: list[Denial] = field(default_factory=list)  # Stored with the phase, so that a crash cannot silence them.
    stopped: list[int] = field(default_factory=list)  # The builds that were stopped to make way.
    missing_since: float = 0
    appeared: float = 0
    was_disabled: bool = False
    scanned: bool = False
    failed_on: list[str] = field(default_factory=list)  # The commits of the failed builds that it repeats.

    @property
    def statuses(self) -> list[BuildStatus]:
        return [start.status for start in self.starts] or ([self.notice] if self.notice else [])


@dataclass
class Stop:
    """What there was to stop in one job at first, and what is left of that."""

    statuses: list[BuildStatus] = field(default_factory=list)
    tickets: list[Ticket] = field(default_factory=list)
    tries: int = 0
    spared: bool = False  # The builds of a later push were left alone.


@dataclass
class PullProgress:
    """The progress of a task that a push, a close or a merge brought."""

    stops: dict[str, Stop] = field(default_factory=dict)
    runs: dict[str, JobRun] = field(default_factory=dict)
    noted: PullChanged | None = None  # The change, once it is in the thread's record.
    renewed: bool = False  # It brought a new head or base, or reopened the pull request.
    listed: bool = False  # The jobs that it sets off are in `ThreadRecord.to_start`.
