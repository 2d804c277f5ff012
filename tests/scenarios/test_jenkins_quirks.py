"""What a real Jenkins does that a client would not guess."""

import pytest

OLD_AND_NEW = pytest.mark.parametrize("version", ["oldest", "2.504", "newest"])


@OLD_AND_NEW
def test_a_build_that_waits_for_an_agent_is_running_and_not_queued(make_world, version):
    world = make_world(jenkins={"version": version})
    pr = world.open_pr(result=None)
    job = world.job(pr, "clang")
    job.running[0].wait_for_agent()
    pr.comment("asha", "@mxnet-bot status [clang]")
    assert "/PR-1/1/): running" in world.reply(pr)
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    assert [build.result for build in job.builds] == ["ABORTED", None]


@OLD_AND_NEW
def test_a_build_queued_before_a_shutdown_is_followed_through_it(make_world, version):
    world = make_world(jenkins={"version": version})
    pr = world.open_pr()
    world.jenkins.quiet_down()
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.wait(40)
    assert "Jenkins is about to shut down" in world.reply(pr)
    world.jenkins.restart(loading=30)
    world.wait(60)
    world.finish(pr, "SUCCESS")
    world.wait(60)
    assert "/PR-1/2/): passed" in world.reply(pr)
    assert world.started(pr) == ["clang"]


@pytest.mark.parametrize("ends_as", ["ABORTED", "FAILURE", None])
def test_a_rerun_does_not_depend_on_how_the_build_before_it_takes_its_stop(make_world, ends_as):
    world = make_world(jenkins={"stop_delay": 10})
    pr = world.open_pr(result=None)
    job = world.job(pr, "clang")
    job.running[0].on_stop = ends_as
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.wait(15)
    job.builds[1].finish("SUCCESS")
    world.wait(60)
    assert [build.result for build in job.builds] == [ends_as, "SUCCESS"]
    assert "/PR-1/2/): passed" in world.reply(pr)


def test_an_early_result_is_not_the_end(world):
    pr = world.open_pr(result=None)
    world.job(pr, "clang").running[0].report("UNSTABLE")
    pr.comment("asha", "@mxnet-bot status [clang]")
    assert "/PR-1/1/): running" in world.reply(pr)


def test_an_old_jenkins_without_crumbs(make_world):
    world = make_world(jenkins={"version": "oldest", "csrf": False})
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    assert world.started(pr) == ["clang"]


@OLD_AND_NEW
def test_a_queued_build_is_found_whatever_its_project_is_called(make_world, version):
    path = "équipe (ci)/c++ app"
    world = make_world(jenkins={"version": version}, ci=False, repo={"ci": {"jobs": {"odd": path}}}, start=False)
    project = world.jenkins.add_project(path, repo=world.repo.full_name)
    world.start()
    world.jenkins.hold()
    pr = world.open_pr(result=None)
    pr.comment("asha", "@mxnet-bot cancel ci")
    assert project.job("PR-1").queued == []
    assert len(world.job(pr, "clang").queued) == 1
