"""Replies, labels and statuses agree with each other, and advise only what their reader can do."""

import pytest

from tests.plain.staging import builds, end, say, state, status
from tests.world import REPO


def answer(world, pr, login, command):
    say(pr, login, command)
    return world.reply(pr)


@pytest.mark.parametrize("how", ["not built", "not started", "another pull request"])
def test_nothing_is_called_well_while_the_bots_own_status_is_red(plain, how):
    world = plain(world={"repo": {"status_labels": True}})
    world.plain["check"].disabled = how == "not started"
    pr = world.repo.open_pr("carla")
    pr.review("adele", "approved")
    if how == "not built":
        end(world, builds(world, pr)[0], "NOT_BUILT")
    if how == "another pull request":
        end(world, builds(world, pr)[0], "SUCCESS")
        assert pr.labels == ["pr-awaiting-merge"]
        (other := world.repo.open_pr("carla", base="dev")).push(sha=pr.sha)
        end(world, builds(world, other)[-1], "FAILURE")
        assert "built for another pull request" in answer(world, pr, "carla", "status")
    world.wait(15)
    assert state(world, pr.sha) in ("error", "failure")
    assert "No job is failing" not in answer(world, pr, "carla", "why")
    assert "pr-awaiting-merge" not in pr.labels
    if how == "another pull request":
        say(other, "carla", "run ci [check]")
        end(world, builds(world, other)[-1], "SUCCESS")
        assert pr.labels == ["pr-awaiting-merge"]


@pytest.mark.parametrize("failed_before", [False, True])
def test_why_says_that_the_commit_waits_for_approval(plain, failed_before):
    world = plain()
    pr = world.repo.open_pr("sam")
    if failed_before:
        world.wait(2)
        say(pr, "carla", "ok to test")
        end(world, builds(world, pr)[0], "FAILURE")
        pr.push()
    assert "`@mxnet-bot ok to test`" in answer(world, pr, "sam", "why").replace("\u200b", "")


@pytest.mark.parametrize("command", ["why", "status"])
def test_advice_to_rerun_names_the_jobs_that_only_committers_may_start(plain, command):
    world = plain(jobs={"check": {}, "deploy": {"allow": "committer"}})
    pr = world.repo.open_pr("carla")
    end(world, builds(world, pr, "deploy")[0], "FAILURE")
    assert "Only committers may start `deploy`." in answer(world, pr, "carla", command)


@pytest.mark.parametrize("command", ["why [bench]", "status [bench]"])
def test_a_question_about_a_job_for_another_base(plain, command):
    world = plain(jobs={"check": {}, "bench": {"branches": ["release-*"]}})
    assert "for another base branch" in answer(world, world.repo.open_pr("carla"), "carla", command)


def test_a_status_stops_asking_for_approval_while_the_title_skips_ci(plain):
    world = plain()
    pr = world.repo.open_pr("sam")
    pr.edit(title="[skip ci] Mend a typo")
    assert status(world, pr.sha).description == "Waiting: the title asks to leave CI out"
    pr.edit(title="Mend a typo")
    assert status(world, pr.sha).description.startswith("Waiting for approval")


def test_ignore_checks_lets_a_job_that_had_nothing_to_build_pass(plain):
    world = plain(world={"repo": {"status_labels": True, "ignore_checks": ["ci/check"]}})
    pr = world.repo.open_pr("carla")
    end(world, builds(world, pr)[0], "NOT_BUILT")
    assert (state(world, pr.sha), pr.labels) == ("error", ["pr-awaiting-review"])


@pytest.mark.parametrize("result", ["NOT_BUILT", "SUCCESS"])
def test_a_build_that_leaves_an_error_is_shown_so_and_can_be_run_again(plain, result):
    world = plain(checkouts=[])
    pr = world.repo.open_pr("carla")
    for commit in (None, pr.sha) if result == "SUCCESS" else ():  # The pass may then be of another commit.
        world.wait(10)
        pr.push(sha=commit, deliver=False)
    world.wait(5)
    end(world, builds(world, pr)[0], result)
    assert state(world, pr.sha) == "error"
    for command in ("status", "why"):
        reply = answer(world, pr, "carla", command)
        assert "✅" not in reply and "No job is failing" not in reply
        assert "To try again, comment `@mxnet-bot run ci [check]`" in reply
    say(pr, "carla", "run ci [failed]")
    assert len(builds(world, pr)) == 2


