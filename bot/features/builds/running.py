"""When `run ci` reports a build that is under way, and starts none."""

import time
from dataclasses import replace

from bot.ci import BuildStatus, State
from bot.context.request import Request
from bot.features.builds import status
from bot.jenkins import JobState
from bot.model import MINUTE
from bot.replies import builds
from bot.state.thread import Started

GUARD = MINUTE  # A build that the bot started this recently is not started again for the same commit.


def already_running(request: Request, name: str, job: JobState) -> BuildStatus | None:
    blank = BuildStatus(name, job.path, State.QUEUED, note=builds.ALREADY_RUNNING)
    started = request.memory.started.get(job.path)
    if request.stamp.older_than(request.memory.ran.get(name)):  # It came late, and must not stop a newer build.
        newest = status.with_build(blank, job.running[0]) if job.running else None
        return (started and _if_live(request, blank, job, started)) or newest
    if started and time.time() <= started.at + GUARD and (line := _if_live(request, blank, job, started)):
        return line if _builds_the_head(request, line, started) else None
    return None


def _if_live(request: Request, blank: BuildStatus, job: JobState, started: Started) -> BuildStatus | None:
    line = replace(blank, queue_id=started.queue_id, floor=started.floor)
    if build := job.build_of(started.queue_id, started.floor):
        return None if build.result else status.with_build(line, build)
    item = request.ci.jenkins.item(job.path, started.queue_id) if started.queue_id else None
    return line if item and not item.cancelled else None


def _builds_the_head(request: Request, line: BuildStatus, started: Started) -> bool:
    pull, head = request.pull(), request.memory.head
    if line.commit:
        return line.commit == pull.head
    # Jenkins has not said yet what it fetched, so only a push since the start tells against it.
    if head:
        return head.commit == pull.head and head.seen < started.at
    return (pull.pushed_at or 0) < started.at
