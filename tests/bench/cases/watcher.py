"""What it costs to watch builds, and how soon the bot acts on what it sees."""

import time
from dataclasses import dataclass

from bot.sandbox.jenkins import Case
from tests.bench.figures import Figure
from tests.process import until
from tests.world import BOT, shown

EVERYTHING_ON = {"statuses": True, "repo": {"status_labels": True, "explain": "always"}}
FAILING = ("clang", "unix-cpu", "unix-gpu", "windows-gpu")
BASE_BUILDS, SLOW_LOG = 10, 12
_PASSES = [Case("test_io.test_read")]
_FAILS = {"log": "error: 1 test failed", "tests": [Case("test_io.test_read", "FAILED", "AssertionError: 2 != 3")]}


@dataclass
class Cost:
    jenkins: int
    quota: int  # GitHub does not charge for an answer of 304.
    writes: int


def push_and_rerun(world, wait):
    """A push, `run ci [all]`, and builds that end four seconds apart. `wait` lets seconds pass, on any clock."""
    pr = world.open_pr(result="SUCCESS")
    _add_base_builds(world, pr)
    wait(10)
    before = len(world.jenkins.requests), len(world.github.requests)
    pr.push()
    wait(3)
    pr.comment(pr.author, f"@{BOT} run ci [all]")
    for name in world.jobs:
        wait(4)
        (build,) = world.job(pr, name).running
        build.finish("FAILURE", **_FAILS) if name in FAILING else build.finish("SUCCESS", tests=_PASSES)
    wait(30)
    results, explanation = world.replies(pr)
    assert (len(shown(results, "failed")), len(shown(results, "passed"))) == (
        len(FAILING),
        len(world.jobs) - len(FAILING),
    )
    assert all(name in explanation for name in FAILING), explanation
    assert "new in this PR" in explanation, explanation
    assert pr.labels == ["pr-work-in-progress"]
    github = list(world.github.requests)[before[1] :]
    quota = [one for one in github if one.response.status != 304 and not one.path.endswith("/graphql")]
    return Cost(len(world.jenkins.requests) - before[0], len(quota), sum(one.method != "GET" for one in quota))


def busy_push(bench):
    with bench.sides(peer=False, warm=False, **EVERYTHING_ON) as (side,):
        side.stage.github.webhooks.echo = True  # The bot hears of its own labels and comments, as it would.
        cost = push_and_rerun(side.stage, time.sleep)
    scene = "One push and `run ci [all]`, 11 jobs, status labels and `explain: always`"
    yield Figure(f"{scene}: requests to Jenkins", "", cost.jenkins)
    yield Figure("GitHub's quota for that", "", cost.quota)
    yield Figure("Writes to GitHub for that", "", cost.writes)


def unapproved(bench):
    """Twenty pull requests fail together, and each log takes 12 seconds to come."""
    options = {"statuses": True, "repo": {"explain": "always"}, "ci": {"allow": "committer"}}
    with bench.sides(peer=False, warm=False, jobs=1, **options) as (side,):
        stage, (name,) = side.stage, side.stage.jobs
        failing = [stage.open_pr(stage.someone(), result=None) for _ in range(20)]
        _add_base_builds(stage, failing[0])
        stage.projects[name].auto_build = False
        job = stage.job(pr := stage.open_pr(stage.someone(), result=None), name)
        job.hold()
        time.sleep(1.5)
        pr.comment("carla", f"@{BOT} run ci [all]")
        stage.wait_for(lambda: job.queued)
        logs_asked = _slow_down_logs(stage.jenkins)
        for one in failing:
            stage.finish(one, "FAILURE", **_FAILS)
        until(lambda: logs_asked)
        time.sleep(3)
        pr.push(deliver=False)  # With no webhook, only the watcher can notice.
        job.release()
        (build,) = job.builds
        stage.wait_for(lambda: build.stops)
        assert not all(map(stage.replies, failing)), "the explanations were not slow"
    name = "An unapproved commit is fetched while 20 slow explanations run: stopped after, one sample"
    yield Figure(name, "s", build.stops[0].at - build.started)


def many_builds(bench):
    """The bot follows ten builds on each of 200 pull requests. Ten of those end, each on another pull request."""
    with bench.sides(peer=False, warm=False, jobs=10, statuses=True) as (side,):
        stage, pulls = side.stage, []
        stage.jenkins.on_status, post_status = None, stage.jenkins.on_status  # Setting the scene needs none.
        for _ in range(200):
            pulls.append(pr := stage.open_pr(stage.someone()))
            pr.comment("carla", f"@{BOT} run ci [all]")
        stage.wait_for(lambda: all(map(stage.replies, pulls)))
        assert sum(len(stage.job(pr, name).running) for pr in pulls for name in stage.jobs) == 2000
        stage.jenkins.on_status = post_status
        slowest = max(_until_shown(stage, pr) for pr in pulls[::20])
    name = "The result of one of 2,000 running builds, with a status webhook: shown after, the slowest of 10"
    yield Figure(name, "s", slowest)


def _until_shown(stage, pr):
    time.sleep(1)
    ended = time.time()
    stage.finish(pr, "SUCCESS", stage.jobs[0])
    stage.wait_for(lambda: "passed" in stage.reply(pr))
    return time.time() - ended


def _add_base_builds(world, pr):
    for project in world.projects.values():
        base = project.add_job(pr.base)
        for age in reversed(range(BASE_BUILDS)):
            base.add_build("SUCCESS", commit=f"{age:040x}" if age else pr.base_sha, tests=_PASSES, ago=3600 * (age + 1))


def _slow_down_logs(jenkins):
    """Returns a list that gains each request for a log."""
    asked, exchange = [], jenkins.exchange

    def slowly(request):
        if "Text" in request.path:
            asked.append(request)
            time.sleep(SLOW_LOG)
        return exchange(request)

    jenkins.exchange = slowly
    return asked
