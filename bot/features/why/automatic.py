"""`explain: always`: one comment on a pull request, from its first failed build on."""

import time
from dataclasses import dataclass, field

from bot.ci import FAILURES, BuildStatus
from bot.context.services import Services
from bot.features.builds import watch
from bot.features.reply import publish
from bot.features.why.archive import Archive
from bot.features.why.command import PATIENCE, STRICT_FOR, shows_logs
from bot.features.why.evidence import explain
from bot.github import Place, Priority, Pull
from bot.model import DAY, MINUTE, Later, Thread, digest
from bot.replies import why
from bot.state.replies import Posting
from bot.state.tasks import Refresh, Reply
from bot.state.thread import recall
from bot.worker import Task

KEEP = 400 * DAY
LONGEST_PAUSE = MINUTE
AWAIT_BUILDS = 10 * MINUTE  # Jenkins takes a while to notice a push, and to create a job.


@dataclass
class _Comment:
    posting: Posting = field(default_factory=Posting)
    job: int = 0  # The job whose attempts `posting` counts.
    basis: str = ""  # A digest of the builds that it describes.
    text: str = ""  # A digest of what it says. Empty while a write may be under way.
    told: list[str] = field(default_factory=list)  # The failed builds that it explains.


@dataclass
class _Progress:
    handled: str = ""
    woken: float = 0
    pause: float = 0
    basis: str = ""  # Builds that were found to need no comment.


def keep_explained(services: Services, task: Task) -> None:
    asked, state = task.payload(Refresh), task.progress(_Progress)
    thread, settings = asked.thread, services.open(asked.thread.repo).settings
    if settings.explain != "always" or services.dry_run:
        return
    if not (pull := services.github.pull(thread, Priority.LOW)).open:
        return
    if state.handled != asked.id:
        state.handled, state.woken, state.pause = asked.id, time.time(), 1
    lines = watch.watched(services, task, thread, recall(services.store, thread).revision_of(pull))
    if lines and not _update(services, task, thread, pull, lines) and time.time() - state.woken < AWAIT_BUILDS:
        state.pause = min(state.pause * 2, LONGEST_PAUSE)
        raise Later(state.pause, hold=False)


def _update(services: Services, task: Task, thread: Thread, pull: Pull, lines: list[BuildStatus]) -> bool:
    """Says whether all the evidence was at hand."""
    facts, key, state = services.store.facts, f"explanation:{thread.key}", task.progress(_Progress)
    comment = facts.get(key, _Comment)
    builds = [(line.path, line.live or (line.number, line.started, line.state)) for line in lines]
    basis = digest(repr((pull.head, pull.base, builds)))
    if basis == (comment.basis if comment else state.basis):
        return True
    if not comment and not any(line.state in FAILURES and not _is_stale(line, pull) for line in lines):
        return True
    ci = services.open(thread.repo).ci
    strict = time.time() - state.woken < STRICT_FOR
    archive = Archive(services, ci.server, time.monotonic() + PATIENCE, strict=strict)
    explanation = explain(archive, thread, lambda: pull, list(ci.jobs))
    complete = not (archive.gaps or archive.provisional)
    failed = [f"{build.path} {build.started}" for build in explanation.alarming]
    if not comment and not failed:
        state.basis = basis if complete else ""
        return complete
    comment = comment or _Comment()
    repo = services.github.repo(thread.repo.key)  # It may have been made public since this job was stored.
    logs = shows_logs(services.open(repo).settings, repo)
    text = why.reply(explanation, services.handle, ci.settings, ci.server.link, logs=logs, unasked=True)
    try:
        if comment.text != digest(text):
            _write(services, task, thread, key, comment, text, news=not set(failed) <= set(comment.told))
        comment.text, comment.told, comment.basis = digest(text), failed, basis if complete else ""
    finally:
        task.stage(facts.put(key, comment, KEEP))
    return complete


def _write(
    services: Services, task: Task, thread: Thread, key: str, comment: _Comment, text: str, *, news: bool
) -> None:
    """A comment that someone deleted comes back only for a new failure."""
    posting, reply = comment.posting, Reply(Place(thread), key, [])
    if comment.job != task.row.id:
        comment.job, posting.attempts.clear_after = task.row.id, 0
    comment.text = comment.basis = ""
    for _ in range(2):
        if news or not posting.deleted:
            task.stage(services.store.facts.put(key, comment, KEEP))
            task.save()
            publish(services, task, reply, posting, text)
        if not posting.deleted:
            return


def _is_stale(line: BuildStatus, pull: Pull) -> bool:
    return line.commit is not None and line.commit != pull.head
