"""Order and leases, between two replicas."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from bot.model import Later, LeaseLost
from bot.store import NewTask
from bot.store.codec import decode, encode
from bot.worker import Attempts, Handler, Task, Worker, retries
from tests.process import until


def add(store, key, lane="thread", claim=False):
    return store.database.write(lambda tx: store.inbox.add(tx, NewTask("work", key, lane, key), claim=claim))


def claim(store):
    return store.inbox.claim(store.database.now(), lambda *_: 10, retries.spread_out)


def expire_leases(store):
    store.write(lambda tx: tx.run(text("UPDATE tasks SET due = 0 WHERE owner IS NOT NULL")))


def test_two_replicas_run_each_threads_tasks_once_and_in_order(store, connect):
    done = {lane: [] for lane in "abcd"}

    def work(task):
        number = task.payload(int)
        if number % 7 == 0 and task.row.attempts == 1:
            raise Later(0.01)
        done[task.row.lane].append(number)

    workers = [Worker(one, {"work": Handler(work)}) for one in (store, connect())]

    def send(lane):
        for number in range(20):
            task = NewTask("work", f"{lane}{number}", lane, number)
            assert workers[number % 2].submit([task])
            assert not workers[1 - number % 2].submit([task])

    for worker in workers:
        worker.start()
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(send, done))
        until(lambda: not store.inbox.waiting())
    finally:
        for worker in workers:
            worker.stop(5)
    assert done == {lane: list(range(20)) for lane in done}


def test_a_lease_keeps_the_thread_from_others_until_it_runs_out(store, connect):
    other, first = connect(), add(store, "first", claim=True)
    assert add(other, "second", claim=True) is True
    assert claim(other) == []
    expire_leases(store)
    (taken,) = claim(other)
    assert (taken.key, taken.cut, taken.crashes) == ("first", first.attempts, 1)


def test_a_task_that_keeps_dying_pauses_ever_longer_and_kills_in_a_pause_do_not_count(store):
    add(store, "task", claim=True)
    pauses = []
    for deaths in range(1, retries.MAX_DEATHS):
        expire_leases(store)
        if not (taken := claim(store)):
            pauses.append(store.inbox.next_timer(now := store.database.now()) - now)
            expire_leases(store)  # Another kill.
            assert claim(store) == []
            store.write(store.inbox.nudge("thread"))
            taken = claim(store)
        assert [one.crashes for one in taken] == [deaths]
    assert pauses[0] < 5 < pauses[-1] <= retries.LONGEST_PAUSE
    assert sum(pauses) > 60


def test_a_replica_whose_task_was_taken_can_neither_write_nor_record(store, connect):
    stale = Task(store, add(store, "task", claim=True), leased_at=0)
    stale.started = float("inf")
    expire_leases(store)
    (taken,) = claim(connect())
    stale.stage(store.facts.put("stale", True))
    for act in (stale.check, stale.save, lambda: store.write(lambda tx: store.inbox.finish(tx, stale.row, None))):
        with pytest.raises(LeaseLost):
            act()
    store.write(lambda tx: store.inbox.abandon(tx, stale.row, 0))
    assert store.facts.get("stale", bool) is None
    assert store.inbox.renew([taken])


def test_a_start_frees_the_leases_of_the_dead_only(store, connect):
    add(store, "task", claim=True)
    starting = connect()
    if store.database.postgres:
        starting.inbox.free_dead_leases()
        assert claim(starting) == []
    store.database.close()
    (taken,) = until(lambda: starting.inbox.free_dead_leases() or claim(starting), 5)
    assert taken.key == "task"


def test_a_save_stores_the_tasks_that_its_progress_accounts_for(store):
    task = Task(store, add(store, "task", claim=True), leased_at=0)
    task.stage(NewTask("work", "follower", "thread", ""))
    task.save()
    assert [task.key for task in store.inbox.waiting()] == ["task", "follower"]


def test_progress_can_be_encoded_while_another_thread_changes_it():
    lines, over = {str(n): Attempts() for n in range(20)}, threading.Event()

    def change():
        while not over.wait(0):
            lines.pop("new", None) or lines.update(new=lines["0"])

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    threading.Thread(target=change).start()
    try:
        assert all(len(decode(dict[str, Attempts], encode(lines))) >= 20 for _ in range(100))
    finally:
        over.set()
        sys.setswitchinterval(interval)


def test_a_task_that_is_added_again_while_it_runs_is_not_leased_twice(store):
    def add_twice(tx):
        return [store.inbox.add(tx, NewTask("work", "task", "thread", text, once=False), claim=True) for text in "ab"]

    first, second = store.database.write(add_twice)
    assert (first.attempts, second) == (1, True)
    assert claim(store) == []
    store.write(lambda tx: store.inbox.finish(tx, first, None))
    assert [decode(str, task.payload) for task in claim(store)] == ["b"]
