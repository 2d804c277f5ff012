"""Which checks of other services count for a commit, how they are listed, and posting a status."""

import pytest
import requests
from markdown_it import MarkdownIt

from bot.ci.checks import CheckState, CommitCheck
from bot.context.checks import other_checks
from bot.model import Later, Refused
from bot.replies.checks import list_other_checks
from bot.replies.text import fitted
from tests.world import BOT, FOLDER, REPO

BASICS = {"issues": "write", "pull_requests": "write", "statuses": "read"}


def started(make_world, reads):
    """A bot that can read both Checks and Actions, or only one of them."""
    world = make_world(start=False, ci=False)
    if reads == "actions":
        world.secrets["github_token"] = world.github.token(BOT, permissions=BASICS | {"actions": "read"})
    elif reads == "checks":
        world.github.fail("GET .*/actions/runs", status=403, times=1000)
    world.github.quirks.run_search_is_empty = reads == "a stale index"
    return world.start()


def states(world, pr):
    services = world.bot.services
    return sorted((one.name, one.state) for one in other_checks(services, services.github.repo(REPO), pr.sha))


def test_only_statuses_of_the_jobs_that_the_bot_reads_are_left_out(make_world):
    world = make_world(start=False, repo={"ignore_checks": ["codecov/*", "Docs", "CI / slow*"]})
    world.config["jenkins"]["public_url"] = "https://ci.example.org/jenkins"
    pr, public = world.start().open_pr(), "https://ci.example.org/jenkins"
    clang = f"job/{FOLDER}/job/clang/job/PR-1"
    own = {
        "internal": f"{world.jenkins.url}/{clang}/1/display/redirect",
        "its own root": f"https://jenkins.invalid{world.jenkins.context_path}/{clang}/1/",
        "public": f"{public}/view/all/{clang}-merge/",
        f"ci/jenkins/{FOLDER}/clang": None,
        "Codecov/patch": "https://codecov.example.org",
    }
    others = {
        "continuous-integration/jenkins/pr-merge": f"https://other.example.org/{clang}/1/",
        "continuous-integration/jenkins/pr-head": None,
        "continuous-integration/jenkins/branch": f"{public}/job/{FOLDER}/job/clang/job/feature/1/",
        f"ci/jenkins/{FOLDER}/sanity": f"{public}-two/job/{FOLDER}/job/sanity/job/PR-1/1/",
        "another job": f"{public}/job/security/job/PR-1/1/",
        "a longer name": f"{public}/job/{FOLDER}/job/clang-tidy/job/PR-1/1/",
    }
    for context, url in (own | others).items():
        world.repo.set_status(pr.sha, context, "failure", url, deliver=False)
    world.repo.workflow_run(pr.sha, "Docs").finish("failure")
    world.repo.workflow_run(pr.sha, "CI", ["slow (1)", "quick"]).finish("failure")
    assert states(world, pr) == sorted((name, "failed") for name in [*others, "quick"])


@pytest.mark.parametrize("reads", ["both", "checks", "actions", "a stale index"])
def test_the_newest_run_of_a_workflow_counts_and_one_that_awaits_approval_is_unfinished(make_world, reads):
    world = started(make_world, reads)
    pr = world.open_pr()
    world.repo.workflow_run(pr.sha, "Lint", ["lint", "lint (${{ matrix.os }})"]).finish("cancelled")
    world.repo.workflow_run(pr.sha, "Lint", ["lint"]).finish("failure")
    world.repo.workflow_run(pr.sha, "Lint", ["lint"]).finish()
    assert [state for _, state in states(world, pr)] == ["passed"]
    run = world.repo.workflow_run(pr.sha, "Tests", ["build", "test"], needs_approval=True)
    for act, expected in [
        (lambda: None, {"needs-approval"}),
        (lambda: run.report("build", "success"), {"pending"}),
        (lambda: run.report("test", "failure"), {"failed"}),
        (lambda: run.report("test", "success"), set()),
        (lambda: world.repo.workflow_run(pr.sha, "Broken", []), {"failed"}),
    ]:
        act()
        assert {state for _, state in states(world, pr)} - {"passed"} == expected


