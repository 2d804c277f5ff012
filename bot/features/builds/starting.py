"""Queues a build exactly once. Jenkins has no idempotency key, so the job's next build number serves as one."""

import time
from collections.abc import Callable, Mapping
from functools import partial

from bot import parallel
from bot.ci import BuildStatus, State
from bot.jenkins import Jenkins, JobState
from bot.model import Refused
from bot.replies import builds
from bot.state.progress import Start
from bot.worker import Attempts, Task


def intend(task: Task, name: str, job: JobState) -> Start:
    """The caller stores this with `task.save()` before it calls `carry_out`."""
    return Start(BuildStatus(name, job.path, State.WAITING, floor=job.next_number), Attempts(clear_after=task.row.cut))


def adopt(start: Start, queue_id: int | None, number: int | None = None, note: str = "") -> None:
    line = start.line
    line.state, line.queue_id, line.number = State.RUNNING if number else State.QUEUED, queue_id, number
    line.floor, line.note, start.queued_at = number or line.floor, note or line.note, time.time()


def carry_out(task: Task, jenkins: Jenkins, start: Start, job: JobState | None, parameters: Mapping[str, str]) -> None:
    """Stops what the build replaces, and queues it, side by side. `job` is None when resuming."""
    line, latest = start.line, job

    def find() -> bool | None:
        nonlocal latest
        if (latest := jenkins.job_after_queue(line.path)) is None:
            raise Refused("Jenkins", "no longer has this job")
        new = [one for one in latest.builds if one.number >= line.floor and one.queue_id not in start.unqueue]
        queued = [one for one in latest.queued if one.id not in start.unqueue]
        if new:
            adopt(start, new[-1].queue_id, new[-1].number)
        elif queued:
            adopt(start, queued[0].id)
        return bool(start.queued_at) or None

    def send() -> bool:
        assert latest
        for queue_id in start.unqueue:
            jenkins.unqueue(line.path, queue_id)
        declared = {name: value for name, value in parameters.items() if name in latest.parameters}
        adopt(start, jenkins.trigger(latest, declared, hurry=start.hurry))
        return True

    def stop(number: int) -> None:
        try:
            jenkins.stop(line.path, number)
            start.stopped.append(number)
        except Refused as error:
            line.note = builds.could_not_stop(number, str(error))
        start.stop.remove(number)

    calls: list[Callable[[], object]] = [] if start.queued_at else [lambda: task.once(start.attempts, send, find)]
    calls += [partial(stop, number) for number in start.stop]
    parallel.each(lambda call: call(), calls)
