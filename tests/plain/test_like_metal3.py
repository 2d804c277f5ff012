"""deploy/metal3.yml: Prow's parameters and commands, on jobs that several repositories share."""

from bot.sandbox.jenkins import Checkout
from tests.plain.examples import answer, assert_doctor_is_content, configured, entries, finish, last_reply, states

DECLARED = dict.fromkeys(
    ("PULL_NUMBER", "PULL_PULL_SHA", "PULL_BASE_REF", "PULL_BASE_SHA", "REPO_OWNER", "REPO_NAME"), ""
)
UBUNTU, CENTOS = (f"metal3-{system}-e2e-integration-test-main" for system in ("ubuntu", "centos"))
SCRIPTS = [Checkout("metal3-io/project-infra", "main")]  # A script fetches the pull request, unseen by Jenkins.


def test_two_pull_requests_with_one_number_share_a_job(make_world):
    world = configured(make_world, "metal3.yml")
    world.github.add_team("metal3-io/members", members=["mia", world.handle])
    jobs = {name: world.jenkins.add_job(name, parameters=DECLARED, checkouts=SCRIPTS) for name in entries(world)}
    assert_doctor_is_content(world)
    world.start()

    strangers, members = world.repos[0].open_pr("sam"), world.repos[1].open_pr("mia")
    assert strangers.number == members.number
    assert ["ok to test" in last_reply(world, pr) for pr in (strangers, members)] == [True, False]
    assert "needs approval" in answer(world, strangers, "sam", f"/test {UBUNTU}")
    assert "and later pushes" in answer(world, strangers, "carla", "/ok-to-test")
    assert (states(strangers), jobs[UBUNTU].builds) == ({}, [])

    strangers.comment("sam", f"/test {UBUNTU}")
    members.comment("mia", f"/test {UBUNTU}")
    first, second = jobs[UBUNTU].running
    assert first.parameters == {
        "PULL_NUMBER": "1",
        "PULL_PULL_SHA": strangers.sha,
        "PULL_BASE_REF": "main",
        "PULL_BASE_SHA": strangers.base_sha,
        "REPO_OWNER": "metal3-io",
        "REPO_NAME": "baremetal-operator",
    }
    assert second.parameters["REPO_NAME"] == "cluster-api-provider-metal3"
    assert "other base branches" in answer(
        world, members, "mia", "/test metal3-ubuntu-e2e-integration-test-release-1-8"
    )

    strangers.push()
    assert (first.result, second.building) == ("ABORTED", True)
    finish(world, "FAILURE", jobs[UBUNTU])
    assert (states(strangers), states(members)) == ({}, {UBUNTU: "failure"})
    assert "I started nothing" in answer(world, strangers, "sam", "/retest")

    strangers.comment("sam", "/test all")
    members.comment("mia", "/retest")
    finish(world, "SUCCESS", *jobs.values())
    assert (states(strangers), states(members)) == ({UBUNTU: "success", CENTOS: "success"}, {UBUNTU: "success"})
