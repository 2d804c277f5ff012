"""Renames the table `jobs` to `tasks`, and gives each task the times when it was last added and last scheduled."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.rename_table("jobs", "tasks")  # This keeps the counter of ids, which stored facts refer to.
    if op.get_bind().dialect.name == "postgresql":
        op.execute("ALTER SEQUENCE jobs_id_seq RENAME TO tasks_id_seq")
        op.execute("ALTER TABLE tasks RENAME CONSTRAINT jobs_pkey TO tasks_pkey")
        op.execute("ALTER TABLE tasks RENAME CONSTRAINT jobs_key_key TO tasks_key_key")
    for column in ("actor", "due", "lane"):
        op.drop_index(f"ix_jobs_{column}")
        op.create_index(f"ix_tasks_{column}", "tasks", [column])
    op.drop_index("one_running_job_a_lane")
    op.execute("CREATE UNIQUE INDEX one_running_task_a_lane ON tasks (lane) WHERE owner IS NOT NULL")
    for column in ("added", "touched"):
        op.add_column("tasks", sa.Column(column, sa.Double, nullable=False, server_default="0"))
    op.execute("UPDATE tasks SET added = created, touched = created")
