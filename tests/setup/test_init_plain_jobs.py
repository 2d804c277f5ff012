"""`prbot init` finds the jobs that take a pull request's number."""

from bot.setup.manifest import manifest
from bot.setup.needs import FeaturesInUse
from tests.setup.test_init import written
from tests.world import FOLDER, REPO

GHPRB = {"ghprbPullId": "", "ghprbActualCommit": "", "ghprbGhRepository": ""}
PROW = {"PULL_NUMBER": "", "PULL_PULL_SHA": "", "REPO_OWNER": "", "REPO_NAME": ""}


def test_it_takes_this_repositorys_jobs_and_holds_back_those_in_doubt(init, idle, prbot):
    add = idle.jenkins.add_job
    add("check", parameters=GHPRB, freestyle=True).add_build(parameters={"ghprbGhRepository": "Apache/MXNet"})
    add("prow/e2e", parameters=PROW).add_build(parameters={"REPO_OWNER": "apache", "REPO_NAME": "mxnet"})
    add("site", parameters=GHPRB).add_build(parameters={"ghprbGhRepository": "apache/site"})
    add("perf/bench", parameters={"PR_NUMBER": "", "GIT_SHA": "", "PRIORITY": ""})
    add("nightly", parameters={"BRANCH": "master"})
    result = init()
    ci = written().repos[REPO].ci
    assert (ci.folder, ci.named) == (FOLDER, {"check": "check", "e2e": "prow/e2e", "bench": "perf/bench"})
    assert [ci.options(name, plain=True).start for name in ("check", "e2e", "bench")] == ["push", "push", "command"]
    assert ci.options("bench", plain=True).parameters == {"PR_NUMBER": "{number}", "GIT_SHA": "{commit}"}
    assert "these jobs are for: perf/bench." in result.output and "Commit statuses: write" in result.output
    assert prbot("doctor").exit_code == 0


def test_a_job_can_be_named(init, idle):
    idle.jenkins.add_job("pulls", parameters=GHPRB)
    assert init("--job", "PULLS").exit_code == 0
    ci = written().repos[REPO].ci
    assert (ci.paths, ci.options("pulls", plain=True).start) == (["pulls"], "push")

    asked = manifest(written(), FeaturesInUse(REPO, written().repos[REPO], (), posts_statuses=True), "", "")
    assert asked["default_permissions"]["statuses"] == "write"
