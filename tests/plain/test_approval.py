"""No build of a commit that needs approval starts without it."""

import pytest

from bot.features.builds.start import Starter
from bot.model import LeaseLost
from tests.plain.staging import MOVING, builds, end, say, state, status
from tests.process import until
from tests.world import REPO


def test_a_strangers_pull_request_waits_for_each_commits_approval(plain):
    world = plain()
    pr = world.repo.open_pr("sam")
    assert "approval" in status(world, pr.sha).description
    for login, command in [("sam", "run ci [check]"), ("sam", "ok to test"), ("tariq", "ok to test")]:
        say(pr, login, command)
    assert builds(world, pr) == []
    say(pr, "carla", "ok to test")
    world.wait(60)
    end(world, builds(world, pr)[0], "FAILURE")
    assert status(world, pr.sha).count == 3
    assert "failed" in world.reply(pr)
    say(pr, "sam", "run ci [failed]")
    end(world, builds(world, pr)[1], "SUCCESS")
    assert state(world, pr.sha) == "success"
    pr.push()
    say(pr, "sam", "run ci [failed]")
    assert "needs approval" in world.reply(pr)
    assert (len(builds(world, pr)), state(world, pr.sha)) == (2, "pending")


def test_an_approval_is_for_the_commit_that_its_writer_could_see(plain):
    world = plain()
    pr = world.repo.open_pr("sam")
    world.wait(5)
    comment = pr.comment("carla", "@mxnet-bot ok to test", deliver=False)
    world.wait(5)
    pr.push()
    comment.delivery.send()
    world.settle()
    assert builds(world, pr) == []
    assert "has moved" in world.reply(pr)


@pytest.mark.parametrize("approval", ["commit", "pull-request"])
def test_what_an_approval_outlasts(plain, approval):
    world = plain(ci={"approval": approval})
    world.repo.branches["next"] = "b" * 40
    pr = world.repo.open_pr("sam")
    say(pr, "carla", "ok to test")
    pr.push()
    assert len(builds(world, pr)) == (2 if approval == "pull-request" else 1)
    world.wait(5)
    pr.retarget("next")
    say(pr, "sam", "run ci [check]")
    assert "next" not in [build.parameters["PRBOT_BASE"] for build in builds(world, pr)]


def test_a_committers_run_lets_the_author_repeat_that_job_on_that_commit(plain):
    world = plain(jobs={"check": {}, "gpu": {}})
    pr = world.repo.open_pr("sam")
    say(pr, "carla", "run ci [check]")
    end(world, builds(world, pr)[0], "FAILURE")
    say(pr, "sam", "run ci [all]")
    assert [len(builds(world, pr, name)) for name in ("check", "gpu")] == [2, 0]
    assert "did not start `gpu`" in world.reply(pr)


@pytest.mark.parametrize("webhook", [True, False])
@pytest.mark.parametrize("phase", ["queued", "fetching", "fetched"])
def test_an_unapproved_push_stops_whatever_might_fetch_it(plain, phase, webhook):
    jenkins = {"executors": 0} if phase == "queued" else {"revision_delay": 1000 * (phase == "fetching")}
    world = plain(ci={"cancel_on_push": False}, checkouts=MOVING, freestyle=True, world={"jenkins": jenkins})
    pr = world.repo.open_pr("sam")
    say(pr, "carla", "ok to test")
    world.wait(5)
    pr.push(deliver=webhook)
    world.wait(2 if webhook else 90)
    assert not world.plain["check"].queued
    assert [build.building for build in builds(world, pr)] == {"queued": [], "fetching": [False], "fetched": [True]}[
        phase
    ]


def test_who_is_trusted(plain):
    world = plain(ci={"trusted": ["noor", "apache/regulars", "renovate[bot]"]})
    world.github.add_team("apache/regulars", members=["omar"], pending=["pia"])
    started = {login: bool(builds(world, world.repo.open_pr(login))) for login in ("noor", "omar", "pia", "sam")}
    assert started == {"noor": True, "omar": True, "pia": False, "sam": False}
    assert builds(world, world.repo.open_pr("renovate[bot]", fork=False))


