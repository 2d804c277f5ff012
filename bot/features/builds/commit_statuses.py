"""Posts the commit statuses of plain jobs, from the watcher's snapshots. It never reads Jenkins.

One task serves a commit, so its writes are in order. It works each status out afresh, and posts those that differ.
"""

import time
from dataclasses import dataclass, replace

import structlog

from bot import parallel
from bot.ci import BuildStatus, Cause, Job, Revision, State, commit_status
from bot.context.services import Services
from bot.model import MINUTE, Later, Refused, Thread
from bot.replies import builds
from bot.state.commit_statuses import POSTED, OfCommit, Posted, StatusProgress
from bot.state.thread import PULLS_OF, Memory, recall
from bot.state.watch import SNAPSHOT, Snapshot
from bot.store import Entry
from bot.worker import Task

MOST_PENDINGS = 2  # After so many in a row, "running" is not worth another write.
AWAIT_PUSH = 5 * MINUTE  # For the event that says when the head moved.

log = structlog.get_logger()


@dataclass(frozen=True)
class _Pull:
    thread: Thread
    memory: Memory
    revision: Revision
    snapshot: Snapshot


def post(services: Services, task: Task) -> None:
    """The handler of a `commit-status` task."""
    asked, progress, store = task.payload(OfCommit), task.progress(StatusProgress), services.store
    key, ci = f"{asked.repo.id}:{asked.commit}", services.open(asked.repo).ci
    posted = POSTED.get(store, key) or {}
    if progress.cut < task.row.cut:  # An attempt crashed, perhaps after a write that it did not record.
        posted, progress.cut = {name: replace(one, unsure=True) for name, one in posted.items()}, task.row.cut
    task.stage(POSTED.put(store, key, posted))
    pulls, contexts = _pulls(services, asked), dict[str, list[Job]]()
    for job in ci.jobs.values():
        if job.options.status:
            contexts.setdefault(job.options.status, []).append(job)

    def update(context: str) -> None:
        last = posted.get(context)
        if (found := _wanted(services, asked.commit, contexts[context], pulls, last)) is None:
            return
        status, of_build = found
        colour = commit_status.colour(status)
        new = Posted(status.state, status.cause, status.number, of_build)
        if last and not last.unsure:
            began = (last.state, new.state) == (State.QUEUED, State.RUNNING)
            if replace(last, pendings=0) == new or (began and last.pendings >= MOST_PENDINGS):
                return
        posted[context] = replace(last or new, unsure=True)
        pendings = (last.pendings if last else 0) + 1 if colour == "pending" else 0
        words = builds.status_description(services.handle, status, until_end=pendings >= MOST_PENDINGS)
        link = ci.link(status.path, status.number)
        services.github.checks.post_status(asked.repo, asked.commit, context, colour, words, link)
        posted[context] = replace(new, pendings=pendings)

    try:
        parallel.each(update, contexts)
    except Refused as error:
        log.error("a commit status cannot be posted", repo=asked.repo.key, reason=str(error))
        number = pulls[0].thread.number
        task.stage(services.history(Entry(asked.repo.key, number, "", "(commit status)", "failed", f"{error}.")))


def _pulls(services: Services, asked: OfCommit) -> list[_Pull]:
    """The open pull requests whose head the commit is or, if there are none, those whose head it was."""
    found = []
    for number in PULLS_OF.get(services.store, f"{asked.repo.id}:{asked.commit}") or ():
        memory = recall(services.store, thread := Thread(asked.repo, number))
        if memory.head and (revision := memory.revision()):
            snapshot = SNAPSHOT.get(services.store, thread.key) or Snapshot()
            found.append(_Pull(replace(thread, open=memory.head.open), memory, revision, snapshot))
    return [pull for pull in found if pull.thread.open and pull.revision.commit == asked.commit] or found


def _wanted(
    services: Services, commit: str, jobs: list[Job], pulls: list[_Pull], last: Posted | None
) -> tuple[BuildStatus, bool] | None:
    """What one context should say, and whether that tells of a build. None leaves it as it is."""
    built = [status for pull in pulls if (status := _of_pull(services, commit, jobs, pull, last))]
    notices = [pull.memory.notices.get(job.name) for pull in pulls for job in jobs]
    notice = commit_status.worst([one for one in notices if one and one.commit == commit])
    if last and not notice and _no_longer_due(commit, jobs, pulls):
        notice = BuildStatus(jobs[0].name, jobs[0].path, State.WAITING, cause=Cause.NOT_DUE)
    if status := commit_status.worst(built):
        return notice if notice and status.cause is Cause.BASE_CHANGED else status, True
    if last and last.of_build:  # Waiting for approval never replaces a build's status.
        vanished = last.state in (State.QUEUED, State.RUNNING)
        return (
            (BuildStatus(jobs[0].name, jobs[0].path, State.CANCELLED, cause=Cause.UNQUEUED), True) if vanished else None
        )
    return (notice, False) if notice else None


def _no_longer_due(commit: str, jobs: list[Job], pulls: list[_Pull]) -> bool:
    """GitHub cannot delete a status, so one that waits for a job which will not start must say so."""
    current = [pull.revision for pull in pulls if pull.thread.open and pull.revision.commit == commit]
    return bool(current) and not any(job.options.is_due(one.branch, one.labels) for one in current for job in jobs)


def _of_pull(services: Services, commit: str, jobs: list[Job], pull: _Pull, last: Posted | None) -> BuildStatus | None:
    runs = [status for job in jobs for status in pull.snapshot.runs(job.name)]
    status = commit_status.of_pull(commit, runs, pull.revision)
    if status and last and (last.state, last.number) == (State.PASSED, status.number):
        return replace(status, state=State.PASSED, cause=None)  # It was checked then. A push since casts no doubt.
    if not status or status.state is not State.PASSED or commit in status.fetched:
        return status
    # Only the head's standing still vouches for what was built, and a push's webhook can be late or lost.
    if not pull.thread.open or services.github.pull(pull.thread).head == pull.revision.commit:
        return status
    if time.time() < status.started + status.seconds + AWAIT_PUSH:
        raise Later(10, hold=False)
    return replace(status, state=State.UNKNOWN, cause=Cause.COMMIT_UNSURE)
