"""Posts the commit statuses of plain jobs, from the watcher's snapshots. It never reads Jenkins.

One task serves a commit, so its writes are in order. It works each status out afresh, and posts those that differ.
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

import structlog

from bot import parallel
from bot.ci import BuildStatus, Cause, Job, Revision, State, commit_status
from bot.context.services import Services
from bot.model import DAY, HOUR, MINUTE, Later, Refused, Thread
from bot.replies import builds
from bot.state import tasks
from bot.state.commit_statuses import POSTED, OfCommit, Posted, StatusProgress
from bot.state.thread import PULLS_OF, ThreadRecord, load_record
from bot.state.watch import SNAPSHOT, Snapshot
from bot.store import Entry
from bot.worker import Task

MOST_PENDINGS = 2  # After so many in a row, "running" is not worth another write.
AWAIT_PUSH = 5 * MINUTE  # For the event that says when the head moved.
AWAIT_PERMISSION = 3 * DAY

log = structlog.get_logger()


@dataclass(frozen=True)
class _Pull:
    thread: Thread
    record: ThreadRecord
    revision: Revision
    snapshot: Snapshot

    def is_at(self, commit: str) -> bool:
        return self.thread.open and self.revision.commit == commit


def post(services: Services, task: Task) -> None:
    """The handler of a `commit-status` task."""
    asked, progress, store = task.payload(OfCommit), task.progress(StatusProgress), services.store
    repository = services.open(asked.repo)
    key, ci = f"{asked.repo.id}:{asked.commit}", repository.ci
    posted = POSTED.get(store, key) or {}
    if progress.cut < task.row.cut:  # An attempt crashed, perhaps after a write that it did not record.
        posted, progress.cut = {name: replace(one, unsure=True) for name, one in posted.items()}, task.row.cut
    task.stage(POSTED.put(store, key, posted))
    pulls, contexts = _pulls(services, asked), _contexts(ci.jobs, posted)

    def update(context: str) -> None:
        last = posted.get(context)
        if (found := _wanted(services, asked.commit, contexts[context], pulls, last)) is None:
            return
        status, of_build = found
        colour = commit_status.colour(status)
        new = Posted(status.state, status.cause, status.number, of_build, status.job, status.path, status.started)
        if last and not last.unsure:
            began = (last.state, new.state) == (State.QUEUED, State.RUNNING)
            if replace(last, pendings=0) == new or (began and last.pendings >= MOST_PENDINGS):
                return
        if colour == "success" and status.commit not in status.fetched:
            # After a later push the head cannot be checked again, so this must outlast a lost answer or a crash.
            posted[context] = replace(new, unsure=True)
            task.stage(POSTED.put(store, key, posted))
            task.save()
            task.stage(POSTED.put(store, key, posted))  # For what is noted after the write.
        else:
            posted[context] = replace(last or new, unsure=True)
        pendings = (last.pendings if last else 0) + 1 if colour == "pending" else 0
        words = builds.status_description(services.handle, status, until_end=pendings >= MOST_PENDINGS)
        link = ci.link(status.path, status.number)
        services.github.checks.post_status(asked.repo, asked.commit, context, colour, words, link)
        posted[context] = replace(new, pendings=pendings)
        if new.red or (last and last.red) or len(pulls) > 1:  # It counts for each pull request at this commit.
            for pull in (pull for pull in pulls if pull.is_at(asked.commit)):
                task.stage(*tasks.listeners(repository.settings, pull.thread))

    try:
        parallel.each(update, contexts)
    except Refused as error:
        _after_refusal(services, task, pulls[0].thread.number if pulls else 0, error)


def _after_refusal(services: Services, task: Task, number: int, error: Refused) -> None:
    """Records the refusal once. A missing permission can be granted, so that is tried again, ever more rarely."""
    repo, progress = task.payload(OfCommit).repo, task.progress(StatusProgress)
    if not progress.refused:
        progress.refused = True
        log.error("a commit status cannot be posted", repo=repo.key, reason=str(error))
        task.stage(services.history(Entry(repo.key, number, "", "(commit status)", "failed", f"{error}.")))
    if error.status in (403, 404) and task.age < AWAIT_PERMISSION:
        raise Later(min(30 + task.age / 2, HOUR), hold=False)


def _contexts(jobs: Mapping[str, Job], posted: dict[str, Posted]) -> dict[str, list[Job]]:
    """The jobs behind each status. One that the configuration has dropped still follows its job until it passes."""
    contexts: dict[str, list[Job]] = {}
    for job in jobs.values():
        if job.options.status:
            contexts.setdefault(job.options.status, []).append(job)
    plain = [job for job in jobs.values() if job.options.plain]
    for context, last in posted.items():
        if context in contexts:
            continue
        same_job = [job for job in plain if job.name == last.job] or [job for job in plain if job.path == last.path][:1]
        if last.pending or (last.red and same_job):
            contexts[context] = same_job
    return contexts


def _pulls(services: Services, asked: OfCommit) -> list[_Pull]:
    """The pull requests whose head the commit is or was."""
    found = []
    for number in PULLS_OF.get(services.store, f"{asked.repo.id}:{asked.commit}") or ():
        record = load_record(services.store, thread := Thread(asked.repo, number))
        if record.head and (revision := record.revision()):
            snapshot = SNAPSHOT.get(services.store, thread.key) or Snapshot()
            found.append(_Pull(replace(thread, open=record.head.open), record, revision, snapshot))
    return found


def _wanted(
    services: Services, commit: str, jobs: list[Job], pulls: list[_Pull], last: Posted | None
) -> tuple[BuildStatus, bool] | None:
    """What one context should say, and whether that tells of a build. None leaves it as it is."""

    def built_in(some: list[_Pull]) -> list[BuildStatus]:
        return [status for pull in some for status in _newest_builds(services, commit, jobs, pull, last)]

    if last and not jobs:
        return BuildStatus(last.job, last.path, State.UNKNOWN, number=last.number, cause=Cause.JOB_REMOVED), False
    current = [pull for pull in pulls if pull.is_at(commit)]
    notice = _notice(commit, jobs, current or pulls, last)
    status = commit_status.worst(built_in(current))
    if status is None:  # Those that were closed, or have moved on, count only where no other has built the commit.
        former = built_in([pull for pull in pulls if not pull.is_at(commit)])
        status = max(former, key=lambda one: one.recency, default=None)
    if status:
        return notice if notice and status.cause is Cause.BASE_CHANGED else status, True
    if not (last and last.of_build):
        return (notice, False) if notice else None
    if last.state in (State.QUEUED, State.RUNNING):  # Its build has vanished.
        return BuildStatus(jobs[0].name, jobs[0].path, State.CANCELLED, cause=Cause.UNQUEUED), True
    return None  # Waiting for approval never replaces a build's status.


def _notice(commit: str, jobs: list[Job], pulls: list[_Pull], last: Posted | None) -> BuildStatus | None:
    """Why no build has started. GitHub cannot delete a status, so one whose job is no longer due must say that."""
    notices = [pull.record.notices.get(job.name) for pull in pulls for job in jobs]
    if notice := commit_status.worst([one for one in notices if one and one.commit == commit]):
        return notice
    current = [pull.revision for pull in pulls if pull.is_at(commit)]
    # A job that starts only on command is expected once somebody has started it.
    expected = [job for job in jobs if job.options.start != "command" or (last and last.of_build)]
    due = any(job.options.is_due(one.branch, one.labels) for one in current for job in expected)
    if last and current and not due:
        return BuildStatus(jobs[0].name, jobs[0].path, State.WAITING, cause=Cause.NOT_DUE)
    return None


def _newest_builds(
    services: Services, commit: str, jobs: list[Job], pull: _Pull, last: Posted | None
) -> list[BuildStatus]:
    """Each job's newest build of the commit in one pull request. A former base counts only if there is no other."""
    found = [one for job in jobs if (one := commit_status.of_pull(commit, pull.snapshot.runs(job.name), pull.revision))]
    for_this_base = [one for one in found if one.cause is not Cause.BASE_CHANGED]
    return [_verified(services, status, pull, last) for status in for_this_base or found]


