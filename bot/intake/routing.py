"""Decides which tasks an event needs. Webhooks and catch-up both come through here."""

import uuid

from bot.comments import scan
from bot.context.services import MAX_AGE, Services
from bot.events import CommitChecked, Event, PullChanged, Said
from bot.features.builds import heads, watch
from bot.features.labels import status as status_label
from bot.intake import versions
from bot.model import MINUTE, Repo, Thread, User
from bot.state import tasks
from bot.state.thread import load_record
from bot.store import NewTask, Write
from bot.store.codec import encode

_MOVES = ("opened", "reopened", "synchronize", "edited", "closed")  # These can change the head, the base or the state.
LATENESS = 10 * MINUTE  # A webhook may be this much older than the first start, since deliveries lag.


def work_for(services: Services, event: Event, delivery: str = "") -> list[NewTask | Write]:
    """The tasks and writes to store for an event. `delivery` is the webhook's id, if it came by one."""
    match event:
        case Said():
            wanted = is_for_the_bot(services, event) and not _too_old(services, event)
            return [tasks.comment(event), *versions.note(services, event)] if wanted else []
        case PullChanged(label=str(), by=User() as by) if _is_own_label(services, event, by):
            return []  # Its task would replace the one that says which status label a command chose.
        case PullChanged():
            labelled = services.open(event.thread.repo).settings.status_labels
            noted = [status_label.note_change(services, event.thread)] if labelled else []
            return [*noted, *_pull(services, event, delivery or uuid.uuid4().hex)]
        case CommitChecked():
            settings = services.open(event.repo).settings
            watched = tasks.has_listeners(settings) or (settings.ci and event.ended and event.url)
            noted = status_label.note_report(services, event) if settings.status_labels else []
            return [*noted, tasks.commit(event)] if watched else []
        case _:
            return [services.open(event.repo).new_label_edition(), tasks.labels(event.repo)]


def _starts_a_job(services: Services, change: PullChanged) -> bool:
    """Whether the label that was added or removed is one that a job waits for."""
    ci = services.open(change.thread.repo).settings.ci
    return ci is not None and (change.label or "").casefold() in map(str.casefold, ci.job_labels)


def _is_own_label(services: Services, change: PullChanged, by: User) -> bool:
    """Whether the bot itself changed a label that starts no job."""
    return not _starts_a_job(services, change) and services.github.people.is_me(by, ask=False)


def concerns_the_bot(services: Services, repo: Repo, body: str) -> bool:
    """Whether the text names the bot or holds a command."""
    names, lower = services.settings.names, body.lower()
    return any(f"@{name.lower()}" in lower for name in names) or bool(scan(body, names, services.phrases(repo)))


def is_for_the_bot(services: Services, said: Said) -> bool:
    """Whether the text concerns the bot, and comes from someone whom it listens to."""
    login, ci = said.user.login.lower(), services.open(said.thread.repo).settings.ci
    trusted = ci is not None and login in map(str.lower, ci.trusted)
    if (said.user.bot and not trusted) or login in map(str.lower, services.settings.names):
        return False
    # An operator may try the bot with their own token, so its account's comments count unless the bot wrote them.
    last_line = said.body.rstrip().rpartition("\n")[2]
    if last_line.startswith(tasks.MARKER) and (said.user.bot or services.github.people.is_me(said.user, ask=False)):
        return False
    return said.body != said.before and concerns_the_bot(services, said.thread.repo, said.body)


def _too_old(services: Services, said: Said) -> bool:
    """Whether it is over a day old, or from well before the bot served its repository.

    If the clocks leave that in doubt, the answer is no, so that no command is lost.
    """
    clock = services.github.clock
    since = services.repositories.since.get(said.thread.repo.key, 0) if clock.known else 0
    return said.at < max(clock.earliest() - MAX_AGE, min(since, clock.earliest()) - LATENESS)


def _pull(services: Services, change: PullChanged, delivery: str) -> list[NewTask | Write]:
    """The work for a change to a pull request: its welcome, its builds and the watcher's listeners."""
    if change.at < services.github.clock.earliest() - MAX_AGE:
        return _refresh(services, change.thread)
    return [*_welcome(services, change), *_builds(services, change, delivery), *_listeners(services, change)]


def _welcome(services: Services, change: PullChanged) -> list[NewTask]:
    thread, welcome = change.thread, services.open(change.thread.repo).settings.welcome
    wanted = welcome == "always" or (welcome == "first-time" and change.newcomer)
    by_a_person = thread.author is not None and not thread.author.bot
    return [tasks.welcome(change)] if wanted and change.action == "opened" and thread.open and by_a_person else []


def _builds(services: Services, change: PullChanged, delivery: str) -> list[NewTask]:
    """The tasks that note the change in the thread's record, and start or stop builds for it."""
    settings, closed = services.open(change.thread.repo).settings, change.action == "closed"
    keeps_a_record = settings.ci or settings.status_labels
    if not (_starts_a_job(services, change) or (keeps_a_record and change.action in _MOVES)):
        return []
    # Catch-up finds the same state again and again, so there the state itself names the task.
    work = [tasks.pull(change, f"{change.at} {encode(change.info)}" if change.late and not closed else delivery)]
    if closed and change.merged and settings.ci and settings.ci.starts_itself:
        work.append(tasks.base_build(change))
    return work


def _listeners(services: Services, change: PullChanged) -> list[NewTask | Write]:
    """Wakes the status label and the other listeners. Jenkins is read first only where the builds may have changed."""
    thread, settings = change.thread, services.open(change.thread.repo).settings
    at_once: list[NewTask | Write] = [*tasks.listeners(settings, thread)]
    if settings.status_labels and change.action in ("closed", "review_requested", "review_request_removed"):
        return [*status_label.wake(services, thread)]
    if change.action in ("labeled", "unlabeled"):
        if thread.open and settings.status_labels and settings.status_labels.has(change.label or ""):
            return [tasks.status_label(thread, change.label if change.action == "labeled" else None, change.by)]
        return at_once if _starts_a_job(services, change) else []  # The job now counts, or no longer does.
    if change.late and _builds_are_unaffected(services, change):
        return at_once
    if change.action == "synchronize":  # The old commit's results count for nothing, however slow Jenkins is to say so.
        return at_once + _refresh(services, thread)
    return _refresh(services, thread)


def _builds_are_unaffected(services: Services, change: PullChanged) -> bool:
    """Whether a change that catch-up found needs no reading of Jenkins.

    Catch-up reports a pull request after every comment, even the bot's own. Jenkins is read only for a new head, base
    or state, or for a change from before the bot started, when statuses may have been missed too.
    """
    if change.at <= services.github.from_local(services.started):
        return False
    return heads.agrees(load_record(services.store, change.thread).head, change)


def _refresh(services: Services, thread: Thread) -> list[NewTask | Write]:
    """Wakes the watcher's listeners. Where there are builds the watcher does so, once it has read them afresh."""
    settings = services.open(thread.repo).settings
    woken = tasks.listeners(settings, thread)
    return watch.hint(services, thread) if woken and settings.ci else [*woken]
