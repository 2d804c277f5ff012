"""Runs a comment's commands in order, from wherever the last attempt left off."""

import pkgutil
from collections.abc import Callable
from dataclasses import replace

import structlog

from bot import metrics
from bot.ci import State
from bot.comments import VERBS, Command, Verb
from bot.context.request import Request
from bot.context.services import Services
from bot.dispatch import answering
from bot.dispatch.permit import flooding, permit
from bot.dispatch.reading import Reader
from bot.events import Said
from bot.intake import versions
from bot.model import Later, Refused, Unavailable
from bot.replies import refusals
from bot.state import tasks
from bot.state.progress import Outcome, Progress, Step
from bot.state.thread import ThreadRecord, load_record, save_record
from bot.worker import HOLD, Task

HANDLERS: dict[Verb, Callable[[Request, Command], Outcome]] = {
    verb: pkgutil.resolve_name(f"bot.features.{usage.handler}") for verb, usage in VERBS.items()
}

log = structlog.get_logger()


def handle(services: Services, task: Task) -> None:
    """The handler of a `comment` task."""
    said, progress = task.payload(Said), task.progress(Progress)
    if said.editor == "other":
        ignored = answering.entry(said, Step(0, outcome="ignored"))
        return task.stage(services.history(replace(ignored, detail=refusals.EDITED_BY_ANOTHER)))
    if said.editor == "unknown" and versions.nothing_missed(services, said):
        return None
    reader, record = Reader(services, task, said), load_record(services.store, said.thread)
    try:
        if progress.steps is None:
            progress.steps = reader.steps() or [Step(0, outcome="ignored")]
        elif progress.clauses != reader.fingerprint:
            reader.renumber(progress.steps)
        progress.clauses = reader.fingerprint
        _run(services, task, said, reader, record, progress.steps)
    except (Later, Unavailable) as wait:
        task.stage(*answering.interim(said, progress, task.age, wait))
        raise
    finally:
        task.stage(save_record(services.store, said.thread, record))
    return task.stage(*answering.final(said, progress, record))


def give_up(services: Services, task: Task, reason: str) -> None:
    """Fails the commands that are left, and tells their writer. The worker calls it when it stops retrying."""
    said, progress = task.payload(Said), task.progress(Progress)
    progress.steps = progress.steps or [Step(0)]
    for step in progress.steps:
        if step.outcome is None:
            step.complain(refusals.gave_up(reason))
            step.outcome = "failed"
            _record(services, task, said, step)
    task.stage(*answering.final(said, progress, ThreadRecord()))


def _run(services: Services, task: Task, said: Said, reader: Reader, record: ThreadRecord, steps: list[Step]) -> None:
    earlier = services.store.history.commands_before(tasks.actor(said), task.row.id)
    waits: list[Later | Unavailable] = []
    for index, step in enumerate(steps):
        if step.recorded:
            continue
        request = Request(services, task, said, record, steps, index)
        try:
            if not step.admitted and step.outcome != "ignored" and flooding(request, earlier):
                step.outcome = "limited"
            step.admitted, earlier = True, earlier + 1
            if step.outcome is None and step.command is None:
                reader.read(step, request.repository)
            if step.outcome is None and step.command:
                step.outcome = _act(request, step.command)
        except Refused as error:
            step.complain(refusals.failed(str(error)))
            step.outcome = "failed"
        except (Later, Unavailable) as wait:
            if task.age < HOLD:  # After that, the comment's later commands may pass this one.
                raise
            waits.append(wait)
            continue
        _record(services, task, said, step)
        if index < len(steps) - 1:
            task.stage(save_record(services.store, said.thread, record))
            task.save()
    if waits:
        raise waits[0]


def _act(request: Request, command: Command) -> Outcome:
    """Checks that the command is permitted, and calls its handler."""
    permitted = permit(request, command)
    if not isinstance(permitted, Command):
        return permitted
    if request.said.editor == "unknown":
        request.step.complain(refusals.UNVERIFIED)
        return "refused"
    outcome = HANDLERS[command.verb](request, permitted)
    return "partly" if outcome == "done" and request.step.complaints else outcome


def _record(services: Services, task: Task, said: Said, step: Step) -> None:
    for status in step.statuses:
        if status.state is State.WAITING:
            status.state, status.cause = State.NOT_STARTED, None
    step.recorded = True
    entry = answering.entry(said, step)
    task.stage(services.history(entry))
    log.info(
        "command", repo=entry.repo, number=entry.number, by=entry.login, asked=entry.command, outcome=entry.outcome
    )
    metrics.COMMANDS.labels(step.command.verb.value if step.command else "none", entry.outcome).inc()
    if step.outcome in ("done", "partly"):
        metrics.EFFECT_SECONDS.observe(task.age)
