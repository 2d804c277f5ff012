"""Adds the tables of remembered builds, and moves into them the summaries that were stored as facts.

A fact did not name its repository, so its row gets repository 0, and the project's path in place of the job's name.
The repository that has that project claims the row when it next uses its memory.
"""

import json
import re
import zlib
from typing import Any
from urllib.parse import unquote

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_STORED = sa.text("SELECT value, expires FROM facts WHERE key = :key")
_DAY = 24 * 3600
_FAULT_IDS = {  # Format 0001 stored these words.
    "agent lost": "agent",
    "shell step lost": "shell_step",
    "disk full or broken": "disk",
    "out of memory": "memory",
    "stale workspace": "workspace",
    "checkout failed": "checkout",
    "network": "network",
    "registry or mirror": "registry",
}


def upgrade() -> None:
    builds, failures = _create_tables()
    connection = op.get_bind()
    bases = {
        path: row.key.rpartition(":")[2]
        for row in connection.execute(sa.text("SELECT key, value FROM facts WHERE key LIKE 'explained:%'")).all()
        for path in json.loads(row.value)
    }
    moved = set()
    for key in connection.execute(sa.text("SELECT key FROM facts WHERE key LIKE 'build:%'")).scalars().all():
        stored = connection.execute(_STORED, {"key": key}).one()  # One at a time, since each can take megabytes.
        summary = json.loads(stored.value)
        summary["infrastructure"] = _FAULT_IDS.get(summary["infrastructure"])
        row = _build(summary, bases, stored.expires)
        if (identity := (row["path"], row["number"], row["started"])) in moved:
            continue
        moved.add(identity)
        build = connection.execute(builds.insert().values(row).returning(builds.c.id)).scalar_one()
        shared = {"build": build, "repo": 0, "job": row["job"], "started": row["started"]}
        if found := _failures(summary):
            connection.execute(failures.insert(), [shared | one for one in found])
    op.execute("DELETE FROM facts WHERE key LIKE 'build:%' OR key LIKE 'explained:%'")


def _build(summary: Any, bases: dict[str, str], expires: float) -> dict[str, Any]:
    project, _, name = summary["path"].rpartition("/")
    pull = re.fullmatch(r"PR-(\d+)(?:-head|-merge)?", name)
    failed_tests = (summary["report"] or summary["log"])["failed"]
    return {name: summary[name] for name in ("path", "number", "started", "result", "commit", "base", "merged")} | {
        "repo": 0,
        "job": project,
        "seconds": 0,
        "pull": int(pull[1]) if pull else None,
        "branch": bases.get(summary["path"]) if pull else unquote(name),
        "arguments": summary.get("arguments", ""),
        "noted": expires - (14 if pull else 90) * _DAY,
        "detail": 0 if not summary["read"] else 1 if summary["report_only"] else 2,
        "edition": summary["rules"],
        "needs": 0 if not failed_tests else 1 if summary["report"] else 2,
        "summary": zlib.compress(json.dumps(summary).encode()),
    }


def _failures(summary: Any) -> list[dict[str, Any]]:
    if summary["result"] == "SUCCESS" or not summary["read"]:
        return []
    sources = [(summary["report"], False), (summary["log"], bool(summary["report"]))]
    found = [
        {"test": test["name"].replace("\0", ""), "signature": test["signature"], "fault": None, "alias": alias}
        for tests, alias in sources
        if tests
        for test in tests["failed"].values()
    ]
    if any(not one["alias"] for one in found):
        return found
    fault = "conflict" if summary["merge_conflict"] else summary["infrastructure"]
    return [*found, {"test": None, "signature": summary["signature"], "fault": fault, "alias": False}]


def _create_tables() -> tuple[sa.Table, sa.Table]:
    builds = op.create_table(
        "builds",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("repo", sa.BigInteger, nullable=False),
        sa.Column("job", sa.Text, nullable=False),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("started", sa.Double, nullable=False),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.Column("result", sa.Text, nullable=False),
        sa.Column("pull", sa.BigInteger),
        sa.Column("author", sa.BigInteger),
        sa.Column("branch", sa.Text),
        sa.Column("commit", sa.Text),
        sa.Column("base", sa.Text),
        sa.Column("merged", sa.Boolean, nullable=False),
        sa.Column("arguments", sa.Text, nullable=False),
        sa.Column("noted", sa.Double, nullable=False),
        *(
            sa.Column(name, sa.Integer, nullable=False, server_default="0")
            for name in ("detail", "edition", "needs", "wanted")
        ),
        sa.Column("to_read", sa.Double),
        sa.Column("former", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("tries", sa.Integer, nullable=False, server_default="0"),
        sa.Column("problem", sa.Text),
        sa.Column("summary", sa.LargeBinary),
        sa.Column("timings", sa.LargeBinary),
        sa.Column("log_tests", sa.Text),
        sa.Column("report_tests", sa.Text),
        sqlite_autoincrement=True,
    )
    op.create_index("one_row_a_build", "builds", ["repo", "job", "path", "number", "started"], unique=True)
    op.create_index("builds_of_pull", "builds", ["repo", "pull", "job", "branch", "started"])
    op.create_index("builds_of_job", "builds", ["repo", "job", "started"])
    op.execute("CREATE INDEX builds_to_read ON builds (repo, started) WHERE to_read IS NOT NULL")
    failures = op.create_table(
        "failures",
        sa.Column("build", sa.BigInteger, nullable=False, index=True),
        sa.Column("repo", sa.BigInteger, nullable=False),
        sa.Column("job", sa.Text, nullable=False),
        sa.Column("started", sa.Double, nullable=False),
        sa.Column("test", sa.Text),
        sa.Column("signature", sa.Text),
        sa.Column("fault", sa.Text),
        sa.Column("alias", sa.Boolean, nullable=False),
    )
    op.create_index("failures_by_signature", "failures", ["repo", "job", "signature", "started"])
    op.create_table(
        "test_lists",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("hashes", sa.LargeBinary, nullable=False),
        sa.Column("used", sa.Double, nullable=False),
    )
    op.create_table(
        "pulls",
        sa.Column("repo", sa.BigInteger, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("author", sa.BigInteger, nullable=False),
        sa.Column("branch", sa.Text, nullable=False),
        sa.Column("head", sa.Text, nullable=False),
        sa.Column("open", sa.Boolean, nullable=False),
        sa.Column("updated", sa.Double, nullable=False),
    )
    op.create_table(
        "listings",
        sa.Column("repo", sa.BigInteger, primary_key=True),
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("job", "kind", "subject")),
        sa.Column("changed", sa.Double, nullable=False),
        sa.Column("due", sa.Double),
        sa.Column("reached", sa.BigInteger, nullable=False),
    )
    op.create_index("listings_due", "listings", ["repo", "due"])
    return builds, failures
