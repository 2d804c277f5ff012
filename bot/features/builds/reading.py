"""Reads a job for a task that will act on it, with the bot's own builds that Jenkins does not list yet.

An item leaves the queue a moment before its build exists, and in that moment the job shows neither. So the thread's
record keeps each item that the bot has queued, until a reading shows what became of it.
"""

from dataclasses import replace

from bot.ci import Build, Job, JobState, Queued, Ticket
from bot.context.turn import Turn


def read_job(turn: Turn, job: Job) -> list[JobState]:
    """The pull request's states in the job. It costs more than the driver's reading only if an item is missing."""
    return [_completed(turn, job, state) for state in job.driver.read(turn.ref)]


def find_unfinished(turn: Turn, job: Job, state: JobState, ticket: Ticket) -> Build | Queued | None:
    """The ticket's build, if it is queued or running. Jenkins is asked only if the state does not show it."""
    found = state.find(ticket) or job.driver.find(ticket, turn.ref, lambda _: False)
    return found if isinstance(found, Queued) or (isinstance(found, Build) and not found.result) else None


def _completed(turn: Turn, job: Job, state: JobState) -> JobState:
    for request, item in turn.queued_before.items():
        if item.ticket.path != state.path:
            continue
        run = find_unfinished(turn, job, state, item.ticket)
        if not isinstance(run, Queued):
            turn.record.queued.pop(request, None)
        if run and not state.find(item.ticket):
            # Read by itself, a run comes without the job's defaults, which tell its arguments from other parameters.
            state = _with_run(state, replace(run, arguments=item.arguments))
    return state


def _with_run(state: JobState, run: Build | Queued) -> JobState:
    if isinstance(run, Queued):
        return replace(state, queued=tuple(sorted((*state.queued, run), key=lambda item: item.queue_id)))
    builds = sorted((*state.builds, run), key=lambda build: (build.started, build.number), reverse=True)
    return replace(state, builds=tuple(builds), next_number=max(state.next_number, run.number + 1))
