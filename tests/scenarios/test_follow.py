"""The live reply to `run ci`."""

import time
from collections import Counter

import pytest

from bot.sandbox.jenkins import Outcome
from tests.world import BOT, MXNET_JOBS, shown


@pytest.fixture(params=["oldest", "newest"])
def world(make_world, request):
    return make_world(jenkins={"version": request.param})


def run(world, jobs="clang"):
    pr = world.open_pr()
    pr.comment("asha", f"@mxnet-bot run ci [{jobs}]")
    return pr


def test_the_reply_goes_from_queued_to_its_results_by_polling_and_through_a_restart(world):
    world.jenkins.hold("Waiting for an executor")
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot run ci [clang, sanity]")
    world.wait(30)
    assert "queued (" in world.reply(pr)
    assert "Waiting for an executor" in world.reply(pr)
    world.jenkins.release()
    world.wait(120)
    assert len(shown(world.reply(pr), "running")) == 2
    world.job(pr, "sanity").running[0].report("UNSTABLE")
    world.restart()
    world.finish(pr, "FAILURE", "clang")
    world.wait(30)
    assert "PR-1/1/): failed after 2 min" in world.reply(pr)
    assert "running" in world.reply(pr)
    assert "run ci [failed]" not in world.reply(pr)
    world.finish(pr, "SUCCESS")
    world.wait(30)
    (reply,) = world.replies(pr)
    assert "`@mxnet-bot run ci [failed]`" in reply
    assert_it_has_ended(world)


def assert_it_has_ended(world):
    assert {job.kind for job in world.bot.store.inbox.waiting()} == {"catch-up", "prune"}


@pytest.mark.parametrize("statuses", ["plugin", "jenkinsfile"])
def test_a_status_webhook_shows_the_result_at_once(make_world, statuses):
    world = make_world(statuses=True, project={"statuses": statuses})
    pr = run(world)
    world.wait(100)
    world.finish(pr, "SUCCESS")
    world.wait(1.5)
    assert "passed" in world.reply(pr)


@pytest.mark.parametrize("how", ["command", "push"])
def test_a_build_that_a_newer_one_replaced_is_superseded(make_world, how):
    world = make_world(project={"concurrency": "abort-previous" if how == "push" else "allow"})
    pr = run(world)
    world.wait(61)
    pr.push() if how == "push" else pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.wait(30)
    assert "superseded" in world.replies(pr)[0]


def test_an_aborted_build(world):
    pr = run(world)
    world.finish(pr, "ABORTED")
    world.wait(30)
    assert "aborted" in world.reply(pr)


def test_a_deleted_reply_comes_back_once_with_the_results(world):
    pr = run(world, "all")
    pr.comments_by(BOT)[0].delete("carla")
    world.finish(pr, "SUCCESS", "clang")
    world.wait(60)
    assert world.replies(pr) == []
    world.finish(pr, "SUCCESS")
    world.wait(60)
    (reply,) = world.replies(pr)
    assert len(shown(reply, "passed")) == 3
    assert_it_has_ended(world)


def test_a_discarded_build(world):
    pr = run(world)
    world.wait(5)
    build = world.job(pr, "clang").running[0]
    build.finish("SUCCESS")
    build.discard()
    world.wait(30)
    assert "no longer has this build" in world.reply(pr)
    assert_it_has_ended(world)


def test_a_queue_item_that_jenkins_forgot_is_found_by_its_build(world):
    pr = run(world)
    world.stop()
    world.finish(pr, "FAILURE")
    for _ in range(12):
        world.job(pr, "clang").add_build("SUCCESS")
    world.jump(600)
    world.start().wait(30)
    assert "/2/): failed" in world.reply(pr)


def test_a_queue_item_that_jenkins_lost_is_not_confused_with_the_one_that_got_its_id(world):
    pr = world.open_pr()
    world.wait(70)
    world.jenkins.hold()
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.jenkins.restart(crash=True, loading=5)
    world.jenkins.release()
    world.open_pr("omar", result="SUCCESS")
    world.wait(90)
    assert "lost it" in world.reply(pr)
    assert_it_has_ended(world)


