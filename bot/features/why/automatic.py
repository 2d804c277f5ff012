"""`explain: always`: one comment on a pull request, from its first failed build on.

The watcher wakes this task when a result changes. It asks GitHub and Jenkins nothing unless the comment must change.
"""

import time
from collections.abc import Sequence
from dataclasses import replace

from bot.ci import FAILURES, BuildStatus, Revision
from bot.ci.checks import CheckState
from bot.context.checks import open_checks
from bot.context.services import Services
from bot.features.builds import watch
from bot.features.reply import publish
from bot.features.tracking.citations import with_issues
from bot.features.why import posted
from bot.features.why.archive import Archive
from bot.features.why.command import PATIENCE, STRICT_FOR
from bot.features.why.evidence import explain
from bot.github import Place, Priority
from bot.model import MINUTE, Later, Thread, digest
from bot.replies import why
from bot.replies.why_tests import shows_logs
from bot.state.explanations import COMMENT, ExplanationComment, ExplanationProgress
from bot.state.tasks import Refresh, Reply
from bot.state.thread import load_record
from bot.state.watch import SNAPSHOT
from bot.store.codec import encode
from bot.triage.explanation import Explanation
from bot.worker import Task

GATHER = 45  # Seconds after a write for which further failures wait, while other builds run, to share one edit.
RETRY_FOR = 10 * MINUTE  # How long it keeps trying to read builds that it could not.


def keep_explained(services: Services, task: Task) -> None:
    """The handler of an `explain` task."""
    asked, progress = task.payload(Refresh), task.progress(ExplanationProgress)
    thread = asked.thread
    if services.open(thread.repo).settings.explain != "always" or services.dry_run:
        return
    record = load_record(services.store, thread)
    revision = record.revision() or record.revision_of(services.github.pull(thread, Priority.LOW))
    if not (statuses := watch.watched(services, task, thread, revision)):
        return
    comment = COMMENT.get(services.store, thread.key) or ExplanationComment()
    basis = _basis(revision, statuses)
    if basis == comment.basis or not (comment.told or comment.posting.comment or _failed(revision, statuses)):
        return
    _wait_to_share_an_edit(comment, revision, statuses)
    services.github.require_write_budget(thread.repo, Priority.REPLY)
    if (progress.handled, progress.basis) != (asked.id, basis):
        progress.handled, progress.basis, progress.woken, progress.pause = asked.id, basis, time.time(), 1
    try:
        complete = _update(services, task, thread, comment, [status.job for status in statuses])
        comment.basis, comment.commit = basis if complete else "", revision.commit
    finally:
        task.stage(COMMENT.put(services.store, thread.key, comment))
    if not complete and time.time() < progress.woken + RETRY_FOR:
        progress.pause = min(progress.pause * 2, MINUTE)
        raise Later(progress.pause, hold=False)


def _wait_to_share_an_edit(comment: ExplanationComment, revision: Revision, statuses: Sequence[BuildStatus]) -> None:
    wait = comment.posting.at + GATHER - time.time()
    if wait > 0 and comment.commit == revision.commit and any(status.live for status in statuses):
        raise Later(wait, hold=False)


def _failed(revision: Revision, statuses: Sequence[BuildStatus]) -> list[BuildStatus]:
    return [status for status in statuses if status.state in FAILURES and not status.outdated(revision)]


def _basis(revision: Revision, statuses: Sequence[BuildStatus]) -> str:
    """A digest of what the comment depends on. While some builds run, another's pass is not worth an edit."""
    running, failed = any(status.live for status in statuses), _failed(revision, statuses)
    builds = [[one.path, one.live or [one.number, one.started]] for one in (failed if running else statuses)]
    return digest(encode([revision.commit, revision.branch, running, builds]))


def _update(services: Services, task: Task, thread: Thread, comment: ExplanationComment, jobs: list[str]) -> bool:
    """Reads the builds, and writes the comment if its text has changed. Returns whether every build could be read."""
    if not (pull := services.github.pull(thread, Priority.LOW)).open:
        return True
    ci, revision = services.open(thread.repo).ci, load_record(services.store, thread).revision_of(pull)
    strict = time.time() < task.progress(ExplanationProgress).woken + STRICT_FOR
    archive = Archive(services, ci, time.monotonic() + PATIENCE, strict=strict)
    snapshot = SNAPSHOT.get(services.store, thread.key)
    known = {name: view.states for name, view in ((snapshot and snapshot.jobs) or {}).items() if view.read_at}
    explanation = explain(archive, thread, lambda: revision, [name for name in ci.jobs if name in jobs], known)
    failed = [f"{build.path} {build.started}" for build in explanation.alarming]
    if failed or comment.told or comment.posting.comment:
        text = _text(services, thread, replace(explanation, all_jobs=True))
        if comment.text != digest(text):
            _write(services, task, thread, comment, text, news=not set(failed) <= set(comment.told))
        comment.text, comment.told = digest(text), failed
        task.stage(*posted.record(services, thread, explanation) if comment.posting.comment else ())
    return not (archive.gaps or archive.provisional)


def _text(services: Services, thread: Thread, explanation: Explanation) -> str:
    if not explanation.alarming:
        # Before it says that nothing fails. Unfinished checks are left out, since their end wakes no edit.
        checks = open_checks(services, thread, explanation.revision.commit)
        explanation = replace(explanation, checks=checks and [one for one in checks if one.state is CheckState.FAILED])
    repo = services.github.repo(thread.repo.key)  # It may have been made public since this task was stored.
    explanation, repository = with_issues(services, repo, explanation, Priority.LOW), services.open(repo)
    ci, logs = repository.ci, shows_logs(repository.settings, repo)
    return why.reply(explanation, services.handle, ci.settings, ci.link, logs=logs, unasked=True)


def _write(
    services: Services, task: Task, thread: Thread, comment: ExplanationComment, text: str, *, news: bool
) -> None:
    """Posts or edits. A comment that someone has deleted is posted again only for `news`: a failure it did not have."""
    posting, reply = comment.posting, Reply(Place(thread), COMMENT.key(thread.key), [])
    if comment.job != task.row.id:
        comment.job, posting.attempts.clear_after = task.row.id, 0
    comment.text = comment.basis = ""
    for _ in range(2):  # The first try may be what finds that it was deleted.
        if news or not posting.deleted:
            task.stage(COMMENT.put(services.store, thread.key, comment))
            task.save()
            publish(services, task, reply, posting, text)
        if not posting.deleted:
            return
