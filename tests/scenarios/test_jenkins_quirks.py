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


def test_cancel_spares_another_job_that_got_the_id_of_a_lost_item(world):
    pr = world.open_pr()
    world.wait(70)
    world.jenkins.hold()
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.jenkins.restart(crash=True)
    other = world.open_pr("omar", result=None)
    pr.comment("asha", "@mxnet-bot cancel ci")
    assert [len(world.job(other, name).queued) for name in world.jobs] == [1, 1, 1]


@OLD_AND_NEW
def test_cancel_takes_every_queued_item_of_a_job(make_world, version):
    world = make_world(jenkins={"version": version}, project={"parameters": {"OS": ["linux", "mac"]}})
    pr = world.open_pr()
    job = world.job(pr, "clang")
    job.hold()
    for system in ("linux", "mac"):
        job.trigger(parameters={"OS": system})
    pr.comment("asha", "@mxnet-bot cancel ci")
    assert job.queued == []


def test_a_missing_permission_is_not_taken_for_a_stale_crumb(world):
    pr = world.open_pr()
    world.projects["clang"].permit("prbot", "Read")
    world.calls(world.jenkins)
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    assert [call.rpartition("/")[2] for call in world.calls(world.jenkins) if call.startswith("POST")] == ["build"]


def test_a_disabled_project_is_named_at_once(make_world):
    world = make_world(ci={"start": "command"}, jenkins_hears=False)
    pr = world.open_pr(result=None)
    world.projects["clang"].disabled = True
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    assert "disabled" in world.reply(pr)
