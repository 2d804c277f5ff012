"""Where one build stands, as replies, labels and commit statuses report it."""

from dataclasses import dataclass, replace
from enum import StrEnum

from bot.ci.values import Arguments, Build, JobState, Origin, Queued, State, Ticket
from bot.config import JobOptions

CLOCKS_DIFFER = 5  # Seconds by which the times of GitHub and the CI server may disagree.


class Cause(StrEnum):
    """Why a build is in its state, where that is not obvious. The words are in `replies/builds.py`."""

    AWAITING_JOB = "awaiting_job"
    AWAITING_REVIVAL = "awaiting_revival"
    NO_JOB_CAME = "no_job_came"
    DISABLED = "disabled"
    REFUSED = "refused"  # `detail` has the reason.
    ALREADY_RUNNING = "already_running"
    ALREADY_QUEUED = "already_queued"
    WITHDRAWN = "withdrawn"
    UNQUEUED = "unqueued"
    DISCARDED = "discarded"
    FORGOTTEN = "forgotten"
    TOO_LONG = "too_long"
    STOPPED_UNAPPROVED = "stopped_unapproved"
    BUILT_UNAPPROVED = "built_unapproved"
    UNAPPROVED_RUNS_ON = "unapproved_runs_on"
    OLD_BUILD_RUNS_ON = "old_build_runs_on"  # The build that it was to replace could not be stopped.
    NOT_CANCELLED = "not_cancelled"
    AWAITING_APPROVAL = "awaiting_approval"
    OVER_CAP = "over_cap"
    BASE_CHANGED = "base_changed"
    NOT_DUE = "not_due"  # The base, the labels or the configuration no longer call for the job.
    SKIP_CI = "skip_ci"  # The title got `[skip ci]` while the job waited for approval.
    COMMIT_UNSURE = "commit_unsure"
    NOT_A_PASS = "not_a_pass"  # It ended without building anything, so its commit status is an error.
    JOB_REMOVED = "job_removed"  # From the configuration, or from Jenkins.


class Outdated(StrEnum):
    """Why a result counts for nothing."""

    OLDER_COMMIT = "older_commit"
    FORMER_BASE = "former_base"
    COMMIT_UNSURE = "commit_unsure"  # The head moved while it ran, and the server does not show what it fetched.


@dataclass(frozen=True)
class PastHead:
    """A commit that is or was a pull request's head, and for how long it may have been."""

    commit: str
    since: float
    until: float | None = None


@dataclass(frozen=True)
class Revision:
    """What a pull request is now: the commit and the base branch that a result must be for."""

    commit: str
    branch: str | None
    pushed: float = 0  # When it got this commit, or 0 if that is not known.
    retargeted: float = 0  # When its base branch was last changed.
    heads: tuple[PastHead, ...] = ()  # Oldest first.
    labels: tuple[str, ...] | None = None


