"""Writes that fail, and writes whose outcome is unknown."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import Connection, text

from bot.store import Entry, NewTask, StoreDown, database
from bot.worker import Handler, Worker
from bot.worker.retries import MAX_CRASHES
from tests.process import until


@pytest.fixture
def work(store):
    """Runs one task to its end with a handler."""

    def work(handler):
        worker = Worker(store, {"work": Handler(handler)})
        worker.start()
        try:
            worker.submit([NewTask("work", "task", "thread", "")])
            until(lambda: not store.inbox.waiting(), 8)  # Sooner than a lease runs out.
        finally:
            worker.stop(5)

    return work


def history(store):
    return [row.command for row in store.database.read(text("SELECT command FROM history"))]


def note(store, command):
    return store.history.add(Entry("acme/app", 1, "asha", command, "done", command))


def test_a_write_that_fails_spoils_none_that_shared_its_commit(store):
    def fail(tx):
        note(store, "bad")(tx)
        raise ValueError

    holding = threading.Event()
    with ThreadPoolExecutor(4) as pool:
        pool.submit(store.write, lambda _: holding.set() or until(lambda: len(store.database._waiting) == 3))
        holding.wait()
        before, bad, after = (pool.submit(store.write, one) for one in (note(store, "a"), fail, note(store, "b")))
    assert (before.exception(), type(bad.exception()), after.exception()) == (None, ValueError, None)
    assert sorted(history(store)) == ["a", "b"]


def test_an_urgent_write_does_not_wait_for_the_rest_of_a_batch(store):
    order, queues, holding = [], store.database, threading.Event()

    def first(_):
        order.append("first")
        until(lambda: queues._urgent)

    with ThreadPoolExecutor(5) as pool:
        pool.submit(store.write, lambda _: holding.set() or until(lambda: len(queues._waiting) == 3))
        holding.wait()
        pool.submit(store.write, first)
        until(lambda: queues._waiting)
        for _ in range(2):
            pool.submit(store.write, lambda _: order.append("later"))
        until(lambda: order)
        store.database.write(lambda _: order.append("urgent"), urgent=True)
    assert order == ["first", "urgent", "later", "later"]


def test_a_write_that_timed_out_before_it_began_is_never_made(store, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.05)
    holding, done = threading.Event(), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(store.write, lambda _: holding.set() or done.wait(10))
        holding.wait()
        with pytest.raises(StoreDown):
            store.write(note(store, "late"))
        done.set()
    store.write(note(store, "next"))
    assert history(store) == ["next"]


def test_a_task_whose_write_commits_after_its_timeout_runs_at_once(store, monkeypatch):
    ran, slow = [], threading.Event()
    worker = Worker(store, {"work": Handler(lambda task: ran.append(task.row.attempts))})
    worker.start()
    monkeypatch.setattr(database, "PATIENCE", 0.5)
    holding = threading.Event()
    with ThreadPoolExecutor(1) as pool:  # So that another thread than the sender's commits the task.
        pool.submit(store.write, lambda _: holding.set() or until(lambda: store.database._urgent))
        holding.wait()
        with pytest.raises(StoreDown):
            worker.submit([lambda _: slow.wait(10), NewTask("work", "task", "thread", "")])
    slow.set()
    until(lambda: ran)
    worker.stop(5)
    assert ran == [1]  # It did not wait for its lease to run out.


@pytest.mark.parametrize("stored", [True, False])
def test_a_tasks_end_is_stored_once_though_its_commit_got_no_answer(store, work, monkeypatch, stored):
    runs, execute = [], Connection.exec_driver_sql

    def lose_the_answer(connection, statement):
        if statement != "COMMIT":
            return execute(connection, statement)
        monkeypatch.undo()
        execute(connection, "COMMIT" if stored else "ROLLBACK")
        raise StoreDown("cut")

    def handle(task):
        runs.append(task.row.attempts)
        task.stage(note(store, "once"), lambda _: len(runs) == 1 and runs.append(arm()))

    def arm():
        monkeypatch.setattr(Connection, "exec_driver_sql", lose_the_answer)
        return "armed"

    work(handle)
    assert runs == [1, "armed"]
    assert history(store) == ["once"]


def test_an_outage_is_no_crash_of_the_task_but_leaves_its_writes_in_doubt(store, work, monkeypatch):
    monkeypatch.setattr("bot.worker.pool.TICK", 0.04)
    seen = []

    def handle(task):
        seen.append((task.row.cut, task.row.crashes))
        task.stage(note(store, "once"))
        if task.row.attempts <= MAX_CRASHES:
            raise StoreDown("gone")

    work(handle)
    assert seen == [(cut, 0) for cut in range(MAX_CRASHES + 1)]
    assert history(store) == ["once"]


def test_the_history_takes_a_null_character(store):
    store.write(note(store, "add [a\0b]"))
    assert history(store) == ["add [a\ufffdb]"]


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
@pytest.mark.parametrize("first", ["read", "write"])
def test_connections_that_the_server_dropped_are_replaced_unnoticed(store, connect, first):
    store.write(note(store, "before"))
    assert history(store) == ["before"]
    others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    assert len(connect().database.read(text(f"SELECT pg_terminate_backend(pid, 5000) {others}"))) >= 2
    if first == "read":
        assert history(store) == ["before"]
    store.write(note(store, "after"))
    assert history(store) == ["before", "after"]


def test_replicas_write_one_at_a_time(store, connect):
    def count(tx):
        seen = tx.run(text("SELECT count(*) FROM history")).scalar()
        note(store, str(seen))(tx)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda one: [one.write(count) for _ in range(20)], [store, connect(), connect()]))
    assert sorted(map(int, history(store))) == list(range(60))
