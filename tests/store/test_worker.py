"""How the worker shares its threads, ages its tasks, and outlives faults."""

import threading
import time

import pytest
import time_machine
from sqlalchemy import text

from bot.model import DAY, HOUR, Later, Unavailable
from bot.store import Claimed, NewTask
from bot.worker import Handler, Worker, retries
from tests.process import until

ONLY_SQLITE = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)  # PostgreSQL keeps its own clock.


@pytest.fixture
def start(store):
    workers = []

    def start(**handlers):
        workers.append(worker := Worker(store, handlers))
        worker.start()
        return worker

    yield start
    for worker in workers:
        worker.stop(5)


def new(kind, name="", **options):
    return NewTask(kind, f"{kind}:{name}", f"{kind}:{name}", name, **options)


def resting(store, attempts):
    """Waits until the only task has had this many attempts, and is not running."""
    until(lambda: store.database.read(text(f"SELECT 1 FROM tasks WHERE owner IS NULL AND attempts >= {attempts}")))


@pytest.mark.parametrize("background", [True, False])
def test_a_backlog_of_one_kind_delays_no_other_and_keeps_to_its_share(store, start, background):
    running, most, done, free = set(), [], [], threading.Event()

    def slow(task):
        running.add(task)
        most.append(len(running))
        free.wait(20)
        running.remove(task)

    worker = start(slow=Handler(slow, share=3), quick=Handler(done.append))
    worker.submit([new("slow", str(n), background=background) for n in range(1100)])
    until(lambda: len(running) == 3)
    worker.submit([new("quick", str(n), background=True) for n in range(40)])
    until(lambda: len(done) == 40)
    assert len(most) == 3
    free.set()
    until(lambda: len(most) > 60)
    assert max(most) == 3


def test_background_tasks_leave_room_for_one_of_their_kind_that_someone_waits_for(start):
    ran, free = [], threading.Event()
    worker = start(reply=Handler(lambda task: ran.append(task.payload(str)) or free.wait(20), share=1))
    worker.submit([new("reply", name, background=True) for name in "ab"])
    until(lambda: ran)
    worker.submit([new("reply", "first")])
    until(lambda: "first" in ran)
    free.set()


def test_tasks_that_are_always_due_take_turns(start):
    ran = set()

    def again(task):
        ran.add(task.payload(str))
        raise Later(0, hold=False)

    start(poll=Handler(again, share=2)).submit([new("poll", str(n), background=True) for n in range(10)])
    until(lambda: len(ran) == 10)


def test_a_task_that_hangs_or_exits_does_not_keep_its_place(start, monkeypatch):
    monkeypatch.setattr("bot.worker.task.TIME_LIMIT", 0.3)
    monkeypatch.setattr("bot.worker.pool.TICK", 0.05)
    ran, free = [], threading.Event()

    def work(task):
        ran.append(name := task.payload(str))
        if name == "exits":
            raise SystemExit
        free.wait(20 * (name == "hangs"))

    worker = start(work=Handler(work, share=1))
    for name in ("exits", "hangs", "sound"):
        worker.submit([new("work", name)])
        until(lambda: name in ran, 5)  # noqa: B023
    free.set()


def test_a_worker_whose_dispatcher_keeps_failing_is_not_alive(store, start, monkeypatch):
    worker = start()
    monkeypatch.setattr("bot.worker.pool.STUCK_AFTER", 0.2)
    with monkeypatch.context() as patch:
        patch.setattr(store.inbox, "claim", lambda *_: 1 / 0)
        until(lambda: worker.wake() or not worker.alive)
    until(lambda: worker.wake() or worker.alive)


