"""Looks at the database without creating, migrating or reconfiguring it."""

import sqlite3
from pathlib import Path

from sqlalchemy import NullPool, create_engine, exc

from bot.model import SetupError
from bot.store import Store, StoreDown
from bot.store.database import Transaction
from bot.store.migrate import revision


def file_of(store: Store) -> Path | None:
    """None for PostgreSQL."""
    return None if store.database.postgres else Path(store.database.engine.url.database or "").absolute()


def format_of(store: Store) -> str | None:
    """None until `prbot serve` has first used it."""
    engine = store.database.engine
    try:
        if file := file_of(store):
            if not file.exists():
                return None
            # The store's own connections would switch the file's journal mode.
            uri = f"{file.as_uri()}?mode=rw"
            engine = create_engine("sqlite://", creator=lambda: sqlite3.connect(uri, uri=True), poolclass=NullPool)
        with engine.connect() as connection:
            return revision(Transaction(connection, 0))
    except (exc.DBAPIError, OSError, StoreDown) as error:
        reason = str(getattr(error, "orig", error)).partition("\n")[0]
        raise SetupError(
            f"Cannot use the database {store.database.name}: {reason}. Check PRBOT_DATABASE_URL."
        ) from None
