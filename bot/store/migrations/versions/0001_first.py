"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _id() -> sa.Column[int]:
    return sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True)


def upgrade() -> None:
    op.create_table(
        "jobs",
        _id(),
        sa.Column("key", sa.Text, nullable=False, unique=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("lane", sa.Text, nullable=False, index=True),
        sa.Column("actor", sa.Text, index=True),
        sa.Column("payload", sa.Text, nullable=False),
        sa.Column("progress", sa.Text),
        sa.Column("created", sa.Double, nullable=False),
        sa.Column("due", sa.Double, nullable=False, index=True),
        sa.Column("owner", sa.BigInteger),
        sa.Column("background", sa.Boolean, nullable=False),
        sa.Column("holds_until", sa.Double, nullable=False),
        sa.Column("poked", sa.Double),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("cut", sa.Integer, nullable=False, server_default="0"),
        sa.Column("crashes", sa.Integer, nullable=False, server_default="0"),
        sa.Column("failing_since", sa.Double),
        sqlite_autoincrement=True,
    )
    owned = sa.text("owner IS NOT NULL")
    op.create_index("one_running_job_a_lane", "jobs", ["lane"], unique=True, sqlite_where=owned, postgresql_where=owned)
    op.create_table(
        "seen",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("at", sa.Double, nullable=False, index=True),
    )
    op.create_table(
        "facts",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
        sa.Column("expires", sa.Double, nullable=False, index=True),
    )
    op.create_table(
        "history",
        _id(),
        sa.Column("at", sa.Double, nullable=False, index=True),
        sa.Column("repo", sa.Text, nullable=False),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("login", sa.Text, nullable=False),
        sa.Column("actor", sa.Text),
        sa.Column("command", sa.Text, nullable=False),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.Index("history_of_thread", "repo", "number"),
        sa.Index("history_of_actor", "actor", "at"),
    )
    op.create_table(
        "spends",
        _id(),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Index("spends_by_name", "name", "at"),
    )
