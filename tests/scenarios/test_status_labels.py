import pytest

from tests.world import BOT


@pytest.fixture(params=["oldest", "newest"])
def world(make_world, request):
    return make_world(repo={"status_labels": True}, statuses=True, jenkins={"version": request.param})


def green(world):
    pr = world.open_pr(result="SUCCESS")
    assert pr.labels == ["pr-awaiting-review"]
    return pr


def test_a_pull_requests_life(world):
    pr = world.open_pr(result=None, draft=True)
    pr.add_labels("carla", "Bug")
    for act, expected in [
        (lambda: None, "work-in-progress"),
        (lambda: pr.set_draft(False), "awaiting-testing"),
        (lambda: world.finish(pr, "FAILURE", "clang"), "work-in-progress"),
        (lambda: world.finish(pr, "SUCCESS"), "work-in-progress"),
        (lambda: pr.comment("asha", "@mxnet-bot run ci [failed]"), "awaiting-testing"),
        (lambda: world.finish(pr, "SUCCESS"), "awaiting-review"),
        (lambda: pr.review("sam", "approved"), "awaiting-review"),
        (lambda: pr.review("carla", "changes_requested"), "awaiting-response"),
        (lambda: pr.review("carla", "commented", "Still."), "awaiting-response"),
        (lambda: pr.review("adele", "approved"), "awaiting-response"),
        (lambda: pr.push(), "awaiting-testing"),
        (lambda: world.finish(pr, "SUCCESS"), "awaiting-review"),
        (lambda: pr.review("carla", "approved"), "awaiting-merge"),
        (lambda: pr.edit(title="[WIP] Faster"), "work-in-progress"),
        (lambda: pr.edit(title="Swipe faster"), "awaiting-merge"),
        (lambda: world.repo.check_run(pr.sha, "lint", None), "awaiting-testing"),
        (lambda: world.repo.check_run(pr.sha, "lint", "failure"), "work-in-progress"),
        (lambda: world.repo.check_run(pr.sha, "lint", "skipped"), "awaiting-merge"),
        (lambda: world.repo.set_status(pr.sha, "licence", "pending"), "awaiting-testing"),
        (lambda: world.repo.set_status(pr.sha, "licence", "success"), "awaiting-merge"),
        (lambda: pr.reviews[-1].dismiss("adele"), "awaiting-review"),
    ]:
        act()
        assert sorted(pr.labels) == ["Bug", f"pr-{expected}"]


def test_a_job_that_has_not_reported_or_built_an_older_commit_has_not_finished(world):
    pr = green(world)
    world.projects["clang"].auto_build = False
    pr.push()
    world.finish(pr, "SUCCESS")
    other = world.open_pr(result="SUCCESS")
    assert pr.labels == other.labels == ["pr-awaiting-testing"]


def test_late_and_repeated_events_write_nothing(world):
    pr = green(world)
    world.calls(world.github)
    for delivery in reversed(list(world.github.webhooks.deliveries)):
        delivery.redeliver()
        world.settle()
    world.wait(200)
    assert pr.labels == ["pr-awaiting-review"]
    assert not [call for call in world.calls(world.github) if not call.startswith("GET")]


@pytest.mark.parametrize("by", ["hand", "comment"])
def test_a_persons_status_label_stays_until_the_next_change(world, by):
    pr = green(world)
    if by == "hand":
        pr.add_labels("carla", "pr-awaiting-response")
    else:
        pr.comment("asha", "@mxnet-bot add [pr-awaiting-response]")
    pr.delivery.redeliver()
    world.wait(200)
    pr.comment("asha", "@mxnet-bot update [Bug]")
    assert pr.labels == ["pr-awaiting-response", "Bug"]
    pr.comment("asha", "@mxnet-bot update [pr-work-in-progress]")
    assert pr.labels == ["pr-work-in-progress"]
    pr.review("carla", "approved")
    assert pr.labels == ["pr-awaiting-merge"]


def test_a_status_label_that_is_removed_comes_back(world):
    pr = green(world)
    pr.remove_labels("carla", "pr-awaiting-review")
    assert pr.labels == ["pr-awaiting-review"]


