"""A build that has left the queue and does not exist yet is listed nowhere, and must count all the same."""

import pytest

from tests.plain.staging import builds, say
from tests.world import BOT

GAP = 3  # Seconds from the queue to the build.


@pytest.fixture
def opened(plain):
    """Makes a world with a new pull request. The clock stands still, so each scene has exactly its stated timing."""

    def make(**options):
        world = plain(world={"jenkins": {"start_delay": GAP}}, jobs={"check": options})
        world.stop_the_clock()
        return world, world.repo.open_pr("carla")

    return make


def running(world):
    """The commit and base of each running build, once everything has had time to start."""
    world.wait(60)
    return [(one.parameters["PRBOT_COMMIT"], one.parameters["PRBOT_BASE"]) for one in world.plain["check"].running]


@pytest.mark.parametrize(("first_pause", "second_pause"), [(0.2, 0.2), (1.8, 1.5), (2.9, 0.2), (3.2, 1)])
@pytest.mark.parametrize("how", ["push on", "push back", "base on", "base back"])
def test_of_three_quick_builds_only_the_last_runs_on(opened, how, first_pause, second_pause):
    world, pr = opened()
    first = pr.sha
    one_change, another, base = {
        "push on": (pr.push, pr.push, "master"),
        "push back": (pr.push, lambda: pr.push(sha=first), "master"),
        "base on": (lambda: pr.retarget("next"), lambda: pr.retarget("third"), "third"),
        "base back": (lambda: pr.retarget("next"), lambda: pr.retarget("master"), "master"),
    }[how]
    world.wait(first_pause)
    one_change()
    world.wait(second_pause)
    another()
    assert running(world) == [(pr.sha, base)]


@pytest.mark.parametrize("pause", [0.2, 2.4])
@pytest.mark.parametrize("cancel_on_push", [True, False])
@pytest.mark.parametrize("how", ["close", "cancel"])
def test_a_close_or_a_cancel_after_two_quick_builds_stops_both(opened, how, cancel_on_push, pause):
    world, pr = opened(cancel_on_push=cancel_on_push)
    world.wait(pause)
    pr.push()
    world.wait(1)
    pr.close("carla") if how == "close" else say(pr, "carla", "cancel ci")
    assert running(world) == []
    assert len(builds(world, pr)) == 2


def test_a_cancel_stops_what_the_same_comment_started(opened):
    world, pr = opened(start="command")
    world.wait(5)
    say(pr, "carla", f"run ci [check]\n@{BOT} cancel ci [check]")
    assert running(world) == []
    assert len(builds(world, pr)) == 1


@pytest.mark.parametrize(("gap", "stopped"), [(10, True), (40, False)])
def test_a_rerun_stops_the_older_commits_build_or_says_that_it_could_not(opened, gap, stopped):
    world, pr = opened(start="command", cancel_on_push=False)
    world.jenkins.start_delay = gap
    world.wait(5)
    say(pr, "carla", "run ci [check]")
    world.wait(1)
    pr.push()
    world.wait(5)
    say(pr, "carla", "run ci [check]")
    assert running(world)[-1] == (pr.sha, "master")
    assert [build.result for build in builds(world, pr)] == ["ABORTED" if stopped else None, None]
    assert ("could not stop" in world.reply(pr)) != stopped


def test_a_rerun_takes_the_build_that_waited_long_in_the_queue(plain):
    world = plain(world={"jenkins": {"pending_delay": 100, "start_delay": GAP}})
    world.stop_the_clock()
    pr = world.repo.open_pr("carla")
    world.wait(101)
    say(pr, "carla", "run ci [check]")
    world.wait(120)
    assert len(builds(world, pr)) == 1


def test_status_shows_it_as_queued(opened):
    world, pr = opened()
    world.wait(1)
    say(pr, "carla", "status")
    assert "queued" in next(line for line in world.reply(pr).splitlines() if "`check`" in line)
