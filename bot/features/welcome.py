"""The welcome on a new pull request."""

import structlog

from bot.comments import Verb
from bot.config import JobOptions
from bot.context.services import Services
from bot.context.turn import Turn
from bot.events import PullChanged
from bot.features.builds import trust
from bot.github import Place
from bot.model import PullInfo, Role, User
from bot.permissions import role_needed
from bot.replies.welcome import BadTemplate, Outlook, from_template, welcome
from bot.state import tasks
from bot.state.repository import GREETED
from bot.state.thread import Stamp, ThreadRecord
from bot.store import Entry
from bot.worker import Task

log = structlog.get_logger()


def greet(services: Services, task: Task) -> None:
    """The handler of a `welcome` task."""
    change = task.payload(PullChanged)
    thread, author = change.thread, change.thread.author
    if not author or author.login.lower() in map(str.lower, services.settings.names):
        return
    person = f"{thread.repo.id}:{author.id}"
    first_time_only = services.open(thread.repo).settings.welcome == "first-time"
    if first_time_only and GREETED.get(services.store, person):
        return
    task.stage(
        tasks.reply(tasks.Reply(Place(thread), task.row.key, [_text(services, task, change, author)])),
        services.history(Entry(thread.repo.key, thread.number, author.login, "(opened)", "done", "Welcomed.")),
    )
    if first_time_only:
        task.stage(GREETED.put(services.store, person, True))


def _text(services: Services, task: Task, change: PullChanged, author: User) -> str:
    turn = Turn(services, task, change.thread, ThreadRecord(), Stamp(change.at, task.row.id), author)
    settings, outlook = turn.settings, _outlook(turn, change) if turn.repository.has_ci() else Outlook()
    if settings.welcome_template:
        try:
            return from_template(services.settings.names, settings, author.login, outlook)
        except BadTemplate as error:
            key = change.thread.repo.key
            log.error("welcome_template failed, so the usual welcome is used", repo=key, reason=str(error))
    may_label = not outlook.jobs and turn.has(role_needed(Verb.ADD, settings, is_author=True))
    known = turn.repository.known(labels=may_label, jobs=False)
    return welcome(services.handle, author.login, known, outlook, may_label=may_label)


def _outlook(turn: Turn, change: PullChanged) -> Outlook:
    info = change.info or turn.info()
    jobs = [job.options for job in turn.ci.jobs.values() if job.options.is_for(info.base)]
    automatic = [job for job in jobs if _starts_by_itself(job, info)]
    held = [job.name for job in automatic if job.start == "push" and job.allow != "author"]
    gated = [job.name for job in jobs if job.allow == "approved"]
    if (held or gated) and trust.needs_no_approval(turn, info):
        held, gated = [], []
    reserved = _reserved(turn, jobs)
    return Outlook(
        jobs=[job.name for job in jobs],
        automatic=bool(automatic),
        held=held,
        may_run=len(reserved) < len(jobs),
        may_be_held_back=change.newcomer and any(job.start == "jenkins" for job in automatic),
        some_start_now=len(held) < len(automatic),
        gated=gated,
        reserved=reserved,
        all_is_some=any(job.name not in turn.ci.every for job in jobs),
    )


def _starts_by_itself(job: JobOptions, info: PullInfo) -> bool:
    if job.start == "command" or not job.is_due(info.base, info.labels):
        return False
    return job.start == "jenkins" or not info.skips_ci


def _reserved(turn: Turn, jobs: list[JobOptions]) -> list[str]:
    """The jobs that the author may never start. Their role is looked up only if it matters."""
    committers_only = [job.name for job in jobs if job.allow == "committer"]
    return committers_only if committers_only and not turn.has(Role.COMMITTER) else []