@pytest.mark.parametrize("command", ["status", "why"])
def test_a_stranger_is_not_advised_to_start_a_job_before_the_approval(plain, command):
    world = plain(ci={"start": "command"})
    pr = world.repo.open_pr("sam")
    assert "waits for approval" in answer(world, pr, "sam", command)
    world.wait(2)
    say(pr, "carla", "ok to test")
    assert "`@mxnet-bot run ci [check]`" in answer(world, pr, "sam", command)


def test_a_job_that_was_started_on_command_must_run_again_for_a_new_base(plain):
    world = plain(world={"repo": {"status_labels": True}}, ci={"start": "command"})
    pr = world.repo.open_pr("carla")
    say(pr, "carla", "run ci [check]")
    end(world, builds(world, pr)[0], "FAILURE")
    pr.review("adele", "approved")
    pr.retarget("next")
    world.wait(60)
    assert (state(world, pr.sha), pr.labels) == ("pending", ["pr-awaiting-testing"])
    assert "must run again" in status(world, pr.sha).description


@pytest.mark.parametrize("result", ["FAILURE", None])
@pytest.mark.parametrize("command", ["status", "why"])
def test_a_stranger_who_is_back_at_an_earlier_commit_is_told_that_it_needs_approval(plain, command, result):
    world = plain()
    pr = world.repo.open_pr("sam")
    for commit in (None, pr.sha):
        world.wait(5)
        say(pr, "carla", "ok to test")
        world.wait(30)
        if result:
            end(world, builds(world, pr)[-1], result)
        pr.push(sha=commit)
    world.wait(20)
    say(pr, "sam", command)
    assert "committer must approve this commit" in world.reply(pr)


@pytest.mark.parametrize(("author", "start"), [("carla", "command"), ("sam", "push")])
def test_a_build_that_was_cancelled_in_the_queue_is_shown_so_and_can_be_run_again(plain, author, start):
    world = plain(ci={"start": start})
    world.plain["check"].hold()
    pr = world.repo.open_pr(author)
    world.wait(5)
    say(pr, "carla", "run ci [check]")
    world.wait(10)
    say(pr, "carla", "cancel ci")
    world.wait(20)
    assert state(world, pr.sha) == "error"
    for question in ("why", "status"):
        say(pr, author, question)
        assert "cancelled" in world.reply(pr)
        assert "approv" not in world.reply(pr)
        assert "No job is failing" not in world.reply(pr)
    say(pr, author, "run ci [failed]")
    assert len(world.plain["check"].queued) == 1


def test_no_invitation_to_merge_while_another_pull_request_keeps_the_status_pending(plain):
    world = plain(world={"repo": {"status_labels": True}})
    pr = world.repo.open_pr("carla")
    pr.review("adele", "approved")
    end(world, builds(world, pr)[0], "SUCCESS")
    assert pr.labels == ["pr-awaiting-merge"]
    other = world.repo.open_pr("carla", base="dev")
    other.push(sha=pr.sha)
    world.wait(30)
    assert (state(world, pr.sha), pr.labels) == ("pending", ["pr-awaiting-testing"])
    say(pr, "carla", "status")
    assert "built for another pull request" in world.reply(pr)
    end(world, builds(world, other)[-1], "SUCCESS")
    assert (state(world, pr.sha), pr.labels) == ("success", ["pr-awaiting-merge"])


def test_a_failed_job_that_is_no_longer_for_this_base_does_not_hold_the_label(plain):
    world = plain(world={"repo": {"status_labels": True}}, jobs={"check": {}, "bench": {}})
    pr = world.repo.open_pr("carla")
    end(world, builds(world, pr)[0], "SUCCESS")
    end(world, builds(world, pr, "bench")[0], "FAILURE")
    world.config["repos"][REPO]["ci"]["jobs"]["bench"]["branches"] = ["next"]
    world.reload()
    world.wait(400)
    assert pr.labels == ["pr-awaiting-review"]


def test_a_pull_requests_own_build_is_not_called_anothers(plain):
    world = plain()
    first = world.repo.open_pr("sam")
    first.close("sam")
    (pr := world.repo.open_pr("sam")).push(sha=first.sha)
    world.wait(5)
    say(pr, "carla", "ok to test")
    world.wait(60)
    say(pr, "sam", "status")
    assert "running" in world.reply(pr)
    assert "another pull request" not in world.reply(pr)
