"""Starting plain jobs on a push, and their commit statuses."""

import pytest

from tests.contract.openapi import request_problems, response_problems
from tests.plain.staging import MOVING, PARAMETERS, builds, end, say, state, status
from tests.world import REPO


@pytest.mark.parametrize("version", ["oldest", "newest"])
@pytest.mark.parametrize("freestyle", [True, False])
def test_a_committers_push_is_built_once_and_costs_three_statuses(plain, version, freestyle):
    world = plain(freestyle=freestyle, world={"jenkins": {"version": version}})
    pr = world.repo.open_pr("carla")
    pr.delivery.redeliver()
    (build,) = builds(world, pr)
    assert build.parameters == {"PRBOT_PULL": "1", "PRBOT_COMMIT": pr.sha, "PRBOT_REPO": REPO, "PRBOT_BASE": "master"}
    assert state(world, pr.sha) == "pending"
    world.wait(90)
    end(world, build, "SUCCESS")
    posted = status(world, pr.sha)
    assert (posted.state, posted.count) == ("success", 3)
    assert posted.target_url.endswith("/job/shared/job/check/1/")
    assert len(builds(world, pr)) == 1
    assert world.replies(pr) == []


@pytest.mark.parametrize(
    ("result", "expected"),
    [("FAILURE", "failure"), ("UNSTABLE", "failure"), ("ABORTED", "error"), ("NOT_BUILT", "error")],
)
def test_only_a_pass_is_a_success(plain, result, expected):
    world = plain()
    pr = world.repo.open_pr("carla")
    end(world, builds(world, pr)[0], result)
    assert state(world, pr.sha) == expected


def test_the_newest_build_decides_whoever_started_it(plain):
    world = plain()
    pr = world.repo.open_pr("carla")
    end(world, builds(world, pr)[0], "SUCCESS")
    world.wait(600)
    builds(world, pr)[0].rebuild("carla")
    builds(world, pr)[0].rebuild("adele")
    world.wait(30)
    assert state(world, pr.sha) == "pending"
    _, second, third = builds(world, pr)
    end(world, third, "FAILURE")
    end(world, second, "SUCCESS")
    assert state(world, pr.sha) == "failure"


def test_a_push_stops_the_older_commits_build_and_no_other_pull_requests(plain):
    world = plain()
    pr, other = world.repo.open_pr("carla"), world.repo.open_pr("carla")
    old = pr.sha
    pr.push()
    world.wait(15)
    assert [build.result for build in builds(world, pr)] == ["ABORTED", None]
    assert builds(world, other)[0].building
    assert [state(world, commit) for commit in (old, pr.sha, other.sha)] == ["error", "pending", "pending"]


def test_without_cancel_on_push_each_commit_gets_its_own_result(plain):
    world = plain(ci={"cancel_on_push": False})
    pr = world.repo.open_pr("carla")
    old = pr.sha
    pr.push()
    first, second = builds(world, pr)
    end(world, second, "FAILURE")
    end(world, first, "SUCCESS")
    assert [state(world, commit) for commit in (old, pr.sha)] == ["success", "failure"]


@pytest.mark.parametrize("checkouts", [MOVING, []])
def test_a_pass_is_no_success_if_the_head_moved_and_jenkins_does_not_show_the_commit(plain, checkouts):
    world = plain(ci={"cancel_on_push": False}, checkouts=checkouts, world={"jenkins": {"revision_delay": 20}})
    pr = world.repo.open_pr("carla")
    old = pr.sha
    world.wait(10)
    pr.push()
    world.wait(30)
    for build in builds(world, pr):
        end(world, build, "SUCCESS")
    assert [state(world, commit) for commit in (old, pr.sha)] == ["error", "success"]


def test_a_change_of_base_makes_it_pending_and_builds_again(plain):
    world = plain()
    world.repo.branches["next"] = "b" * 40
    pr = world.repo.open_pr("carla")
    end(world, builds(world, pr)[0], "SUCCESS")
    pr.retarget("next")
    assert state(world, pr.sha) == "pending"
    assert [build.parameters["PRBOT_BASE"] for build in builds(world, pr)] == ["master", "next"]
    end(world, builds(world, pr)[1], "SUCCESS")
    assert state(world, pr.sha) == "success"


def test_pull_requests_that_share_a_commit_get_the_worst_and_a_waiting_one_changes_nothing(plain):
    world = plain()
    first, second, strangers = (world.repo.open_pr(login) for login in ("carla", "carla", "sam"))
    end(world, builds(world, first)[0], "SUCCESS")
    strangers.push(sha=first.sha)
    world.wait(15)
    assert state(world, first.sha) == "success"
    second.push(sha=first.sha)
    end(world, builds(world, second)[-1], "FAILURE")
    say(first, "carla", "run ci [check]")
    end(world, builds(world, first)[-1], "SUCCESS")
    assert state(world, first.sha) == "failure"
    second.close("carla")
    world.wait(15)
    assert state(world, first.sha) == "success"


