"""Carries out `ci.retry` as if the author had commented `run ci [failed]`, so that the same gate and caps apply."""

from dataclasses import replace

from bot.ci import FAILURES, latest
from bot.comments import Command, Verb
from bot.context.request import Request
from bot.context.services import Services
from bot.dispatch.permit import may, within_run_cap
from bot.events import Said
from bot.features.builds.reading import read_job
from bot.features.builds.run import run_ci
from bot.model import Role, User
from bot.replies import builds, refusals
from bot.state import tasks
from bot.state.mending import AFTERCARE, Aftercare, RetryOrder
from bot.state.progress import Progress, Step
from bot.state.thread import load_record, save_record
from bot.store import Entry
from bot.triage.mending import Retried
from bot.worker import Task


class _ForTheAuthor(Request):
    def has(self, role: Role) -> bool:
        """The author's role counts only if the code is in this repository or in their own fork.

        A committer's `run ci` approves the code, but nobody has read the code before an automatic rerun.
        """
        return super().has(role) and self.info().from_own_source


def retry_jobs(services: Services, task: Task) -> None:
    """The handler of a `retry` task. It runs in the thread's lane, and posts nothing."""
    order, progress, store = task.payload(RetryOrder), task.progress(Progress), services.store
    progress.steps = steps = progress.steps or [Step(0)]
    pull, step, commit = services.github.pull(order.thread), steps[0], order.wanted[0].commit
    author = User(pull.author, pull.info.author, pull.info.author.endswith("[bot]"))
    thread, at = replace(order.thread, author=author), services.github.from_local(task.row.created)
    said = Said(thread, "comment", 0, author, "", at, commit=commit)
    request = _ForTheAuthor(services, task, said, load_record(store, thread), steps, 0)
    try:
        if step.command is None and pull.open and pull.head == commit:
            step.command = _command(request, order)
        if step.command:
            step.outcome = run_ci(request, step.command)
    finally:
        task.stage(save_record(store, thread, request.record))
    started = {status.job for status in step.statuses if status.live}
    tried = [replace(one, started=one.job in started) for one in order.wanted]

    def noted(care: Aftercare | None) -> Aftercare:
        care = care or Aftercare()
        return replace(care, retried=[*care.retried, *tried])

    # Where no rerun has started, the notice of a mended base may now be due.
    task.stage(AFTERCARE.update(store, thread.key, noted), tasks.base_passed(thread))
    if step.outcome:
        detail = " ".join(filter(None, [builds.summary(step.statuses), *step.complaints]))
        task.stage(services.history(Entry(thread.repo.key, thread.number, "", "(retry)", step.outcome, detail)))


def _command(request: Request, order: RetryOrder) -> Command | None:
    """The author's command for the jobs that still need it, or None if there are none or they could not give it."""
    done, step = (AFTERCARE.get(request.services.store, request.thread.key) or Aftercare()).retried, request.step
    rerun = {(one.commit, one.job) for one in done if one.started}
    names = [one.job for one in order.wanted if (one.commit, one.job) not in rerun and _is_still_red(request, one)]
    if not names:
        return None
    if not (request.said.user.id and may(request, Verb.RUN)):
        step.outcome = "refused"
        step.complain(refusals.RETRY_NOT_PERMITTED)
    elif not within_run_cap(request):
        step.outcome = "limited"
        step.complain(refusals.RETRY_OVER_CAP)
    others = tuple(name for name in request.ci.jobs if name not in names)
    return None if step.outcome else Command(Verb.RUN, failed=True, but=others)


def _is_still_red(request: Request, wanted: Retried) -> bool:
    """Whether the job's newest builds are still the ones that were judged."""
    states = read_job(request, job) if (job := request.ci.jobs.get(wanted.job)) else []
    newest = [status for state in states for status in latest(wanted.job, state, request.revision())]
    return sorted(one.number or 0 for one in newest if one.live or one.state in FAILURES) == list(wanted.builds)