def test_following_ends_even_if_jenkins_never_returns(world):
    pr = run(world)
    world.jenkins.stop()
    world.jump(2 * 86400 + 1)
    world.wait(30)
    assert "stopped following" in world.reply(pr)
    assert_it_has_ended(world)


def test_eleven_hour_long_jobs_cost_one_comment_and_at_most_fifteen_edits(make_world):
    world = make_world(jobs=MXNET_JOBS, statuses=True)
    pr = world.open_pr()
    for index, name in enumerate(MXNET_JOBS):
        world.projects[name].auto_finish = Outcome("SUCCESS", after=3300 + 61 * index)
        world.job(pr, name).hold()
    pr.comment("asha", "@mxnet-bot run ci [all]")
    for name in MXNET_JOBS:
        world.wait(25)
        world.job(pr, name).release()
    for _ in range(10):
        world.jump(300)
    world.wait(1000)
    (reply,) = pr.comments_by(BOT)
    assert len(shown(reply.body, "passed")) == 11
    assert 11 <= len(reply.edits) <= 15


def test_results_that_come_together_share_an_edit(make_world):
    world = make_world(jobs=MXNET_JOBS, statuses=True)
    pr = run(world, "all")
    for name in MXNET_JOBS:
        world.finish(pr, "SUCCESS", name)
        world.wait(0.1)
    world.wait(10)
    (reply,) = pr.comments_by(BOT)
    assert len(shown(reply.body, "passed")) == 11
    assert len(reply.edits) <= 2


def test_following_500_builds_costs_20_small_requests_a_second_and_results_show_in_30(make_world):
    world = make_world(jobs=[f"job-{number}" for number in range(10)])
    prs = [world.open_pr() for _ in range(50)]
    for pr in prs:
        pr.comment("carla", "@mxnet-bot run ci [all]")
    world.calls(world.jenkins)
    began = time.time()
    world.wait(70)
    requests = list(world.jenkins.requests)
    assert max(Counter((request.at - began) // 10 for request in requests).values()) <= 200
    assert max(len(request.response.body) for request in requests) < 3000
    assert not [request for request in requests if "jobs[" in request.arg("tree") and "/job-" in request.path]
    ended = {}
    for pr in prs:
        world.finish(pr, "SUCCESS")
        ended[pr] = time.time()
    world.wait(30)
    assert all(len(shown(world.reply(pr), "passed")) == 10 for pr in prs)
    assert max(pr.comments_by(BOT)[0].edits[-1].at - ended[pr] for pr in prs) <= 30


def test_a_build_that_waits_for_an_agent_says_so_in_jenkins_words(make_world):
    world = make_world()
    pr = run(world)
    (build,) = world.job(pr, "clang").running
    build.wait_for_agent("There are no nodes with the label gpu")
    world.wait(200)
    pr.comment("asha", "@mxnet-bot status")
    for reply in world.replies(pr):
        assert len(shown(reply, "waiting for an agent")) == 1
        assert "no nodes with the label gpu" in reply
    build.wait_for_agent(None)
    world.wait(700)
    assert shown(world.replies(pr)[0], "running")


def test_jobs_in_the_same_state_share_a_line_and_failures_come_first(make_world):
    world = make_world(jobs=MXNET_JOBS)
    pr = world.open_pr(result=None)
    world.finish(pr, "FAILURE", "website")
    pr.comment("asha", "@mxnet-bot status")
    pr.comment("asha", "@mxnet-bot cancel ci")
    status, cancelled = ([line for line in reply.splitlines() if line][:-1] for reply in world.replies(pr))
    assert [line[:3] for line in status] == ["**1", "- ❌", "- 🔄"]
    assert len(cancelled) == 1 and len(shown(cancelled[0], "cancelled")) == 10
