"""Connections and transactions, on SQLite and PostgreSQL."""

import fcntl
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeVar

from sqlalchemy import Connection, Executable, Table, exc, text
from sqlalchemy.dialects import sqlite

from bot.model import HOUR, SetupError
from bot.store.engines import PATIENCE, StoreDown, open_engine

T = TypeVar("T")

# Seconds that a write waits for its turn while the database is down. It is short, so that requests do not pile up.
PATIENCE_WHILE_DOWN = 0.5
BATCH = 16  # The most writes that follow the first in a commit with no urgent one.
# Takes the lock that all replicas share, reads the clock and opens a transaction, in one round trip. The lock is held
# until the commit, because PostgreSQL's BEGIN takes in the statements that came before it in the same message.
_LOCK_AND_BEGIN = "SELECT extract(epoch FROM clock_timestamp())::float8 FROM pg_advisory_xact_lock(7370, 1); BEGIN"
# Each process holds this lock while it lives, so that a replica that starts can tell whose leases to leave alone.
_ALIVE = text("SELECT pg_advisory_lock_shared(7371, :owner)")
_CLOCK = text("SELECT extract(epoch FROM clock_timestamp())::float8")


@dataclass(frozen=True)
class Transaction:
    connection: Connection
    now: float

    def run(self, statement: Executable, **values: Any) -> Any:
        return self.connection.execute(statement, values)


Write = Callable[[Transaction], object]
_Queued = tuple[Write, Future[Any]]


