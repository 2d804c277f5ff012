"""Lost answers, outages and rate limits."""

import pytest

from bot.sandbox.jenkins import Jenkins
from bot.sandbox.server import Fault, Response
from tests.world import BOT

LOSSES = pytest.mark.parametrize(
    ("when", "status"), [("before", 502), ("after", 502), ("before", None), ("after", None)]
)


@LOSSES
@pytest.mark.parametrize("jenkins", [{}, {"version": "oldest"}, {"start_delay": 1.5}])
@pytest.mark.parametrize("request_", ["POST .*/build$", "POST .*/stop$", "GET .*/PR-1/"])
def test_a_build_starts_once_and_is_not_stopped_by_its_own_command(make_world, when, status, jenkins, request_):
    world = make_world(jenkins=jenkins)
    pr = world.open_pr(result=None)
    world.wait(2)
    world.jenkins.fail(request_, when=when, status=status, times=2)
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.wait(10)
    assert [build.result for build in world.job(pr, "clang").builds] == ["ABORTED", None]
    assert len(world.replies(pr)) == 1


@LOSSES
@pytest.mark.parametrize("request_", ["POST .*/comments$", "POST .*/labels$", "DELETE", "POST .*/reactions$"])
def test_labels_and_replies_take_effect_once(world, when, status, request_):
    issue = world.repo.open_issue("asha")
    issue.add_labels("asha", "Doc")
    world.github.fail(request_, when=when, status=status)
    comment = issue.comment("asha", "@mxnet-bot replace [Doc, Bug]")
    issue.comment("asha", "@mxnet-bot help").delivery.redeliver()
    comment.delivery.redeliver()
    world.wait(5)
    assert [(write.action, write.names) for write in issue.label_log[1:]] == [("add", ("Bug",)), ("remove", ("Doc",))]
    assert (comment.reactions, len(world.replies(issue))) == (["+1"], 1)


def test_a_write_in_doubt_is_looked_for_twice_two_seconds_apart(world):
    issue = world.repo.open_issue("asha")
    world.github.fail("POST .*/comments")
    world.calls(world.github)
    issue.comment("asha", "@mxnet-bot help")
    world.wait(5)
    sent, first, second, again = world.github.requests
    assert [request.method for request in (sent, first, second, again)] == ["POST", "GET", "GET", "POST"]
    assert second.at - first.at >= 2


def test_a_forged_marker_does_not_pass_for_the_bots_reply(world):
    issue = world.repo.open_issue("asha")
    world.github.fail("POST .*/comments")
    issue.comment("asha", "@mxnet-bot help")
    lost = next(request for request in world.github.requests if request.method == "POST").json()["body"]
    issue.comment("sam", lost)
    world.wait(5)
    assert world.replies(issue) == [lost]


def test_while_jenkins_is_down_labels_work_and_a_run_is_told_after_a_minute(world):
    pr, other = world.open_pr(), world.open_pr()
    world.jenkins.stop()
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    pr.comment("asha", "@mxnet-bot add [Bug]")
    other.comment("asha", "@mxnet-bot add [Bug, clang]\n@mxnet-bot help")
    world.wait(50)
    assert (pr.labels, other.labels, world.replies(pr)) == ([], ["Bug"], [])
    world.wait(12)
    assert pr.labels == ["Bug"]
    assert "Jenkins could not be reached" in world.reply(pr)
    world.jenkins.start()
    world.wait(15)
    (reply,) = world.replies(pr)
    assert world.started(pr) == ["clang"]
    assert "could not be reached" not in reply


def test_the_bot_starts_while_jenkins_is_down(make_world):
    world = make_world(start=False)
    world.jenkins.stop()
    pr = world.start().open_pr()
    pr.comment("asha", "@mxnet-bot add [Bug]\n@mxnet-bot run ci [clang]")
    assert pr.labels == ["Bug"]
    world.jenkins.start()
    world.wait(5)
    assert world.started(pr) == ["clang"]


@pytest.mark.parametrize("service", ["jenkins", "github"])
def test_after_an_hour_of_failures_the_bot_gives_up_and_says_so(world, service):
    pr = world.open_pr()
    getattr(world, service).stop()
    pr.comment("carla", "@mxnet-bot run ci [clang]")
    world.jump(3500)
    assert not any("gave up" in reply for reply in world.replies(pr))
    world.wait(200)
    world.jump(4000)
    getattr(world, service).start()
    world.wait(70)
    (reply,) = world.replies(pr)
    assert "gave up" in reply
    assert world.started(pr) == []


def test_what_will_not_pass_is_not_tried_again(world):
    pr = world.open_pr()
    world.jenkins.add_user("prbot", "another-token")
    world.calls(world.jenkins)
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.wait(30)
    assert len(world.calls(world.jenkins)) <= 3
    assert "did not accept my credentials" in world.reply(pr)

    world.repo.archived = True
    world.calls(world.github)
    pr.comment("asha", "@mxnet-bot add [Bug]")
    world.wait(20)
    assert len(world.calls(world.github)) == 2


def test_jenkins_with_a_password_survives_a_restart(make_world):
    world = make_world(start=False)
    world.jenkins.add_user("prbot", password="a-jenkins-token")
    pr = world.start().open_pr()
    for _ in range(2):
        pr.comment("asha", "@mxnet-bot run ci [all]")
        world.finish(pr, "FAILURE")
        world.jenkins.restart()
    assert world.started(pr) == sorted(world.jobs * 2)


