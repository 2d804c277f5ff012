"""The notice that the base is mended, and `ci.retry`."""

import pytest

from tests.plain.staging import builds, say, with_plain_jobs
from tests.why.staging import Stage, fails, passes, sha, shell
from tests.world import BOT

AGENT_LOST = {
    "result": "FAILURE",
    "log": '[Pipeline] sh\n+ make test\nhudson.remoting.ChannelClosedException: Channel "hudson.remoting.Channel@1:'
    'agent-7": Remote call on agent-7 failed. The channel is closing down or has closed down\nFinished: FAILURE\n',
}
DISK_FULL = {"result": "FAILURE", "log": shell("OSError: [Errno 28] No space left on device")}
BOTH = ["infrastructure", "broken on base"]
NOTED = 330  # Seconds within which the memory notes a build that nothing told it of.


def build_base(world, build, job="unix-cpu"):
    """A new commit of the base, whose build has just ended."""
    world.jump(5)
    world.repo.branches["master"] = commit = sha(f"m{world.jenkins.clock.now}"[-15:])
    world.jenkins.push_branch(world.repo.full_name, "master", commit, notify=False)
    world.projects[job].add_job("master").add_build(**build, commit=commit, duration=1)


def mend(world, job="unix-cpu"):
    build_base(world, passes(), job)
    world.wait(NOTED)


def end(world, pr, build, *jobs):
    world.finish(pr, build["result"], *jobs, **{key: value for key, value in build.items() if key != "result"})
    world.wait(5)


def notices(world, pr):
    return [reply for reply in world.replies(pr) if "passes again" in reply]


def retries(world):
    return [one.outcome for one in world.bot.store.history.latest(99) if one.command == "(retry)"]


@pytest.fixture
def make(make_world):
    return lambda **options: make_world(**{"jobs": ["unix-cpu"], "statuses": True} | options)


@pytest.fixture
def red(make):
    """A pull request that fails as its base does."""

    def red(*, ask=True, **options):
        world = make(**options)
        for job in world.jobs:
            build_base(world, passes(), job)
        for job in world.jobs:
            build_base(world, fails(), job)
        pr = world.open_pr(result=None)
        end(world, pr, fails())
        if ask:
            pr.comment("asha", f"@{BOT} why")
            assert "**broken on base**" in world.reply(pr)
        return world, pr

    return red


@pytest.mark.parametrize(
    ("strategy", "advice"), [("merge", f"Comment `@{BOT} run ci [unix-cpu]`"), ("head", "Rebase on `master` and push")]
)
def test_whoever_was_told_gets_one_notice_with_what_to_do(red, strategy, advice):
    world, pr = red(project={"strategies": [strategy]})
    untold = world.open_pr("bo", result=None)
    end(world, untold, fails())
    build_base(world, fails())
    world.wait(NOTED)
    assert notices(world, pr) == []

    world.restart()
    mend(world)
    pr.comment("asha", f"@{BOT} why")
    mend(world)
    (notice,) = notices(world, pr)
    assert advice in notice
    assert "You still have its old failure in `unix-cpu`." in notice
    assert world.replies(untold) == world.started(pr) == []


def test_the_standing_comment_counts_as_telling(red):
    world, pr = red(ask=False, repo={"explain": "always"})
    mend(world)
    assert len(notices(world, pr)) == 1


@pytest.mark.parametrize("change", ["push", "close", "pass", "rerun"])
def test_no_notice_unless_it_is_still_red_on_that_commit(red, change):
    world, pr = red()
    if change in ("push", "close"):
        getattr(pr, change)(deliver=False)
    else:
        world.job(pr, "unix-cpu").trigger("carla")
        world.jenkins.tick()
    if change == "pass":
        end(world, pr, passes())
    mend(world)
    assert notices(world, pr) == []


def test_the_one_notice_waits_for_every_broken_job(red):
    world, pr = red(jobs=["clang", "edge"])
    mend(world, "clang")
    assert notices(world, pr) == []
    mend(world, "edge")
    (notice,) = notices(world, pr)
    assert "run ci [clang, edge]" in notice


@pytest.mark.parametrize("ask", [True, False])
def test_retry_reruns_once_the_base_passes_and_posts_nothing(red, ask):
    world, pr = red(ask=ask, ci={"retry": BOTH})
    world.wait(NOTED)
    assert world.started(pr) == []
    mend(world)
    assert world.started(pr) == ["unix-cpu"]
    end(world, pr, AGENT_LOST)
    mend(world)
    assert (world.started(pr), len(world.replies(pr))) == (["unix-cpu"], ask)


