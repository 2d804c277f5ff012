"""Arguments, groups and phrases."""

import pytest

from bot.sandbox.jenkins import Parameter
from tests.plain.staging import builds, end, say, state

DECLARED = {"SUITE": ["full", "fast"], "VERBOSE": False, "FILTER": "", "KEY": Parameter("Password"), "HIDDEN": ""}
OPTIONS = {"arguments": ["SUITE", "VERBOSE", "FILTER", "KEY", "PRBOT_COMMIT"], "allow": "author"}


@pytest.fixture
def world(plain):
    return plain(jobs={"check": OPTIONS}, declared=DECLARED)


def test_a_run_with_arguments_is_a_run_of_its_own_and_sets_no_status(world):
    pr = world.repo.open_pr("sam")
    say(pr, "sam", "run ci [check] with SUITE=fast VERBOSE=True")
    say(pr, "carla", 'run ci [check] FILTER="io and not slow"')
    usual, fast, filtered = builds(world, pr)
    assert (fast.parameters["SUITE"], fast.parameters["VERBOSE"]) == ("fast", True)
    assert filtered.parameters["FILTER"] == "io and not slow"
    assert usual.building and fast.building
    end(world, filtered, "SUCCESS")
    assert state(world, pr.sha) == "pending"
    end(world, usual, "SUCCESS")
    end(world, fast, "FAILURE")
    assert state(world, pr.sha) == "success"
    say(pr, "sam", "run ci [failed]")
    assert builds(world, pr)[3].parameters == fast.parameters


def test_a_wrong_argument_starts_nothing_and_the_reply_lists_the_right_ones(world):
    pr = world.repo.open_pr("sam")
    for login, typed in [
        *(("sam", typed) for typed in ("SUITE=quick", "VERBOSE=1", "FILTER=io", "suite=fast", "SUITE=fast SUITE=full")),
        *(("carla", typed) for typed in ("KEY=x", "HIDDEN=x", f"PRBOT_COMMIT={'a' * 40}", "FILTER=$HOME", "FILTER=-x")),
    ]:
        say(pr, login, f"run ci [check] {typed}")
        assert "I started nothing" in world.reply(pr), typed
        assert "`SUITE` (`full` or `fast`)" in world.reply(pr)
    assert len(builds(world, pr)) == 1
    say(pr, "tariq", "help")
    assert "`SUITE` (`full` or `fast`)" in world.reply(pr)
    assert "KEY" not in world.reply(pr)


def test_giving_a_default_is_giving_nothing(world):
    pr = world.repo.open_pr("sam")
    say(pr, "sam", "run ci [check] SUITE=full")
    assert len(builds(world, pr)) == 1


def test_groups_and_exceptions(plain):
    jobs = {name: {"start": "command"} for name in ("cpu", "unix-gpu", "win-gpu")}
    world = plain(jobs=jobs, ci={"groups": {"gpu": ["*-gpu"]}})
    for command, expected in [("[gpu]", [0, 1, 1]), ("[all] except [gpu]", [1, 0, 0])]:
        say(pr := world.repo.open_pr("carla"), "carla", f"run ci {command}")
        assert [len(builds(world, pr, name)) for name in jobs] == expected


def test_a_projects_own_phrases(plain):
    phrases = {"/test *": "run ci [*]", "jenkins test *": "run ci [check]", "make it so": "ok to test"}
    world = plain(ci={"phrases": phrases}, declared={"ghprbCommentBody": ""})
    pr = world.repo.open_pr("sam")
    pr.comment("carla", "Looks safe.\n\nMake it so.")
    end(world, builds(world, pr)[0], "FAILURE")
    pr.comment("sam", "/test check")
    end(world, builds(world, pr)[1], "FAILURE")
    pr.comment("sam", "jenkins test all the things")
    pr.comment("carla", "jenkins test $(id)")
    pr.comment("carla", "Jenkins test sanity xlinux")
    pr.comment("carla", "You could type /test check here.")
    bodies = [build.parameters["ghprbCommentBody"] for build in builds(world, pr)]
    assert bodies == ["", "", "", "Jenkins test sanity xlinux"]


def test_a_dry_run_starts_and_posts_nothing(plain):
    world = plain()
    world.restart(dry_run=True)
    pr = world.repo.open_pr("carla")
    say(pr, "carla", "run ci [check]")
    world.wait(30)
    assert (world.plain["check"].triggers, state(world, pr.sha), world.replies(pr)) == ([], None, [])
    assert [entry.command for entry in world.bot.store.history.latest(10)] == ["(pushed)", "run ci [check]"]


@pytest.mark.parametrize("queued", [False, True])
def test_cancel_ci_tells_runs_with_different_arguments_apart(plain, queued):
    world = plain(
        ci={"start": "command", "phrases": {"jenkins test *": "run ci [check]"}}, declared={"ghprbCommentBody": ""}
    )
    pr = world.repo.open_pr("carla")
    if queued:
        world.plain["check"].hold()
    world.wait(2)
    pr.comment("carla", "jenkins test sanity\njenkins test compile")
    say(pr, "carla", "cancel ci")
    reply = world.reply(pr).replace("\u200b", "")
    assert "cancelled" in reply and "test sanity" in reply and "test compile" in reply
