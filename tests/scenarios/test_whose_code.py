"""Where Jenkins holds a stranger's pull request back, the bot is no way round that."""

import pytest


@pytest.fixture(params=["oldest", "newest"])
def world(make_world, request):
    return make_world(project={"auto_build": False}, jenkins={"version": request.param})


def run_by_committer(world, jobs="sanity"):
    pr = world.open_pr()
    world.wait(2)
    pr.comment("carla", f"@mxnet-bot run ci [{jobs}]")
    world.finish(pr, "FAILURE")
    world.wait(2)
    return pr


@pytest.mark.parametrize("heard", [True, False])
def test_a_committers_run_does_not_open_later_commits(world, heard):
    pr = run_by_committer(world)
    pr.push(deliver=heard)
    for jobs in ("clang", "sanity", "all", "failed"):
        pr.comment("asha", f"@mxnet-bot run ci [{jobs}]")
        assert "Ask a committer" in world.reply(pr)
    assert world.started(pr) == ["sanity"]


def test_it_opens_that_job_on_that_commit_and_on_no_other_pull_request(world):
    pr = run_by_committer(world)
    pr.comment("asha", "@mxnet-bot run ci [all]")
    assert world.started(pr) == ["sanity", "sanity"]
    assert "did not start `clang` and `unix-cpu`" in world.reply(pr)
    other = world.open_pr()
    other.push(sha=pr.sha)
    other.comment("asha", "@mxnet-bot run ci [sanity]")
    assert world.started(other) == []


def test_a_committers_late_command_does_not_open_a_commit_that_they_never_saw(world):
    pr = world.open_pr()
    world.wait(2)
    comment = pr.comment("carla", "@mxnet-bot run ci [sanity]", deliver=False)
    world.wait(2)
    pr.push()
    comment.delivery.send()
    world.finish(pr, "FAILURE")
    before = world.started(pr)
    pr.comment("asha", "@mxnet-bot run ci [sanity]")
    assert world.started(pr) == before


def test_a_build_by_a_user_of_jenkins_is_not_jenkins_own(world):
    pr = world.open_pr()
    world.job(pr, "sanity").trigger("carla").build.finish("FAILURE")
    world.job(pr, "sanity").builds[0].rebuild("carla").build.finish("FAILURE")
    pr.comment("asha", "@mxnet-bot run ci [all]")
    pr.push()
    pr.comment("asha", "@mxnet-bot run ci [all]")
    assert world.started(pr) == []


def test_a_committer_who_is_the_author_needs_nobody(world):
    pr = world.open_pr("carla")
    pr.comment("carla", "@mxnet-bot run ci [all]")
    assert world.started(pr) == world.jobs


@pytest.mark.parametrize("first_cause", ["the bot", "a user"])
def test_a_downstream_build_of_someones_request_is_not_jenkins_own(world, first_cause):
    world.projects["sanity"].starts = [world.projects["clang"]]
    world.projects["clang"].starts = [world.projects["unix-cpu"]]
    pr = world.open_pr()
    if first_cause == "the bot":
        pr.comment("carla", "@mxnet-bot run ci [sanity]")
    else:
        world.job(pr, "sanity").trigger("carla")
    assert world.job(pr, "unix-cpu").running
    world.finish(pr, "FAILURE")
    before = world.started(pr)
    pr.push()
    pr.comment("asha", "@mxnet-bot run ci [all]")
    assert world.started(pr) == before


def test_a_downstream_build_of_jenkins_own_is_jenkins_own(make_world):
    world = make_world(jobs=["clang"], project={"auto_build": False})
    middle = world.jenkins.add_project("gates/middle", repo="apache/mxnet", auto_build=False)
    middle.starts = [world.projects["clang"]]
    world.projects["clang"].auto_build = False
    first = world.jenkins.add_project("gates/first", repo="apache/mxnet", starts=[middle])
    world.jenkins.hold()
    pr = world.open_pr(result=None)
    world.jenkins.release()
    world.finish(pr, "FAILURE")
    assert first.job("PR-1").builds
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    assert world.started(pr) == ["clang"]


def test_a_build_that_jenkins_has_only_queued_is_enough_for_every_job(world):
    world.projects["sanity"].auto_build = True
    world.jenkins.hold()
    pr = world.open_pr(result=None)
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    assert world.started(pr) == ["clang"]


@pytest.mark.parametrize("later_builds", [12, 120])
def test_jenkins_first_build_counts_once_it_has_dropped_out_of_the_listing(make_world, later_builds):
    world = make_world(jobs=["clang"])
    pr = world.open_pr()
    for _ in range(later_builds):
        world.job(pr, "clang").add_build("FAILURE", user="prbot")
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    assert world.started(pr) == ["clang"]


def test_and_once_jenkins_has_discarded_it_if_the_bot_had_seen_it(make_world):
    world = make_world(jobs=["clang"])
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.finish(pr, "FAILURE")
    world.job(pr, "clang").builds[0].discard()
    world.restart()
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    assert world.started(pr) == ["clang", "clang"]


@pytest.mark.parametrize("heard", [True, False])
def test_a_push_between_the_authors_command_and_the_fetch_is_stopped(world, heard):
    pr = run_by_committer(world)
    world.jenkins.hold()
    pr.comment("asha", "@mxnet-bot run ci [sanity]")
    world.wait(20)
    pr.push(deliver=heard)
    world.jenkins.release()
    world.wait(5)
    job = world.job(pr, "sanity")
    assert (job.running, job.queued) == ([], [])
    world.wait(20)
    assert "approved" in world.reply(pr)


def test_a_build_that_was_stopped_for_that_opens_nothing(world):
    pr = run_by_committer(world)
    world.jenkins.hold()
    pr.comment("asha", "@mxnet-bot run ci [sanity]")
    pr.push()
    world.jenkins.release()
    world.wait(10)
    pr.comment("asha", "@mxnet-bot run ci [sanity]")
    assert world.started(pr) == ["sanity", "sanity"]
