"""Claims jobs, runs each on a thread, keeps its lease alive, and stores how it ended."""

import math
import queue
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import structlog

from bot import metrics
from bot.model import DAY, MINUTE, Later, LeaseLost, Refused, Unavailable, fence
from bot.store import Claimed, NewTask, Retry, Store, StoreDown, Write
from bot.store.database import Transaction
from bot.worker import retries
from bot.worker.task import Handler, Task

ROOM = 128
BACKGROUND_ROOM = 16
TICK = 2.0  # Seconds between renewals, and between looks for what other replicas left.

log = structlog.get_logger()


class Worker:
    def __init__(self, store: Store, handlers: Mapping[str, Handler]) -> None:
        self._store = store
        self._handlers = {store.inbox.prefix + kind: handler for kind, handler in handlers.items()}
        self._tasks: set[Task] = set()
        self._queue: queue.SimpleQueue[Task | None] = queue.SimpleQueue()
        self._threads = 0
        self._changed = threading.Condition()
        self._wake = threading.Event()
        self._stopping = False
        self._dispatcher = threading.Thread(target=self._dispatch, name="dispatcher", daemon=True)

    @property
    def alive(self) -> bool:
        return self._dispatcher.is_alive() and not self._stopping

    def start(self) -> None:
        self._store.inbox.free_dead_leases()
        self._dispatcher.start()

    def stop(self, patience: float) -> None:
        """Starts nothing more, and waits for the jobs that are running. Any that outlast it resume later."""
        self._stopping = True
        self.wake()
        if self._dispatcher.is_alive():  # It may be claiming jobs just now.
            self._dispatcher.join(TICK)
        with self._changed:
            self._changed.wait_for(lambda: not self._tasks, patience)
            for _ in range(self._threads):
                self._queue.put(None)

    def wake(self) -> None:
        self._wake.set()

    def submit(self, writes: Sequence[Write | NewTask]) -> bool:
        """Returns once everything is on disk, and says whether it was new: False if each job is a repeat."""
        return self._commit(writes, lambda _: False)

    def _commit(self, writes: Sequence[Write | NewTask], first: Callable[[Transaction], bool]) -> bool:
        """One transaction. New jobs that can start at once are claimed in it, which spares them the dispatcher."""
        claim = self.alive and len(self._tasks) < ROOM

        def write(tx: Transaction) -> tuple[bool, list[object]]:
            add = self._store.inbox.add
            return first(tx), [add(tx, one, claim=claim) if isinstance(one, NewTask) else one(tx) for one in writes]

        def stored(outcome: tuple[bool, list[object]]) -> bool:
            more, results = outcome
            self._launch([one for one in results if isinstance(one, Claimed)], began)
            if more or any(result is True for result in results):
                self.wake()
            added = [result for one, result in zip(writes, results, strict=True) if isinstance(one, NewTask)]
            return any(added) or not added

        began = time.monotonic()
        return stored(self._store.database.write(write, late=stored))

    def _launch(self, claimed: list[Claimed], leased_at: float) -> None:
        with self._changed:
            for job in claimed:
                self._tasks.add(task := Task(self._store, job, leased_at))
                self._queue.put(task)
            missing = max(0, len(self._tasks) - self._threads)
            self._threads += missing
        for _ in range(missing):
            threading.Thread(target=self._work, name="worker", daemon=True).start()

    def _dispatch(self) -> None:
        while not self._stopping:
            self._wake.clear()
            pause = TICK
            try:
                with self._changed:
                    tasks = list(self._tasks)
                self._renew(tasks)
                behind = sum(task.row.background for task in tasks)
                began = time.monotonic()
                claimed, pause = self._store.inbox.claim(max(0, ROOM - len(tasks)), max(0, BACKGROUND_ROOM - behind))
                self._launch(claimed, began)
            except StoreDown as error:
                log.error("the database is unavailable", reason=str(error))
                pause = TICK / 4
            except Exception:
                log.exception("the dispatcher failed")
            self._wake.wait(min(pause, TICK))

    def _renew(self, tasks: list[Task]) -> None:
        now = time.monotonic()
        if ageing := [task for task in tasks if task.confirmed < now - TICK / 2 and not task.overdue]:
            kept = self._store.inbox.renew([task.row for task in ageing])
            for task in ageing:
                task.confirmed = now if (task.row.id, task.row.attempts) in kept else -math.inf

    def _work(self) -> None:
        while task := self._queue.get():
            fence.set(task.check)
            structlog.contextvars.bind_contextvars(job=task.row.key)
            try:
                self._run(task)
            except LeaseLost:
                log.warning("the job was taken over")
            except StoreDown as error:
                log.error("the job will resume when the database is back", reason=str(error))
            except Exception:
                log.exception("the job's end could not be stored")
            with self._changed:
                crowded = len(self._tasks) >= ROOM
                self._tasks.remove(task)
                self._changed.notify_all()
            if crowded or task.row.background:
                self.wake()

    def _run(self, task: Task) -> None:
        """An outage of the database is no crash of the job, so the job's end is kept until it can be stored.

        Storing it twice does no harm: once it is stored the lease is gone, and the repeat raises `LeaseLost`.
        """
        try:
            end = partial(self._settle, task, self._attempt(task))
        except StoreDown as error:
            log.error("the job will resume when the database is back", reason=str(error))
            end = partial(self._store.write, lambda tx: self._store.inbox.abandon(tx, task.row, TICK / 4))
        while True:
            try:
                return end()
            except StoreDown:
                if self._stopping:
                    raise
                time.sleep(TICK / 4)

    def _attempt(self, task: Task) -> Retry | None:
        job, handler = task.row, self._handlers.get(task.row.kind)
        if handler is None:  # It is for a newer release, or for the other side of --dry-run.
            return Retry(MINUTE / 4, True, 0, job.cut) if task.age < DAY else None
        if job.crashes >= retries.MAX_CRASHES:
            return self._give_up(task, "I kept being interrupted while working on it")
        if retry := retries.apart(job):
            return retry
        try:
            handler.run(task)
        except (LeaseLost, StoreDown):
            raise
        except Refused as error:
            return self._give_up(task, str(error))
        except Exception as error:
            if isinstance(error, Unavailable):
                log.warning("a service is unavailable", reason=str(error))
            elif not isinstance(error, Later):
                log.exception("the job crashed")
            reason = f"{error} for an hour" if isinstance(error, Unavailable) else "it ran into a fault of mine"
            return retries.after(error, job, time.time(), handler.patience) or self._give_up(task, reason)
        return None

    def _give_up(self, task: Task, reason: str) -> Retry | None:
        log.error("the job is given up", reason=reason)
        metrics.ABANDONED.labels(task.row.kind).inc()
        handler = self._handlers[task.row.kind]
        if handler.endless:
            return Retry(MINUTE, True, 0, task.row.cut)
        if handler.give_up and task.row.crashes <= retries.MAX_CRASHES:
            try:
                handler.give_up(task, reason)
            except (LeaseLost, StoreDown):
                raise
            except Exception:
                log.exception("nobody could be told")
        return None

    def _settle(self, task: Task, retry: Retry | None) -> None:
        def end(tx: Transaction) -> bool:
            if retry is None:
                return self._store.inbox.finish(tx, task.row, progress)
            self._store.inbox.release(tx, task.row, progress, retry)
            return True

        progress = task.encoded_progress()
        self._commit(task.staged, end)
