"""Works out how a followed build stands, from the watcher's reading of its job."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from bot.ci import Build, BuildStatus, Cause, Gone, Job, JobState, PullRef, Server, State, all_runs
from bot.features.builds import guard
from bot.model import DAY, Refused, Unavailable
from bot.state.thread import ThreadRecord, run_key
from bot.state.watch import Followed, JobView, Snapshot

MAX_AGE = 2 * DAY
AGENTS_TAKE = 60  # Seconds. A shorter wait for one is not worth a request.
PATIENCE = 10  # Seconds for which a build may be missing from both the queue and its job.


def update(job: Job, pull: PullRef, record: ThreadRecord, followed: Followed, states: list[JobState]) -> None:
    """Makes no request, unless the states do not show the build or it must be stopped."""
    status = followed.status
    state = next((one for one in states if one.path == status.path), None)
    found = (state and state.find(status.ticket)) or job.driver.find(status.ticket, pull, lambda _: True)
    if isinstance(found, Gone):
        followed.status = _gone(followed, found, state)
        return
    if job.options.plain and record.head and status.branch == record.head.branch:  # See `with_base_asked`.
        found = replace(found, branch=found.branch or status.branch)
    followed.status, followed.missing_since = status.showing(found), 0
    if isinstance(found, Build):
        broken = guard.check(job, pull, record, followed.status, found)
        followed.status = broken or (_ended(followed.status, record, state) if found.result else followed.status)
    else:
        guard.check_queued(job, pull, record, followed.status)


def with_base_asked(state: JobState, followed: list[Followed], base: str | None) -> JobState:
    """Adds the base branch to the builds that the bot asked for it, in a plain job that has no parameter for that.

    Otherwise only clocks could say whether a build came after a change of base, and a slow one would outdate it.
    """
    asked = [state.find(one.status.ticket) for one in followed if base and one.status.branch == base]
    return replace(
        state,
        queued=tuple(replace(one, branch=one.branch or base) if one in asked else one for one in state.queued),
        builds=tuple(replace(one, branch=one.branch or base) if one in asked else one for one in state.builds),
    )


def started_by_others(job: Job, states: list[JobState], followed: list[Followed]) -> dict[str, Followed]:
    """The unfinished builds that are not followed yet. Each can decide a commit status, so its end must be known."""
    known, found = {one.status.queue_id for one in followed}, {}
    for state in states:
        for status in all_runs(job.name, state):
            if status.live and status.queue_id not in known:
                status.floor = status.number or state.next_number
                status.request = f"{state.path}@{status.floor}:{status.queue_id}"
                found[status.request] = Followed(status, time.time())
    return found


def follow_renames(snapshot: Snapshot, jobs: Mapping[str, Job]) -> None:
    """Moves what is known of a job to its new name in the configuration. Its path in Jenkins stays the same."""

    def name_now(name: str, path: str) -> str:
        same = (job.name for job in jobs.values() if job.path in (path, path.rpartition("/")[0]))
        return name if name in jobs else next(same, name)

    for one in snapshot.followed.values():
        one.status = replace(one.status, job=name_now(one.status.job, one.status.path))
    views = snapshot.jobs or {}
    for name, view in list(views.items()):
        if view.states:
            views.setdefault(name_now(name, view.states[0].path), view)


def lose_job(view: JobView, followed: list[Followed]) -> None:
    """Ends whatever was under way in a job that has gone. Its finished builds' results stand."""
    view.states = [replace(one, queued=(), builds=tuple(b for b in one.builds if b.result)) for one in view.states]
    for one in followed:
        one.status = _gone(one, Gone.DISCARDED, None)


def with_wait_for_agent(server: Server, status: BuildStatus, since: float) -> BuildStatus:
    """A Pipeline starts without an agent, and may then wait hours for one. Only the queue shows that."""
    if status.state is not State.RUNNING or not status.number or time.time() < status.started + AGENTS_TAKE:
        return status
    with suppress(Refused, Unavailable):
        return replace(status, waiting_for=server.waiting_for(status.path, status.number, since))
    return status


def give_up_if_old(followed: Followed) -> None:
    if time.time() > followed.since + MAX_AGE:
        followed.status = replace(followed.status, state=State.UNKNOWN, cause=Cause.TOO_LONG)


def _gone(followed: Followed, gone: Gone, state: JobState | None) -> BuildStatus:
    status = followed.status
    if gone is Gone.CANCELLED:
        return replace(status, state=State.CANCELLED, cause=Cause.UNQUEUED)
    if gone is Gone.DISCARDED:
        return replace(status, state=State.UNKNOWN, cause=Cause.DISCARDED)
    followed.missing_since = followed.missing_since or time.time()
    if time.time() < followed.missing_since + PATIENCE:
        return status
    if _has_successor(status, state, status.floor):
        return replace(status, state=State.SUPERSEDED)
    return replace(status, state=State.UNKNOWN, cause=Cause.FORGOTTEN)


def _ended(status: BuildStatus, record: ThreadRecord, state: JobState | None) -> BuildStatus:
    """A build that was stopped to make way for another is no failure, whatever result its script then gave it."""
    if status.cause in (Cause.ALREADY_RUNNING, Cause.ALREADY_QUEUED):
        status = replace(status, cause=None)
    started = record.started.get(run_key(status.path, status.arguments))
    replaced = status.state is not State.PASSED and started is not None and status.number in started.replaced
    cut_short = status.state in (State.ABORTED, State.SKIPPED)
    if replaced or (cut_short and _has_successor(status, state, (status.number or 0) + 1)):
        return replace(status, state=State.SUPERSEDED)
    return status


def _has_successor(status: BuildStatus, state: JobState | None, floor: int) -> bool:
    later = [*state.queued, *(build for build in state.builds if build.number >= floor)] if state else []
    return any(run.arguments == status.arguments for run in later)
