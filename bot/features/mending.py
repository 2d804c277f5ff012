"""Reruns a job for `ci.retry`, and tells a pull request when its broken base branch passes again.

It never polls. Its tasks are added when the watcher sees a new result, or the memory gets a base branch's pass.
"""

import time
from collections.abc import Sequence
from dataclasses import replace

from bot.ci import FAILURES, Revision
from bot.context.services import Services
from bot.features.builds import watch
from bot.features.why.archive import Archive
from bot.features.why.command import PATIENCE
from bot.features.why.evidence import explain
from bot.github import Place, Priority
from bot.model import MINUTE, Later, Thread, digest
from bot.replies.mending import notice
from bot.replies.why_words import VERDICTS
from bot.state import tasks
from bot.state.mending import AFTERCARE, WAITING, Aftercare, RetryOrder, Waiting, wait_for_base
from bot.state.tasks import Reply
from bot.state.thread import load_record
from bot.store.codec import encode
from bot.triage.explanation import JobFindings
from bot.triage.mending import next_steps
from bot.worker import Task

READ_FOR = MINUTE  # How long it waits for builds that could not be read, before it goes by the others.


def after_results(services: Services, task: Task) -> None:
    """The handler of a `results-changed` task. It asks nothing unless a build has failed that it has not judged."""
    thread = task.payload(Thread)
    ci, record = services.open(thread.repo).settings.ci, load_record(services.store, thread)
    if not (ci and ci.retry) or services.dry_run:
        return
    revision = record.revision() or record.revision_of(services.github.pull(thread, Priority.LOW))
    statuses = watch.watched(services, task, thread, revision) or []
    failed = [one for one in statuses if one.state in FAILURES and not one.outdated(revision)]
    names = {one.job for one in failed}
    busy = [one.path for one in statuses if one.live and one.job in names]  # A rerun waits for their ends.
    builds = digest(encode([revision.commit, [[one.path, one.number] for one in failed], busy]))
    if failed and builds != (AFTERCARE.get(services.store, thread.key) or Aftercare()).judged:
        _judge(services, task, thread, names)
        task.stage(AFTERCARE.update(services.store, thread.key, lambda it: replace(it or Aftercare(), judged=builds)))


def after_base_passed(services: Services, task: Task) -> None:
    """The handler of a `base-passed` task, which is for one waiting pull request."""
    if services.open(task.payload(Thread).repo).settings.ci and not services.dry_run:
        _judge(services, task, task.payload(Thread), set())


def _explained(
    services: Services, task: Task, thread: Thread, revision: Revision, names: set[str]
) -> Sequence[JobFindings]:
    """Raises `Later` while some builds are unread, since a verdict may change once they are."""
    archive = Archive(services, services.open(thread.repo).ci, time.monotonic() + PATIENCE, strict=True)
    jobs = explain(archive, thread, lambda: revision, sorted(names)).jobs
    if (archive.gaps or archive.provisional) and task.age < READ_FOR:
        raise Later(max(2, task.age), hold=False)
    return jobs


def _judge(services: Services, task: Task, thread: Thread, names: set[str]) -> None:
    """Judges the named jobs and those that wait for the base, and stages what follows."""
    store, ci = services.store, services.open(thread.repo).ci
    stored = (WAITING.get(store, thread.repo.id) or {}).get(thread.number)
    if not names and not stored:
        return
    pull = services.github.pull(thread, Priority.LOW)
    revision = load_record(store, thread).revision_of(pull)
    waiting = stored.jobs if stored and (stored.commit, stored.branch) == (pull.head, pull.base) else {}
    names = {name for name in (*names, *waiting) if name in ci.jobs and pull.open}
    jobs = _explained(services, task, thread, revision, names) if names else []
    done = AFTERCARE.get(store, thread.key) or Aftercare()
    retry_on = [verdict for verdict, words in VERDICTS.items() if words in ci.settings.retry]
    steps = next_steps(jobs, pull.head, waiting, done.retried, retry_on)
    now = Waiting(thread, pull.head, pull.base, stored.since if stored and waiting else time.time(), steps.waiting)
    task.stage(wait_for_base(store, now, instead_of=stored))
    if steps.retry:
        task.stage(tasks.retry(RetryOrder(thread, steps.retry)))
    if steps.notify and pull.head not in done.notified:

        def notified(care: Aftercare | None) -> Aftercare:
            care = care or Aftercare()
            return replace(care, notified=[*care.notified, pull.head])

        text = notice(services.handle, pull.base, steps.notify, waiting, ci.settings, ci.link)
        reply = Reply(Place(thread), f"mended:{thread.key}:{pull.head}", [text])
        task.stage(tasks.reply(reply), AFTERCARE.update(store, thread.key, notified))
