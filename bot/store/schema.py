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
    text,
)

metadata = MetaData()
Id = BigInteger().with_variant(Integer, "sqlite")
_HAS_OWNER = text("owner IS NOT NULL")

# Unfinished work. A finished task is deleted, and the comment's text goes with it.
tasks = Table(
    "tasks",
    metadata,
    Column("id", Id, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("lane", Text, nullable=False, index=True),  # The tasks of a lane run one at a time, in order.
    Column("actor", Text, index=True),  # Whose comment it is, for the caps on flooding.
    Column("payload", Text, nullable=False),
    Column("progress", Text),
    Column("created", Double, nullable=False),  # When it was first stored. None of its writes can be older.
    Column("due", Double, nullable=False, index=True),  # The earliest start, or the lease's end while it has an owner.
    Column("owner", BigInteger),  # The process that is running it.
    Column("background", Boolean, nullable=False),  # Nobody is waiting for it.
    Column("holds_until", Double, nullable=False),  # Until then, later tasks of its lane wait for it.
    Column("poked", Double),  # Set if it was woken while it ran: the time at which it must run again.
    Column("attempts", Integer, nullable=False),
    # The number of the last attempt that crashed. A write from that attempt may or may not have happened.
    Column("cut", Integer, nullable=False, server_default="0"),
    Column("crashes", Integer, nullable=False, server_default="0"),  # How many attempts have crashed since it rested.
    Column("failing_since", Double),  # When a service that it needs first failed to answer.
    Column("added", Double, nullable=False, server_default="0"),  # When it was last added. Its age counts from this.
    # When `due` was last set. If this is in the future, the clock has been put back since.
    Column("touched", Double, nullable=False, server_default="0"),
    Index("one_running_task_a_lane", "lane", unique=True, sqlite_where=_HAS_OWNER, postgresql_where=_HAS_OWNER),
    sqlite_autoincrement=True,
)

# The key of every task that may run only once.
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

# Alembic's own table: the number of the database's format.
version = Table(
    "alembic_version",
    metadata,
    Column("version_num", String(32)),
    PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)
