"""What GitHub failed to deliver."""

import time
from itertools import count

import pytest

from bot.sandbox.server import Fault
from tests.world import BOT, REPO


@pytest.fixture
def world(make_world):
    return make_world(repo={"welcome": "always"})


@pytest.mark.parametrize("down", [True, False])
def test_missed_commands_and_welcomes_are_found_and_run_once_in_order(world, down):
    pr = world.open_pr()
    if down:
        world.stop()
    new = world.open_pr("omar", deliver=False)
    issue = world.repo.open_issue("omar", body="@mxnet-bot add [Doc]", deliver=False)
    texts = ["@mxnet-bot add [Bug, Test]", *["Chatter."] * 70, "@mxnet-bot remove [Bug]", "@mxnet-bot run ci [clang]"]
    missed = [pr.comment("asha", text, deliver=False) for text in texts]
    missed.append(pr.diff_comment("asha", "@mxnet-bot add [Flaky]", deliver=False))
    world.start().wait(3) if down else world.wait(61)
    assert (sorted(pr.labels), issue.labels, world.started(pr)) == (["Flaky", "Test"], ["Doc"], ["clang"])

    world.finish(pr, "FAILURE")
    for one in (*missed, new, issue):
        one.delivery.send()
    world.wait(130)
    assert (len(pr.label_log), world.started(pr), len(world.replies(new))) == (3, ["clang"], 1)


def test_it_costs_no_quota_while_nothing_changes(world):
    pr = world.open_pr()
    for _ in range(40):
        pr.comment("asha", "Chatter.")
    pr.comment("asha", "@mxnet-bot add [Bug]")
    world.wait(500)
    world.calls(world.github)
    world.wait(600)
    assert len(world.github.requests) >= 40
    assert {request.response.status for request in world.github.requests} == {304}


@pytest.mark.parametrize("editor", ["carla", "sam"])
def test_a_comment_whose_editor_is_unknown_is_not_run(world, editor):
    world.github.graphql_path = None
    issue = world.repo.open_issue("asha")
    comment = issue.comment("carla", "Looks fine.")
    world.wait(2)
    comment.edit(editor, "@mxnet-bot add [pr-awaiting-merge]", deliver=False)
    world.wait(400)
    (reply,) = world.replies(issue)
    assert issue.labels == []
    assert "new comment" in reply


def test_edits_that_were_heard_get_no_such_notice(world):
    issue = world.repo.open_issue("asha", body="@mxnet-bot add [Test]")
    first, second = issue.comment("asha", "@mxnet-bot add [Bug]"), issue.comment("asha", "Hello")
    world.wait(2)
    first.edit("asha", "@mxnet-bot add [Bug], thanks", deliver=False)
    second.edit("asha", "@mxnet-bot add [Doc]")
    world.wait(400)
    assert (issue.labels, world.replies(issue)) == (["Test", "Bug", "Doc"], [])


def test_nothing_from_before_the_first_real_start_or_over_a_day_old_is_run(make_world):
    world = make_world(start=False, repo={"welcome": "always"})
    world.start(dry_run=True).stop()
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot add [Bug]")
    world.jump(2)
    world.start().stop()
    pr.comment("asha", "@mxnet-bot add [Doc]")
    world.jump(3600)
    pr.comment("asha", "@mxnet-bot add [Test]")
    world.jump(23.5 * 3600)
    world.start().wait(130)
    assert (pr.labels, world.replies(pr)) == (["Test"], [])


def test_a_missed_close_stops_the_builds(world):
    pr = world.open_pr(result=None)
    pr.close(deliver=False)
    world.wait(61)
    assert not world.job(pr, "clang").running


def test_a_repository_that_took_over_the_old_name_is_not_served(world):
    world.repo.rename("mxnet-2")
    world.stop()
    other = world.github.add_repo(REPO, labels=["Bug"])
    other.grant(BOT, "write", deliver=False)
    issue = other.open_issue("sam", deliver=False)
    issue.comment("sam", "@mxnet-bot add [Bug]", deliver=False)
    world.start().wait(130)
    assert issue.labels == []
    assert any("renamed" in line.get("reason", "") for line in world.logs)


def test_a_long_search_ends_although_every_tenth_request_fails(world):
    issues = [world.repo.open_issue("asha") for _ in range(12)]
    for issue in issues:
        issue.comment("asha", "@mxnet-bot add [Bug]", deliver=False)
    for _ in range(400):
        issues[0].comment("asha", "Chatter.", deliver=False)
    requests = count(1)
    world.github.chaos = lambda _: Fault() if next(requests) % 10 == 0 else None
    world.wait(90)
    assert all(issue.labels for issue in issues)


