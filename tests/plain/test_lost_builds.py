"""A status ends at the newest build's result, even where Jenkins or the configuration loses sight of that build."""

import pytest

from tests.plain.staging import FIXED, PARAMETERS, builds, end, say, state, status
from tests.world import REPO


def passed_once(plain, **options):
    world = plain(**options)
    pr = world.repo.open_pr("carla")
    end(world, builds(world, pr)[0], "SUCCESS")
    world.wait(60)
    return world, pr


def make_again(world):
    world.plain["check"].delete()
    world.plain["check"] = job = world.jenkins.add_job("shared/check", parameters=PARAMETERS, checkouts=FIXED)
    return job


def test_a_job_that_is_made_again_does_not_inherit_the_success_of_a_build_with_the_same_number(plain):
    world, pr = passed_once(plain)
    parameters = builds(world, pr)[0].parameters
    make_again(world).add_build("FAILURE", parameters=parameters, duration=1)
    world.wait(30)
    assert state(world, pr.sha) == "failure"


def test_another_pull_requests_build_is_not_taken_for_one_with_the_same_number(plain):
    world = plain()
    pr = world.repo.open_pr("sam")
    say(pr, "carla", "ok to test")
    world.wait(10)
    theirs = builds(world, pr)[0].parameters | {"PRBOT_PULL": "7", "PRBOT_COMMIT": "f" * 40}
    make_again(world).add_build("SUCCESS", parameters=theirs, duration=1)
    world.wait(60)
    assert "no longer has this build" in world.reply(pr)
    assert state(world, pr.sha) == "error"


def test_a_deleted_job_leaves_no_status_pending(plain):
    world = plain()
    pr = world.repo.open_pr("carla")
    world.wait(10)
    world.plain["check"].delete()
    world.wait(60)
    assert state(world, pr.sha) == "error"


def test_a_job_that_becomes_a_multibranch_project_leaves_no_status_pending(plain):
    world = plain()
    pr = world.repo.open_pr("carla")
    world.wait(5)
    world.plain["check"].delete()
    world.jenkins.add_project("shared/check", repo=REPO)
    world.reload()
    world.wait(60)
    assert state(world, pr.sha) == "error"


def test_a_job_that_is_hidden_for_a_while_still_gets_its_result(plain):
    world = plain()
    pr = world.repo.open_pr("carla")
    world.wait(10)
    folder = world.jenkins.item("shared")
    job = folder.children.pop("check")
    world.wait(60)
    folder.children["check"] = job
    end(world, builds(world, pr)[0], "SUCCESS")
    world.wait(30)
    assert state(world, pr.sha) == "success"


@pytest.mark.parametrize("by", ["the bot", "a person"])
def test_an_older_pass_does_not_stand_in_for_a_discarded_build(plain, by):
    world, pr = passed_once(plain)
    say(pr, "carla", "run ci [check]") if by == "the bot" else builds(world, pr)[0].rebuild("carla")
    world.wait(30)
    (rerun := builds(world, pr)[1]).finish("FAILURE")
    rerun.discard()
    world.wait(60)
    assert state(world, pr.sha) == "error"
    world.jump(3 * 86400)
    pr.edit(title="A better title")
    builds(world, pr)[0].job.add_build(parameters=rerun.parameters | {"PRBOT_COMMIT": "e" * 40})
    world.wait(60)
    assert state(world, pr.sha) == "error"


def test_status_and_the_label_do_not_fall_back_on_an_older_pass_either(plain):
    world, pr = passed_once(plain, world={"repo": {"status_labels": True}})
    assert pr.labels == ["pr-awaiting-review"]
    say(pr, "carla", "run ci [check]")
    world.wait(30)
    (rerun := builds(world, pr)[1]).finish("FAILURE")
    rerun.discard()
    world.wait(60)
    say(pr, "carla", "status")
    assert "no longer has this build" in world.reply(pr)
    assert "passed" not in world.reply(pr)
    assert pr.labels == ["pr-awaiting-testing"]
    say(pr, "carla", "run ci [failed]")
    world.wait(10)
    end(world, builds(world, pr)[1], "SUCCESS")
    assert (pr.labels, state(world, pr.sha)) == (["pr-awaiting-review"], "success")


def test_a_build_that_left_the_list_before_it_was_ever_seen_still_decides(plain):
    world, pr = passed_once(plain, freestyle=True)
    world.plain["check"].hold()
    say(pr, "carla", "run ci [check]")
    world.wait(5)
    world.stop()
    world.plain["check"].release()
    builds(world, pr)[1].finish("FAILURE")
    for _ in range(101):
        world.plain["check"].add_build(parameters=PARAMETERS)
    world.start().wait(30)
    assert state(world, pr.sha) == "failure"


