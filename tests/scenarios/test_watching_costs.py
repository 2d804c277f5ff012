"""The benchmark's `busy-push`, on the moved clock."""

import pytest

from tests.bench.cases.watcher import EVERYTHING_ON, GOAL, push_and_rerun
from tests.world import MXNET_JOBS


@pytest.mark.parametrize("version", ["oldest", "newest"])
def test_a_push_and_a_rerun_of_eleven_jobs_stay_within_their_budget(make_world, version):
    world = make_world(jobs=MXNET_JOBS, jenkins={"version": version}, **EVERYTHING_ON)
    cost = push_and_rerun(world, world.wait)
    assert cost.jenkins <= GOAL.jenkins
    assert cost.quota <= GOAL.quota
    assert cost.writes <= GOAL.writes