@pytest.mark.parametrize(
    "options", [{"project": {"strategies": ["head"]}}, {"ci": {"retry": BOTH, "allow": "committer"}}]
)
def test_where_no_retry_can_help_or_is_allowed_the_notice_comes(red, options):
    world, pr = red(**{"ci": {"retry": BOTH}} | options)
    mend(world)
    assert (world.started(pr), len(notices(world, pr))) == ([], 1)


@pytest.mark.parametrize("explain", ["always", "on-request"])
def test_a_lost_agent_is_retried_once_for_each_commit(make, explain):
    world = make(jobs=["clang", "edge"], ci={"retry": BOTH}, repo={"explain": "always"} if explain == "always" else {})
    pr = world.open_pr(result=None)
    world.jenkins.fail("POST .*/build", when="after")
    end(world, pr, fails(), "edge")
    end(world, pr, AGENT_LOST, "clang")
    assert world.started(pr) == ["clang"]
    world.restart()
    end(world, pr, AGENT_LOST)
    assert world.started(pr) == ["clang"]
    for build in (passes(), AGENT_LOST):
        pr.push()
        end(world, pr, build, "clang")
    assert world.started(pr) == ["clang", "clang"]
    assert retries(world) == ["done"] * 2


@pytest.mark.parametrize(
    ("ci", "build"),
    [
        ({}, AGENT_LOST),
        ({"retry": ["broken on base"]}, AGENT_LOST),
        ({"retry": BOTH}, DISK_FULL),
        ({"retry": BOTH}, fails()),
    ],
    ids=["default", "another verdict", "tentative", "flaky"],
)
def test_nothing_else_is_retried(make, ci, build):
    world = make(ci=ci)
    pr = world.open_pr(result=None)
    Stage(world, pr=pr).base(fails(), passes(), fails(), passes())
    end(world, pr, build)
    mend(world)
    assert world.started(pr) == []


@pytest.mark.parametrize(("approved", "arguments", "retried"), [(True, "", 1), (False, "", 0), (True, "NOTE=hi", 0)])
def test_a_plain_job_needs_approval_and_arguments_that_the_author_may_give(make_world, approved, arguments, retried):
    jobs, ci = {"check": {"start": "command", "arguments": ["NOTE"]}}, {"retry": BOTH}
    world = with_plain_jobs(make_world(start=False, jobs=()), jobs, ci, declared={"NOTE": ""})
    pr = world.repo.open_pr("asha")
    world.wait(2)
    if approved:
        say(pr, "carla", f"run ci [check] {arguments}")
    else:
        named = {"PRBOT_PULL": str(pr.number), "PRBOT_COMMIT": pr.sha, "PRBOT_REPO": world.repo.full_name}
        world.plain["check"].trigger("someone", parameters=named)
    (build,) = builds(world, pr)
    build.finish(**AGENT_LOST)
    world.wait(90)
    assert len(builds(world, pr)) == 1 + retried
    assert retries(world) == ["done" if retried else "refused"]


def test_it_counts_towards_the_authors_cap(make):
    world = make(ci={"retry": BOTH})
    pr = world.open_pr(result=None)
    for _ in range(10):
        pr.comment("asha", f"@{BOT} run ci")
    before = world.started(pr)
    end(world, pr, AGENT_LOST)
    world.wait(30)
    assert world.started(pr) == before
    assert retries(world) == ["limited"]


@pytest.mark.parametrize(("fault", "retried"), [(AGENT_LOST, ["done"]), (DISK_FULL, [])])
def test_a_machines_fault_in_the_authors_own_rerun_is_retried_if_it_is_firm(make, fault, retried):
    world = make(ci={"retry": BOTH})
    pr = world.open_pr(result=None)
    end(world, pr, fails())
    say(pr, "asha", "run ci [unix-cpu]")
    end(world, pr, fault)
    world.wait(60)
    assert retries(world) == retried


def test_a_rerun_that_waited_for_a_run_with_arguments_comes_when_that_has_passed(make_world):
    jobs, suites = {"check": {"arguments": ["SUITE"]}}, {"SUITE": ["full", "fast"]}
    world = with_plain_jobs(make_world(start=False, jobs=()), jobs, {"retry": ["infrastructure"]}, suites)
    pr = world.repo.open_pr("carla")
    say(pr, "carla", "run ci [check] SUITE=fast")
    usual, fast = builds(world, pr)
    usual.finish(**AGENT_LOST)
    world.wait(60)
    fast.finish("SUCCESS")
    world.wait(60)
    assert [build.parameters["SUITE"] for build in builds(world, pr)] == ["full", "fast", "full"]