def test_a_queued_build_that_is_cancelled_does_not_stay_pending(plain):
    world = plain(freestyle=True, world={"jenkins": {"executors": 0}})
    pr = world.repo.open_pr("carla")
    say(pr, "carla", "cancel ci")
    world.wait(15)
    assert not world.plain["check"].queued
    assert state(world, pr.sha) == "error"


@pytest.mark.parametrize("freestyle", [True, False])
def test_a_build_is_followed_after_it_has_dropped_out_of_the_list(plain, freestyle):
    world = plain(freestyle=freestyle)
    pr = world.repo.open_pr("carla")
    world.wait(10)
    for _ in range(110):
        world.plain["check"].add_build("SUCCESS", parameters=PARAMETERS)
    world.wait(30)
    world.calls(world.jenkins)
    world.wait(60)
    assert "GET /job/shared/job/check/1/api/json" not in world.calls(world.jenkins)
    builds(world, pr)[0].finish("FAILURE")
    world.wait(30)
    assert state(world, pr.sha) == "failure"
    say(pr, "carla", "status")
    assert "failed" in world.reply(pr)


def test_a_lost_webhook_still_starts_the_job_but_an_idle_pull_request_stays_idle(plain):
    world = plain()
    idle = world.repo.open_pr("carla", at=world.github.clock.now() - 3 * 86400, deliver=False)
    pr = world.repo.open_pr("carla")
    world.wait(5)
    pr.push(deliver=False)
    idle.edit(title="A better title")
    idle.comment("sam", "Any news?")
    world.wait(150)
    assert [build.parameters["PRBOT_COMMIT"] for build in builds(world, pr)] == pr.shas
    assert builds(world, idle) == []


def test_skip_ci_starts_nothing_until_it_leaves_the_title(plain):
    world = plain()
    pr = world.repo.open_pr("carla", title="[skip ci] Fix a typo")
    assert (builds(world, pr), state(world, pr.sha)) == ([], None)
    pr.edit(title="Fix a typo")
    assert len(builds(world, pr)) == 1


def test_reopening_starts_what_closing_stopped(plain):
    world = plain()
    pr = world.repo.open_pr("carla")
    pr.close("carla")
    world.wait(15)
    pr.reopen("carla")
    assert [build.result for build in builds(world, pr)] == ["ABORTED", None]


def test_jobs_by_branch_label_and_command_count_only_once_started(plain):
    jobs = {"check": {}, "old": {"branches": ["v1.*"]}, "slow": {"label": "Flaky"}, "docs": {"start": "command"}}
    world = plain(jobs=jobs, world={"repo": {"status_labels": True}})
    pr = world.repo.open_pr("carla")
    end(world, builds(world, pr)[0], "SUCCESS")
    assert list(world.repo.statuses[pr.sha]) == ["ci/check"]
    assert pr.labels == ["pr-awaiting-review"]
    say(pr, "carla", "run ci [old]")
    assert "other base branches" in world.reply(pr)
    say(pr, "carla", "status")
    assert "`old`" not in world.reply(pr)
    pr.add_labels("carla", "Flaky")
    world.wait(15)
    assert state(world, pr.sha, "ci/slow") == "pending"
    assert "pr-awaiting-testing" in pr.labels
    assert [len(builds(world, pr, name)) for name in jobs] == [1, 0, 1, 0]


def test_following_costs_a_request_a_job_for_each_look_however_many_share_it(plain):
    def requests(pulls):
        world = plain()
        for _ in range(pulls):
            world.repo.open_pr("carla")
        world.wait(60)
        world.calls(world.jenkins)
        world.wait(100)
        count = len(world.calls(world.jenkins))
        world.stop()
        return count

    assert requests(12) <= requests(1) + 1 <= 13


def test_a_job_that_repositories_share_keeps_their_builds_apart(plain):
    world = plain(parameters={"PRBOT_PULL": "", "PRBOT_COMMIT": ""})
    pr = world.repo.open_pr("carla")
    foreign = world.plain["check"].trigger("carla", parameters={"PRBOT_PULL": "1", "PRBOT_COMMIT": "f" * 40})
    end(world, builds(world, pr)[0], "FAILURE")
    say(pr, "carla", "cancel ci")
    assert foreign.build.building
    end(world, foreign.build, "SUCCESS")
    assert state(world, pr.sha) == "failure"


def test_a_job_that_is_not_told_the_commit_does_not_start_and_says_why(plain):
    world = plain(parameters={"PRBOT_PULL": ""}, checkouts=[])
    pr = world.repo.open_pr("carla")
    assert state(world, pr.sha) == "error"
    assert "commit" in status(world, pr.sha).description
    say(pr, "carla", "run ci [check]")
    assert "declares no parameter for the pull request's commit" in world.reply(pr)
    assert world.plain["check"].triggers == []


