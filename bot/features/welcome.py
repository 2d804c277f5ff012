"""The welcome on a new pull request."""

import structlog

from bot.comments import Verb
from bot.events import PullChanged
from bot.features import jobs
from bot.features.services import Services
from bot.github import Place
from bot.model import DAY, User
from bot.permissions import role_needed
from bot.replies.welcome import BadTemplate, from_template, welcome
from bot.store import Entry
from bot.worker import Task

log = structlog.get_logger()


def greet(services: Services, task: Task) -> None:
    change = task.payload(PullChanged)
    thread, author = change.thread, change.thread.author
    if not author or author.login.lower() in map(str.lower, services.settings.names):
        return
    greeted = f"greeted:{thread.repo.id}:{author.id}"
    first_time_only = services.of(thread.repo).welcome == "first-time"
    if first_time_only and services.store.facts.get(greeted, bool):
        return
    task.stage(
        jobs.reply(jobs.Reply(Place(thread), task.job.key, [_text(services, change, author)])),
        services.history(Entry(thread.repo.key, thread.number, author.login, "(opened)", "done", "Welcomed.")),
    )
    if first_time_only:
        task.stage(services.store.facts.put(greeted, True, keep=365 * DAY))


def _text(services: Services, change: PullChanged, author: User) -> str:
    repo = change.thread.repo
    settings = services.of(repo)

    def may(verb: Verb) -> bool:
        return services.has(repo, author, role_needed(verb, settings, is_author=True))

    known = services.known(repo, labels=not settings.ci, jobs=True)
    may_run = bool(settings.ci) and may(Verb.RUN)
    if settings.welcome_template:
        try:
            return from_template(services.settings.names, settings, author.login, known.jobs, may_run)
        except BadTemplate as error:
            log.error("welcome_template failed, so the usual welcome is used", repo=repo.key, reason=str(error))
    may_label = not settings.ci and may(Verb.ADD)
    return welcome(services.handle, settings, author.login, known, may_run=may_run, may_label=may_label)
