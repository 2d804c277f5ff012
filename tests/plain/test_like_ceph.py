"""deploy/ceph.yml: freestyle jobs that ghprb used to start, and that check out GitHub's moving merge ref."""

import json
import re

import pytest

from bot.sandbox.jenkins import Checkout
from tests.plain.examples import (
    answer,
    assert_doctor_is_content,
    configured,
    entries,
    finish,
    last_reply,
    run,
    running,
    states,
)

DECLARED = dict.fromkeys(("ghprbPullId", "ghprbActualCommit", "ghprbTargetBranch", "ghprbGhRepository"), "")
ON_MAIN = {"make-check", "make-check-arm64", "signed", "docs", "api"}
STATUSES = ("make check", "make check (arm64)", "Signed-off-by", "Docs: build check", "ceph API tests")


@pytest.fixture
def world(make_world):
    """`mia` is a member of the organization, and has no write access."""
    world = configured(make_world, "ceph.yml", labels=["dashboard"], jenkins={"quiet_period": 5})
    (world.repo,) = world.repos
    world.repo.branches["squid"] = "b" * 40
    world.github.add_team("ceph/members", members=["mia", world.handle])
    world.plain = {
        name: world.jenkins.add_job(
            entry["job"],
            freestyle=True,
            concurrency="allow",
            parameters=DECLARED | {"DISTRO_BASE": "jammy"},
            checkouts=[Checkout("ceph/ceph", "refs/pull/{ghprbPullId}/merge")],
        )
        for name, entry in entries(world).items()
    }
    return world


def test_doctor_asks_for_the_parameter_that_ghprb_passed_undeclared(world):
    assert_doctor_is_content(world)
    world.plain["make-check"].parameters = {"ghprbPullId": "", "DISTRO_BASE": "jammy"}
    result = run(world, "doctor")
    assert result.exit_code == 1
    assert "- string: {name: ghprbActualCommit, default: ''}" in result.output


def test_a_members_pull_request_from_opening_to_merging(world):
    jobs = world.start().plain
    pr = world.repo.open_pr("mia")
    assert "CI starts by itself" in last_reply(world, pr)
    world.wait(10)
    assert running(jobs) == ON_MAIN
    assert states(pr) == dict.fromkeys(STATUSES, "pending")

    finish(world, "FAILURE", jobs["make-check"])
    finish(world, "SUCCESS", *jobs.values())
    assert states(pr) == dict.fromkeys(STATUSES, "success") | {"make check": "failure"}
    assert "`make-check`" in answer(world, pr, "mia", "That one is flaky.\n\njenkins test make check")
    world.wait(10)
    assert running(jobs) == {"make-check"}
    finish(world, "SUCCESS", jobs["make-check"])
    assert "passed" in last_reply(world, pr)

    pr.add_labels("carla", "dashboard")
    pr.comment("mia", "jenkins test make check arm64\njenkins test classic perf")
    world.wait(10)
    assert running(jobs) == {"dashboard", "make-check-arm64", "classic-perf"}
    replaced = pr.sha
    pr.push()
    world.wait(30)
    assert states(pr, replaced)["ceph dashboard tests"] == "error"
    finish(world, "SUCCESS", *jobs.values())
    assert states(pr) == dict.fromkeys((*STATUSES, "ceph dashboard tests"), "success")

    triggers = sum(len(job.triggers) for job in jobs.values())
    pr.merge("carla")
    world.wait(60)
    assert sum(len(job.triggers) for job in jobs.values()) == triggers


