"""The database's format."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, text

from bot.model import SetupError
from bot.store.schema import metadata


def test_the_migrations_make_the_schema(store):
    with store.database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, metadata) == []


def test_replicas_that_start_together_migrate_once(connect, monkeypatch):
    upgrades, upgrade = [], command.upgrade
    monkeypatch.setattr(command, "upgrade", lambda *arguments: upgrades.append(upgrade(*arguments)))
    stores = [connect() for _ in range(4)]
    stores[0].database.read(text("SELECT 1"))  # SQLite has one server, so only one process ever makes its file.
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda store: store.migrate(), stores))
    assert len(upgrades) == 1
    assert all(store.inbox.waiting() == [] for store in stores)


def test_a_migration_that_is_cut_short_leaves_nothing(connect, monkeypatch):
    def cut_short(*arguments, upgrade=command.upgrade):
        upgrade(*arguments)
        raise KeyboardInterrupt

    store = connect()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(command, "upgrade", cut_short)
        store.migrate()
    assert inspect(store.database.engine).get_table_names() == []
    store.migrate()
    assert store.inbox.waiting() == []


def test_a_database_from_a_newer_release_is_refused(store):
    store.write(lambda tx: tx.run(text("UPDATE alembic_version SET version_num = '9999'")))
    with pytest.raises(SetupError, match=r"newer release of prbot \(format 9999.*Upgrade prbot"):
        store.migrate()
