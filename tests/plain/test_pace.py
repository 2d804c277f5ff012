"""How often a repository's plain jobs are all read."""

import pytest

from bot.features.builds.pace import for_shared_jobs


@pytest.mark.parametrize("busy", [True, False])
@pytest.mark.parametrize("quiet", [0, 60, 86_400])
def test_the_looks_cost_at_most_five_requests_a_second_and_a_few_jobs_are_read_often(quiet, busy):
    assert all(jobs / for_shared_jobs(quiet, busy=busy, jobs=jobs) <= 5 for jobs in (3, 30, 300))
    assert for_shared_jobs(quiet, busy=busy, jobs=30) <= (10 if busy else 25)