@pytest.mark.parametrize(("editor", "started"), [("sam", []), ("carla", ["clang"])])
def test_an_edit_in_the_second_of_the_comment_is_not_found_again_as_new(world, editor, started):
    pr = world.open_pr()
    comment = pr.comment("carla", "Looks fine.")
    comment.edit(editor, "@mxnet-bot run ci [clang]", at=comment.created_at)
    world.finish(pr, "SUCCESS")
    world.wait(200)
    assert (world.started(pr), len(world.replies(pr))) == (started, 1 + len(started))


def test_a_missed_command_that_cannot_be_run_is_answered(world):
    world.github.graphql_path = None
    pr, issue = world.open_pr(), world.repo.open_issue("asha")
    pr.review("carla", "commented", "@mxnet-bot add [Doc]")
    pr.review("carla", "commented", "@mxnet-bot add [Bug]", deliver=False)
    comment = issue.comment("asha", "@mxnet-bot add [Bug] thnks", deliver=False)
    world.wait(3)
    comment.edit("asha", "@mxnet-bot add [Bug] thanks")
    world.wait(400)
    assert (pr.labels, issue.labels) == (["Doc"], [])
    assert ["new comment" in reply for reply in world.replies(pr) + world.replies(issue)] == [False, False, True, True]


def test_one_list_that_is_refused_stops_no_other(world):
    world.github.fail("GET .*/mxnet/issues$", status=403, times=100)
    pr = world.open_pr()
    pr.comment("asha", "@mxnet-bot add [Bug]", deliver=False)
    world.wait(61)
    assert pr.labels == ["Bug"]


def test_a_second_close_is_found_although_the_reopening_was_missed_too(world):
    pr = world.open_pr(result=None)
    pr.close()
    world.wait(3)
    pr.reopen(deliver=False)
    world.wait(70)
    assert world.job(pr, "clang").running
    pr.close(deliver=False)
    world.wait(70)
    assert not world.job(pr, "clang").running


def test_an_old_webhook_from_before_the_first_start_is_not_run(make_world):
    world = make_world(start=False)
    comment = world.repo.open_issue("asha").comment("asha", "@mxnet-bot add [Bug]")
    world.jump(700)
    world.start()
    assert comment.delivery.send() == 200


def test_a_list_that_was_refused_for_a_while_keeps_its_place(world):
    fault = world.github.fail("GET .*/issues/comments$", status=403, times=100)
    issue = world.repo.open_issue("asha")
    issue.comment("asha", "@mxnet-bot add [Bug]", deliver=False)
    world.wait(400)
    fault.times = 0
    world.wait(61)
    assert issue.labels == ["Bug"]


def test_a_missed_edit_that_mends_a_typo_is_answered(world):
    world.github.graphql_path = None
    issue = world.repo.open_issue("asha")
    comment = issue.comment("asha", "@mxnet-bot add [Bug, Dco]")
    world.wait(2)
    comment.edit("asha", "@mxnet-bot add [Bug, Doc]", deliver=False)
    world.wait(400)
    assert (issue.labels, ["new comment" in reply for reply in world.replies(issue)]) == (["Bug"], [False, True])


def test_commands_that_were_overtaken_say_so(world):
    pr = world.open_pr()
    late = [pr.comment("asha", f"@mxnet-bot {text}", deliver=False) for text in ("add [Bug]", "cancel ci")]
    pr.comment("asha", "@mxnet-bot remove [Bug]\n@mxnet-bot run ci [clang]")
    world.wait(61)
    assert (pr.labels, late[0].reactions, len(world.job(pr, "clang").running)) == ([], [], 1)
    assert all("newer command" in reply for reply in world.replies(pr)[2:])
    assert len(world.replies(pr)) == 4


@pytest.mark.parametrize("pushed", [True, False])
def test_a_cancel_that_was_missed_spares_a_later_push_that_was_missed_too(world, pushed):
    pr = world.open_pr(result=None)
    world.stop()
    pr.comment("asha", "@mxnet-bot cancel ci")
    world.jump(300)
    if pushed:
        pr.push()
    world.jump(300)
    world.start().wait(10)
    assert world.job(pr, "clang").builds[-1].building is pushed


@pytest.mark.parametrize(("first", "second"), [("[all] except clang", "[all]"), ("[clang]", "[clang] and sanity")])
def test_a_missed_edit_beside_the_list_is_noticed(world, first, second):
    world.github.graphql_path = None
    pr = world.open_pr()
    comment = pr.comment("asha", f"@mxnet-bot run ci {first}")
    world.wait(5)
    comment.edit("asha", f"@mxnet-bot run ci {second}", deliver=False)
    world.wait(200)
    assert "write it in a new comment" in world.reply(pr)


def test_a_push_to_another_branch_does_not_spare_a_head_that_was_built_before_the_cancel(world):
    world.stop()
    pr = world.open_pr(result=None)
    world.jump(60)
    pr.comment("asha", "@mxnet-bot cancel ci")
    world.jump(60)
    pr.head_repo.pushed_at = time.time()
    world.jump(60)
    world.start().wait(10)
    assert world.job(pr, "clang").running == []
    assert not any("left alone" in reply for reply in world.replies(pr))
