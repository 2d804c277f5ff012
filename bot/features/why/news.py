"""Adds the tasks that depend on a build which has just entered the memory.

Each function returns a write to commit together with that build, so that no task is lost, whoever found the build.
"""

from collections.abc import Iterable, Sequence

from bot.model import Repo, Thread
from bot.state import tasks
from bot.state.mending import WAITING
from bot.state.tracking import TRACKED
from bot.store import NewTask, Store, Write
from bot.store.builds import BuildRow
from bot.triage.identity import FailureIdentity
from bot.triage.summaries import Summary, failures_of


def wake_the_waiting(store: Store, repo: int, noted: Sequence[BuildRow]) -> Write:
    """Wakes each pull request that waits for one of these builds: a job's pass on its base."""
    passes = {(row.job, row.branch) for row in noted if row.pull is None and row.result == "SUCCESS"}
    waiting = (WAITING.get(store, repo) or {}).values() if passes else ()
    mended = [one for one in waiting if any((job, one.branch) in passes for job in one.jobs)]
    return _add_tasks(store, [tasks.base_passed(one.thread) for one in mended])


def wake_issues(store: Store, repo: Repo, read: Summary) -> Write:
    """Wakes the comment in each issue that tracks one of this build's failures."""
    tracked = {} if read.green else TRACKED.get(store, repo.id) or {}
    keys = {FailureIdentity.of(failure).key for failure in failures_of(read)} if tracked else set()
    issues = {issue for key in keys & tracked.keys() if (issue := tracked[key].issue)}
    return _add_tasks(store, [tasks.tracked_issue(Thread(repo, issue, is_pull=False)) for issue in issues])


def _add_tasks(store: Store, work: Iterable[NewTask]) -> Write:
    return lambda tx: [store.inbox.add(tx, one) for one in work]
