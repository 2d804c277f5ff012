"""Claims tasks from the inbox, runs each on a thread, keeps its lease alive, and stores how it ended."""

import math
import queue
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

import structlog

from bot.model import LeaseLost, fence
from bot.store import Claimed, NewTask, Retry, Store, StoreDown, Write
from bot.store.database import Transaction
from bot.worker import retries
from bot.worker.attempt import attempt
from bot.worker.task import SHARE, Handler, Task

TICK = 2.0  # Seconds between renewals of leases, and between looks for what other replicas left.
STUCK_AFTER = 30  # Seconds without a finished round of the dispatcher, after which the worker is not ready.
# So that work goes on in a flood of deliveries: the most seconds between two starts, and before any one task starts.
GIVE_WAY_FOR = 0.05
START_WITHIN = 2

Sort = tuple[str, bool]  # A kind of task, and whether it is in the background. Each sort has its own share of threads.

log = structlog.get_logger()


class Worker:
    def __init__(self, store: Store, handlers: Mapping[str, Handler]) -> None:
        self.handlers = handlers  # By kind. It may be replaced at any time.
        self._store = store
        self._changed = threading.Condition()  # Guards the next three.
        self._tasks: defaultdict[Sort, set[Task]] = defaultdict(set)  # All that this process has leased.
        self._spare_threads = 0  # Those that are not running a task.
        self._deliveries = 0  # Those that are being stored.
        self._no_deliveries = threading.Event()
        self._no_deliveries.set()
        self._turnstile = threading.Lock()  # Tasks start one by one, so that a delivery can stop the next.
        self._backlog: set[Sort] = set()  # The sorts that may have more due tasks than their share.
        self._queue: queue.SimpleQueue[Task | None] = queue.SimpleQueue()
        self._wake = threading.Event()
        self._stopping = False
        self._last_round = -math.inf  # On the monotonic clock.
        self._latest_time = math.inf  # On the database's clock. It may have been put back before this process began.
        self._dispatcher = threading.Thread(target=self._dispatch, name="dispatcher", daemon=True)

    @property
    def alive(self) -> bool:
        """Whether stored tasks are being started."""
        return self._dispatcher.is_alive() and not self._stopping and time.monotonic() < self._last_round + STUCK_AFTER

    def start(self) -> None:
        self._look_at_the_clock()
        self._store.inbox.free_dead_leases()
        self._last_round = time.monotonic()
        self._dispatcher.start()

    def stop(self, patience: float) -> None:
        """Starts nothing more, and waits for the running tasks. Any that outlast `patience` resume later."""
        self._stopping = True
        self.wake()
        if self._dispatcher.is_alive():  # It may be claiming tasks just now.
            self._dispatcher.join(TICK)
        with self._changed:
            self._changed.wait_for(lambda: not any(self._tasks.values()), patience)
        self._queue.put(None)

    def wake(self) -> None:
        """Makes the dispatcher look for due tasks now."""
        self._wake.set()

    def submit(self, writes: Sequence[Write | NewTask]) -> bool:
        """Stores a delivery's work ahead of all other writes. Returns False if each of its tasks is a repeat."""
        return self._commit(writes, lambda _: math.inf, urgent=True)

    @contextmanager
    def giving_way(self) -> Iterator[None]:
        """Holds back the start of tasks while a delivery is handled.

        Python runs one thread at a time, so each task that started now would delay the delivery's answer.
        """
        with self._changed:
            self._deliveries += 1
            self._no_deliveries.clear()
        try:
            yield
        finally:
            with self._changed:
                self._deliveries -= 1
                if not self._deliveries:
                    self._no_deliveries.set()

    def _handler(self, kind: str) -> Handler | None:
        prefix = self._store.inbox.prefix
        return self.handlers.get(kind.removeprefix(prefix)) if kind.startswith(prefix) else None

    def _room(self, kind: str, background: bool) -> int:
        """How many more tasks of this sort may start. One that is past its time limit has lost its lease and place."""
        share = handler.share if (handler := self._handler(kind)) else SHARE
        with self._changed:
            same = self._tasks[kind, background]
            return share - (len(same) if len(same) < share else sum(not task.overdue for task in same))

    def _commit(
        self, writes: Sequence[Write | NewTask], first: Callable[[Transaction], float], *, urgent: bool = False
    ) -> bool:
        """Runs `first` and `writes` in one transaction, and starts the new tasks that need not wait.

        `first` returns the seconds until it may have made a task ready. The dispatcher is woken only for what falls
        due before its next round.
        """
        inbox, began = self._store.inbox, time.monotonic()

        def write(tx: Transaction) -> tuple[float, list[object]]:
            idle_for, results = first(tx), []
            leased: Counter[str] = Counter()
            for one in writes:
                if isinstance(one, NewTask):
                    claim = self.alive and self._room(inbox.prefix + one.kind, False) > leased[one.kind]
                    result: object = inbox.add(tx, one, claim=claim)
                    leased[one.kind] += isinstance(result, Claimed)
                else:
                    result = one(tx)
                results.append(result)
            return idle_for, results

        def stored(outcome: tuple[float, list[object]]) -> bool:
            idle_for, results = outcome
            self._launch([one for one in results if isinstance(one, Claimed)], began)
            pairs = list(zip(writes, results, strict=True))
            delays = [one.delay if isinstance(one, NewTask) else 0 for one, result in pairs if result is True]
            if min([idle_for, *delays]) < TICK:
                self.wake()
            added = [result for one, result in pairs if isinstance(one, NewTask)]
            return any(added) or not added

        return stored(self._store.database.write(write, late=stored, urgent=urgent))

    def _launch(self, claimed: list[Claimed], leased_at: float) -> None:
        """Queues leased tasks for the worker threads."""
        for row in claimed:
            task = Task(self._store, row, leased_at, self.wake)
            with self._changed:
                self._tasks[row.kind, row.background].add(task)
            self._queue.put(task)

    def _keep_a_spare_thread(self) -> None:
        """Makes sure that a thread waits for the next task. So no delivery waits for one to be started."""
        with self._changed:
            if self._spare_threads:
                return
            self._spare_threads += 1
        try:
            threading.Thread(target=self._work, name="worker", daemon=True).start()
        except RuntimeError as error:  # The next task waits for a busy thread, or for the dispatcher's next round.
            log.error("no thread can be started", reason=str(error))
            with self._changed:
                self._spare_threads -= 1

    def _dispatch(self) -> None:
        while not self._stopping:
            self._wake.clear()
            pause = TICK
            try:
                self._keep_a_spare_thread()
                self._renew()
                pause = self._start_due_tasks()
                self._last_round = time.monotonic()
            except StoreDown as error:
                log.error("the database is unavailable", reason=str(error))
                pause = TICK / 4
            except Exception:
                log.exception("the dispatcher failed")
            self._wake.wait(min(pause, TICK))

    def _start_due_tasks(self) -> float:
        """Returns the seconds until time alone makes another task ready."""
        rooms: dict[Sort, int] = {}

        def room(kind: str, background: bool) -> int:
            self._backlog.add((kind, background))  # From now on, the end of such a task wakes the dispatcher again.
            return rooms.setdefault((kind, background), self._room(kind, background))

        self._no_deliveries.wait(GIVE_WAY_FOR)
        began, now = time.monotonic(), self._look_at_the_clock()
        claimed = self._store.inbox.claim(now, room, put_off=retries.spread_out)
        taken = Counter((row.kind, row.background) for row in claimed)
        self._backlog = {sort for sort, free in rooms.items() if taken[sort] >= free}
        self._launch(claimed, began)
        return self._store.inbox.next_timer(now) - now - (time.monotonic() - began)

    def _look_at_the_clock(self) -> float:
        """Returns the database's time. If that has gone backwards, first frees what would wait for the old time."""
        if (now := self._store.database.now()) < self._latest_time:
            self._store.rewind()
        self._latest_time = now
        return now

    def _renew(self) -> None:
        now = time.monotonic()
        with self._changed:
            leased = [task for same in self._tasks.values() for task in same]
        if ageing := [task for task in leased if task.confirmed < now - TICK / 2 and not task.overdue]:
            kept = self._store.inbox.renew([task.row for task in ageing])
            for task in ageing:
                task.confirmed = now if (task.row.id, task.row.attempts) in kept else -math.inf

    def _work(self) -> None:
        """The loop of a worker thread. Nothing that a task raises ends it."""
        while task := self._queue.get():
            with self._turnstile:
                self._no_deliveries.wait(min(GIVE_WAY_FOR, task.started + START_WITHIN - time.monotonic()))
            with self._changed:
                self._spare_threads -= 1
            self._keep_a_spare_thread()
            fence.set(task.check)
            structlog.contextvars.bind_contextvars(task=task.row.key)
            try:
                self._run(task)
            except LeaseLost:
                log.warning("the task was taken over")
            except StoreDown as error:
                log.error("the task will resume when the database is back", reason=str(error))
            except BaseException:  # Its lease will run out, which counts as a crash.
                log.exception("the task's end could not be stored")
            sort = (task.row.kind, task.row.background)
            with self._changed:
                self._tasks[sort].remove(task)
                self._spare_threads += 1
                self._changed.notify_all()
            if sort in self._backlog:
                self.wake()
        self._queue.put(None)  # Each thread that ends passes the word to the next.

    def _run(self, task: Task) -> None:
        """Makes one attempt, and stores how it ended. If the database is down, that is tried until it is back.

        Storing the end twice does no harm: once it is stored the lease is gone, and the repeat raises `LeaseLost`.
        """
        try:
            end = partial(self._settle, task, attempt(task, self._handler(task.row.kind)))
        except StoreDown as error:  # This is no crash of the task, and is not counted as one.
            log.error("the task will resume when the database is back", reason=str(error))
            end = partial(self._store.write, lambda tx: self._store.inbox.abandon(tx, task.row, TICK / 4))
        while True:
            try:
                return end()
            except StoreDown:
                if self._stopping:
                    raise
                time.sleep(TICK / 4)

    def _settle(self, task: Task, retry: Retry | None) -> None:
        """Ends or reschedules a task, in one commit with whatever it staged."""

        def end(tx: Transaction) -> float:
            if retry is None:
                return self._store.inbox.finish(tx, task.row, progress)
            return self._store.inbox.release(tx, task.row, progress, retry)

        progress = task.encoded_progress()
        self._commit(task.staged, end)
