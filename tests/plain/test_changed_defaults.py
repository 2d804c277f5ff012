"""A build's arguments are what they were when it was asked for, whatever the job's defaults have become since."""

import pytest

from tests.plain.staging import builds, end, say, state
from tests.world import REPO

LABELLED = {"repo": {"status_labels": True}}


def redefine(world, **defaults):
    world.plain["check"].parameters = world.plain["check"].parameters | defaults


@pytest.mark.parametrize("after", [0, 20])
def test_a_default_that_changes_during_a_build(plain, after):
    world = plain(declared={"IMAGE": "v1"})
    pr = world.repo.open_pr("carla")
    (build,) = builds(world, pr)
    world.wait(after)
    redefine(world, IMAGE="v2")
    end(world, build, "SUCCESS")
    world.wait(600)
    assert state(world, pr.sha) == "success"


def test_a_constant_that_changes_during_a_build(plain):
    world = plain(jobs={"check": {"parameters": {"MODE": "quick"}}}, declared={"MODE": ""})
    pr = world.repo.open_pr("carla")
    world.config["repos"][REPO]["ci"]["jobs"]["check"]["parameters"] = {"MODE": "full"}
    world.reload()
    end(world, builds(world, pr)[0], "SUCCESS")
    assert state(world, pr.sha) == "success"


@pytest.mark.parametrize("failures", [1, 6])
def test_a_rerun_replaces_the_failures_from_before_the_change(plain, failures):
    world = plain(declared={"IMAGE": "v1"}, world=LABELLED)
    pr = world.repo.open_pr("carla")
    for count in range(1, failures + 1):
        end(world, builds(world, pr)[-1], "FAILURE")
        redefine(world, IMAGE="v2" if count == failures else "v1")
        say(pr, "carla", "run ci [check]")
    end(world, builds(world, pr)[-1], "SUCCESS")
    assert (pr.labels, state(world, pr.sha)) == (["pr-awaiting-review"], "success")


def test_a_pass_with_an_argument_does_not_become_the_jobs_result(plain):
    world = plain(jobs={"check": {"arguments": ["SUITE"]}}, declared={"SUITE": ["full", "fast"]})
    pr = world.repo.open_pr("carla")
    say(pr, "carla", "run ci [check] SUITE=fast")
    full, fast = builds(world, pr)
    end(world, fast, "SUCCESS")
    redefine(world, SUITE=["fast", "full"])
    end(world, full, "FAILURE")
    world.wait(600)
    assert state(world, pr.sha) == "failure"


def test_an_empty_comment_body_is_no_argument(plain):
    world = plain(declared={"ghprbCommentBody": "null"})
    pr = world.repo.open_pr("carla")
    end(world, builds(world, pr)[0], "SUCCESS")
    builds(world, pr)[0].rebuild("carla")
    world.wait(30)
    end(world, builds(world, pr)[1], "FAILURE")
    assert state(world, pr.sha) == "failure"


def test_a_rebuild_with_the_former_default_still_decides(plain):
    world = plain(declared={"IMAGE": "v1"})
    pr = world.repo.open_pr("carla")
    end(world, builds(world, pr)[0], "SUCCESS")
    redefine(world, IMAGE="v2")
    builds(world, pr)[0].rebuild("carla")
    world.wait(60)
    end(world, builds(world, pr)[1], "FAILURE")
    assert state(world, pr.sha) == "failure"


def test_a_build_with_the_id_of_a_request_lost_in_a_crash_keeps_its_own_arguments(plain):
    world = plain(jobs={"check": {"arguments": ["SUITE"]}}, declared={"SUITE": ["full", "fast"]})
    (job := world.plain["check"]).hold()
    pr = world.repo.open_pr("carla")
    world.wait(30)
    (lost,) = job.queued
    world.jenkins.restart(crash=True)
    job.release()
    world.wait(120)
    assert job.trigger("carla", parameters=lost.parameters | {"SUITE": "fast"}).id == lost.id
    world.wait(60)
    end(world, builds(world, pr)[0], "SUCCESS")
    assert state(world, pr.sha) == "error"
