"""Closing a pull request disables its jobs, and Jenkins may be slow to hear of the reopening."""

import pytest

RUN = "@mxnet-bot run ci [clang]"


def test_a_jenkins_without_webhooks_is_asked_to_scan(make_world):
    world = make_world(ci={"start": "command"}, project={"auto_build": False}, jenkins_hears=False)
    pr = world.open_pr()
    for change in (pr.close, pr.reopen):
        world.projects["clang"].scan()
        world.wait(5)
        change()
    assert not world.job(pr, "clang").buildable
    pr.comment("asha", RUN)
    world.wait(30)
    assert world.started(pr) == ["clang"]


@pytest.mark.parametrize("start", ["jenkins", "command"])
def test_a_run_waits_for_the_job_to_come_back(make_world, start):
    world = make_world(ci={"start": start})
    pr = world.open_pr()
    pr.close()
    world.jenkins.event_delay = 5
    pr.reopen()
    pr.comment("asha", RUN)
    world.wait(30)
    assert len(world.job(pr, "clang").running) == 1
    assert "running" in world.reply(pr)


def test_a_job_that_stays_disabled_is_named_in_the_end(make_world):
    world = make_world(ci={"start": "command"})
    pr = world.open_pr()
    world.projects["clang"].scan = lambda *_: None
    world.job(pr, "clang").disabled = True
    pr.comment("asha", RUN)
    assert "waiting (the job is disabled" in world.reply(pr)
    world.wait(70)
    assert "not started (Jenkins says that the job is disabled)" in world.reply(pr)


def test_a_build_from_before_the_closing_does_not_pass_for_the_new_one(make_world):
    world = make_world(ci={"start": "command"}, project={"auto_build": False})
    pr = world.open_pr()
    pr.comment("asha", RUN)
    world.finish(pr, "FAILURE")
    pr.close()
    world.wait(70)
    world.jenkins.event_delay = 5
    pr.reopen()
    pr.comment("asha", RUN)
    world.wait(30)
    assert world.started(pr) == ["clang", "clang"]
