"""Loads 0001.sql, the rows that an earlier release wrote, into an empty database."""

import re
from decimal import Decimal
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import text

import bot.store
from bot.store import Store

BEGAN, ENDED = 1_700_000_000, 1_700_000_731  # The times between which the release ran.
USER_IDS = {"carla": 20004, "asha": 20006, "noor": 20007, "sam": 20008, "omar": 20009}

_TIME = re.compile(r"\b17\d{8}(?:\.\d+)?\b")
_USER_ID = re.compile(r"(?<![\w.])2000\d\b")


def load(url, *, later=0, user_ids=USER_IDS):
    """Every time in the dump becomes `later` seconds later, and its people get these ids."""
    renumbered = {str(old): str(user_ids[login]) for login, old in USER_IDS.items()}
    sql = Path(__file__).with_name("0001.sql").read_text()
    sql = _TIME.sub(lambda time: str(Decimal(time[0]) + later), sql)
    sql = _USER_ID.sub(lambda old: renumbered[old[0]], sql)

    def write(tx):
        config = Config(attributes={"connection": tx.connection})
        config.set_main_option("script_location", str(Path(bot.store.__file__).with_name("migrations")))
        command.upgrade(config, "0001")
        for line in sql.splitlines():
            if not line.startswith("--"):
                tx.run(text(line.replace(":", r"\:")))
        if store.database.postgres:  # Rows that bring their own ids do not advance the sequences.
            for table in ("jobs", "history", "spends"):
                tx.run(text(f"SELECT setval('{table}_id_seq', max(id)) FROM {table}"))

    store = Store(url)
    store.database.write_slowly(write)
    store.database.close()
