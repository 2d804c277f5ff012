"""The tables. Times are epoch seconds on the database's clock. A change here needs a migration."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    PrimaryKeyConstraint,
    String,
    Table,
    Text,
    false,
    text,
)

metadata = MetaData()
Id = BigInteger().with_variant(Integer, "sqlite")
_HAS_OWNER = text("owner IS NOT NULL")
_TO_READ = text("to_read IS NOT NULL")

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

# Every finished build that the bot has noted. Its start is on Jenkins' clock.
builds = Table(
    "builds",
    metadata,
    Column("id", Id, primary_key=True),
    Column("repo", BigInteger, nullable=False),  # GitHub's id. 0 for a migrated row that no repository has claimed yet.
    Column("job", Text, nullable=False),  # Its name in commands.
    Column("path", Text, nullable=False),
    Column("number", BigInteger, nullable=False),
    Column("started", Double, nullable=False),  # Part of the key, since a job that is made again counts from 1 again.
    Column("seconds", Double, nullable=False),
    Column("result", Text, nullable=False),
    Column("pull", BigInteger),  # Null for a build of a branch.
    Column("author", BigInteger),  # The pull request's author, by id, once that is known.
    Column("branch", Text),  # The branch that was built, or the pull request's base branch.
    Column("commit", Text),
    Column("base", Text),  # The base branch's commit, where Jenkins names it.
    Column("merged", Boolean, nullable=False),
    Column("arguments", Text, nullable=False),  # A digest. Empty with the job's defaults.
    Column("noted", Double, nullable=False),  # When it was stored, or last read.
    Column("detail", Integer, nullable=False, server_default="0"),  # 0 unread, 1 its test report, 2 all of it.
    Column("edition", Integer, nullable=False, server_default="0"),  # Of the rules that it was read by.
    Column("needs", Integer, nullable=False, server_default="0"),  # The `detail` that judging it needs of green builds.
    Column("wanted", Integer, nullable=False, server_default="0"),  # The `detail` that verdicts will need of it.
    Column("to_read", Double),  # When it may next be read unasked. Null if there is nothing to read, or no hope.
    Column("former", Boolean, nullable=False, server_default=false()),  # Its job was deleted, and made again.
    Column("tries", Integer, nullable=False, server_default="0"),  # Readings that have failed,
    Column("problem", Text),  # and why the last one did.
    Column("summary", LargeBinary),  # Compressed JSON.
    Column("timings", LargeBinary),  # How long its tests took. Only a branch's newest builds keep this.
    Column("log_tests", Text),  # Each is the digest of a row of `test_lists`.
    Column("report_tests", Text),
    Index("one_row_a_build", "repo", "job", "path", "number", "started", unique=True),
    Index("builds_of_pull", "repo", "pull", "job", "branch", "started"),
    Index("builds_of_job", "repo", "job", "started"),
    Index("builds_to_read", "repo", "started", sqlite_where=_TO_READ, postgresql_where=_TO_READ),
    sqlite_autoincrement=True,
)

# Each failed test of a build that has been read, or the error that ended it.
failures = Table(
    "failures",
    metadata,
    Column("build", BigInteger, nullable=False, index=True),
    Column("repo", BigInteger, nullable=False),
    Column("job", Text, nullable=False),
    Column("started", Double, nullable=False),
    Column("test", Text),  # Its name, which is the same in every shard. Null for an error outside any test.
    Column("signature", Text),  # Null if there is no message to compare.
    Column("fault", Text),  # "conflict", or the id of the machine's fault that ended the build.
    # It repeats another row as the log spells it, for comparing with builds that have no report. Never count these.
    Column("alias", Boolean, nullable=False),
    Index("failures_by_signature", "repo", "job", "signature", "started"),
)

# The tests that a build ran, as hashes. Most builds of a job run the same ones, and share one row.
test_lists = Table(
    "test_lists",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("hashes", LargeBinary, nullable=False),
    Column("used", Double, nullable=False),  # When a build was last stored with it.
)

# What GitHub last showed of the pull requests whose builds are remembered.
pulls = Table(
    "pulls",
    metadata,
    Column("repo", BigInteger, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("author", BigInteger, nullable=False),
    Column("branch", Text, nullable=False),  # Its base branch.
    Column("head", Text, nullable=False),
    Column("open", Boolean, nullable=False),
    Column("updated", Double, nullable=False),
)

# Each list of builds that Jenkins has to be asked for, now and then, to find the builds that nobody told of.
listings = Table(
    "listings",
    metadata,
    Column("repo", BigInteger, primary_key=True),
    Column("job", Text, primary_key=True),
    Column("kind", Text, primary_key=True),  # See `store.listings.Kind`.
    Column("subject", Text, primary_key=True),
    Column("changed", Double, nullable=False),  # When there was last a reason to expect new builds.
    Column("due", Double),  # Null while no more are expected.
    Column("reached", BigInteger, nullable=False),  # For a plain job: the build number that listing has got to.
    Index("listings_due", "repo", "due"),
)

# Each verdict that a comment has held: one row for one failure of one build.
posted_verdicts = Table(
    "posted_verdicts",
    metadata,
    Column("id", Id, primary_key=True),
    Column("repo", BigInteger, nullable=False),
    Column("at", Double, nullable=False, index=True),  # When it was first posted.
    Column("pull", BigInteger, nullable=False),
    Column("job", Text, nullable=False),  # These four name the build, as in `builds`.
    Column("path", Text, nullable=False),
    Column("number", BigInteger, nullable=False),
    Column("started", Double, nullable=False),
    Column("failure", Text, nullable=False),  # A digest of the next three, which may be null.
    Column("test", Text),
    Column("signature", Text),
    Column("machine", Text),
    Column("verdict", Text, nullable=False),
    Column("tentative", Boolean, nullable=False),
    # What the bot knew then. Only later builds can confirm the verdict.
    Column("known_number", BigInteger, nullable=False),  # The pull request's newest build that had ended.
    Column("known_base", Double, nullable=False),  # When the base's newest such build had begun.
    Index("one_row_a_verdict", "repo", "path", "number", "started", "failure", "verdict", unique=True),
)

# Alembic's own table: the number of the database's format.
version = Table(
    "alembic_version",
    metadata,
    Column("version_num", String(32)),
    PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)
