"""The database's format."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import inspect, text

from bot.model import SetupError
from bot.store.migrate import revision, upgrade
from bot.store.schema import metadata


def layout(tx):
    """Everything that the database says of its tables, and its format."""
    inspector = inspect(tx.connection)
    asks = (inspector.get_columns, inspector.get_pk_constraint, inspector.get_unique_constraints, inspector.get_indexes)
    tables = {name: [ask(name) for ask in asks] for name in inspector.get_table_names()}
    return json.loads(json.dumps(tables, default=str)), revision(tx)


def test_a_new_database_is_the_same_as_one_that_had_every_migration(store):
    def through_migrations(tx):
        metadata.drop_all(tx.connection)
        upgrade(tx)
        return layout(tx)

    assert store.database.write(layout) == store.database.write(through_migrations)


def test_replicas_that_start_together_migrate_once(connect):
    stores = [connect() for _ in range(4)]
    stores[0].database.read(text("SELECT 1"))  # SQLite has one server, so only one process ever makes its file.
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda store: store.migrate(), stores))
    assert len(stores[0].database.read(text("SELECT * FROM alembic_version"))) == 1
    assert all(store.inbox.waiting() == [] for store in stores)


@pytest.mark.parametrize("change", [upgrade, lambda tx: metadata.create_all(tx.connection)])
def test_a_migration_that_is_cut_short_leaves_nothing(connect, change):
    def cut_short(tx):
        change(tx)
        raise KeyboardInterrupt

    store = connect()
    with pytest.raises(KeyboardInterrupt):
        store.database.write_slowly(cut_short)
    assert inspect(store.database.engine).get_table_names() == []
    store.migrate()
    assert store.inbox.waiting() == []


def test_a_database_from_a_newer_release_is_refused(store):
    store.write(lambda tx: tx.run(text("UPDATE alembic_version SET version_num = '9999'")))
    with pytest.raises(SetupError, match=r"newer release of prbot \(format 9999.*Upgrade prbot"):
        store.migrate()
