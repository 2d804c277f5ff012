"""Decides, from what Jenkins shows, whether to wait for a job, adopt a build, or ask for a new one."""

import time
import uuid
from dataclasses import replace

from bot.ci import Arguments, Build, BuildStatus, Cause, Job, JobState, Order, Queued, State, Ticket
from bot.context.turn import Turn
from bot.features.builds.reading import find_unfinished, read_job
from bot.features.builds.start import Plan, adopt
from bot.model import MINUTE, Later
from bot.state.builds import JobRun, Phase, Start
from bot.state.thread import Started, run_key
from bot.worker import Attempts

WAIT_FOR_JOB = 10 * MINUTE
WAIT_FOR_SCAN = MINUTE  # For a disabled job, in case the bot has missed a reopening.
# A new job shows before Jenkins queues its first build, and that has a quiet period of five seconds.
WAIT_FOR_FIRST_BUILD = 7
RECENTLY = MINUTE  # A build that the bot started this recently is not started again for the same commit.


def await_job(turn: Turn, job: Job, run: JobRun) -> list[JobState]:
    """The pull request's states in the job. Raises `Later` while Jenkins may yet create the job, or revive it."""
    states, now = read_job(turn, job), time.time()
    if any(state.buildable for state in states) or (states and not _may_revive(turn, job, run, now)):
        run.appeared = run.appeared or now
        just_appeared = run.missing_since and now < run.appeared + WAIT_FOR_FIRST_BUILD
        if just_appeared and not all(state.ever_queued for state in states):
            raise Later(1)
        run.notice = None
        return states
    run.missing_since = run.missing_since or now
    if now > run.missing_since + WAIT_FOR_JOB:
        run.notice = BuildStatus(job.name, job.path, State.NOT_STARTED, cause=Cause.NO_JOB_CAME)
        return []
    _ask_for_job(turn, job, run)
    run.phase, run.was_disabled = Phase.AWAITING_JOB, bool(states)
    cause = Cause.AWAITING_REVIVAL if states else Cause.AWAITING_JOB
    run.notice = BuildStatus(job.name, job.path, State.WAITING, cause=cause)
    raise Later(min(10, 1 + (now - run.missing_since) / 10))


def _ask_for_job(turn: Turn, job: Job, run: JobRun) -> None:
    """Tells the driver that a job is expected. Where Jenkins may not hear of pushes, it has the project scanned once.

    A scan is heavy work, so a project gets at most one in 30 seconds.
    """
    wants_scan = job.options.start != "jenkins" and not run.scanned
    scan = wants_scan and not turn.services.store.budget.take(f"scan:{job.path}", {30: 1})
    if scan or run.phase is Phase.UNREAD:
        job.driver.expect_pull(scan=scan)
    run.scanned |= scan


def _may_revive(turn: Turn, job: Job, run: JobRun, now: float) -> bool:
    """Closing a pull request disables its job, until Jenkins hears of the reopening or scans."""
    since = run.missing_since or now
    if job.options.plain:
        return False
    if since < turn.services.github.local(turn.record.reopened) + WAIT_FOR_JOB:
        return now <= since + WAIT_FOR_JOB
    return job.options.start != "jenkins" and now <= since + WAIT_FOR_SCAN


def intend(turn: Turn, job: Job, state: JobState, order: Order) -> Plan:
    """A new build that replaces nothing. It is DONE at once if the job is disabled."""
    status = BuildStatus(job.name, state.path, State.WAITING, state.variant, floor=state.next_number)
    status.request, status.arguments, status.approved = order.id, order.arguments, order.approved
    if not state.buildable:
        return Plan(Start(replace(status, state=State.NOT_STARTED, cause=Cause.DISABLED), Phase.DONE), state, order)
    status.commit, status.branch = job.driver.commit_asked(state, order), order.pull.base if order.pull else None
    before = [item.queue_id for item in state.queued]
    return Plan(Start(status, Phase.PLANNED, Attempts(clear_after=turn.task.row.cut), before=before), state, order)


def plan(turn: Turn, job: Job, run: JobRun, state: JobState, arguments: Arguments, approved: str | None) -> Plan:
    """One run of a job. Builds with other arguments are other runs, and are left alone."""
    pull = turn.info() if job.options.plain else None
    login = turn.user.login if turn.user else ""
    hurry = not run.missing_since  # In the quiet period, Jenkins' own first build of a new job merges with this one.
    planned = intend(turn, job, state, Order(uuid.uuid4().hex, approved, arguments, hurry, pull, login))
    if (start := planned.start).phase is Phase.DONE:
        return planned
    if under_way := _under_way(turn, job, state, arguments):
        start.status.cause = Cause.ALREADY_RUNNING
        adopt(start, under_way)
    elif not arguments and _was_built_on_creation(run, state):
        adopt(start, state.builds[0])
    else:
        _take_over(start, run, state)
    return planned


def _was_built_on_creation(run: JobRun, state: JobState) -> bool:
    """Whether the bot waited for Jenkins to create the job, and Jenkins then started its first build by itself."""
    return bool(run.missing_since and not run.was_disabled and state.builds and state.next_number == 2)


def _take_over(start: Start, run: JobRun, state: JobState) -> None:
    """Adopts a queued build that serves as well as a new one, and marks the run's other builds to be stopped."""
    wanted = start.status

    def serves(item: Queued) -> bool:
        return wanted.commit in (None, item.commit) and item.branch in (None, wanted.branch)

    queued = [item for item in state.queued if item.arguments == wanted.arguments]
    if adopted := next(filter(serves, queued), None):
        wanted.cause = None if run.missing_since else Cause.ALREADY_QUEUED
        adopt(start, adopted)
    if not run.only_if_needed:
        running: list[Build | Queued] = [build for build in state.running if build.arguments == wanted.arguments]
        start.replaces = [state.ticket(old) for old in (*running, *queued) if old is not adopted]


def _under_way(turn: Turn, job: Job, state: JobState, arguments: Arguments) -> Build | Queued | None:
    """The build that makes a new one needless: a newer command's, or one that was just started for this commit."""
    started = turn.record.started.get(run_key(state.path, arguments))
    if turn.stamp.older_than(turn.record.ran.get(job.name)):  # This came late, and must not stop a newer build.
        newest = next((build for build in state.running if build.arguments == arguments), None)
        live = (started and _if_live(turn, job, state, started)) or newest
        return live if live and (not job.options.plain or live.commit == turn.info().head) else None
    if started and time.time() <= started.at + RECENTLY and (live := _if_live(turn, job, state, started)):
        return live if _builds_the_head(turn, live, started) else None
    return None


def _if_live(turn: Turn, job: Job, state: JobState, started: Started) -> Build | Queued | None:
    if not started.queue_id:
        return None
    return find_unfinished(turn, job, state, Ticket(state.path, started.floor, started.queue_id))


def _builds_the_head(turn: Turn, live: Build | Queued, started: Started) -> bool:
    pull, head, at = turn.info(), turn.record.head, turn.services.github.from_local(started.at)
    if live.branch not in (None, pull.base) or (head and head.retargeted > at):
        return False
    if live.commit:
        return live.commit == pull.head
    # Jenkins has not said yet what it fetched, so only a push since the start tells against it.
    if head:
        return head.commit == pull.head and head.seen < at
    return (turn.pull().pushed_at or 0) < at