class Database:
    """Writes run one at a time across all replicas, so none needs a lock of its own.

    Whichever thread gets the write lock also commits the writes that are queued, so a burst shares its disk flushes.
    """

    def __init__(self, url: str) -> None:
        self.engine = open_engine(url)
        self.postgres = self.engine.dialect.name == "postgresql"
        self.name = self.engine.url.set(query={}).render_as_string(hide_password=True)
        self.owner = secrets.randbits(30) + 1  # This process, as the owner of leases.
        self._waiting: deque[_Queued] = deque()
        self._urgent: deque[_Queued] = deque()
        self._write_lock = threading.Lock()
        self._committer = ThreadPoolExecutor(1, "commits")
        self._down = False
        self._writer: Connection | None = None
        self._lock_file: IO[str] | None = None

    def insert(self, table: Table) -> sqlite.Insert:
        """An INSERT that takes ON CONFLICT, which both dialects spell alike."""
        if not self.postgres:
            return sqlite.insert(table)
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)  # type: ignore[return-value]

    def read(self, statement: Executable, values: Mapping[str, Any] | None = None) -> Sequence[Any]:
        def read() -> Sequence[Any]:
            with self.engine.connect() as connection:
                return connection.execute(statement, values).all()

        with _translated():
            return _reconnecting(read)

    def now(self) -> float:
        return float(self.read(_CLOCK)[0][0]) if self.postgres else time.time()

    def write(
        self, write: Callable[[Transaction], T], late: Callable[[T], object] = lambda _: None, *, urgent: bool = False
    ) -> T:
        """Calls `write` in a transaction, and returns its result once that is on disk. An `urgent` one goes first.

        `write` is called a second time if another write in its transaction fails. If `StoreDown` is raised after
        `write` has begun, it may still commit, before any later write. Then `late` is called with its result.
        """
        result: Future[T] = Future()
        (self._urgent if urgent else self._waiting).append((write, result))
        if self._write_lock.acquire(blocking=False):
            self._commit_waiting()
        try:
            return result.result(PATIENCE_WHILE_DOWN if self._down else PATIENCE)
        except TimeoutError:
            if not result.cancel():
                result.add_done_callback(lambda _: result.exception() or late(result.result()))
            self._down = True
            raise StoreDown("the database did not answer in time") from None

    def write_slowly(self, write: Write) -> None:
        """Writes with no time limit. A migration may take long, or wait long for another replica's."""
        with _translated(), self.engine.connect() as connection:
            try:
                if self.postgres:
                    connection.connection.dbapi_connection.patience = HOUR  # type: ignore[union-attr]
                    connection.exec_driver_sql("SET statement_timeout = 0")
                    connection.exec_driver_sql("SET idle_in_transaction_session_timeout = '20s'")
                write(self._lock(connection))
                connection.exec_driver_sql("COMMIT")
            finally:
                connection.invalidate()

    def _commit_waiting(self) -> None:
        """Call with the write lock held. Commits a batch of queued writes, and hands the rest to another thread.

        Urgent writes share their commit with just one other, so that they wait little and the others still move.
        """
        try:
            urgent = _take(self._urgent, len(self._urgent))
            first = _take(self._waiting, 1)
            self._commit([*urgent, *first], () if urgent else self._until_urgent(min(len(self._waiting), BATCH)))
        finally:
            self._write_lock.release()
        if (self._urgent or self._waiting) and self._write_lock.acquire(blocking=False):
            self._committer.submit(self._commit_waiting)

    def _until_urgent(self, most: int) -> Iterator[_Queued]:
        """Queued writes, one at a time. An urgent one that arrives ends the batch, so that it is stored next."""
        for _ in range(most):
            if not self._urgent:
                yield from _take(self._waiting, 1)

    def _commit(self, batch: list[_Queued], more: Iterable[_Queued] = ()) -> None:
        if not batch:
            return
        try:
            with _translated():
                transaction = _reconnecting(self._begin)
                values = [write(transaction) for write, _ in batch]
                for write, result in more:
                    batch.append((write, result))
                    values.append(write(transaction))
                transaction.connection.exec_driver_sql("COMMIT")
        except Exception as error:
            self._roll_back()
            self._down = isinstance(error, StoreDown)
            if len(batch) > 1 and not isinstance(error, StoreDown):
                for one in batch:  # One write's error must not spoil the others.
                    self._commit([one])
            else:
                for _, result in batch:
                    result.set_exception(error)
        else:
            self._down = False
            for (_, result), value in zip(batch, values, strict=True):
                result.set_result(value)

    def _begin(self) -> Transaction:
        try:
            if not self._writer:
                self._writer = self.engine.connect()
                if self.postgres:
                    self._writer.execute(_ALIVE, {"owner": self.owner})
            return self._lock(self._writer)
        except exc.DBAPIError:
            self._roll_back()
            raise

    def _lock(self, connection: Connection) -> Transaction:
        if self.postgres:
            return Transaction(connection, connection.exec_driver_sql(_LOCK_AND_BEGIN).scalar_one())
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        return Transaction(connection, time.time())

    def _roll_back(self) -> None:
        if writer := self._writer:
            try:
                writer.exec_driver_sql("ROLLBACK")
            except (exc.SQLAlchemyError, StoreDown):
                self._writer = None
                writer.invalidate()
                writer.close()

    def empty_log(self) -> None:
        """Empties SQLite's write-ahead log, which still holds the text of finished comments.

        All writes wait meanwhile, so it gives up at once if a long reader, such as a backup, is in the way.
        """
        with _translated(), self.engine.connect() as connection:
            try:
                connection.exec_driver_sql("PRAGMA busy_timeout = 200")
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()
            finally:
                connection.invalidate()

    def living_owners(self, transaction: Transaction) -> list[int]:
        """The other processes that may be running tasks."""
        if not self.postgres:
            return []
        held = text("SELECT objid::bigint FROM pg_locks WHERE locktype = 'advisory' AND classid = 7371")
        return list(transaction.run(held).scalars())

    def serve_alone(self) -> None:
        """On SQLite, makes sure that no other server uses the file."""
        if self.postgres:
            return None
        try:
            self._lock_file = open(f"{Path(self.engine.url.database or '').resolve()}.lock", "w")  # noqa: SIM115
        except OSError as error:
            raise SetupError(f"Cannot write beside {self.name}: {error.strerror}. Check PRBOT_DATABASE_URL.") from None
        for _ in range(200):  # A server that is stopping needs a moment to let go.
            with suppress(BlockingIOError):
                return fcntl.flock(self._lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            time.sleep(0.02)
        raise SetupError(f"Another `prbot serve` is using {self.name}. Replicas need PostgreSQL.")

    def close(self) -> None:
        with self._write_lock:
            if self._writer:
                self._writer.close()
                self._writer = None
        self.engine.dispose()
        if self._lock_file:
            self._lock_file.close()


def _take(queue: deque[_Queued], most: int) -> list[_Queued]:
    """The first writes of a queue, less any whose caller has stopped waiting."""
    first = [queue.popleft() for _ in range(min(most, len(queue)))]
    return [(write, result) for write, result in first if result.set_running_or_notify_cancel()]


def _reconnecting(call: Callable[[], T]) -> T:
    """Calls again if the server has dropped the connection since its last use. That spares a ping before each."""
    try:
        return call()
    except exc.DBAPIError as error:
        if not error.connection_invalidated:
            raise
    return call()


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except (exc.IntegrityError, exc.DataError):
        raise
    except exc.DBAPIError as error:
        raise StoreDown(str(error.orig).partition("\n")[0]) from None
    except exc.TimeoutError:
        raise StoreDown("every connection to the database is busy") from None