@pytest.mark.parametrize("limit", [True, False])
def test_a_task_that_is_added_again_is_young_again_and_remembers_when_it_began(store, start, limit):
    seen, given_up = [], []

    def work(task):
        seen.append((task.age, task.now - task.row.created))
        raise Unavailable("GitHub", "is busy", retry_after=HOUR, limit=limit)

    worker = start(work=Handler(work, lambda *_: given_up.append(True)))
    worker.submit([new("work", once=False)])
    resting(store, 1)
    days_ago = time.time() - 4 * DAY
    store.write(lambda tx: tx.run(text("UPDATE tasks SET created = :t, added = :t, failing_since = :t"), t=days_ago))
    worker.submit([new("work", once=False)])
    until(lambda: len(seen) == 2)
    age, since_first = seen[1]
    assert age < 60 and since_first > 3.9 * DAY
    worker.stop(5)
    assert not given_up and store.inbox.oldest_waiting() < 60


@ONLY_SQLITE
@pytest.mark.parametrize("restart", [True, False])
def test_nothing_waits_for_a_time_from_a_clock_that_was_put_back(store, start, restart):
    ran = []

    def work(task):
        ran.append((task.row.key, task.age))
        if task.row.attempts == 1 and task.row.key == "waits":
            raise Later(20)

    with time_machine.travel(time.time() + HOUR) as clock:
        worker = start(work=Handler(work))
        worker.submit([NewTask("work", key, "thread", "") for key in ("waits", "behind")])
        resting(store, 1)
        store.write(lambda tx: store.inbox.add(tx, new("work", "leased"), claim=True))  # Nothing will renew this.
        assert [bool(store.budget.take("writes", {60: 1})) for _ in range(2)] == [False, True]
        if restart:
            worker.stop(5)
        clock.shift(-HOUR)
        worker = start(work=Handler(work)) if restart else worker
        worker.wake()
        until(lambda: "behind" in dict(ran))
        clock.shift(11)
        worker.wake()
        until(lambda: not store.inbox.waiting())
        assert store.budget.take("writes", {60: 1}) == 0
    assert all(0 <= age < 45 for _, age in ran)


@pytest.mark.parametrize("failing_for", [0, 100, 3000, 80_000, -HOUR])
def test_a_failing_task_is_tried_again_within_thirty_seconds(failing_for):
    now = 1e9
    began = now - failing_for
    row = Claimed(1, "work", "key", "lane", "", None, began, began, now, False, began + 60, 9, 0, 0, began)
    retry = retries.after(Unavailable("Jenkins", "is down"), row, now, DAY)
    assert 0 < retry.delay <= 30 and retry.holds_until <= now + retries.HOLD


def test_a_delivery_is_stored_ahead_of_the_writes_that_wait(store, start):
    worker, order, free = start(), [], threading.Event()
    threads = [threading.Thread(target=store.write, args=[lambda _: order.append("slow") or free.wait(20)])]
    threads += [threading.Thread(target=store.write, args=[lambda _: order.append("task")]) for _ in range(3)]
    threads.append(threading.Thread(target=worker.submit, args=[[lambda _: order.append("delivery")]]))
    for thread in threads:
        thread.start()
        until(lambda: order)
    until(lambda: store.database._urgent)
    free.set()
    for thread in threads:
        thread.join()
    assert order == ["slow", "delivery", "task", "task", "task"]


def test_no_task_starts_while_a_delivery_is_handled_unless_that_takes_long(start, monkeypatch):
    ran = []
    worker = start(work=Handler(ran.append))
    with monkeypatch.context() as patch, worker.giving_way():
        patch.setattr("bot.worker.pool.GIVE_WAY_FOR", 20)
        patch.setattr("bot.worker.pool.START_WITHIN", 20)
        worker.submit([new("work", "first")])
        time.sleep(0.1)
        assert not ran
    until(lambda: ran, 10)
    with worker.giving_way():
        worker.submit([new("work", str(n)) for n in range(3)])
        until(lambda: len(ran) == 4)


def test_a_lone_surrogate_can_be_stored(store):
    store.write(store.facts.put("text", "a\ud83db"))
    assert store.facts.get("text", str) == "a?b"
