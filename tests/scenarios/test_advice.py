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


def test_a_long_list_of_cancelled_jobs_is_not_repeated_in_the_advice(make_world):
    world = make_world(jobs=["a", "b", "c", "d"])
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot run ci [all]")
    pr.comment("asha", "@mxnet-bot cancel ci")
    world.wait(30)
    assert world.replies(pr)[0].startswith("To try again, comment `@mxnet-bot run ci [failed]`")
    pr.comment("asha", "@mxnet-bot run ci [failed]")
    assert world.started(pr) == sorted("abcd" * 2)


def test_help_and_the_welcome_teach_what_works_here(make_world):
    ci = {"all": ["sanity"], "jobs": {"clang": {"allow": "committer"}}}
    world = make_world(ci=ci, repo={"welcome": "always"})
    pr = world.open_pr()
    assert "[all]` the usual jobs" in world.reply(pr)
    pr.comment("asha", "@mxnet-bot help")
    assert "[all]`: Start `sanity` again" in world.reply(pr) and "[clang]" not in world.reply(pr)


def test_an_approval_that_nothing_waited_for_threatens_no_wait(world):
    pr = world.open_pr()
    pr.comment("carla", "@mxnet-bot ok to test")
    assert f"Approved `{pr.sha[:7]}` alone. No job was waiting" in world.reply(pr)