def test_a_crash_that_gives_a_queue_id_to_another_pull_request_ends_in_an_error(plain):
    world = plain(freestyle=True, world={"jenkins": {"executors": 0}})
    pr = world.repo.open_pr("carla")
    world.jenkins.restart(crash=True)
    world.jenkins.executors = None
    other = world.repo.open_pr("carla")
    assert builds(world, other)[0].queue_id == world.plain["check"].triggers[0].queue_id
    end(world, builds(world, other)[0], "SUCCESS")
    world.wait(60)
    assert [state(world, one.sha) for one in (pr, other)] == ["error", "success"]


def test_a_pull_request_that_waits_at_a_commit_does_not_hide_anothers_build_of_it(plain):
    world = plain(ci={"cancel_on_push": False})
    pr, strangers = world.repo.open_pr("carla"), world.repo.open_pr("sam")
    shared = pr.sha
    strangers.push(sha=shared)
    world.wait(10)
    pr.push()
    end(world, builds(world, pr)[0], "FAILURE")
    assert state(world, shared) == "failure"


def test_jobs_that_share_a_status_and_a_branch_get_the_worst(plain):
    world = plain(
        jobs={"check": {"status": "CI", "branches": ["m*"]}, "more": {"status": "CI", "branches": ["master"]}}
    )
    pr = world.repo.open_pr("carla")
    end(world, builds(world, pr)[0], "SUCCESS")
    assert state(world, pr.sha, "CI") == "pending"
    end(world, builds(world, pr, "more")[0], "FAILURE")
    assert state(world, pr.sha, "CI") == "failure"


@pytest.mark.parametrize(("change", "expected"), [("renamed", "failure"), ("off", "failure"), ("removed", "error")])
def test_a_new_configuration_leaves_no_status_pending(plain, change, expected):
    world = plain(jobs={"check": {}, "other": {}})
    pr = world.repo.open_pr("carla")
    world.wait(10)
    jobs = world.config["repos"][REPO]["ci"]["jobs"]
    if change == "removed":
        del jobs["check"]
    else:
        jobs["check"]["status"] = change == "renamed" and "Checks"
    world.reload()
    end(world, builds(world, pr)[0], "FAILURE")
    world.wait(30)
    assert state(world, pr.sha) == expected
    assert bool(status(world, pr.sha, "Checks")) == (change == "renamed")


@pytest.mark.parametrize("change", ["job", "status", "off"])
def test_a_red_status_follows_its_job_through_a_new_name(plain, change):
    world = plain(world={"repo": {"status_labels": True}})
    pr = world.repo.open_pr("carla")
    end(world, builds(world, pr)[0], "FAILURE")
    jobs = world.config["repos"][REPO]["ci"]["jobs"]
    if change == "job":
        jobs["unit"] = jobs.pop("check")
    else:
        jobs["check"]["status"] = change == "status" and "Unit"
    world.reload()
    say(pr, "carla", "run ci [all]")
    end(world, builds(world, pr)[1], "SUCCESS")
    assert (state(world, pr.sha), pr.labels) == ("success", ["pr-awaiting-review"])


def test_a_status_that_github_refuses_is_posted_once_it_is_allowed(plain):
    world = plain()
    pr = world.repo.open_pr("carla")
    world.wait(10)
    world.github.fail("POST .*/statuses/", status=403, times=1000)
    end(world, builds(world, pr)[0], "FAILURE")
    world.wait(300)
    world.github.faults.clear()
    world.wait(300)
    assert state(world, pr.sha) == "failure"
    assert [entry.command for entry in world.bot.store.history.latest(20)].count("(commit status)") == 1


def test_going_over_to_a_multibranch_project_leaves_no_status_pending(plain):
    world = plain()
    pr = world.repo.open_pr("carla")
    world.wait(10)
    world.jenkins.add_project("app", repo=REPO)
    world.config["repos"][REPO]["ci"] = {"project": "app"}
    world.reload()
    world.wait(60)
    assert state(world, pr.sha) == "error"


@pytest.mark.parametrize("when", ["before", "after"])
def test_lost_answers_to_a_trigger_and_to_each_status_change_nothing(plain, when):
    world = plain()
    world.jenkins.fail("POST .*/buildWithParameters", when=when)
    world.github.fail("POST .*/statuses/", when=when)
    pr = world.repo.open_pr("carla")
    world.wait(20)
    (build,) = builds(world, pr)
    assert state(world, pr.sha) == "pending"
    world.github.fail("POST .*/statuses/", when=when)
    end(world, build, "FAILURE")
    assert state(world, pr.sha) == "failure"


def test_a_live_reply_follows_its_build_through_a_new_name(plain):
    world = plain()
    pr = world.repo.open_pr("sam")
    say(pr, "carla", "ok to test")
    world.wait(20)
    jobs = world.config["repos"][REPO]["ci"]["jobs"]
    jobs["unit"] = jobs.pop("check")
    world.reload()
    world.wait(60)
    end(world, builds(world, pr)[0], "SUCCESS")
    assert "[`unit`]" in world.reply(pr)
    assert "passed" in world.reply(pr)
