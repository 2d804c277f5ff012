"""Webhooks that are late, lost or swapped, and tasks that wait through an outage while the pull request changes."""

import math
import time
from functools import partial
from itertools import permutations

import pytest

from bot.features.builds import push
from bot.sandbox.server import Fault
from tests.plain.staging import MOVING, PARAMETERS, builds, end, say, state
from tests.process import until
from tests.world import BOT, REPO


def outage(service):
    """It lasts until `service.faults.clear()`."""
    service.fail(status=503, times=math.inf)


@pytest.mark.parametrize(("first", "pause"), [("label", 0), ("label", 3), ("title", 0), ("command", 3)])
def test_every_job_starts_once_when_the_opening_is_not_the_first_event_to_arrive(plain, first, pause):
    world = plain(jobs={"check": {}, "slow": {"label": "Flaky"}, "docs": {}})
    pr = world.repo.open_pr("carla", deliver=False)
    world.wait(pause)
    if first == "label":
        pr.add_labels("carla", "Flaky")
    elif first == "title":
        pr.edit(title="A better title")
    else:
        say(pr, "carla", "run ci [check]")
        builds(world, pr)[0].finish("SUCCESS")
    pr.delivery.send()
    world.settle()
    assert [len(builds(world, pr, name)) for name in world.plain] == [1, first == "label", 1]


@pytest.mark.parametrize("command", ["ok to test", "run ci [check]"])
def test_a_command_that_waits_through_a_change_of_base_does_not_approve_the_new_base(plain, command):
    world = plain()
    pr = world.repo.open_pr("sam")
    world.wait(5)
    outage(world.jenkins)
    say(pr, "carla", command)
    world.wait(5)
    pr.retarget("next")
    world.wait(90)
    world.jenkins.faults.clear()
    world.wait(30)
    assert builds(world, pr) == []
    assert "has moved" in world.reply(pr)


@pytest.mark.parametrize("change", ["role", "allow", "label"])
def test_a_push_that_waits_for_jenkins_is_judged_again_before_it_starts(plain, change):
    options = {"allow": {"allow": "author"}, "label": {"label": "Flaky"}}.get(change, {})
    world = plain(jobs={"check": options})
    world.repo.grant("dev", "read" if change == "allow" else "write")
    outage(world.jenkins)
    pr = world.repo.open_pr("dev")
    pr.add_labels("carla", "Flaky")
    if change == "role":
        world.repo.revoke("dev")
    elif change == "allow":
        world.config["repos"][REPO]["ci"]["jobs"]["check"]["allow"] = "approved"
        world.reload()
    else:
        world.wait(2)
        pr.remove_labels("carla", "Flaky")
    world.wait(90)
    world.jenkins.faults.clear()
    world.wait(30)
    assert builds(world, pr) == []
    assert state(world, pr.sha) == (None if change == "label" else "pending")


def test_an_approval_that_overtakes_its_pushs_webhook_gets_its_build(plain):
    world = plain(world={"jenkins": {"revision_delay": 20}})
    pr = world.repo.open_pr("sam")
    world.wait(5)
    pr.push(deliver=False)
    world.wait(5)
    say(pr, "carla", "ok to test")
    world.wait(25)
    (build,) = builds(world, pr)
    assert build.building
    end(world, build, "SUCCESS")
    assert state(world, pr.sha) == "success"


def test_a_late_approval_is_not_for_a_commit_that_was_hidden_while_it_was_written(plain):
    world = plain()
    pr = world.repo.open_pr("sam")
    hidden = pr.sha
    world.wait(5)
    pr.push(deliver=False)
    world.wait(2)
    comment = pr.comment("carla", "@mxnet-bot ok to test", deliver=False)
    world.wait(2)
    pr.push(sha=hidden, deliver=False)
    comment.delivery.send()
    world.settle()
    assert builds(world, pr) == []


def test_a_push_and_back_with_one_webhook_lost_is_no_success_for_the_build_between(plain):
    world = plain(ci={"cancel_on_push": False}, checkouts=MOVING, world={"jenkins": {"revision_delay": 10}})
    pr = world.repo.open_pr("carla")
    first = pr.sha
    world.wait(5)
    pr.push(deliver=False)
    world.wait(10)
    pr.push(sha=first)
    end(world, builds(world, pr)[0], "SUCCESS")
    assert state(world, first) != "success"