@pytest.mark.parametrize("branch", ["$(reboot)", "a;b", "-rf", "x -o", "naïve", "${TOKEN}"])
def test_a_branch_name_that_a_shell_could_misread_is_not_passed(plain, branch):
    world = plain(declared={"ghprbSourceBranch": ""})
    pr = world.repo.open_pr("carla", deliver=False)
    pr.branch = branch
    pr.push()
    assert world.plain["check"].triggers == []
    assert state(world, pr.sha) == "error"


def test_a_job_that_jenkins_lacks_is_named_at_once(make_world):
    world = make_world(ci={"jobs": {"check": "shared/chekc"}})
    pr = world.open_pr("carla")
    say(pr, "carla", "run ci [check, clang]")
    assert "no job `shared/chekc`" in world.reply(pr)
    assert world.started(pr) == ["clang"]


def test_a_later_push_whose_webhook_is_lost_casts_no_doubt_on_a_success(plain):
    world = plain(checkouts=[])
    pr = world.repo.open_pr("carla")
    world.wait(10)
    end(world, builds(world, pr)[0], "SUCCESS")
    pr.push(deliver=False)
    world.wait(150)
    assert [state(world, commit) for commit in pr.shas] == ["success", "pending"]


def test_a_success_whose_answer_was_lost_outlasts_a_push_that_is_found_late(plain):
    world = plain(checkouts=[])
    pr = world.repo.open_pr("carla")
    world.wait(10)
    fault = world.github.fail(f"POST .*/statuses/{pr.sha}", when="after", times=1000)
    end(world, builds(world, pr)[0], "SUCCESS")
    pr.push(deliver=False)
    world.wait(150)
    fault.times = 0
    world.wait(60)
    assert state(world, pr.shas[0]) == "success"


@pytest.mark.parametrize("author", ["carla", "sam"])
@pytest.mark.parametrize(
    ("pushed", "shown", "expected"), [("after", True, "success"), ("during", True, "error"), ("after", False, "error")]
)
def test_githubs_record_dates_a_push_whose_webhook_is_lost_before_the_pass_is_seen(
    plain, author, pushed, shown, expected
):
    world = plain(checkouts=[])
    if not shown:
        world.github.fail("GET .*/activity", status=404, times=1000)
    pr = world.repo.open_pr(author)
    world.wait(2)
    say(pr, "carla", "ok to test")
    world.wait(10)
    world.stop()
    steps = [lambda: builds(world, pr)[0].finish("SUCCESS"), lambda: pr.push(deliver=False)]
    for step in steps if pushed == "after" else reversed(steps):
        step()
        world.jump(3)
    world.start().wait(90)
    assert [state(world, commit) for commit in pr.shas] == [expected, "pending"]
    asked = [one for one in world.github.requests if one.path.endswith("/activity") and shown]
    assert len(asked) >= shown
    assert request_problems(asked) == response_problems(asked) == []


@pytest.mark.parametrize(("branch", "expected"), [("its own", "error"), ("another", "success")])
def test_a_push_and_back_that_sends_no_webhook_is_no_success(plain, branch, expected):
    world = plain(checkouts=[])
    pr, other = world.repo.open_pr("carla"), world.repo.open_pr("carla")
    pushed = pr if branch == "its own" else other
    world.wait(10)
    pushed.push(deliver=False)
    world.jump(10)
    pushed.push(sha=pushed.shas[0], deliver=False)
    pr.comment("sam", "Nice")
    world.jump(10)
    end(world, builds(world, pr)[0], "SUCCESS")
    assert state(world, pr.sha) == expected


def test_status_says_what_to_type_where_no_job_starts_by_itself(plain):
    world = plain(jobs={"check": {}, "docs": {}}, ci={"start": "command"})
    say(pr := world.repo.open_pr("carla"), "carla", "status")
    assert world.reply(pr).startswith("To start a job, comment `@mxnet-bot run ci [check]`.")


def test_a_status_that_links_to_a_plain_job_is_not_another_services_check(plain):
    """Such as one from the job's own status step, or the bot's own under a former name."""
    world = plain(world={"repo": {"status_labels": True}})
    pr = world.repo.open_pr("carla")
    world.repo.set_status(pr.sha, "from the job", "pending", f"{world.jenkins.url}/job/shared/job/check/1/")
    end(world, builds(world, pr)[0], "SUCCESS")
    assert pr.labels == ["pr-awaiting-review"]
    say(pr, "carla", "status")
    assert "from the job" not in world.reply(pr)
    world.repo.set_status(pr.sha, "docs", "failure", f"{world.jenkins.url}/job/shared/job/docs/1/")
    assert pr.labels == ["pr-work-in-progress"]
