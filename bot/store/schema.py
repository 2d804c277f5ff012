"""The tables. Times are epoch seconds on the database's clock. A change here needs a migration."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    MetaData,
    PrimaryKeyConstraint,
    String,
    Table,
    Text,
    event,
)

metadata = MetaData()
Id = BigInteger().with_variant(Integer, "sqlite")

# Unfinished work. A finished job is deleted, and the comment's text goes with it.
jobs = Table(
    "jobs",
    metadata,
    Column("id", Id, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("lane", Text, nullable=False, index=True),  # The jobs of a lane run one at a time, in order.
    Column("actor", Text, index=True),  # Whose comment it is, for the caps on flooding.
    Column("payload", Text, nullable=False),
    Column("progress", Text),
    Column("created", Double, nullable=False),
    Column("due", Double, nullable=False, index=True),  # The earliest start, or the lease's end while it has an owner.
    Column("owner", BigInteger),
    Column("background", Boolean, nullable=False),  # Nobody is waiting for it.
    Column("holds_until", Double, nullable=False),  # Until then, later jobs of its lane wait for it.
    Column("poked", Double),  # It was asked to run again while it ran.
    Column("attempts", Integer, nullable=False),
    Column("cut", Integer, nullable=False, server_default="0"),  # The last attempt that ended without a record.
    Column("crashes", Integer, nullable=False, server_default="0"),  # Such attempts in a row.
    Column("failing_since", Double),
    sqlite_autoincrement=True,
)
# As an `Index`, it would load PostgreSQL's dialect on SQLite too.
_ONE_RUNNING = "CREATE UNIQUE INDEX one_running_job_a_lane ON jobs (lane) WHERE owner IS NOT NULL"
event.listen(jobs, "after_create", lambda _, connection, **__: connection.exec_driver_sql(_ONE_RUNNING))

# The key of every job that may run only once.
seen = Table(
    "seen",
    metadata,
    Column("key", Text, primary_key=True),
    Column("at", Double, nullable=False, index=True),
)

facts = Table(
    "facts",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
    Column("expires", Double, nullable=False, index=True),
)

history = Table(
    "history",
    metadata,
    Column("id", Id, primary_key=True),
    Column("at", Double, nullable=False, index=True),
    Column("repo", Text, nullable=False),
    Column("number", BigInteger, nullable=False),
    Column("login", Text, nullable=False),
    Column("actor", Text),
    Column("command", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Index("history_of_thread", "repo", "number"),
    Index("history_of_actor", "actor", "at"),
)

# One row for each use of a limited thing, such as a write to GitHub.
spends = Table(
    "spends",
    metadata,
    Column("id", Id, primary_key=True),
    Column("name", Text, nullable=False),
    Column("at", Double, nullable=False),
    Index("spends_by_name", "name", "at"),
)

# Alembic's own table: the last migration that the database has had, or needs no more.
version = Table(
    "alembic_version",
    metadata,
    Column("version_num", String(32)),
    PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)
