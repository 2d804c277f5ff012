"""The one comment in a tracked failure's issue: the pull requests that it has hit, and when it was last seen.

The memory wakes this task when it notes a build with such a failure. It asks GitHub nothing unless the text changes.
"""

import time
from collections.abc import Collection, Iterable

from bot.context.services import Services
from bot.features.reply import publish
from bot.github import Place, Priority
from bot.model import Later, Repo, Thread, digest
from bot.replies import tracking as words
from bot.state import tasks
from bot.state.tasks import Reply
from bot.state.tracking import HITS, ISSUE_COMMENT, TRACKED, IssueComment
from bot.store import NewTask, Store, Write
from bot.triage.identity import FailureIdentity
from bot.triage.trackable import Occurrence
from bot.worker import Task

GATHER = 30  # Seconds after an edit for which further hits wait, to share the next one.


def note(store: Store, issue: Thread, hits: list[Occurrence]) -> list[Write | NewTask]:
    """Adds hits to an issue's list, and has its comment brought up to date."""
    return [HITS.update(store, issue.key, lambda known: _latest([*(known or ()), *hits])), tasks.tracked_issue(issue)]


def keep_listed(services: Services, task: Task) -> None:
    """The handler of a `tracked-issue` task."""
    issue, store = task.payload(Thread), services.store
    tracked = {one.identity for one in (TRACKED.get(store, issue.repo.id) or {}).values() if one.issue == issue.number}
    if not tracked or services.dry_run:
        return
    comment = ISSUE_COMMENT.get(store, issue.key) or IssueComment()
    posting = comment.posting
    if 0 < (wait := posting.at + GATHER - time.time()) <= GATHER:
        raise Later(wait, hold=False)
    hits = _latest([*(HITS.get(store, issue.key) or ()), *_remembered(store, issue.repo, tracked)])
    text = words.hit_list(hits, services.open(issue.repo).ci.link)
    if posting.shown == digest(text):
        return
    task.stage(HITS.update(store, issue.key, lambda known: _latest([*(known or ()), *hits])))
    services.github.require_write_budget(issue.repo, Priority.LOW)
    # An issue that was opened a moment ago may not show yet. Posting tells that apart from one that is gone.
    if posting.comment and not (
        (state := services.github.issues.state(issue.repo, issue.number, Priority.LOW)) and state.open
    ):
        return
    if comment.task != task.row.id:
        comment.task, posting.attempts.clear_after = task.row.id, 0
    posting.shown = ""  # Until GitHub has answered, nobody knows what it shows.
    try:
        for _ in range(2):  # The first try may be what finds that it was deleted.
            task.stage(ISSUE_COMMENT.put(store, issue.key, comment))
            task.save()
            publish(services, task, Reply(Place(issue), ISSUE_COMMENT.key(issue.key), []), posting, text)
            if not posting.deleted:
                break
    finally:
        task.stage(ISSUE_COMMENT.put(store, issue.key, comment))


def _remembered(store: Store, repo: Repo, tracked: Collection[FailureIdentity]) -> list[Occurrence]:
    rows = store.surveys.sightings(
        repo.id,
        tests={one.test for one in tracked if one.test and not one.signature},
        signatures={one.signature for one in tracked if one.signature},
        faults={one.machine for one in tracked if one.machine},
    )
    return [Occurrence(*row[3:]) for row in rows if FailureIdentity.of_row(*row[:3]) in tracked]


def _latest(hits: Iterable[Occurrence]) -> list[Occurrence]:
    """The last hit of each pull request, and of the base branches. Newest first."""
    oldest_first = sorted(hits, key=lambda hit: (hit.started, hit.path, hit.number))
    return sorted({hit.pull: hit for hit in oldest_first}.values(), key=lambda hit: -hit.started)