def test_it_needs_neither_statuses_nor_every_webhook(make_world):
    world = make_world(repo={"status_labels": {"awaiting_review": "DOC", "awaiting_merge": "ready"}})
    pr = world.open_pr(result=None)
    world.wait(600)
    world.finish(pr, "SUCCESS")
    world.wait(310)
    assert pr.labels == ["Doc"]
    pr.review("carla", "approved", deliver=False)
    world.wait(70)
    assert pr.labels == ["ready"]


def test_a_fork_that_the_bot_never_heard_of_is_found_by_its_commit(make_world):
    world = make_world(ci=False, repo={"status_labels": True})
    pr = world.open_pr(deliver=False)
    world.repo.set_status(pr.sha, "travis", "failure")
    assert pr.labels == ["pr-work-in-progress"]


def test_it_is_off_by_default_and_leaves_closed_pull_requests_alone(make_world):
    assert make_world(statuses=True).open_pr().labels == []
    world = make_world(repo={"status_labels": True}, statuses=True)
    pr = world.open_pr(result=None)
    pr.close()
    assert [write.names for write in pr.label_log if write.login == BOT] == [("pr-awaiting-testing",)]


@pytest.mark.parametrize("heard", [True, False])
def test_a_status_may_come_before_its_push_and_its_end_may_be_missed(make_world, heard):
    world = make_world(ci=False, repo={"status_labels": True})
    pr, sha = world.open_pr(), "a" * 40
    world.repo.set_status(sha, "travis", "pending")
    pr.push(sha=sha)
    world.wait(100)
    assert pr.labels == ["pr-awaiting-testing"]
    world.repo.set_status(sha, "travis", "success", deliver=heard)
    world.wait(0 if heard else 400)
    assert pr.labels == ["pr-awaiting-review"]


def test_a_new_commit_is_not_left_awaiting_merge_while_jenkins_is_down(world):
    pr = green(world)
    pr.review("carla", "approved")
    world.jenkins.stop()
    pr.edit(title="Renamed")
    assert pr.labels == ["pr-awaiting-merge"]
    pr.push()
    assert pr.labels == ["pr-awaiting-testing"]
    pr.set_draft()
    assert pr.labels == ["pr-work-in-progress"]


def test_a_merge_conflict_and_a_build_that_was_not_built_have_failed(world):
    assert world.open_pr(result="NOT_BUILT").labels == ["pr-work-in-progress"]
    pr = green(world)
    world.wait(30)
    world.repo.listeners.clear()
    push = pr.push(deliver=False)
    world.jenkins.push_pr("apache/mxnet", pr.number, pr.sha, base=pr.base, conflict=True)
    world.wait(8)
    push.send()
    world.settle()
    assert pr.labels == ["pr-work-in-progress"]


@pytest.mark.parametrize("echo", [True, False])
def test_a_change_of_label_that_was_cut_short_is_not_taken_for_a_persons_choice(world, echo):
    pr = green(world)
    world.github.webhooks.echo = False
    fault = world.github.fail("DELETE .*/labels/", times=float("inf"))
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    labelled = next(one for one in reversed(world.github.webhooks.deliveries) if one.action == "labeled")
    world.finish(pr, "SUCCESS")
    fault.times = 0
    if echo:
        labelled.send()
    world.wait(30)
    assert pr.labels == ["pr-awaiting-review"]


@pytest.mark.parametrize("command", ["add", "update"])
@pytest.mark.parametrize("also", ["", "pr-awaiting-merge, "])
def test_only_a_committer_replaces_a_protected_status_label(make_world, command, also):
    world = make_world(repo={"status_labels": True})
    pr = world.open_pr(result="SUCCESS")
    world.wait(10)
    pr.comment("carla", "@mxnet-bot add [pr-awaiting-merge]")
    pr.comment("asha", f"@mxnet-bot {command} [{also}pr-awaiting-response, Bug]")
    world.wait(10)
    assert pr.labels == ["pr-awaiting-merge", *["Bug"] * (command == "add")]
    assert "`pr-awaiting-merge` is protected" in world.reply(pr)
    pr.comment("carla", f"@mxnet-bot {command} [pr-awaiting-response, Bug]")
    assert sorted(pr.labels) == ["Bug", "pr-awaiting-response"]
