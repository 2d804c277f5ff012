"""A task that always crashes is set aside, is answered, and blocks nothing."""

import pytest
from sqlalchemy import text

from bot import metrics
from bot.github.labels import Labels
from bot.model import LeaseLost
from bot.worker.retries import MAX_CRASHES, MAX_DEATHS
from tests.process import until


@pytest.mark.parametrize(
    ("crash", "reason", "crashes"),
    [
        (ZeroDivisionError, "it ran into a fault of mine", MAX_CRASHES),
        # Like a death of the process, this leaves a lease and no record. The last two come while the task is given up.
        (LeaseLost, "I kept being interrupted", MAX_DEATHS + 2),
    ],
)
def test_a_command_that_crashes_at_each_write(make_world, database_url, monkeypatch, crash, reason, crashes):
    tries, add, count = [], Labels.add_known, metrics.ABANDONED.labels  # `tries` has each attempt that crashed.

    def crash_now():
        tries.append(next(task.attempts for task in world.bot.store.inbox.waiting() if "[Bug]" in task.payload))
        raise crash

    def add_but_not_bug(self, thread, names, *rest):
        return crash_now() if "Bug" in names else add(self, thread, names, *rest)

    def count_as_given_up(kind):
        assert len(tries) >= min(crashes, MAX_DEATHS)
        return crash_now() if len(tries) < crashes else count(kind)

    monkeypatch.setattr(metrics.ABANDONED, "labels", count_as_given_up)
    monkeypatch.setattr(Labels, "add_known", add_but_not_bug)
    monkeypatch.setattr("bot.worker.task.LOOK_AGAIN", 0.01)
    world = make_world(database=database_url)
    issue, other = world.repo.open_issue("asha"), world.repo.open_issue("asha")
    issue.comment("asha", "@mxnet-bot add [Bug]", deliver=False).delivery.send()
    later = issue.comment("asha", "@mxnet-bot add [Doc]", deliver=False)
    later.delivery.send()
    other.comment("asha", "@mxnet-bot add [Doc]", deliver=False).delivery.send()
    until(lambda: other.labels and tries)

    def hurry():
        """Ends the pauses, and the lease of an attempt that is gone. PostgreSQL's clock cannot be moved."""
        due = text("UPDATE tasks SET due = 0 WHERE payload LIKE '%[Bug]%' AND (owner IS NULL OR attempts = :gone)")
        world.bot.store.write(lambda tx: tx.run(due, gone=tries[-1] if crash is LeaseLost else -1))
        world.bot.worker.wake()
        return world.replies(issue) and later.reactions

    until(hurry)
    assert len(tries) == crashes
    (reply,) = world.replies(issue)
    assert f"I gave up on this command: {reason}" in reply
    assert issue.labels == ["Doc"]
    world.logs.clear()  # The crashes were meant.