def _verified(services: Services, status: BuildStatus, pull: _Pull, last: Posted | None) -> BuildStatus:
    """Lets a pass stand only if it was of the commit that the build was asked for.

    Where Jenkins does not show that, only the head's standing still vouches for it. A push's webhook can be late or
    lost, so GitHub is asked, and its own record of the pushes settles any doubt.
    """
    passed = replace(status, state=State.PASSED, cause=None)
    unsure = replace(status, state=State.UNKNOWN, cause=Cause.COMMIT_UNSURE)
    if last and last.state is State.PASSED and (last.number, last.started) == (status.number, status.started):
        return passed  # It was checked then. A push since casts no doubt.
    in_doubt = status.cause is Cause.COMMIT_UNSURE
    if not (in_doubt or status.state is State.PASSED) or status.commit in status.fetched:
        return status
    now = services.github.pull(pull.thread)
    may_have_moved = in_doubt or now.head != status.commit or min(now.pushed_at or 0, now.updated) > status.started
    if may_have_moved and (pushes := services.github.pushes(pull.thread.repo, now)):
        return passed if commit_status.was_head_throughout(status, pushes) else unsure
    if in_doubt or now.head == pull.revision.commit:
        return status
    if time.time() < status.started + status.seconds + AWAIT_PUSH:
        raise Later(10, hold=False)
    return unsure
