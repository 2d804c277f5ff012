"""A reply advises only what its reader can do."""

import pytest

from bot.replies import refusals


@pytest.mark.parametrize("closed", [True, False])
def test_a_closed_pull_request_is_not_told_to_rerun(world, closed):
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    pr.close() if closed else world.finish(pr, "ABORTED")
    world.wait(30)
    assert ("cancelled" if closed else "aborted") in world.reply(pr)
    assert ("run ci [failed]" in world.reply(pr)) is not closed


@pytest.mark.parametrize("command", ["status", "why"])
@pytest.mark.parametrize("allow", ["author", "committer"])
def test_advice_to_rerun_says_who_may(make_world, command, allow):
    world = make_world(ci={"allow": allow})
    pr = world.open_pr()
    pr.comment("asha", f"@mxnet-bot {command}")
    assert "run ci" in world.reply(pr)
    assert ("Only committers may start builds" in world.reply(pr)) is (allow == "committer")


def test_a_label_only_bot_does_not_teach_ci_commands(make_world):
    world = make_world(ci=False)
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot retest")
    assert world.reply(pr).startswith(refusals.NO_CI)


def test_the_welcome_says_what_to_do_if_jenkins_starts_nothing(make_world):
    world = make_world(repo={"welcome": "always"}, project={"auto_build": False})
    assert "If Jenkins holds back the first build, ask a committer" in world.reply(world.open_pr())


def test_a_job_that_is_called_all_is_offered_in_quotes(make_world):
    world = make_world(jobs=["all", "clang"], repo={"welcome": "always"})
    pr = world.open_pr(result=None)
    world.finish(pr, "FAILURE", "all")
    pr.comment("asha", "@mxnet-bot why")
    assert ['run ci ["all"]' in reply for reply in world.replies(pr)] == [True, True]


def test_status_names_another_services_red_check(world):
    pr = world.open_pr(result="SUCCESS")
    world.repo.set_status(pr.sha, "licence", "failure", "https://cla.example.org/1")
    pr.comment("asha", "@mxnet-bot status")
    assert "`licence`: [failed](https://cla.example.org/1)" in world.reply(pr)
