"""A plain job's build of other code than it seems to be for excuses no failure."""

import pytest

from bot.sandbox.jenkins import Checkout
from tests.plain.staging import FIXED, MOVING, builds, say, with_plain_jobs
from tests.why.staging import fails, passes, sha, verdicts
from tests.why.test_verdicts import BROKEN, FLAKY, NEW, UNKNOWN
from tests.world import REPO

MERGE = [Checkout(REPO, "refs/pull/{PRBOT_PULL}/merge")]


@pytest.fixture
def plain(make_world, unpaced):
    return lambda **options: with_plain_jobs(make_world(start=False, jobs=()), **options)


def finish_newest(world, pr, ending):
    world.wait(10)
    builds(world, pr)[-1].finish(**ending)
    world.wait(60)


def approve_and_finish(world, pr, ending):
    world.wait(5)
    say(pr, "carla", "ok to test")
    finish_newest(world, pr, ending)


def verdict_on_a_new_failure(world, **options):
    pr = world.repo.open_pr("carla", **options)
    finish_newest(world, pr, fails())
    say(pr, "carla", "why")
    (verdict,) = verdicts(world.reply(pr))
    return verdict


@pytest.mark.parametrize(("checkouts", "verdict"), [(FIXED, FLAKY), (MOVING, UNKNOWN), (MERGE, UNKNOWN)])
def test_a_rebuild_after_a_push_proves_a_flake_only_if_it_fetched_the_old_commit(plain, checkouts, verdict):
    world = plain(checkouts=checkouts)
    other = world.repo.open_pr("noor")
    approve_and_finish(world, other, fails())
    other.push()
    approve_and_finish(world, other, passes())
    builds(world, other)[0].rebuild()
    finish_newest(world, other, passes())
    assert verdict_on_a_new_failure(world) == verdict


def test_a_failure_after_a_push_back_is_still_explained(plain):
    world = plain(checkouts=MERGE)
    pr = world.repo.open_pr("carla")
    for commit in (None, pr.sha):
        finish_newest(world, pr, passes())
        pr.push(sha=commit)
    finish_newest(world, pr, fails())
    say(pr, "carla", "why")
    assert verdicts(world.reply(pr)) == [UNKNOWN]


def test_a_pass_against_another_base_branch_proves_no_flake(plain):
    world = plain()
    other = world.repo.open_pr("noor")
    approve_and_finish(world, other, fails())
    other.retarget("v1.x")
    approve_and_finish(world, other, passes())
    assert verdict_on_a_new_failure(world) == UNKNOWN


@pytest.mark.parametrize(
    ("sha1", "verdict"), [("master", BROKEN), ("origin/pr/1/merge", NEW), ("my-feature", NEW), ("f" * 40, NEW)]
)
def test_a_base_jobs_build_counts_only_if_it_was_given_the_base_branch(plain, sha1, verdict):
    world = plain(jobs={"check": {"base_job": "shared/main-{base}"}})
    job = world.jenkins.add_job("shared/main-master", parameters={"sha1": "master"})
    job.add_build(**passes(), ago=5000)
    job.add_build(**fails(), parameters={"sha1": sha1}, ago=4000)
    assert verdict_on_a_new_failure(world) == verdict


@pytest.mark.parametrize(("base", "verdict"), [("master", BROKEN), ("v1.x", UNKNOWN)])
def test_one_base_job_stands_only_for_the_branch_that_it_checks_out(plain, base, verdict):
    world = plain(jobs={"check": {"base_job": "shared/main"}})
    job = world.jenkins.add_job("shared/main", checkouts=[Checkout(REPO, "master")])
    job.add_build(**passes(), commit=sha("older"), ago=5000)
    job.add_build(**fails(), commit=sha("newer"), ago=4000)
    assert verdict_on_a_new_failure(world, base=base) == verdict
