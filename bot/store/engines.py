"""How each kind of database is opened, and how long it is waited for."""

import time
from collections.abc import Generator
from typing import Any

from sqlalchemy import Engine, create_engine, event, exc, make_url

from bot.model import SetupError

PATIENCE = 5  # Seconds to wait for the database, inside the 10 that GitHub waits for us.


class StoreDown(Exception):
    """The database cannot be reached, or cannot take a write. A write that raises this may still have been stored."""


def open_engine(address: str) -> Engine:
    wrong = SetupError("PRBOT_DATABASE_URL must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/DATABASE.")
    try:
        url = make_url(address)
    except (exc.ArgumentError, ValueError):
        raise wrong from None
    options: dict[str, Any] = {
        "isolation_level": "AUTOCOMMIT",
        "pool_reset_on_return": None,
        "pool_size": 5,
        "max_overflow": 0,
        "pool_timeout": PATIENCE,
        "pool_use_lifo": True,
        "hide_parameters": True,
    }
    if url.get_backend_name() in ("postgresql", "postgres"):
        limits = {"connect_timeout": 3, "keepalives_idle": 10}
        engine = create_engine(url.set(drivername="postgresql+psycopg"), connect_args=limits, **options)
        _limit_waiting(engine)
        # A replica that freezes inside a transaction loses the write lock before the others run out of patience.
        setup = ["SET idle_in_transaction_session_timeout = '3s'", f"SET statement_timeout = '{PATIENCE}s'"]
    elif url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        engine = create_engine(url, connect_args={"timeout": PATIENCE}, **options)
        setup = ["PRAGMA journal_mode = WAL", "PRAGMA synchronous = FULL", "PRAGMA secure_delete = ON"]
        # In kB for each connection. A larger cache would only copy the system's, and make memory grow with the file.
        setup.append("PRAGMA cache_size = -512")
    else:
        raise wrong

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        for statement in setup:
            connection.execute(statement)

    return engine


def _limit_waiting(engine: Engine) -> None:
    """Gives every exchange with PostgreSQL a deadline.

    A frozen server keeps its connections open and enforces no timeout, so only the client can give up.
    """
    import psycopg

    class Impatient(psycopg.Connection[Any]):
        patience: float = PATIENCE

        def wait(self, gen: Any, *args: Any, **options: Any) -> Any:
            try:
                return super().wait(_within(self.patience, gen), *args, **options)
            except StoreDown:
                self.pgconn.finish()
                raise

    event.listen(engine, "do_connect", lambda _, __, args, options: Impatient.connect(*args, **options))


def _within(seconds: float, exchange: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    """Passes an exchange through until the deadline. psycopg resumes it ten times a second, even on a quiet socket."""
    deadline, ready = time.monotonic() + seconds, None
    while True:
        try:
            wanted = exchange.send(ready)
        except StopIteration as end:
            return end.value
        if not (ready := (yield wanted)) and time.monotonic() > deadline:
            raise StoreDown("the database did not answer in time")
