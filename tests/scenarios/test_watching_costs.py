"""The benchmark's `busy-push`, on the moved clock."""

from tests.bench.cases.watcher import EVERYTHING_ON, GOAL, push_and_rerun
from tests.world import MXNET_JOBS


def test_a_push_and_a_rerun_of_eleven_jobs_stay_within_their_budget(make_world):
    world = make_world(jobs=MXNET_JOBS, **EVERYTHING_ON)
    cost = push_and_rerun(world, world.wait)
    assert cost.jenkins <= GOAL.jenkins
    assert cost.quota <= GOAL.quota
    assert cost.writes <= GOAL.writes
