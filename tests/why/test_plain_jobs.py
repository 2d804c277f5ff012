"""`why`, `explain: always` and `prbot flaky` on jobs that pull requests share."""

import json

import pytest

from bot.model import DAY
from bot.sandbox.jenkins import Checkout
from tests.plain.staging import builds, say, with_plain_jobs
from tests.why.staging import TEST, fails, passes, prbot, sha, verdicts
from tests.why.test_memory import remembered
from tests.why.test_verdicts import BROKEN, FLAKY, NEW, UNKNOWN
from tests.world import REPO

F, P = fails(), passes()
CHECK = {"start": "command", "base_job": "shared/check-{base}"}


class Shared:
    def __init__(self, world, jobs, ci=None, **job):
        self.world, self.ago = with_plain_jobs(world, jobs, ci, **job), DAY
        self.base_job = world.jenkins.add_job("shared/check-master", checkouts=[Checkout(REPO, "master")], **job)
        self.pr = world.repo.open_pr("asha")

    def base(self, *endings):
        for ending in endings:
            self.ago -= 60
            self.base_job.add_build(**ending, commit=sha(str(self.ago)), ago=self.ago, duration=30)

    def build(self, ending, pr=None, job="check", repo=REPO):
        pr, self.ago = pr or self.pr, self.ago - 60
        given = {"PRBOT_PULL": str(pr.number), "PRBOT_COMMIT": pr.sha, "PRBOT_REPO": repo, "PRBOT_BASE": pr.base}
        return self.world.plain[job].add_build(**ending, parameters=given, ago=self.ago, duration=30)

    def why(self):
        say(self.pr, "asha", "why")
        return self.world.reply(self.pr)


@pytest.fixture
def make(make_world):
    def make(jobs=None, ci=None, repo=None, **job):
        return Shared(make_world(jobs=(), start=False, private=True, repo=repo), jobs or {"check": CHECK}, ci, **job)

    return make


@pytest.mark.parametrize(("base", "verdict"), [([P], NEW), ([P, F], BROKEN), ([F, P, F, P], FLAKY), ([], UNKNOWN)])
def test_a_failure_is_compared_with_the_base_job(make, base, verdict):
    shared = make()
    shared.base(*base)
    shared.build(F)
    assert verdicts(shared.why()) == [verdict]


@pytest.mark.parametrize(("repo", "verdict"), [(REPO, FLAKY), ("apache/other", UNKNOWN)])
def test_without_a_base_job_this_repositorys_other_pull_requests_are_the_evidence(make, repo, verdict):
    shared = make({"check": {"start": "command"}})
    other = shared.world.repo.open_pr("noor")
    shared.build(F, other, repo=repo)
    shared.build(P, other, repo=repo)
    shared.build(F)
    reply = shared.why()
    assert (verdicts(reply), "one commit of PR 2" in reply) == ([verdict], verdict == FLAKY)


def test_a_base_job_that_builds_another_repository_is_no_evidence(make):
    shared = make()
    shared.base_job.delete()
    shared.base_job = shared.world.jenkins.add_job(
        "shared/check-master", checkouts=[Checkout("apache/other", "master")]
    )
    shared.base(F)
    shared.build(F)
    assert verdicts(shared.why()) == [UNKNOWN]


def test_a_job_for_another_base_branch_and_one_that_nobody_started_are_left_out(make):
    shared = make({"check": CHECK, "old": {"start": "command", "branches": ["v1.x"]}, "bench": {"start": "command"}})
    shared.base(P)
    shared.build(F)
    shared.build(F, job="old")
    reply = shared.why()
    assert (verdicts(reply), "`old`" in reply, "Other jobs" in reply) == ([NEW], False, False)
    failures = json.loads(prbot(shared.world, "why", f"{REPO}#1", "--json").stdout)["failures"]
    assert [one["job"] for one in failures] == ["check"]


def test_flaky_ranks_the_base_jobs_tests(make):
    shared = make({"check": CHECK, "bench": {"start": "command"}}, {"remember_days": 90})
    shared.base(F, P, F, P)
    shared.world.stop()
    found = json.loads(prbot(shared.world, "flaky", REPO, "--json").stdout)
    assert [(one["job"], one["test"], one["history"]) for one in found["tests"]] == [("check", TEST, "F.F.")]


@pytest.mark.parametrize(("days", "noted_unasked"), [(90, 114), (0, 0)])
def test_it_goes_back_past_the_hundred_builds_that_jenkins_lists(make, unpaced, days, noted_unasked):
    shared = make(ci={"remember_days": days})
    other = shared.world.repo.open_pr("noor")
    shared.build(F, other)
    shared.build(P, other)
    busy = shared.world.repo.open_pr("busy")
    for _ in range(112):
        shared.build({"result": "SUCCESS"}, busy)
    shared.world.wait(60)
    assert len(remembered(shared.world)) == noted_unasked
    shared.build(F)
    assert verdicts(shared.why()) == [FLAKY]


def test_a_matrix_job_is_explained_unasked_by_its_configurations(make):
    shared = make(
        {"check": {"base_job": CHECK["base_job"], "allow": "author"}},
        repo={"explain": "always"},
        axes={"os": ["linux", "mac"]},
    )
    world = shared.world
    shared.base_job.trigger()
    world.wait(1)
    [on_base] = shared.base_job.builds
    for name in ("os=linux", "os=mac"):
        on_base.configuration(name).finish(**P)
    world.wait(5)
    [build] = builds(world, shared.pr)
    build.configuration("os=linux").finish(**P)
    build.configuration("os=mac").finish(**F)
    world.wait(45)
    [reply] = world.replies(shared.pr)
    assert (verdicts(reply), TEST in reply, "os=mac" in reply) == ([NEW], True, True)
