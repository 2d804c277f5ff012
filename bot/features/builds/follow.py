"""Follows builds to their end, at a pace that Jenkins can bear."""

import time
from dataclasses import dataclass, field, replace

from bot import parallel
from bot.ci import BuildStatus, State
from bot.context.services import Services
from bot.features.builds import status
from bot.jenkins import Build, Jenkins
from bot.model import DAY, Refused, Unavailable
from bot.replies import builds
from bot.state.tasks import Reply
from bot.state.thread import recall

FIRST_PAUSE = 3
LONGEST_PAUSE = 20
REQUESTS_A_SECOND = 18.5  # Across all replicas. At this rate, each of 500 builds is still read every 27 seconds.
MAX_AGE = 2 * DAY
PATIENCE = 10  # Seconds for which a build may be missing from both the queue and its job.


@dataclass
class Following:
    lines: dict[str, BuildStatus] = field(default_factory=dict)  # The latest of each followed line, by path.
    missing_since: dict[str, float] = field(default_factory=dict)
    pause: float = 0
    next_look: float = 0
    booked: bool = False  # `next_look` is a turn in the shared timetable.
    extra: int = 0  # Requests past the ones that were booked, to be paid for in the next turn.

    def current(self, reply: Reply) -> list[BuildStatus]:
        return [self.lines.get(line.path, line) if line.live else line for line in reply.lines]


def unverified(reply: Reply, lines: list[BuildStatus]) -> bool:
    """Whether a build may yet turn out to have fetched a commit that nobody approved."""
    return bool(reply.approved) and any(line.live and line.commit != reply.approved for line in lines)


def follow(services: Services, reply: Reply, state: Following, age: float, *, hinted: bool) -> None:
    """Reads the unfinished builds if it is time to, and sets `next_look`."""
    live, now = [line for line in state.current(reply) if line.live], time.time()
    if not live:
        return
    if hinted and not state.booked:
        state.pause, state.next_look = 0.5, now
    elif not state.next_look:
        state.pause = 0.5 if reply.approved else FIRST_PAUSE
        state.next_look = now + state.pause
    if now < state.next_look:
        return
    if not state.booked:
        wait = services.store.budget.book("follow", (len(live) + state.extra) / REQUESTS_A_SECOND)
        state.extra = 0
        if wait > 0.1:
            state.booked, state.next_look = True, now + wait
            return
    for line in parallel.each(lambda line: _look(services, reply, state, line), live):
        too_long = line.live and age > MAX_AGE
        state.lines[line.path] = replace(line, state=State.UNKNOWN, note=builds.TOO_LONG) if too_long else line
    state.pause = min(state.pause * 2, 2 if unverified(reply, state.current(reply)) else LONGEST_PAUSE)
    state.booked, state.next_look = False, now + state.pause


def _look(services: Services, reply: Reply, state: Following, line: BuildStatus) -> BuildStatus:
    """One request as a rule."""
    jenkins = services.open(reply.place.thread.repo).ci.jenkins
    try:
        found = jenkins.build(line.path, line.number) if line.number else _find(jenkins, state, line)
        if found is None:
            return replace(line, state=State.UNKNOWN, note=builds.DISCARDED)
        return found if isinstance(found, BuildStatus) else _judge(services, reply, state, line, found)
    except (Unavailable, Refused):  # Credentials can be mended too, and following has its own end.
        return line


def _find(jenkins: Jenkins, state: Following, line: BuildStatus) -> Build | BuildStatus | None:
    """The build that a queued line has become, or else the line's new state."""
    if not line.why:  # Most builds leave the queue at once.
        job = jenkins.job(line.path, builds=2)
        if job and (build := job.build_of(line.queue_id, line.floor)):
            return build
        state.extra += 1
    if line.queue_id and (item := jenkins.item(line.path, line.queue_id)):
        if item.cancelled:
            return replace(line, state=State.CANCELLED, note=builds.UNQUEUED)
        state.extra += bool(item.number)
        return jenkins.build(line.path, item.number) if item.number else replace(line, why=item.why)
    # Jenkins forgets an item five minutes after it leaves the queue, and at a restart.
    state.extra += 2
    if (job := jenkins.job_after_queue(line.path, builds=100)) is None:
        return None
    since = [build for build in job.builds if build.number >= line.floor]
    if build := job.build_of(line.queue_id, line.floor) or (since[-1] if since and not line.queue_id else None):
        return build
    if job.queued and not line.queue_id:
        return replace(line, queue_id=job.queued[0].id)
    if time.time() < state.missing_since.setdefault(line.path, time.time()) + PATIENCE:
        return line
    if since or job.queued:
        return replace(line, state=State.SUPERSEDED)
    return replace(line, state=State.UNKNOWN, note=builds.FORGOTTEN)


def _judge(services: Services, reply: Reply, state: Following, line: BuildStatus, build: Build) -> BuildStatus:
    line, thread = status.with_build(line, build), reply.place.thread
    jenkins = services.open(thread.repo).ci.jenkins
    if reply.approved and build.commit and build.commit != reply.approved:
        if recall(services.store, thread).approved == build.commit:  # A later command has taken the build over.
            return replace(line, state=State.SUPERSEDED, seconds=0)
        if build.result:
            return line if line.note == builds.WRONG_COMMIT else replace(line, note=builds.WAS_WRONG_COMMIT)
        return _stop_unapproved(jenkins, line, build)
    if build.result is None:
        return line
    if line.note in (builds.ALREADY_RUNNING, builds.ALREADY_QUEUED):
        line.note = ""
    if build.result == "SUCCESS":
        return line
    started = recall(services.store, thread).started.get(line.path)
    if started and build.number in started.replaced:
        return replace(line, state=State.SUPERSEDED)
    if build.result not in ("ABORTED", "NOT_BUILT"):
        return line
    state.extra += 2
    job = jenkins.job_after_queue(line.path, builds=0)
    return replace(line, state=State.SUPERSEDED) if job and (job.queued or job.next_number > build.number + 1) else line


def _stop_unapproved(jenkins: Jenkins, line: BuildStatus, build: Build) -> BuildStatus:
    """A script can catch a polite stop, and this script is not trusted. So the line stays live until it has ended."""
    try:
        jenkins.stop(line.path, build.number, force=line.note == builds.WRONG_COMMIT)
    except Refused as error:
        note = f"{builds.WAS_WRONG_COMMIT}; {builds.could_not_stop(build.number, str(error))}"
        return replace(line, state=State.UNKNOWN, note=note)
    return replace(line, note=builds.WRONG_COMMIT)
