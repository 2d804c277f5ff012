import pytest

from bot.store import Store
from tests.postgres import database_url, postgres  # noqa: F401


@pytest.fixture
def connect(database_url):  # noqa: F811
    """Opens the one database again at each call, as another replica would."""
    stores = []

    def connect():
        stores.append(store := Store(database_url))
        return store

    yield connect
    for store in stores:
        store.database.close()


@pytest.fixture
def store(connect):
    (store := connect()).migrate()
    return store
