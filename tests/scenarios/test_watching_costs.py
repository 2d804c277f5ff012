"""How seldom the watcher reads Jenkins, and that results still show in time."""

from tests.bench.cases.watcher import EVERYTHING_ON, push_and_rerun
from tests.world import MXNET_JOBS


def test_a_push_and_a_rerun_of_eleven_jobs_stay_within_their_budget(make_world, monkeypatch):
    """The benchmark's `busy-push`, on the moved clock. The memory is on, as it is by default."""
    monkeypatch.setattr("bot.features.why.background.PAUSE", 0)
    world = make_world(jobs=MXNET_JOBS, **EVERYTHING_ON, ci={"remember_days": 90})
    world.stop_the_clock()
    cost = push_and_rerun(world, world.wait)
    assert cost.jenkins <= 200
    assert cost.quota <= 25
    assert cost.writes <= 15


def run_with_statuses(make_world):
    world = make_world(jobs=["clang"], **EVERYTHING_ON)
    pr = world.open_pr(result=None)
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.wait(100)
    return world, pr, world.job(pr, "clang").running[0]


def test_a_result_whose_status_is_lost_still_shows_within_30_seconds(make_world):
    world, pr, build = run_with_statuses(make_world)
    world.jenkins.on_status = None
    build.finish("SUCCESS")
    world.wait(30)
    assert "passed" in world.reply(pr)


def test_a_status_that_comes_before_the_end_has_the_build_watched_closely(make_world):
    world, pr, build = run_with_statuses(make_world)
    world.jenkins.on_status = None
    world.repo.set_status(pr.sha, "ci/clang", "success", build.url)
    world.wait(3)
    assert "passed" not in world.reply(pr)
    build.finish("SUCCESS")
    world.wait(5)
    assert "passed" in world.reply(pr)