@pytest.mark.parametrize("reads", ["both", "checks"])
def test_a_job_of_the_same_name_in_another_workflow_or_event_hides_no_failure(make_world, reads):
    world = started(make_world, reads)
    pr = world.open_pr()
    runs = [
        world.repo.workflow_run(pr.sha, name, event=event)
        for name, event in (("Linux", "push"), ("Linux", "pull_request"), ("Windows", "pull_request"))
    ]
    world.wait(5)
    for run, result in zip(runs, ("failure", "failure", "success"), strict=True):
        run.finish(result)
    assert states(world, pr) == [("build", "failed"), ("build", "failed"), ("build", "passed")]


@pytest.mark.parametrize(
    ("url", "linked"),
    [
        ("https://ci.example.org/1?a=b&c=d#e", True),
        ("https://ci.example.org/x) @carla [y](https://evil.example.org <b>", True),
        ("https://ci.example.org/ok-to-test", True),
        ("https://github.com@evil.example.org/", False),
        ("javascript:alert(1)", False),
        ("https://ci.example.org/\n# Heading", False),
    ],
)
def test_the_list_is_inert(url, linked):
    text = list_other_checks([CommitCheck("` @carla\n<img> ok to test", CheckState.FAILED, url, "[x](y)")])
    text = fitted(text, ())
    html = MarkdownIt().render(text)
    assert (html.count("<a "), html.count("<li>"), html.count("<code>")) == (linked, 1, 1)
    assert not [bad for bad in ("@carla", "ok to test", "ok-to-test") if bad in text] and "<img" not in html


def test_the_list_begins_with_failures_and_has_an_end():
    checks = [CommitCheck(f"job {n}", CheckState.PENDING) for n in range(30)]
    lines = list_other_checks([*checks, CommitCheck("lint", CheckState.FAILED)]).splitlines()
    assert (lines[2], lines[-1]) == ("- ❌ `lint`: failed", "- and 21 more")
    assert list_other_checks([CommitCheck("lint", CheckState.PASSED)]) == ""


def test_statuses_are_posted_whole_and_are_not_held_to_the_hourly_pace(make_world):
    world = make_world(start=False, ci=False)
    world.config["github"]["writes_per_minute"] = 1  # Seven writes an hour.
    pr, github = world.start().open_pr(), world.bot.services.github
    repo = github.repo(REPO)
    for _ in range(9):
        github.checks.post_status(repo, pr.sha, "ci/app", "success", "🎉 " + "x" * 200, "https://ci.example.org/1")
        with pytest.raises(Later):
            github.checks.post_status(repo, pr.sha, "ci/app", "pending")
        world.jump(63)
    status = world.repo.statuses[pr.sha]["ci/app"]
    assert (status.count, status.state, status.description) == (9, "success", "x" * 139 + "…")
    assert [one.ok for one in world.github.webhooks.deliveries if one.event == "status"] == [True] * 9
    with pytest.raises(Refused):
        github.checks.post_status(repo, "f" * 40, "ci/app", "success")


def test_what_the_simulator_refuses_in_a_status(make_world):
    world = make_world(start=False, ci=False)
    pr = world.repo.open_pr("asha", deliver=False)

    def post(token=world.secrets["github_token"], **body):
        url, headers = f"{world.github.url}/repos/{REPO}/statuses/{pr.sha}", {"Authorization": f"token {token}"}
        return requests.post(url, json={"state": "success", "context": "CI"} | body, headers=headers).status_code

    for _ in range(999):
        world.repo.set_status(pr.sha, "ci", "pending", deliver=False)
    assert [post(description="x" * 141), post(description="🎉"), post(state="green")] == [422] * 3
    assert [post(world.github.token(BOT, permissions=BASICS)), post(world.github.token("tariq"))] == [403, 404]
    assert [post(description="x" * 140), post()] == [201, 422]
