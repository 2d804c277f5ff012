"""Adds the table of posted verdicts. Earlier releases kept no record of theirs, so it starts empty."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "posted_verdicts",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("repo", sa.BigInteger, nullable=False),
        sa.Column("at", sa.Double, nullable=False, index=True),
        sa.Column("pull", sa.BigInteger, nullable=False),
        sa.Column("job", sa.Text, nullable=False),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("started", sa.Double, nullable=False),
        sa.Column("failure", sa.Text, nullable=False),
        sa.Column("test", sa.Text),
        sa.Column("signature", sa.Text),
        sa.Column("machine", sa.Text),
        sa.Column("verdict", sa.Text, nullable=False),
        sa.Column("tentative", sa.Boolean, nullable=False),
        sa.Column("known_number", sa.BigInteger, nullable=False),
        sa.Column("known_base", sa.Double, nullable=False),
        sa.Index("one_row_a_verdict", "repo", "path", "number", "started", "failure", "verdict", unique=True),
    )
