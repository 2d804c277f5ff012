"""Brings a database to this release's format."""

from pathlib import Path

from sqlalchemy import insert, inspect, select

from bot.model import SetupError
from bot.store.database import Database, Transaction
from bot.store.schema import metadata, version

FOLDER = Path(__file__).with_name("migrations")
REVISIONS = sorted(file.name.partition("_")[0] for file in FOLDER.glob("versions/[0-9]*.py"))


def revision(transaction: Transaction) -> str | None:
    """The database's format, or None if it is empty. Refuses one that a newer release wrote."""
    if not inspect(transaction.connection).has_table(version.name):
        return None
    found: str | None = transaction.run(select(version)).scalar()
    if found and found not in REVISIONS:
        raise SetupError(
            f"The database was written by a newer release of prbot (format {found}; this one knows up to "
            f"{REVISIONS[-1]}). Upgrade prbot, or restore a backup from before the upgrade."
        )
    return found


def migrate(database: Database) -> None:
    """Runs under the write lock, so replicas that start together migrate once."""
    database.write_slowly(_bring_up_to_date)


def _bring_up_to_date(transaction: Transaction) -> None:
    """Creates the tables, or migrates them. Alembic is slow to import, so only a migration does that."""
    if (found := revision(transaction)) is None:
        metadata.create_all(transaction.connection)
        transaction.run(insert(version), version_num=REVISIONS[-1])
    elif found != REVISIONS[-1]:
        upgrade(transaction)


def upgrade(transaction: Transaction) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": transaction.connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, "head")
