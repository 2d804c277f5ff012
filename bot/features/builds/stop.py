"""Stops a pull request's builds, for `cancel ci`, a close or a push."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NoReturn

from bot import parallel
from bot.ci import Build, BuildStatus, Cause, Job, JobState, Queued, State
from bot.context.turn import Turn
from bot.features.builds import watch
from bot.features.builds.reading import read_job
from bot.model import Later, Refused
from bot.state.builds import Start, Stop

MAX_TRIES = 6  # At an item that is neither cancelled nor a build yet.
MOST_NOTED = 10  # Stopped builds of one job, in the thread's record.

# Given a job and its states, says which of its unfinished builds go on. None of them, unless it is given.
Spare = Callable[[Job, list[JobState], Build | Queued], bool]


def stop_all(turn: Turn, names: Iterable[str], stops: dict[str, Stop], spare: Spare = lambda *_: False) -> None:
    """What to stop is stored first, so that a resumed task spares the builds that have started since."""

    def one(name: str) -> None:
        job = turn.ci.jobs[name]
        try:
            if name not in stops:
                stops[name] = _plan(turn, job, spare)
                if stops[name].tickets:
                    turn.task.save()
            _carry_out(turn, job, stops[name])
        except Refused as error:
            failure = BuildStatus(name, job.path, State.UNKNOWN, cause=Cause.NOT_CANCELLED, detail=str(error))
            stops[name] = Stop([failure])

    parallel.each(one, names)
    stopped = [name for name, stop in stops.items() if stop.statuses]
    turn.task.stage(*watch.hint(turn.services, turn.thread, stopped, ended=True))


def _plan(turn: Turn, job: Job, spare: Spare) -> Stop:
    stop, states = Stop(), read_job(turn, job)
    for state in states:
        blank = BuildStatus(job.name, state.path, State.CANCELLED, state.variant)
        unfinished: list[Build | Queued] = [*state.running, *state.queued]
        going = [run for run in unfinished if not spare(job, states, run)]
        stop.spared |= len(going) < len(unfinished)
        stop.tickets += map(state.ticket, going)
        for build in (run for run in going if isinstance(run, Build)):
            stop.statuses.append(replace(blank.showing(build), state=State.CANCELLED, arguments=build.arguments))
        for arguments in dict.fromkeys(run.arguments for run in going if isinstance(run, Queued)):
            stop.statuses.append(replace(blank, cause=Cause.UNQUEUED, arguments=arguments))
        gone = {run.queue_id for run in going}
        if gone:
            turn.record.stopped[state.path] = [*turn.record.stopped.get(state.path, ()), *gone][-MOST_NOTED:]
        for key, started in list(turn.record.started.items()):  # One key for each of a job's sets of arguments.
            if key.partition("?")[0] == state.path and started.queue_id in gone:
                turn.record.started.pop(key, None)
    return stop


def _carry_out(turn: Turn, job: Job, stop: Stop) -> None:
    for ticket in list(stop.tickets):
        if job.driver.stop(ticket, turn.ref):
            stop.tickets.remove(ticket)
    if stop.tickets:
        try_again(stop)


def try_again(progress: Start | Stop) -> NoReturn:
    """Waits for an item that could not be cancelled to become a build, which can be stopped. In the end it gives up."""
    if progress.tries >= MAX_TRIES:
        raise Refused("Jenkins", "kept it in the queue, so I may lack the Job/Cancel permission")
    progress.tries += 1
    raise Later(0.5 * progress.tries)
