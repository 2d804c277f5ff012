"""Wakes whatever waits for the builds that the memory has just noted or read. It makes no request."""

from collections.abc import Sequence

from bot.model import Repo, Thread
from bot.state import tasks
from bot.state.mending import WAITING
from bot.state.tracking import TRACKED
from bot.store import NewTask, Store
from bot.store.builds import BuildRow
from bot.triage.identity import FailureIdentity


def listeners_of(store: Store, repo: Repo, rows: Sequence[BuildRow]) -> list[NewTask]:
    return [*_mended(store, repo, rows), *_hit(store, repo, rows)]


def _mended(store: Store, repo: Repo, rows: Sequence[BuildRow]) -> list[NewTask]:
    """For each pull request that waits for a job's pass on its base."""
    passes = [row for row in rows if row.pull is None and row.result == "SUCCESS"]
    return [
        tasks.base_passed(Thread(repo, number))
        for number, waiting in ((passes and WAITING.get(store, repo.id)) or {}).items()
        if any(row.branch == waiting.branch and row.job in waiting.jobs for row in passes)
    ]


def _hit(store: Store, repo: Repo, rows: Sequence[BuildRow]) -> list[NewTask]:
    """For each issue whose failure has been seen again."""
    failed = [row.id for row in rows if row.result != "SUCCESS"]
    if not (tracked := failed and TRACKED.get(store, repo.id)):
        return []
    keys = {FailureIdentity.of_row(one.test, one.signature, one.fault).key for one in store.surveys.failures_in(failed)}
    issues = {issue for key in keys & tracked.keys() if (issue := tracked[key].issue)}
    return [tasks.tracked_issue(Thread(repo, issue, is_pull=False)) for issue in issues]
