"""What a plain job is passed, and whose its builds are."""

import pytest

from bot.ci.parameters import UNASKED
from bot.sandbox.jenkins import Parameter
from tests.plain.staging import PARAMETERS, builds, end, say, state, status
from tests.world import REPO


def test_every_name_of_prbot_ghprb_and_prow_is_filled_in(plain):
    world = plain(parameters=dict.fromkeys(UNASKED, "default"))
    pr = world.repo.open_pr("sam")
    say(pr, "carla", "run ci [check]")
    passed = dict(builds(world, pr)[0].parameters)
    assert passed.pop("PRBOT_ID") != "default"
    assert passed.pop("ghprbPullLink").endswith(f"/{REPO}/pull/1")
    assert passed == {
        **dict.fromkeys(("PRBOT_PULL", "ghprbPullId", "PULL_NUMBER"), "1"),
        **dict.fromkeys(("PRBOT_COMMIT", "ghprbActualCommit", "sha1", "PULL_PULL_SHA"), pr.sha),
        **dict.fromkeys(("PRBOT_BASE", "ghprbTargetBranch", "PULL_BASE_REF"), "master"),
        **dict.fromkeys(("PRBOT_REPO", "ghprbGhRepository"), REPO),
        "ghprbSourceBranch": pr.branch,
        "ghprbPullAuthorLogin": "sam",
        "ghprbTriggerAuthorLogin": "carla",
        "ghprbCommentBody": "",
        "PULL_BASE_SHA": pr.base_sha,
        "REPO_OWNER": "apache",
        "REPO_NAME": "mxnet",
    }


def test_configured_parameters_win_and_each_request_has_its_own_id(plain):
    templates = {"WHAT": "{repo}#{number}", "SHA": "{commit}", "sha1": "origin/pr/{number}/merge", "RUN": "{id}"}
    templates |= {"INTO": "origin/{base}", "MODE": "quick"}
    world = plain(jobs={"check": {"parameters": templates}}, parameters=dict.fromkeys(templates, ""), checkouts=[])
    pr = world.repo.open_pr("carla")
    end(world, world.plain["check"].builds[0], "FAILURE")
    say(pr, "carla", "run ci [failed]")
    first, second = (dict(build.parameters) for build in world.plain["check"].builds)
    assert first.pop("RUN") != second.pop("RUN")
    expected = {"WHAT": f"{REPO}#1", "SHA": pr.sha, "sha1": "origin/pr/1/merge", "INTO": "origin/master"}
    assert first == second == expected | {"MODE": "quick"}
    end(world, world.plain["check"].builds[1], "SUCCESS")
    assert state(world, pr.sha) == "success"


@pytest.mark.parametrize("declared", [{}, {"sha1": ""}])
def test_a_job_that_is_not_told_the_number_does_not_start(plain, declared):
    world = plain(parameters=declared, checkouts=[], freestyle=True)
    pr = world.repo.open_pr("carla")
    say(pr, "carla", "run ci [check]")
    assert "declares no parameter for the pull request's number" in world.reply(pr)
    assert "declares no parameter" in status(world, pr.sha).description
    assert world.plain["check"].triggers == []


def test_an_unsafe_branch_stops_only_the_jobs_that_are_passed_it_and_a_login_always_passes(plain):
    world = plain(jobs={"check": {}, "lint": {}}, ci={"trusted": ["renovate[bot]"]})
    world.plain["lint"].parameters = {"PRBOT_PULL": "", "PRBOT_COMMIT": "", "ghprbPullAuthorLogin": ""}
    world.repo.branches["next;id"] = "b" * 40
    pr = world.repo.open_pr("renovate[bot]", fork=False, base="next;id")
    assert builds(world, pr, "lint")[0].parameters["ghprbPullAuthorLogin"] == "renovate[bot]"
    assert world.plain["check"].triggers == []
    assert "not safe" in status(world, pr.sha).description


def test_a_build_of_the_same_number_and_commit_for_another_repository_is_left_alone(plain):
    world = plain(ci={"start": "command"})
    pr = world.repo.open_pr("carla")
    theirs = PARAMETERS | {"PRBOT_PULL": "1", "PRBOT_COMMIT": pr.sha, "PRBOT_REPO": "apache/other"}
    foreign = world.plain["check"].trigger("carla", parameters=theirs).build
    say(pr, "carla", "status")
    assert "not built yet" in world.reply(pr)
    say(pr, "carla", "run ci [check]")
    say(pr, "carla", "cancel ci")
    assert [build.building for build in builds(world, pr)] == [True, False]
    end(world, foreign, "SUCCESS")
    assert state(world, pr.sha) == "error"


def test_a_matrix_job_is_a_plain_job(plain):
    world = plain(axes={"os": ["linux", "mac"]})
    pr = world.repo.open_pr("carla")
    (build,) = builds(world, pr)
    build.configuration("os=linux").finish("SUCCESS")
    world.wait(15)
    assert state(world, pr.sha) == "pending"
    end(world, build.configuration("os=mac"), "FAILURE")
    assert state(world, pr.sha) == "failure"


def test_a_failed_build_that_a_person_gave_a_password_is_not_repeated_with_the_default(plain):
    world = plain(declared={"KEY": Parameter("Password", "usual")})
    pr = world.repo.open_pr("carla")
    end(world, builds(world, pr)[0], "FAILURE")
    say(pr, "carla", "run ci [failed]")
    end(world, builds(world, pr)[1], "FAILURE")
    by_hand = world.plain["check"].trigger("carla", parameters=builds(world, pr)[0].parameters | {"KEY": "special"})
    end(world, by_hand.build, "FAILURE")
    say(pr, "carla", "run ci [failed]")
    assert len(builds(world, pr)) == 3
    assert "such as a password" in world.reply(pr)


@pytest.mark.parametrize(
    ("sha1", "expected"), [("master", "failure"), ("origin/pr/1/merge", "success"), ("", "success")]
)
def test_a_rebuild_counts_unless_it_is_given_other_code(plain, sha1, expected):
    world = plain(declared={"sha1": ""})
    pr = world.repo.open_pr("carla")
    end(world, first := builds(world, pr)[0], "FAILURE")
    world.plain["check"].trigger(parameters=first.parameters | {"sha1": sha1})
    world.wait(60)
    end(world, builds(world, pr)[1], "SUCCESS")
    assert state(world, pr.sha) == expected
    say(pr, "carla", "status")
    assert ("passed" in world.reply(pr)) == (expected == "success")
