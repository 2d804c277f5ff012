"""One attempt at a task, as its handler sees it."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from bot.model import HOUR, Later, LeaseLost, Refused, Unavailable
from bot.store import Claimed, NewTask, Store, Write
from bot.store.codec import decode, encode
from bot.store.database import Transaction
from bot.store.facts import Put

T = TypeVar("T")

SHARE = 16  # The default for `Handler.share`.
TIME_LIMIT = 180  # Seconds for one attempt. After that its lease is left to run out, and the task starts again.
LOOK_AGAIN = 2  # Seconds between the two looks for a write that may have happened.
# Seconds for which a lease is trusted without asking the database. A worker that takes the task over looks for a write
# for just as long before it sends one, so it finds whatever the old owner sent in that time.
SURE_FOR = LOOK_AGAIN


@dataclass
class Attempts:
    """What is known of one write that must not happen twice. It is kept in the task's progress."""

    unsure: bool = False  # It was sent, and no answer came.
    looked: float = 0  # When a look first failed to find it.
    clear_after: int = 0  # Crashes of the attempts up to this number leave no doubt about it.


class Task:
    """Each attempt calls the handler afresh. `save` and the attempt's end store its progress and staged writes."""

    def __init__(self, store: Store, row: Claimed, leased_at: float, wake: Callable[[], None] = lambda: None) -> None:
        self.row = row
        self.started = leased_at
        self.confirmed = leased_at  # When the lease was last known to be ours.
        self.staged: list[Write | NewTask] = []
        self._store = store
        self._wake = wake  # Tells the worker that other tasks may be due.
        self._began = time.time()
        self._progress: object = None
        self._staging = threading.Lock()
        self._saved_in: Transaction | None = None

    @property
    def now(self) -> float:
        """The time on the database's clock, which the row's times are on. This machine's clock may differ."""
        return self.row.touched + time.time() - self._began

    @property
    def age(self) -> float:
        """The seconds since the task was last added. For the time when it was first added, see `row.created`."""
        return self.now - self.row.added

    @property
    def overdue(self) -> bool:
        return time.monotonic() - self.started > TIME_LIMIT

    def payload(self, kind: type[T]) -> T:
        return decode(kind, self.row.payload)

    def progress(self, kind: type[T]) -> T:
        """What the task has done so far. Change it in place."""
        if not isinstance(self._progress, kind):
            self._progress = decode(kind, self.row.progress) if self.row.progress else kind()
        return self._progress

    def encoded_progress(self) -> str | None:
        return self.row.progress if self._progress is None else encode(self._progress)

    def stage(self, *writes: Write | NewTask) -> None:
        """Adds to the next commit, so that it is stored together with the progress or not at all."""
        replaced = {one.key for one in writes if isinstance(one, Put)}
        with self._staging:
            if replaced:
                self.staged = [one for one in self.staged if not (isinstance(one, Put) and one.key in replaced)]
            self.staged.extend(writes)

    def save(self) -> None:
        """Stores the progress now, with what is staged. Any thread may call it."""
        inbox = self._store.inbox
        with self._staging:
            staged, self.staged = self.staged, []

        def write(tx: Transaction) -> None:
            if self._saved_in is not tx:  # Saves that share a commit would all store the same progress.
                inbox.save(tx, self.row, self.encoded_progress())
                self._saved_in = tx
            for one in staged:
                inbox.add(tx, one) if isinstance(one, NewTask) else one(tx)

        self._store.database.write(write)
        if any(isinstance(one, NewTask) for one in staged):
            self._wake()

    def check(self) -> None:
        """Raises `LeaseLost` unless the task is still ours."""
        while (now := time.monotonic()) > self.confirmed + SURE_FOR:
            if self.overdue or not self._store.inbox.renew([self.row]):
                raise LeaseLost
            self.confirmed = now

    def in_doubt(self, attempts: Attempts) -> bool:
        """Whether the write may have happened: its answer was lost, or an attempt crashed while it was planned."""
        return attempts.unsure or attempts.clear_after < self.row.cut

    def once(self, attempts: Attempts, send: Callable[[], T], find: Callable[[], T | None]) -> T:
        """Sends a write. If it may have been sent before, first looks for it twice, two seconds apart."""
        if self.in_doubt(attempts):
            if attempts.clear_after < self.row.cut:
                attempts.unsure, attempts.looked, attempts.clear_after = True, 0, self.row.cut
            began = time.time()
            if (found := find()) is not None:
                return found
            attempts.looked = min(attempts.looked or math.inf, time.time())  # The clock may have been put back.
            if (wait := attempts.looked + LOOK_AGAIN - began) > 0:
                raise Later(wait)
            attempts.unsure, attempts.looked = False, 0
        try:
            return send()
        except Unavailable as error:
            attempts.unsure = error.maybe_done
            raise
        except Exception as error:
            attempts.unsure = not isinstance(error, Later | Refused)
            raise


@dataclass(frozen=True)
class Handler:
    """`run` may raise `Later` or `Unavailable` to be called again. `give_up` is told why it will not be."""

    run: Callable[[Task], None]
    give_up: Callable[[Task, str], None] | None = None
    patience: float = HOUR  # How long it may fail before it is given up.
    endless: bool = False  # Periodic work, which is never given up.
    # How many tasks of this kind may run at once. Those that someone waits for and those in the background each get
    # this many, and no kind takes from another's share, so slow work delays only its own sort.
    share: int = SHARE
