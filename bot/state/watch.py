"""What the watcher knows of a pull request's builds, and what it has been asked to look at."""

from dataclasses import dataclass, field, replace

from bot.ci import Arguments, Build, BuildStatus, Cause, JobState, Origin, Queued, Revision, State, all_runs, latest
from bot.model import DAY
from bot.state.facts import Fact

MOST_ARGUMENTS = 100  # In `JobView.arguments`. Jenkins lists no more builds of a job.


@dataclass(frozen=True)
class Hint:
    """A reason to read a job now, such as a commit status. It is never believed, since anyone can post one."""

    at: float
    ended: bool = False  # It says that a build has ended, which Jenkins may show only a moment later.
    status: bool = False  # It is a commit status that links to the job.


@dataclass
class Followed:
    """A build that the bot follows to its end: one that it asked for, or any unfinished build of a plain job."""

    status: BuildStatus
    since: float
    missing_since: float = 0

    @property
    def dated_status(self) -> BuildStatus:
        """For sorting among other builds. One that was never seen to start counts from when it was first followed."""
        return replace(self.status, started=self.status.started or self.since)


@dataclass
class Requests:
    """What other tasks have asked of the watcher since its last look."""

    hints: dict[str, Hint] = field(default_factory=dict)  # By job, or EVERY after a change to the pull request.
    follow: dict[str, Followed] = field(default_factory=dict)  # By `BuildStatus.request`.


def _identity(build: Build) -> str:
    """A number alone would not do, since a job that is deleted and made again counts from one."""
    return f"{build.number}@{build.started}"


@dataclass
class JobView:
    """One job, as it was last read."""

    states: list[JobState] = field(default_factory=list)
    read_at: float = 0  # 0 while no read has succeeded.
    plain: bool = False
    posts_statuses: bool = False  # Its builds announce themselves, so it needs few other looks.
    last_end: float = 0  # When a reading last showed a build that had newly ended.
    arguments: dict[str, Arguments] = field(default_factory=dict)  # Of its latest builds, by `_identity`.

    def show(self, states: list[JobState], read_at: float) -> None:
        """Takes in a new reading."""
        self.states, self.read_at = [replace(state, parameters={}) for state in states], read_at
        seen = {_identity(build): build.arguments for state in states for build in reversed(state.builds)}
        self.arguments = dict([*(self.arguments | seen).items()][-MOST_ARGUMENTS:])

    def ended_builds(self) -> set[tuple[str, int]]:
        return {(state.path, build.number) for state in self.states for build in state.builds if build.result}


@dataclass
class Snapshot:
    """Only the watcher writes this. Its listeners read it, in place of Jenkins."""

    jobs: dict[str, JobView] | None = None  # None while the repository's jobs could not be listed.
    followed: dict[str, Followed] = field(default_factory=dict)

    def statuses(self, revision: Revision | None) -> list[BuildStatus]:
        """The newest builds of every job. A job that has not been read is UNKNOWN."""
        if self.jobs is None:
            return [BuildStatus("", "", State.UNKNOWN)]
        return [status for name in self.jobs for status in self.of_job(name, revision)]

    def of_job(self, name: str, revision: Revision | None) -> list[BuildStatus]:
        view = (self.jobs or {}).get(name) or JobView()
        shown = [status for state in view.states for status in self.latest(name, state, revision)]
        unseen = {
            (one.path, one.arguments): one for one in self._queued(name) if not (revision and one.outdated(revision))
        }
        shown = [status for status in shown if (status.path, status.arguments) not in unseen] + list(unseen.values())
        return shown or [BuildStatus(name, "", State.NO_JOB if view.read_at else State.UNKNOWN)]

    def latest(self, name: str, state: JobState, revision: Revision | None) -> list[BuildStatus]:
        """The newest build of each run in `state`, unless the watcher knows of one that Jenkins does not list.

        One that was discarded before its result was seen counts if it is newer. One that was cancelled in the queue
        undoes no result, so it counts only where there is none.
        """

        def is_current(status: BuildStatus) -> bool:
            return status.state is not State.NEVER and not (revision and status.outdated(revision))

        followed = [one.dated_status for one in self.followed.values() if one.status.path == state.path]

        def newest(listed: BuildStatus) -> BuildStatus:
            others = [
                one
                for one in filter(is_current, followed)
                if one.arguments == listed.arguments and one.queue_id != listed.queue_id
                if one.cause is Cause.DISCARDED or (one.cause is Cause.UNQUEUED and not is_current(listed))
            ]
            return max([listed, *others], key=lambda status: status.recency)

        return [newest(status) for status in latest(name, state, revision)]

    def runs(self, name: str) -> list[BuildStatus]:
        """Every build of the job that is known, newest first.

        That includes followed builds which the job does not list, or an older result would pass for the newest.
        """
        states = ((self.jobs or {}).get(name) or JobView()).states
        listed = [status for state in states for status in all_runs(name, state)]
        seen = {(one.number, one.started) for one in listed if one.number}
        unlisted = [
            one.dated_status
            for one in self.followed.values()
            if (status := one.status).job == name
            and (status.started or status.cause is Cause.DISCARDED)
            and (status.number, status.started) not in seen
        ]
        return sorted([*reversed(self._queued(name)), *listed, *unlisted], key=lambda one: one.recency, reverse=True)

    def first_arguments(self, run: Build | Queued) -> Arguments | None:
        """The arguments with which a build was first seen, or with which the bot asked for it. None if it is new."""
        for view in (self.jobs or {}).values():
            if isinstance(run, Build) and _identity(run) in view.arguments:
                return view.arguments[_identity(run)]
        if run.origin is not Origin.BOT:  # After a crash, Jenkins may give a lost request's id to someone else's.
            return None
        asked = (followed.status for followed in list(self.followed.values()))
        return next((status.arguments for status in asked if status.live and status.queue_id == run.queue_id), None)

    def _queued(self, name: str) -> list[BuildStatus]:
        """Between the queue and its start a build shows nowhere, and an older result must not pass for the newest."""
        statuses = (one.status for one in self.followed.values())
        return [status for status in statuses if status.job == name and status.state is State.QUEUED]


@dataclass
class Look:
    """When the watcher next reads one job."""

    due: float
    quiet_since: float  # When something last happened in the job. The longer ago, the longer the pause.
    booked: bool = False  # `due` is a turn in the timetable that all watchers share.


@dataclass
class Schedule:
    """The progress of a `watch` task. A job that needs no further look is not in it."""

    looks: dict[str, Look] = field(default_factory=dict)


@dataclass
class Sweep:
    """The progress of a `watch-jobs` task."""

    seen: dict[str, dict[int, str]] = field(default_factory=dict)  # By job and pull request: a digest of its builds.
    quiet_since: float = 0


# Both by the thread's key.
REQUESTS = Fact("watch-requests", Requests, 8 * DAY)
SNAPSHOT = Fact("builds", Snapshot, 90 * DAY)