def test_every_member_of_an_organization_can_be_trusted(plain):
    world = plain(ci={"trusted": ["apache/*"]})
    world.github.add_team("apache/anyone", members=["omar"])
    assert [bool(builds(world, world.repo.open_pr(login))) for login in ("omar", "sam")] == [True, False]


def test_trust_does_not_cover_someone_elses_fork(plain):
    world = plain()
    theirs = world.repo.open_pr("sam")
    pr = world.repo.open_pr("carla", deliver=False)
    pr.head_repo = theirs.head_repo
    pr.push()
    assert builds(world, pr) == []


def test_the_trusted_may_do_what_the_author_may_and_no_more(plain):
    world = plain(ci={"trusted": ["noor", "helper[bot]"]})
    pr = world.repo.open_pr("sam")
    for command in ("ok to test", "run ci [check]", "add [Bug]"):
        say(pr, "noor", command)
    assert (builds(world, pr), pr.labels) == ([], [])
    say(pr, "carla", "ok to test")
    end(world, builds(world, pr)[0], "FAILURE")
    say(pr, "noor", "run ci [failed]")
    end(world, builds(world, pr)[1], "FAILURE")
    pr.comment("helper[bot]", "Someone wrote: @mxnet-bot run ci [failed]")
    say(pr, "other[bot]", "run ci [failed]")
    assert len(builds(world, pr)) == 2
    say(pr, "helper[bot]", "run ci [failed]")
    assert len(builds(world, pr)) == 3


def test_a_strangers_pushes_count_towards_their_cap(plain):
    world = plain(jobs={f"job{number}": {"status": False} for number in range(25)}, ci={"allow": "author"})
    pr = world.repo.open_pr("sam")
    for _ in range(3):
        world.wait(2)
        pr.push()
    assert sum(len(job.triggers) for job in world.plain.values()) == 50


def test_an_approval_holds_where_catch_up_found_the_pull_request_before_its_webhook(plain):
    world = plain()
    pr = world.repo.open_pr("sam", deliver=False)
    world.wait(90)
    pr.delivery.send()
    world.wait(2)
    pr.head_repo.pushed_at = world.github.clock.now()  # A push to another branch of the fork.
    say(pr, "carla", "ok to test")
    assert len(builds(world, pr)) == 1


def test_a_refusal_is_still_told_after_a_crash(plain, monkeypatch):
    """Its first attempt waits for GitHub. The second saves its progress, and dies before it has replied."""
    world, refund, crashes = plain(), Starter._refund, [LeaseLost]

    def refund_and_die(self):
        refund(self)
        if self._turn.task.row.attempts > 1 and crashes:
            raise crashes.pop()

    pr = world.repo.open_pr("sam")
    monkeypatch.setattr(Starter, "_refund", refund_and_die)
    world.github.fail("GET .*/pulls/1$", times=2)
    pr.comment("sam", "@mxnet-bot run ci [check]", deliver=False).delivery.send()
    until(lambda: world.clock.shift(1) or world.bot.worker.wake() or world.replies(pr))
    assert not crashes
    assert "needs approval" in world.reply(pr)


def test_the_approval_of_one_commit_does_not_grow_when_the_configuration_changes(plain):
    world = plain()
    pr = world.repo.open_pr("sam")
    world.wait(2)
    say(pr, "carla", "ok to test")
    world.config["repos"][REPO]["ci"]["approval"] = "pull-request"
    world.reload()
    pr.push()
    world.wait(10)
    assert [build.parameters["PRBOT_COMMIT"] for build in builds(world, pr)] == pr.shas[:1]


def test_a_matrix_configuration_that_starts_after_a_push_builds_the_approved_commit(plain):
    world = plain(ci={"cancel_on_push": False}, axes={"os": ["linux"]}, checkouts=MOVING)
    configuration = world.plain["check"].configurations["os=linux"]
    configuration.hold()
    pr = world.repo.open_pr("sam")
    world.wait(2)
    say(pr, "carla", "ok to test")
    world.wait(10)
    pr.push()
    configuration.release()
    world.wait(10)
    assert [build.commit for build in configuration.builds] == pr.shas[:1]