@pytest.mark.parametrize("limit", ["secondary", "primary"])
def test_a_rate_limit_is_waited_out_in_silence(world, limit):
    issues = [world.repo.open_issue("asha") for _ in range(3)]
    world.github.limits.block(90) if limit == "secondary" else world.github.limits.exhaust(BOT)
    world.calls(world.github)
    for issue in issues:
        issue.comment("asha", "@mxnet-bot add [Bug]")
    world.wait(55)
    assert len(world.calls(world.github)) == 1
    world.jump(3600)
    world.wait(5)
    assert [(issue.labels, world.replies(issue)) for issue in issues] == [(["Bug"], [])] * 3


def test_writes_stay_under_githubs_caps_and_effects_go_first(make_world):
    world = make_world(start=False)
    del world.config["github"]["writes_per_minute"]
    world.start().github.limits.enforce()
    issues = [world.repo.open_issue("asha", deliver=False) for _ in range(280)]
    for issue in issues[:36]:
        issue.comment("carla", "@mxnet-bot add [Bug]")
    issues[-1].comment("sam", "@mxnet-bot add [Bug]")
    for issue in issues[36:44]:
        issue.comment("carla", "@mxnet-bot add [Bug]")
    assert [len(issue.comments[0].reactions) for issue in issues if issue.labels] == [1] * 36 + [0] * 8
    assert world.replies(issues[-1]) == []

    for issue in issues[44:-1]:
        issue.comment("carla", "@mxnet-bot add [Bug]", deliver=False).delivery.send()
    world.settle()
    for seconds in (*[65] * 7, 3200, *[65] * 3):
        if seconds == 3200:
            assert all(issue.labels for issue in issues[:-1])
        world.jump(seconds)
    assert all(issue.comments[0].reactions for issue in issues[:-1])
    assert len(world.replies(issues[-1])) == 1
    assert not [request for request in world.github.requests if request.response.status in (403, 429)]


@pytest.mark.parametrize("status", [301, 302, 307])
@pytest.mark.parametrize("service", ["github", "jenkins"])
def test_no_redirect_and_no_url_in_a_payload_gets_a_token(world, service, status):
    pr = world.open_pr()
    with Jenkins() as elsewhere:
        redirect = Response(status, headers={"Location": f"{elsewhere.url}/repositories/1/issues"})
        getattr(world, service).faults += [Fault("POST", response=redirect), Fault("GET", response=redirect)]
        delivery = pr.comment("carla", "@mxnet-bot add [Bug]\n@mxnet-bot run ci [all]", deliver=False).delivery
        for part in ("issue", "comment", "repository"):
            delivery.payload[part] |= {key: elsewhere.url for key in delivery.payload[part] if key.endswith("url")}
        delivery.send()
        world.wait(10)
        assert not any(fault.times for fault in getattr(world, service).faults)
        assert not elsewhere.requests


@pytest.mark.parametrize("restart", [False, True])
def test_a_renamed_repository_keeps_working(world, restart):
    pr = world.open_pr()
    before = pr.comment("asha", "@mxnet-bot add [Doc]", deliver=False)
    before.delivery.payload  # noqa: B018
    world.repo.rename("mxnet-2")
    if restart:
        world.restart()
    before.delivery.send()
    pr.comment("asha", "@mxnet-bot add [Bug]\n@mxnet-bot run ci [clang]")
    assert (sorted(pr.labels), world.started(pr)) == (["Bug", "Doc"], ["clang"])
    assert any(line.get("new") == "apache/mxnet-2" for line in world.logs)


def test_the_api_may_lag_behind_the_webhook(make_world):
    world = make_world(repo={"welcome": "always", "status_labels": True})
    world.github.quirks.lag = 3
    pr = world.open_pr(body="@mxnet-bot add [Bug]", result=None)
    world.wait(15)
    assert sorted(pr.labels) == ["Bug", "pr-awaiting-testing"]
    (welcome,) = world.replies(pr)
    assert "Thanks" in welcome


def test_an_outage_that_names_a_time_is_obeyed_and_still_ends_after_an_hour(world):
    issue = world.repo.open_issue("asha")
    world.github.faults.append(Fault("POST .*/labels", "before", Response(503, b"", {"Retry-After": "600"}), 1000))
    issue.comment("asha", "@mxnet-bot add [Bug]")
    for _ in range(14):
        world.jump(301)
        world.wait(3)
    assert "gave up" in world.reply(issue)
    assert world.calls(world.github).count("POST /repos/apache/mxnet/issues/1/labels") <= 7


@pytest.mark.parametrize(("first_is_dry", "started"), [(True, []), (False, ["clang"])])
def test_a_dry_run_and_a_real_server_leave_each_others_waiting_commands_alone(make_world, first_is_dry, started):
    world = make_world(start=False).start(dry_run=first_is_dry)
    pr = world.open_pr()
    world.jenkins.stop()
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    world.stop()
    world.jenkins.start()
    world.start(dry_run=not first_is_dry).wait(30)
    world.restart()
    world.wait(90)
    assert (world.started(pr), len(world.replies(pr))) == (started, len(started))