@pytest.mark.parametrize("trouble", ["GitHub is down", "closed"])
def test_a_queued_build_is_removed_even_if_the_push_task_cannot_do_it(plain, trouble):
    ci = {"cancel_on_close": False}
    world = plain(ci=ci, checkouts=MOVING, freestyle=True, world={"jenkins": {"executors": 0}})
    pr = world.repo.open_pr("sam")
    say(pr, "carla", "ok to test")
    world.wait(5)
    if trouble == "closed":
        pr.push(deliver=False)
        pr.close("sam")
    else:
        outage(world.github)
        pr.push()
    world.wait(2)
    assert not world.plain["check"].queued


@pytest.mark.parametrize("author", ["carla", "sam"])
def test_a_build_that_someone_started_before_the_bot_heard_of_the_commit_gets_its_status(plain, author):
    world = plain()
    pr = world.repo.open_pr(author, deliver=False)
    theirs = world.plain["check"].trigger(
        parameters=PARAMETERS | {"PRBOT_PULL": "1", "PRBOT_COMMIT": pr.sha, "PRBOT_REPO": REPO}
    )
    pr.delivery.send()
    world.wait(10)
    end(world, theirs.build, "FAILURE")
    assert (len(builds(world, pr)), state(world, pr.sha)) == (1, "failure")


def test_a_live_reply_marks_a_result_as_soon_as_a_push_outdates_it(plain):
    world = plain(jobs={"check": {}, "slow": {}}, ci={"start": "command"})
    pr = world.repo.open_pr("carla")
    say(pr, "carla", "run ci [all]")
    world.wait(2000)  # The edits that show less than a result are now far apart.
    builds(world, pr)[0].finish("SUCCESS")
    world.wait(30)
    assert "older commit" not in world.reply(pr)
    pr.push()
    world.wait(20)
    assert "passed" in (line := next(one for one in world.reply(pr).splitlines() if "`check`" in one))
    assert "older commit" in line


@pytest.mark.parametrize("queued_for", [0, 3])
def test_the_build_for_a_new_base_counts_though_the_job_is_not_told_the_base_and_its_clock_is_slow(plain, queued_for):
    world = plain(parameters={"PRBOT_PULL": "", "PRBOT_COMMIT": ""}, world={"jenkins": {"start_delay": queued_for}})
    world.github.clock.ahead = 8
    world.wait(60)
    pr = world.repo.open_pr("carla")
    world.wait(20)
    end(world, builds(world, pr)[0], "SUCCESS")
    pr.retarget("next")
    world.wait(20)
    assert state(world, pr.sha) == "pending"
    end(world, builds(world, pr)[1], "SUCCESS")
    assert state(world, pr.sha) == "success"
    say(pr, "carla", "status")
    assert "former base" not in world.reply(pr)


def test_the_stop_of_a_former_bases_builds_spares_the_new_one_even_if_it_sees_it(plain, monkeypatch):
    world = plain(parameters={"PRBOT_PULL": "", "PRBOT_COMMIT": ""})
    world.github.clock.ahead = 8
    world.wait(60)
    pr = world.repo.open_pr("carla")
    world.wait(20)
    end(world, builds(world, pr)[0], "SUCCESS")
    stop_all = push.stop_all

    def stop_after_the_start(turn, *rest):
        until(lambda: len(builds(world, pr)) == 2)
        turn.ci.jobs["check"].driver.activity(time.time())  # As another pull request's look would.
        stop_all(turn, *rest)

    monkeypatch.setattr(push, "stop_all", stop_after_the_start)
    pr.retarget("next")
    world.wait(20)
    assert [build.result for build in builds(world, pr)] == ["SUCCESS", None]


@pytest.mark.parametrize("pause", [0, 2])
@pytest.mark.parametrize("order", [*permutations(range(3))])
def test_a_push_a_change_of_base_and_a_push_back_end_alike_in_any_order(plain, order, pause):
    world = plain(checkouts=MOVING)
    pr = world.repo.open_pr("sam")
    approved, deliveries = pr.sha, []
    say(pr, "carla", "ok to test")
    end(world, builds(world, pr)[0], "SUCCESS")
    for act in (pr.push, partial(pr.retarget, "next"), partial(pr.push, sha=approved)):
        world.wait(pause)
        deliveries.append(act(deliver=False))
    for index in (*order, order[0]):
        deliveries[index].send()
        world.settle()
    assert (len(builds(world, pr)), state(world, approved)) == (1, "pending")


