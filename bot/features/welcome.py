"""The welcome on a new pull request."""

import structlog

from bot.comments import Verb
from bot.context.services import Services
from bot.events import PullChanged
from bot.github import Place
from bot.model import User
from bot.permissions import role_needed
from bot.replies.welcome import BadTemplate, from_template, welcome
from bot.state import tasks
from bot.state.repository import GREETED
from bot.store import Entry
from bot.worker import Task

log = structlog.get_logger()


def greet(services: Services, task: Task) -> None:
    change = task.payload(PullChanged)
    thread, author = change.thread, change.thread.author
    if not author or author.login.lower() in map(str.lower, services.settings.names):
        return
    person = f"{thread.repo.id}:{author.id}"
    first_time_only = services.open(thread.repo).settings.welcome == "first-time"
    if first_time_only and GREETED.get(services.store, person):
        return
    task.stage(
        tasks.reply(tasks.Reply(Place(thread), task.row.key, [_text(services, change, author)])),
        services.history(Entry(thread.repo.key, thread.number, author.login, "(opened)", "done", "Welcomed.")),
    )
    if first_time_only:
        task.stage(GREETED.put(services.store, person, True))


def _text(services: Services, change: PullChanged, author: User) -> str:
    repo = change.thread.repo
    settings = services.open(repo).settings

    def may(verb: Verb) -> bool:
        return services.open(repo).has(author, role_needed(verb, settings, is_author=True))

    known = services.open(repo).known(labels=not settings.ci, jobs=True)
    may_run = bool(settings.ci) and may(Verb.RUN)
    if settings.welcome_template:
        try:
            return from_template(services.settings.names, settings, author.login, known.jobs, may_run)
        except BadTemplate as error:
            log.error("welcome_template failed, so the usual welcome is used", repo=repo.key, reason=str(error))
    may_label = not settings.ci and may(Verb.ADD)
    return welcome(services.handle, settings, author.login, known, may_run=may_run, may_label=may_label)
