"""`run ci`: chooses the jobs, and works on them side by side."""

from bot import parallel
from bot.ci import State
from bot.comments import Command, Verb
from bot.context.request import Request
from bot.features.builds import status
from bot.features.builds.approval import could_see
from bot.features.builds.run_job import Runner
from bot.model import Later
from bot.replies import builds, refusals
from bot.state import tasks
from bot.state.progress import JobRun, Outcome
from bot.state.thread import Started


def run_ci(request: Request, command: Command) -> Outcome:
    step = request.step
    if step.runs is None:
        step.runs = _chosen(request, command)
    pending = [name for name, run in step.runs.items() if not run.done]
    runner = Runner(request, moved=bool(pending) and not _approve(request))
    try:
        waits = [wait for wait in parallel.each(runner.advance, pending) if wait]
    finally:
        _remember(request, step.runs)
    if waits:
        raise min(waits, key=lambda wait: wait.seconds if isinstance(wait, Later) else 0)
    if earlier := [name for name, run in step.runs.items() if set(run.failed_on) - {_head(request, run)}]:
        step.answer = builds.failed_earlier(earlier)
    if command.failed and not step.lines and not step.complaints:
        step.answer = f"{builds.NOTHING_FAILED}\n\n{status.report(request, list(step.runs))}"
    elif command.all and not request.ci.every:
        step.complain(builds.NO_JOBS)
    if step.lines and all(line.state is State.NOT_STARTED for line in step.lines):
        return "failed"
    return "refused" if step.complaints and not step.lines else "done"


def _head(request: Request, run: JobRun) -> str | None:
    return request.pull().head if run.failed_on else None


def _chosen(request: Request, command: Command) -> dict[str, JobRun]:
    named = [name for name in request.ci.every if name not in command.but] if command.all else command.names
    runs = {name: JobRun() for name in named}
    if command.failed:
        runs = {name: JobRun(only_if_failed=True) for name in request.ci.projects} | runs
    for earlier in reversed(request.steps[: request.index]):  # A job that the comment names twice runs once.
        if earlier.command and earlier.command.verb is Verb.CANCEL:
            break
        for line in earlier.lines:
            runs.pop(line.job, None)
    return runs


def _approve(request: Request) -> bool:
    step = request.step
    if request.ci.settings.allow != "committer":
        return True
    pull = request.pull()
    if not step.approved and could_see(request.said, request.task.row.created, pull, request.memory.head):
        step.approved = request.memory.approved = pull.head
    if step.approved != pull.head:
        step.complain(refusals.HEAD_MOVED)
    return step.approved == pull.head


def _remember(request: Request, runs: dict[str, JobRun]) -> None:
    memory, changed = request.memory, False
    for name, run in runs.items():
        for path, start in run.starts.items():
            known = memory.started.get(path)
            if start.queued_at and not request.services.dry_run and not (known and known.at > start.queued_at):
                request.stamp.mark(memory.ran, name)
                replaced = (*start.stop, *start.stopped)
                memory.started[path] = Started(start.queued_at, start.line.queue_id, start.line.floor, replaced)
                changed = True
    if changed:
        request.task.stage(*tasks.refresh(request.settings, request.thread))
