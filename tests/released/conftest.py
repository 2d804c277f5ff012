from tests.postgres import database_url  # noqa: F401
