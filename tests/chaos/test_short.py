"""A short chaos run. `make chaos` is the long one."""

from tests.chaos.run import Plan, run
from tests.postgres import database_url  # noqa: F401


def test_no_command_is_lost_doubled_or_out_of_order(tmp_path, database_url):  # noqa: F811
    plan = Plan(pulls=6, commands=5, kills=2, patience=90, quiet=0, drop_to_the_end=False)
    counts, faults = run(tmp_path, database_url, 1 if database_url.startswith("sqlite") else 2, plan)
    assert faults == []
    assert counts["commands"] == 30


def test_plain_jobs_build_only_what_is_approved_and_post_true_statuses(tmp_path):
    plan = Plan(plain=True, pulls=3, commands=2, kills=1, patience=90, quiet=0, drop_to_the_end=False)
    counts, faults = run(tmp_path, None, 1, plan)
    assert faults == []
    assert counts["builds"] >= 9