@pytest.mark.parametrize("place", ["edit", "review", "description"])
def test_an_approval_in_an_edit_a_review_or_a_description_is_for_the_commit_of_its_time(plain, place):
    world, text = plain(), "@mxnet-bot ok to test"
    theirs = world.repo.open_pr("sam")
    pr = world.repo.open_pr("carla", deliver=False)
    pr.head_repo = theirs.head_repo
    pr.push()
    comment = pr.comment("carla", "I will read it.")
    world.wait(5)
    if place == "edit":
        delivery = comment.edit("carla", text, deliver=False)
    elif place == "review":
        delivery = pr.review("carla", "pending", text).submit("commented", deliver=False)
    else:
        delivery = pr.edit(body=text, deliver=False)
    world.wait(5)
    pr.push()
    delivery.send()
    world.settle()
    assert builds(world, pr) == []
    assert "has moved" in world.reply(pr)


@pytest.mark.parametrize("service", ["github", "jenkins"])
@pytest.mark.parametrize("webhook", [True, False])
def test_an_authors_command_that_waits_through_an_unapproved_push_starts_nothing(plain, service, webhook):
    world = plain(checkouts=MOVING)
    pr = world.repo.open_pr("sam")
    say(pr, "carla", "ok to test")
    end(world, builds(world, pr)[0], "FAILURE")
    outage(down := getattr(world, service))
    say(pr, "sam", "run ci [check]")
    world.wait(5)
    pr.push(deliver=webhook)
    world.wait(70)
    down.faults.clear()
    world.wait(20)
    assert (len(builds(world, pr)), state(world, pr.sha)) == (1, "pending")


def test_a_pass_is_no_success_if_a_pull_request_that_seems_closed_was_reopened_and_pushed_to(plain):
    world = plain(ci={"cancel_on_close": False}, checkouts=[])
    pr = world.repo.open_pr("carla")
    world.wait(5)
    pr.close("carla")
    world.wait(3)
    pr.reopen("carla", deliver=False)
    pr.push(deliver=False)
    world.wait(3)
    end(world, builds(world, pr)[0], "SUCCESS")
    world.wait(120)
    assert state(world, pr.shas[0]) == "error"


def lag_behind(world, pr):
    """The API shows the pull request as it is now, whatever happens to it, until `world.github.faults.clear()`."""
    say(pr, "carla", "status")
    read = next(one for one in reversed(world.github.requests) if one.path.endswith(f"/pulls/{pr.number}"))
    del read.headers["If-None-Match"]
    world.github.faults.append(Fault(f"GET .*/pulls/{pr.number}$", response=world.github.handle(read), times=math.inf))
    world.wait(5)


@pytest.mark.parametrize("author", ["carla", "sam"])
@pytest.mark.parametrize("command", ["run ci [check]", "run ci [failed]", "ok to test"])
def test_a_command_is_for_the_newest_push_although_the_api_still_shows_the_one_before(plain, author, command):
    world = plain()
    pr = world.repo.open_pr(author)
    world.wait(5)
    say(pr, "carla", "ok to test")
    end(world, builds(world, pr)[0], "FAILURE")
    lag_behind(world, pr)
    pr.push()
    world.wait(2)
    say(pr, "carla", command)
    world.wait(3)
    world.github.faults.clear()
    world.wait(15)
    assert [(one.parameters["PRBOT_COMMIT"], one.building) for one in builds(world, pr)[1:]] == [(pr.sha, True)]
    assert state(world, pr.sha) == "pending"


def test_an_approval_is_refused_if_the_api_never_shows_the_newest_push(plain):
    world = plain()
    pr = world.repo.open_pr("sam")
    lag_behind(world, pr)
    pr.push()
    world.wait(2)
    say(pr, "carla", "ok to test")
    world.wait(30)
    assert "I did not approve it" in world.reply(pr)
    assert builds(world, pr) == []


@pytest.mark.parametrize("command", ["ok to test", "run ci [check]"])
def test_a_late_approval_is_not_for_a_push_in_the_same_second(plain, command):
    world = plain()
    pr = world.repo.open_pr("sam")
    world.stop_the_clock()
    world.jump(10.1 - time.time() % 1)
    approval = pr.comment("carla", f"@{BOT} {command}", deliver=False)
    world.jump(0.2)
    pr.push()
    world.wait(7)
    approval.delivery.send()
    world.wait(10)
    assert builds(world, pr) == []
    assert "head has moved" in world.reply(pr)
