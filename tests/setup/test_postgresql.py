"""`prbot doctor` and `prbot history` on PostgreSQL."""

import psycopg

from tests.postgres import postgres  # noqa: F401
from tests.process import free_port
from tests.world import BOT


def test_doctor_leaves_it_empty_and_history_reads_it(idle, prbot, postgres):  # noqa: F811
    def run(command):
        return prbot(command, "--config", idle.write_config(), env=idle.env | {"K_SERVICE": "prbot"}).output

    idle.secrets["database_url"] = url = postgres.database()
    assert "will be set up" in run("doctor") and "has not used" in run("history")
    with psycopg.connect(url) as connection:
        assert connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall() == []
    idle.start().repo.open_issue("asha", body=f"@{BOT} add [bug]")
    assert "is up to date" in run("doctor") and "asha: add [Bug]" in run("history")


def test_one_that_is_down_is_named_without_its_password(idle, prbot):
    idle.secrets["database_url"] = f"postgresql://prbot:hunter22@127.0.0.1:{free_port()}/prbot"
    for command in ("doctor", "history"):
        result = prbot(command, "--config", idle.write_config(), env=idle.env)
        assert result.exit_code == 1 and "Cannot use the database" in result.output and "hunter22" not in result.output
