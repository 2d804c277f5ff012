"""One attempt at a job, as its handler sees it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from bot.model import HOUR, Later, LeaseLost, Refused, Unavailable
from bot.store import Claimed, NewTask, Store, Write
from bot.store.codec import decode, encode
from bot.store.database import Transaction

T = TypeVar("T")

TIME_LIMIT = 180  # Seconds. Past it the lease is left to run out, and the job starts again.
LOOK_AGAIN = 2
SURE_FOR = LOOK_AGAIN  # How long a lease is trusted without asking. Whoever takes it, however early, looks for so long.


@dataclass
class Attempts:
    """What is known of one write that must not happen twice. It is kept in the job's progress."""

    unsure: bool = False  # It was sent, and no answer came.
    looked: float = 0  # When it was first looked for in vain.
    clear_after: int = 0  # It is known not to have happened in this attempt at the job, or an earlier one.


class Task:
    """A job restarts from its top. Its progress, and whatever it stages, is stored by `save` and when it returns."""

    def __init__(self, store: Store, row: Claimed, leased_at: float) -> None:
        self.row = row
        self.started = leased_at
        self.confirmed = leased_at  # When the lease was last known to be ours.
        self.staged: list[Write | NewTask] = []
        self._store = store
        self._progress: object = None
        self._staging = threading.Lock()
        self._saved_in: Transaction | None = None

    @property
    def age(self) -> float:
        return time.time() - self.row.created

    @property
    def overdue(self) -> bool:
        return time.monotonic() - self.started > TIME_LIMIT

    def payload(self, kind: type[T]) -> T:
        return decode(kind, self.row.payload)

    def progress(self, kind: type[T]) -> T:
        """The job's own notes, to be changed in place."""
        if not isinstance(self._progress, kind):
            self._progress = decode(kind, self.row.progress) if self.row.progress else kind()
        return self._progress

    def encoded_progress(self) -> str | None:
        return self.row.progress if self._progress is None else encode(self._progress)

    def stage(self, *writes: Write | NewTask) -> None:
        """Adds to the next commit, so that it is stored together with the progress or not at all."""
        with self._staging:
            self.staged.extend(writes)

    def save(self) -> None:
        """Stores the progress now, with what is staged. Any thread may call it."""
        inbox = self._store.inbox
        with self._staging:
            staged, self.staged = self.staged, []

        def write(tx: Transaction) -> None:
            if self._saved_in is not tx:  # The threads whose saves share a commit had all made their changes before it.
                inbox.save(tx, self.row, self.encoded_progress())
                self._saved_in = tx
            for one in staged:
                inbox.add(tx, one) if isinstance(one, NewTask) else one(tx)

        self._store.database.write(write)

    def check(self) -> None:
        """Raises `LeaseLost` unless the job is still ours."""
        while (now := time.monotonic()) > self.confirmed + SURE_FOR:
            if self.overdue or not self._store.inbox.renew([self.row]):
                raise LeaseLost
            self.confirmed = now

    def in_doubt(self, attempts: Attempts) -> bool:
        return attempts.unsure or attempts.clear_after < self.row.cut

    def once(self, attempts: Attempts, send: Callable[[], T], find: Callable[[], T | None]) -> T:
        """Sends a write. If it may have been sent before, first looks for it twice, two seconds apart."""
        if self.in_doubt(attempts):
            if attempts.clear_after < self.row.cut:
                attempts.unsure, attempts.looked, attempts.clear_after = True, 0, self.row.cut
            began = time.time()
            if (found := find()) is not None:
                return found
            attempts.looked = attempts.looked or time.time()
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
