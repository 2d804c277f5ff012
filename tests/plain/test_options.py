"""Each option of a job, and phrases, where the other files do not show them."""

import pytest

from tests.plain.staging import builds, end, say, state, status, with_plain_jobs
from tests.world import BOT


def test_a_committers_only_job_starts_with_an_approval_but_never_for_the_author(plain):
    world = plain(jobs={"check": {"allow": "committer"}, "lint": {}}, ci={"groups": {"both": ["*"]}})
    pr = world.repo.open_pr("sam")
    say(pr, "carla", "ok to test")
    for name in ("check", "lint"):
        end(world, builds(world, pr, name)[0], "FAILURE")
    say(pr, "sam", "run ci [both]")
    assert [len(builds(world, pr, name)) for name in ("check", "lint")] == [1, 2]
    assert "Only committers may start or cancel `check`" in world.reply(pr)


def test_a_committers_run_is_for_the_commit_that_they_could_see(plain):
    world = plain()
    pr = world.repo.open_pr("sam")
    world.wait(5)
    comment = pr.comment("carla", f"@{BOT} run ci [check]", deliver=False)
    world.wait(5)
    pr.push()
    comment.delivery.send()
    world.settle()
    assert builds(world, pr) == []
    assert "I did not start `check`: the base or head has moved" in world.reply(pr)


def test_an_approval_covers_no_other_pull_request_of_that_commit(plain):
    world = plain()
    approved, other = world.repo.open_pr("sam"), world.repo.open_pr("sam")
    say(approved, "carla", "ok to test")
    other.push(sha=approved.sha)
    say(other, "sam", "run ci [check]")
    assert (len(builds(world, approved)), builds(world, other)) == (1, [])


def test_the_approval_that_the_welcome_shows_works_when_it_is_pasted(plain):
    world = plain(world={"repo": {"welcome": "always"}})
    pr = world.repo.open_pr("sam")
    pr.comment("carla", world.reply(pr).split("`")[1])
    assert len(builds(world, pr)) == 1


@pytest.mark.parametrize(("start", "results"), [("jenkins", ["ABORTED", None]), ("command", [None])])
def test_a_plain_job_takes_jenkins_as_push_and_a_push_stops_only_such_a_job(plain, start, results):
    world = plain(ci={"start": start})
    pr = world.repo.open_pr("carla")
    say(pr, "carla", "run ci [check]")
    pr.push()
    assert [build.result for build in builds(world, pr)] == results


def test_a_jobs_label_is_protected_and_all_waits_for_it(plain):
    world = plain(jobs={"check": {"label": "Flaky"}, "lint": {"status": False}}, ci={"allow": "author"})
    pr = world.repo.open_pr("sam")
    say(pr, "sam", "add [Flaky]")
    say(pr, "sam", "run ci [all]")
    assert (pr.labels, builds(world, pr), world.repo.statuses.get(pr.sha)) == ([], [], None)
    say(pr, "carla", "add [Flaky]")
    assert len(builds(world, pr)) == 1


def test_a_label_starts_no_unapproved_commit_and_its_removal_withdraws_the_promise(plain):
    world = plain(jobs={"check": {"label": "Flaky"}})
    pr = world.repo.open_pr("sam")
    pr.add_labels("carla", "Flaky")
    assert "Waiting for approval" in status(world, pr.sha).description
    say(pr, "carla", "remove [Flaky]")
    assert "does not start by itself" in status(world, pr.sha).description
    say(pr, "carla", "ok to test")
    assert builds(world, pr) == []
    pr.add_labels("carla", "Flaky")
    end(world, builds(world, pr)[0], "SUCCESS")
    say(pr, "carla", "remove [Flaky]")
    assert state(world, pr.sha) == "success"


def test_statuses_are_not_held_to_the_hourly_pace_of_other_writes(make_world):
    world = make_world(start=False, jobs=())
    world.config["github"]["writes_per_minute"] = 4  # And so 25 an hour.
    names = [f"job{number}" for number in range(30)]
    with_plain_jobs(world, jobs={name: {} for name in names})
    pr = world.repo.open_pr("carla")
    world.wait(900)
    assert {state(world, pr.sha, f"ci/{name}") for name in names} == {"pending"}


def test_failed_leaves_a_build_whose_text_the_author_may_not_give(plain):
    world = plain(jobs={"check": {"arguments": ["FILTER"], "allow": "author"}}, declared={"FILTER": ""})
    pr = world.repo.open_pr("sam")
    say(pr, "carla", "run ci [check] FILTER=io")
    end(world, builds(world, pr)[1], "FAILURE")
    say(pr, "sam", "run ci [failed]")
    assert "parameters that you may not give" in world.reply(pr)
    assert len(builds(world, pr)) == 2


def test_a_phrase_that_is_handed_to_the_job_sets_no_status_and_the_longest_phrase_wins(plain):
    phrases = {"jenkins test *": "run ci [check]", "jenkins test only *": "run ci [*]"}
    world = plain(ci={"phrases": phrases, "start": "command"}, declared={"ghprbCommentBody": ""})
    pr = world.repo.open_pr("carla")
    pr.comment("carla", "jenkins test the docs")
    end(world, builds(world, pr)[0], "SUCCESS")
    assert state(world, pr.sha) is None
    pr.comment("carla", "Jenkins  test only check.")
    end(world, builds(world, pr)[1], "SUCCESS")
    assert (builds(world, pr)[1].parameters["ghprbCommentBody"], state(world, pr.sha)) == ("", "success")


def test_an_app_cannot_use_a_phrase_and_the_bot_writes_none(plain):
    ci = {"phrases": {"build it": "run ci [all]", "/test *": "run ci [*]"}, "trusted": ["helper[bot]"]}
    world = plain(ci=ci | {"start": "command"})
    pr = world.repo.open_pr("carla")
    pr.comment("helper[bot]", "build it")
    say(pr, "carla", "help")
    say(pr, "carla", "run ci [build it]")
    assert builds(world, pr) == []
    assert len(replies := world.replies(pr)) == 2
    assert not any(phrase in reply for reply in replies for phrase in ("build it", "/test"))
