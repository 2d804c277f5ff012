"""`ci.allow: committer`: a command approves the one commit that its writer could see."""

import time

import pytest


@pytest.fixture(params=["oldest", "newest"])
def world(make_world, request):
    return make_world(
        ci={"allow": "committer", "start": "command"},
        project={"auto_build": False},
        jenkins={"version": request.param},
    )


def test_the_approved_commit_is_passed_where_the_job_declares_it(world):
    pr = world.open_pr()
    world.job(pr, "clang").parameters = {"PRBOT_COMMIT": ""}
    pr.comment("carla", "@mxnet-bot run ci [clang, sanity]")
    assert world.started(pr) == ["clang", "sanity"]
    assert world.job(pr, "clang").triggers[0].parameters == {"PRBOT_COMMIT": pr.sha}


@pytest.mark.parametrize("heard", [True, False])
def test_nothing_runs_if_the_head_moved_after_the_comment(world, heard):
    pr = world.open_pr()
    world.wait(5)
    comment = pr.comment("carla", "@mxnet-bot run ci [clang]", deliver=False)
    world.wait(2)
    pr.push(deliver=heard)
    comment.delivery.send()
    world.settle()
    assert world.started(pr) == []
    assert "head has moved" in world.reply(pr)
    world.wait(2)
    pr.comment("carla", "@mxnet-bot run ci [clang]")
    assert world.started(pr) == ["clang"]


@pytest.mark.parametrize("heard", [True, False])
def test_a_head_that_was_pushed_back_is_not_approved(world, heard):
    pr = world.open_pr()
    first = pr.sha
    world.wait(2)
    pr.push()
    world.wait(2)
    comment = pr.comment("carla", "@mxnet-bot run ci [clang]", deliver=False)
    world.wait(2)
    pr.push(sha=first, deliver=heard)
    comment.delivery.send()
    world.settle()
    assert world.started(pr) == []


def test_a_push_to_another_branch_of_the_fork_does_not_count(world):
    pr = world.open_pr()
    world.wait(2)
    comment = pr.comment("carla", "@mxnet-bot run ci [clang]", deliver=False)
    world.wait(2)
    world.open_pr()
    comment.delivery.send()
    world.settle()
    assert world.started(pr) == ["clang"]


def test_a_review_approves_the_commit_that_it_was_written_on(world):
    pr = world.open_pr()
    review = pr.review("carla", "pending", "@mxnet-bot run ci [clang]")
    pr.push()
    world.wait(5)
    review.submit("approved")
    assert world.started(pr) == []


def test_a_push_while_the_command_waits_withdraws_the_approval(world):
    pr = world.open_pr()
    world.jenkins.stop()
    pr.comment("carla", "@mxnet-bot run ci [clang]")
    pr.push()
    world.jenkins.start()
    world.wait(5)
    assert world.started(pr) == []
    assert "head has moved" in world.reply(pr)


@pytest.mark.parametrize("github_is_down", [False, True])
def test_a_build_that_fetched_another_commit_is_stopped(world, github_is_down):
    pr = world.open_pr()
    world.jenkins.hold()
    fault = world.github.fail("POST .*/comments", times=1000 * github_is_down)
    pr.comment("carla", "@mxnet-bot run ci [clang]")
    world.wait(100)
    pr.push(deliver=False)
    world.jenkins.release()
    world.wait(2.5)
    assert [build.result for build in world.job(pr, "clang").builds] == ["ABORTED"]
    fault.times = 0
    world.wait(30)
    assert "other than the approved one" in world.reply(pr)


@pytest.mark.parametrize("declared", [True, False])
def test_approving_a_new_head_while_a_build_is_queued_gives_one_build_of_it(world, declared):
    pr = world.open_pr()
    job = world.job(pr, "clang")
    job.parameters = {"PRBOT_COMMIT": ""} if declared else {}
    world.jenkins.hold()
    pr.comment("carla", "@mxnet-bot run ci [clang]")
    pr.push()
    world.wait(2)
    pr.comment("carla", "@mxnet-bot run ci [clang]")
    world.jenkins.release()
    world.wait(10)
    (build,) = job.builds
    assert (build.commit, build.result) == (pr.sha, None)
    assert build.parameters == ({"PRBOT_COMMIT": pr.sha} if declared else {})


def test_a_committers_description_approves_the_commit_that_it_was_opened_with(world):
    assert world.started(world.open_pr("carla", body="@mxnet-bot run ci [clang]", result=None)) == ["clang"]


def test_the_watch_does_not_wait_behind_a_reply_that_fails(world):
    pr = world.open_pr()
    world.jenkins.hold()
    world.github.fail("POST .*/comments", times=1000)
    pr.comment("asha", "@mxnet-bot help")
    pr.comment("carla", "@mxnet-bot run ci [clang]")
    pr.push(deliver=False)
    world.jenkins.release()
    world.wait(3)
    assert [build.result for build in world.job(pr, "clang").builds] == ["ABORTED"]


def test_a_push_removes_the_queued_build_that_would_fetch_it(world):
    pr = world.open_pr()
    world.jenkins.hold()
    pr.comment("carla", "@mxnet-bot run ci [clang]")
    pr.push()
    world.jenkins.release()
    world.wait(30)
    assert world.job(pr, "clang").builds == []
    assert "cancelled" in world.reply(pr)


def test_an_unapproved_build_that_ignores_its_stop_is_killed(world):
    pr = world.open_pr()
    world.jenkins.revision_delay = 1
    world.jenkins.hold()
    pr.comment("carla", "@mxnet-bot run ci [clang]")
    pr.push(deliver=False)
    world.jenkins.release()
    (build,) = world.job(pr, "clang").running
    build.on_stop = None
    world.wait(8)
    assert [stop.verb for stop in build.stops] == ["stop", "kill"]
    world.wait(20)
    assert "I stopped it" in world.reply(pr)


def test_a_build_whose_request_got_no_answer_is_still_guarded_after_a_push(world):
    pr = world.open_pr()
    world.jenkins.hold()
    world.jenkins.csrf = False
    world.jenkins.fail("POST .*/build", status=None, when="after")
    pr.comment("carla", "@mxnet-bot run ci [clang]")
    pr.push(deliver=False)
    world.jenkins.release()
    world.wait(10)
    assert [build.result for build in world.job(pr, "clang").builds] == ["ABORTED"]


def test_a_push_that_arrives_just_after_the_comment_is_not_approved_by_it(world):
    """GitHub's times are whole seconds, so here only the order of arrival tells which came first."""
    pr = world.open_pr()
    world.wait(2)
    world.jump(1.05 - time.time() % 1)
    comment = pr.comment("carla", "@mxnet-bot run ci [clang]", deliver=False)
    push = pr.push(deliver=False)
    world.jenkins.fail("GET .*/PR-1/", times=1000)
    comment.delivery.send()
    push.send()
    world.wait(70)  # The push is noted once the comment no longer holds the thread.
    world.jenkins.faults.clear()
    world.wait(45)
    assert world.started(pr) == []
    assert "head has moved" in world.reply(pr)