def test_a_strangers_pull_request_waits_at_each_push(world):
    world.config["repos"]["ceph/ceph"]["status_labels"] = True
    jobs = world.start().plain
    pr = world.repo.open_pr("sam")
    assert "CI waits for a committer" in last_reply(world, pr)
    assert "needs approval" in answer(world, pr, "sam", "jenkins test make check")
    assert "only committers" in answer(world, pr, "mia", "ok to test")
    assert "author, trusted contributors and committers" in answer(world, pr, "passer-by", "jenkins test api")
    report = answer(world, pr, "sam", "@ceph-bot status")
    (waiting,) = (line for line in report.splitlines() if "a committer must approve" in line)
    assert set(re.findall("`(.*?)`", waiting)) == ON_MAIN
    assert "(it starts on command)" in report and "(it starts with the label `dashboard`)" in report
    world.wait(30)
    assert (running(jobs), states(pr), pr.labels) == (
        set(),
        dict.fromkeys(STATUSES, "pending"),
        ["pr-awaiting-testing"],
    )

    assert f"Approved `{pr.sha[:7]}`" in answer(world, pr, "carla", "ok to test")
    world.wait(30)
    assert running(jobs) == ON_MAIN
    assert pr.repo.statuses[pr.sha]["make check"].description == "Queued or running"
    finish(world, "SUCCESS", *jobs.values())
    assert (states(pr), pr.labels) == (dict.fromkeys(STATUSES, "success"), ["pr-awaiting-review"])
    assert {status.count for status in pr.repo.statuses[pr.sha].values()} == {3}

    pr.comment("sam", "jenkins retest this please")
    world.wait(10)
    assert running(jobs) == ON_MAIN
    pr.push()
    world.wait(30)
    assert (running(jobs), states(pr)) == (set(), dict.fromkeys(STATUSES, "pending"))

    rows = json.loads(run(world, "history", f"ceph/ceph#{pr.number}", "--json").stdout)
    approvals = [(row["login"], row["outcome"]) for row in rows if row["command"] == "ok to test"]
    assert approvals == [("mia", "refused"), ("carla", "done")]


def test_a_backport_gets_its_branchs_jobs_and_hears_of_no_others(world):
    jobs = world.start().plain
    pr = world.repo.open_pr("mia", base="squid")
    world.wait(10)
    assert running(jobs) == {"make-check", "signed", "docs", "api-squid"}
    finish(world, "FAILURE", *jobs.values())
    pr.comment("mia", "jenkins test api")
    finish(world, "SUCCESS", jobs["api-squid"])
    finish(world, "SUCCESS", jobs["api-squid"])
    assert states(pr)["ceph API tests"] == "success"
    for text in ("@ceph-bot help", "@ceph-bot status", "jenkins test windows", "@ceph-bot run ci"):
        pr.comment("mia", text)
    for reply in pr.comments_by(world.handle):
        assert "`api`" not in reply.body and "`make-check-arm64`" not in reply.body
    assert "`jenkins test *`: `run ci [*]`" in answer(world, pr, "mia", "@ceph-bot help")


def test_a_status_of_the_former_base_is_pending_and_promises_no_build(world):
    jobs = world.start().plain
    pr = world.repo.open_pr("mia")
    world.wait(10)
    finish(world, "SUCCESS", *jobs.values())
    pr.retarget("squid")
    world.wait(10)
    finish(world, "SUCCESS", *jobs.values())
    assert states(pr) == dict.fromkeys(STATUSES, "success") | {"make check (arm64)": "pending"}
    assert "does not start by itself" in pr.repo.statuses[pr.sha]["make check (arm64)"].description


def test_a_job_that_moves_from_ghprb_leaves_open_pull_requests_as_they_are_until_asked(world):
    ci = world.config["repos"]["ceph/ceph"]["ci"]
    earlier = world.repo.open_pr("mia", at=world.github.clock.now() - 3 * 86400, deliver=False)
    world.config["repos"]["ceph/ceph"]["ci"] = {"trusted": ci["trusted"], "jobs": {"docs": ci["jobs"]["docs"]}}
    jobs = world.start().plain
    meanwhile = world.repo.open_pr("mia")
    for pr in (earlier, meanwhile):
        world.repo.set_status(pr.sha, "make check", "failure")  # As ghprb left it.
    world.wait(60)

    world.config["repos"]["ceph/ceph"]["ci"] = ci
    world.restart()
    for pr in (earlier, meanwhile):
        pr.edit(title="A better title")
    world.wait(120)
    assert jobs["make-check"].triggers == []
    assert (states(earlier), states(meanwhile)["make check"]) == ({"make check": "failure"}, "failure")

    earlier.comment("mia", "jenkins test make check")
    meanwhile.push()
    world.wait(10)
    finish(world, "SUCCESS", jobs["make-check"])
    assert (states(earlier), states(meanwhile)["make check"]) == ({"make check": "success"}, "success")
