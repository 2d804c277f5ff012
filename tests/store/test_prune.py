"""Storage stays bounded, and holds no comment longer than it must."""

import importlib

from sqlalchemy import func, select, text

from bot.model import DAY
from bot.store import Entry, NewTask
from bot.store.schema import metadata
from bot.store.verdicts import VerdictRow
from tests.process import until

TIMES = {"seen": "at", "facts": "expires", "history": "at", "spends": "at"}


def sizes(store):
    """The memory of builds has its own ages, and its own tests."""
    counts = {name: select(func.count()).select_from(metadata.tables[name]) for name in ("tasks", *TIMES)}
    return {name: store.database.read(count)[0][0] for name, count in counts.items()}


def age(store, days):
    for table, column in TIMES.items():
        store.write(lambda tx: tx.run(text(f"UPDATE {table} SET {column} = {column} - {days * DAY}")))  # noqa: B023
    store.prune()


def test_pruning_empties_every_table_and_remembers_for_eight_days(store, monkeypatch):
    monkeypatch.setattr(importlib.import_module("bot.store.prune"), "BATCH", 2)
    for number in range(5):
        job = NewTask("work", f"job-{number}", "thread", "")
        store.write(lambda tx: store.inbox.finish(tx, store.inbox.add(tx, job, claim=True), None))  # noqa: B023
        store.write(store.facts.put(job.key, number), store.history.add(Entry("acme/app", 1, "asha", "help", "done")))
        store.budget.take("writes", {60: 10})
    age(store, 0)
    assert sizes(store) == {"tasks": 0, "seen": 5, "facts": 5, "history": 5, "spends": 5}
    age(store, 7.9)
    assert sizes(store) == {"tasks": 0, "seen": 5, "facts": 5, "history": 5, "spends": 0}
    age(store, 0.2)
    assert sizes(store) == {"tasks": 0, "seen": 0, "facts": 0, "history": 5, "spends": 0}
    age(store, 22)
    assert set(sizes(store).values()) == {0}


def test_a_comments_text_is_gone_once_its_commands_are_done(make_world, database_url, tmp_path):
    world = make_world(database=database_url)
    store, pr = world.bot.store, world.open_pr("asha")

    def rows():
        found = [row for table in metadata.tables.values() for row in store.database.read(select(table))]
        return str(list(map(tuple, found)))  # A row's own text leaves out the middle of a long value.

    world.jenkins.stop()
    pr.comment("asha", "My zebrafish died.\n@mxnet-bot add [Bug]\n@mxnet-bot run ci [clang]")
    assert "zebrafish" in rows()
    world.jenkins.start()
    until(lambda: world.replies(pr))
    assert world.started(pr) == ["clang"]
    assert "zebrafish" not in rows()  # Although its build is still being followed.
    if not store.database.postgres:
        store.prune()
        assert b"zebrafish" not in b"".join(file.read_bytes() for file in tmp_path.glob("prbot.db*"))


def test_posted_verdicts_are_kept_once_and_for_400_days(store):
    row = VerdictRow(7, "unit", "ci/unit/PR-7", 1, 1e9, "key", "test_a", None, None, "flaky", False, 1, 0)
    store.write(store.verdicts.add(1, [row, row]), store.verdicts.add(2, [row]))
    for days, kept in ((399, 1), (2, 0)):
        store.write(lambda tx: tx.run(text(f"UPDATE posted_verdicts SET at = at - {days * DAY}")))  # noqa: B023
        store.prune()
        assert len(store.verdicts.find(1, pull=7, verdict="flaky")) == kept
