"""Starts the jobs that start by themselves, and stops the builds that a new head makes stale or unsafe."""

from bot import parallel
from bot.ci import Build, BuildStatus, Cause, Job, JobState, Queued, State, latest
from bot.context.turn import Turn
from bot.features.builds import heads, trust, watch
from bot.features.builds.plan import await_job, plan
from bot.features.builds.start import OverCap, Plan, Starter
from bot.features.builds.stop import stop_all
from bot.state import tasks
from bot.state.builds import JobRun, Phase, Start, Stop


def start_by_itself(turn: Turn, runs: dict[str, JobRun], names: list[str], *, cleared: bool) -> None:
    """Starts those of the jobs that are due on this head. `cleared`: the head is approved, or needs no approval.

    A job that is not started leaves a notice in the thread's record, which its commit status and `status` show.
    """
    record, info = turn.record, turn.info()
    jobs = [] if info.skips_ci else filter(None, map(turn.ci.jobs.get, names))
    due = [job for job in jobs if job.options.is_due(info.base, info.labels)]
    allowed = []  # Trust, labels and the configuration can change while a task waits, so each attempt decides afresh.
    for job in due:
        if cleared or job.options.allow == "author":
            allowed.append(job.name)
            runs.setdefault(job.name, JobRun(only_if_needed=True))
        elif job.name in record.to_start:
            record.notices[job.name] = _notice(turn, job, State.WAITING, Cause.AWAITING_APPROVAL)
    _start(turn, runs, allowed)
    # Someone else may have started these, or may yet, and then no `follow` makes the watcher look.
    if unstarted := [job.name for job in due if job.options.plain and not runs.get(job.name, JobRun()).starts]:
        turn.task.stage(*watch.hint(turn.services, turn.thread, unstarted))


def _start(turn: Turn, runs: dict[str, JobRun], allowed: list[str]) -> None:
    """Starts the allowed jobs, and records how each one went, even if others must wait."""
    try:
        Starter(turn, runs, lambda job, run: _plan(turn, job, run) if job.name in allowed else []).advance()
    except OverCap:
        for name, run in runs.items():
            run.notice = None if run.starts else _notice(turn, turn.ci.jobs[name], State.NOT_STARTED, Cause.OVER_CAP)
    finally:
        for name, run in list(runs.items()):
            if name in allowed or run.starts:
                _note_outcome(turn, name, run)
            elif run.phase is Phase.DONE:  # An earlier attempt allowed it, and it was never started.
                del runs[name]
        turn.task.stage(*tasks.commit_statuses(turn.settings, turn.thread.repo, [turn.info().head]))


def _plan(turn: Turn, job: Job, run: JobRun) -> list[Plan]:
    """A job that has built the head is left alone, unless the pull request has come back to it since."""
    revision = turn.record.revision()
    since = heads.builds_count_since(turn.record) if job.name in turn.record.to_start else 0

    def has_build(state: JobState) -> bool:
        current = [one for one in latest(job.name, state, revision) if revision and not one.outdated(revision)]
        # What was stopped when the pull request left this state may still be cleaning up, or have begun only since.
        stopped = turn.record.stopped.get(state.path, ()) if since else ()
        usable = [one for one in current if not one.arguments and one.queue_id not in stopped]
        return any(one.live or (one.number and one.started >= since) for one in usable)

    approved = None if job.options.allow == "author" else turn.info().head
    return [plan(turn, job, run, state, (), approved) for state in await_job(turn, job, run) if not has_build(state)]


def _notice(turn: Turn, job: Job, state: State, cause: Cause | None, detail: str = "") -> BuildStatus:
    info = turn.info()
    return BuildStatus(job.name, job.path, state, commit=info.head, branch=info.base, cause=cause, detail=detail)


def _note_outcome(turn: Turn, name: str, run: JobRun) -> None:
    if run.phase is not Phase.DONE or not (job := turn.ci.at_hand.get(name)):
        return
    turn.record.stop_waiting(name)
    if unstarted := next((one for one in run.statuses if one.state in (State.NOT_STARTED, State.CANCELLED)), None):
        turn.record.notices[name] = _notice(turn, job, unstarted.state, unstarted.cause, unstarted.detail)


def stop_replaced(turn: Turn, stops: dict[str, Stop], starting: dict[str, JobRun]) -> None:
    """After a new head or base: stops what `cancel_on_push` asks for, and whatever might fetch unapproved code.

    It spares the builds that are `starting` side by side with it. By a slow clock they could seem to be from before.
    """
    record, revision = turn.record, turn.record.revision()
    assert revision

    def spare(job: Job, states: list[JobState], run: Build | Queued) -> bool:
        starts = starting[job.name].starts if job.name in starting else []
        may_be_current = run.commit in (None, revision.commit) and run.branch in (None, revision.branch)
        if may_be_current and any(_may_be_from(start, run) for start in starts):
            return True
        status = BuildStatus(job.name, job.path, State.QUEUED).showing(run)
        if job.options.cancel_on_push and status.outdated(revision):
            return False
        return not trust.head_lacks_approval(job, record) or trust.is_safe_from(status, revision.commit)

    jobs = turn.ci.jobs.values()
    names = [job.name for job in jobs if job.options.cancel_on_push or trust.head_lacks_approval(job, record)]
    stop_all(turn, names, stops, spare)


def _may_be_from(start: Start, run: Build | Queued) -> bool:
    """Whether the run came to be after the start was planned."""
    return run.queue_id not in start.before and (isinstance(run, Queued) or run.number >= start.status.floor)


def read_ahead(turn: Turn, names: list[str]) -> None:
    """Begins the reading that a plain job's pull requests share, so that it does not wait for GitHub's answers."""
    for job in filter(None, map(turn.ci.jobs.get, names)):
        if job.options.plain:
            parallel.start(job.driver.activity, turn.began)