@dataclass
class BuildStatus:
    job: str  # The job's name in commands.
    path: str
    state: State
    variant: str = ""
    number: int | None = None
    queue_id: int | None = None
    floor: int = 0
    started: float = 0
    seconds: float = 0
    commit: str | None = None
    branch: str | None = None
    fetched: tuple[str, ...] = ()
    arguments: Arguments = ()
    failed_tests: int = 0
    cancelled: bool = False
    waiting_for: str = ""  # The server's words on why it is queued.
    cause: Cause | None = None
    detail: str = ""  # What the server answered, for a cause that rests on a refusal.
    stopped: tuple[int, ...] = ()  # The builds that were stopped to make way for it.
    request: str = ""  # The id under which the watcher follows it, if the bot asked for it.
    approved: str | None = None  # The only commit that it may fetch.

    @property
    def live(self) -> bool:
        return self.state in (State.QUEUED, State.RUNNING)

    @property
    def recency(self) -> tuple[bool, float]:
        """Sorts builds from the oldest to the newest. A queued one is newer than any that has started."""
        return self.state is State.QUEUED, self.started

    @property
    def ticket(self) -> Ticket:
        return Ticket(self.path, self.floor, self.queue_id, self.number)

    def showing(self, run: Build | Queued) -> "BuildStatus":
        """The same status, brought up to date with what the server shows of its build."""
        known = replace(self, queue_id=run.queue_id, commit=run.commit, branch=run.branch)
        if isinstance(run, Queued):
            return replace(known, state=State.QUEUED, waiting_for=run.waiting_for)
        return replace(
            known,
            state=run.state,
            number=run.number,
            started=run.started,
            seconds=run.seconds if run.result else 0,
            fetched=run.fetched,
            failed_tests=run.failed_tests,
            cancelled=run.cancelled,
            waiting_for="",
        )

    def outdated(self, revision: Revision) -> Outdated | None:
        """A build that does not say what it was for, as on a merge conflict, is judged by when it began."""
        if self.commit != revision.commit if self.commit else 0 < self.started < revision.pushed:
            return Outdated.OLDER_COMMIT
        named = self.branch and revision.branch
        if self.branch != revision.branch if named else 0 < self.started < revision.retargeted:
            return Outdated.FORMER_BASE
        return Outdated.COMMIT_UNSURE if self.state is State.PASSED and self._may_be_of_another(revision) else None

    def _may_be_of_another(self, revision: Revision) -> bool:
        """A job may check out a moving ref, whatever commit it is asked for."""
        commits = [head.commit for head in revision.heads]
        if any(commit in commits for commit in self.fetched if commit != self.commit):
            return True
        if self.commit is None or self.commit in self.fetched:
            return False
        later = revision.heads[commits.index(self.commit) :] if self.commit in commits else revision.heads
        return any(
            head.commit != self.commit
            and head.since < self.started + self.seconds
            and (head.since > self.started or head.until is None or head.until > self.started + CLOCKS_DIFFER)
            for head in later
        )


def all_runs(job: str, state: JobState) -> list[BuildStatus]:
    """The status of each of `state.runs`, in the same order."""
    blank = BuildStatus(job, state.path, State.NEVER, state.variant)
    return [replace(blank.showing(run), arguments=run.arguments) for run in state.runs]


def latest(job: str, state: JobState, revision: Revision | None = None) -> list[BuildStatus]:
    """The job's newest build, and after it the newest of each other run that counts.

    People can start a job with several sets of arguments, and a pass with one set says nothing of another. Arguments
    that the server or another build chose do not make a run of their own.
    """
    runs, statuses = state.runs, all_runs(job, state)
    # A rebuild of an older commit does not take the place of the current commit's result.
    old = (Outdated.OLDER_COMMIT, Outdated.FORMER_BASE)
    current = [
        pair for pair in zip(runs, statuses, strict=True) if not (revision and pair[1].outdated(revision) in old)
    ]
    newest: dict[Arguments, BuildStatus] = {}
    for run, status in current:
        by_hand = run.origin not in (Origin.SERVER, Origin.UPSTREAM)
        if all(run.arguments != newer.arguments for newer in newest.values()):
            newest.setdefault(run.arguments if by_hand else (), status)
    return list(newest.values()) or statuses[:1] or [BuildStatus(job, state.path, State.NEVER, state.variant)]


def counted(
    options: JobOptions, statuses: list[BuildStatus], revision: Revision, notice: BuildStatus | None
) -> list[BuildStatus]:
    """What a job's newest builds amount to for the pull request. Nothing, if it is optional and has not been started.

    `notice` says why the bot has not started it on a push. A plain job's run with arguments does not stand for the job.
    """
    if revision.branch and not options.is_for(revision.branch):
        return []
    current = [one for one in statuses if (one.number or one.live) and not one.outdated(revision)]
    if any(not (options.plain and one.arguments) for one in current):
        return statuses
    optional = not options.is_due(revision.branch, revision.labels) or (options.plain and options.start == "command")
    # If it was started on this head and that result no longer counts, as after a change of base, it must run again.
    was_started = any(status.commit == revision.commit and not status.arguments for status in statuses)
    if optional and not was_started:
        return current
    if notice and not notice.outdated(revision):
        return [notice, *current]
    return [BuildStatus(options.name, current[0].path, State.NEVER), *current] if current else statuses
