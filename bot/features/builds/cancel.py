"""`cancel ci`, and the stopping that closing a pull request shares with it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from bot import parallel
from bot.ci import BuildStatus, State
from bot.comments import Command
from bot.context.repository import Builds
from bot.context.request import Request
from bot.features.builds import status
from bot.jenkins import Jenkins, JobState
from bot.model import Later, Refused, Unavailable
from bot.replies import builds, refusals
from bot.state import tasks
from bot.state.progress import Outcome, Stop
from bot.state.thread import Memory

MAX_TRIES = 6  # At an item that is neither cancelled nor a build yet.


@dataclass(frozen=True)
class Push:
    """A head that came after the request to stop."""

    commit: str
    unless_built_by: float = 0  # GitHub's time of the last push covers every branch, so a build can disprove it.


def cancel_ci(request: Request, command: Command) -> Outcome:
    step, memory, ci = request.step, request.memory, request.ci
    if not (named := request.jobs(command)) and command.unknown:
        return "mistake"
    names = [name for name in named if not request.stamp.older_than(memory.ran.get(name))]
    if named and not names:
        step.answer = refusals.OVERTAKEN
        return "overtaken"
    for name in names:
        request.stamp.mark(memory.cancelled, name)
    newer = _later_head(request)
    stop_all(ci, request.thread.number, names, step.stops, memory, request.task.save, spare=newer)
    lines = [line for name in names for line in step.stops[name].lines]
    head = request.pull().head if any(line.commit for line in lines) else None
    spared = [refusals.SPARED] if names != named or any(stop.spared for stop in step.stops.values()) else []
    step.answer = (
        "\n\n".join(filter(None, [builds.table(lines, ci.jenkins.link, head), *spared])) or builds.NOTHING_TO_CANCEL
    )
    request.task.stage(*request.services.look_at_builds(request.thread))
    request.task.stage(*tasks.refresh(request.settings, request.thread))
    return "done"


def _later_head(request: Request) -> Push | None:
    """The head, if it was pushed after the comment. Whatever delayed the comment may have lost the push's webhook."""
    head, after = request.memory.head, request.said.written + 1
    if request.late:
        with suppress(Unavailable):  # Stopping does not wait for GitHub.
            pull = request.pull()
            if (not head or head.commit != pull.head) and (pull.pushed_at or 0) > after:
                return Push(pull.head, after)
    return Push(head.commit) if head and min(head.at, head.seen) > after else None


def stop_all(
    ci: Builds,
    number: int,
    names: Sequence[str],
    stops: dict[str, Stop],
    memory: Memory,
    save: Callable[[], None],
    *,
    spare: Push | None = None,
) -> None:
    """What to stop is stored first, so that a resumed job spares the builds that have started since."""
    queue = ci.jenkins.queue()

    def one(name: str) -> None:
        try:
            if name not in stops:
                stops[name] = _plan(name, ci.jenkins.pull_jobs(ci.projects[name], number, queue), memory, spare)
                if stops[name].lines:
                    save()
            _stop(ci.jenkins, stops[name])
        except Refused as error:
            failure = BuildStatus(name, ci.projects[name], State.UNKNOWN, note=builds.could_not_cancel(str(error)))
            stops[name] = Stop([failure], [], [])

    parallel.each(one, names)


def _plan(name: str, found: list[JobState], memory: Memory, spare: Push | None) -> Stop:
    stop = Stop([], [], [])
    if spare:
        built = [one.started for job in found for one in job.builds if one.commit == spare.commit]
        stop.spared = all(started >= spare.unless_built_by for started in built)
    kept = (spare.commit, None) if spare and stop.spared else ()
    for job in found:
        for build in (one for one in job.running if one.commit not in kept):
            line = status.with_build(BuildStatus(name, job.path, State.RUNNING), build)
            stop.lines.append(replace(line, state=State.CANCELLED))
            stop.builds.append((job.path, build.number))
        if stop.spared:  # Whatever is queued will fetch that head.
            continue
        ids = {item.id for item in job.queued}
        started = memory.started.pop(job.path, None)
        # An item leaves the queue a moment before its build exists.
        if started and started.queue_id and job.next_number <= started.floor:
            ids.add(started.queue_id)
        stop.items += [(job.path, queue_id, job.next_number) for queue_id in sorted(ids)]
        if ids:
            stop.lines.append(BuildStatus(name, job.path, State.CANCELLED, note=builds.UNQUEUED))
    return stop


def _stop(jenkins: Jenkins, stop: Stop) -> None:
    starting = False
    for path, queue_id, floor in list(stop.items):
        jenkins.unqueue(path, queue_id)
        if (item := jenkins.item(path, queue_id)) is None:  # Forgotten, so only a build can still tell.
            build = (job := jenkins.job(path)) and job.build_of(queue_id, floor)
            stop.builds += [(path, build.number)] if build else []
        elif item.number:
            stop.builds.append((path, item.number))
        elif not item.cancelled and not jenkins.dry_run:
            if stop.tries >= MAX_TRIES:
                raise Refused("Jenkins", "kept it in the queue, so I may lack the Job/Cancel permission")
            starting = True
            continue
        stop.items.remove((path, queue_id, floor))
    for path, number in list(stop.builds):
        jenkins.stop(path, number)
        stop.builds.remove((path, number))
    if starting:
        stop.tries += 1
        raise Later(0.5 * stop.tries)
