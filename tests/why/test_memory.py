"""What the bot remembers unasked, and the verdicts that rest on it."""

import json
from itertools import pairwise

import pytest

from bot.features.why import background
from bot.features.why.memory import BuildMemory
from bot.model import DAY, HOUR
from tests.postgres import database_url, postgres  # noqa: F401
from tests.why.staging import Stage, breaks, fails, passes, prbot, verdicts
from tests.why.test_evidence import downloads
from tests.why.test_verdicts import BROKEN, FLAKY, NEW, UNKNOWN
from tests.world import BOT, REPO

F, P = fails(), passes()
ON = {"remember_days": 90}


@pytest.fixture
def stage(make_stage, unpaced):
    return make_stage(ci=ON)


def remembered(world, **conditions):
    return BuildMemory(world.bot.store, world.repo.id).find(**conditions)


def flip(stage, author, days_ago, bases=(None, None)):
    """Another pull request has the failure, and then passes on the same commit."""
    pr, ago, stage.ago = stage.open(author), stage.ago, days_ago * DAY
    builds = [stage.build(build, pr, base=base) for build, base in zip((F, P), bases, strict=True)]
    stage.ago = ago
    return builds


@pytest.mark.parametrize(
    ("author", "days_ago", "bases", "verdict"),
    [
        ("noor", 29, (None, None), FLAKY),
        ("noor", 31, (None, None), NEW),
        ("asha", 5, (None, None), UNKNOWN),
        ("noor", 5, ("a" * 40, "b" * 40), UNKNOWN),
    ],
)
def test_a_flip_that_nobody_asked_about_counts_after_jenkins_has_discarded_it(stage, author, days_ago, bases, verdict):
    stage.base(P)
    builds = flip(stage, author, days_ago, bases)
    stage.world.wait(60)
    builds[0].job.delete()
    stage.build(F)
    assert verdicts(stage.why()) == [verdict]


def test_the_reply_counts_the_other_pull_requests_that_had_it_and_a_rerun_settles_it(stage):
    stage.base(P)
    stage.others(F, *"bcdefghijklm")
    stage.build(F)
    reply = stage.why()
    assert (verdicts(reply), "12 other pull requests had the same failure" in reply) == ([UNKNOWN], True)
    stage.base(P)
    stage.build(F)
    reply = stage.why()
    assert (verdicts(reply), "failed twice on this commit" in reply) == ([NEW], True)


@pytest.mark.parametrize(
    ("base", "elsewhere", "own", "verdict"),
    [
        ([F, P, F, P], False, [F, F], UNKNOWN),
        ([P], True, [F, F], UNKNOWN),
        ([P], True, [F, P, F], FLAKY),
        ([F], True, [F, F], BROKEN),
        ([passes("tests.test_io.test_other")], False, [F], UNKNOWN),
        ([passes("tests.test_io.test_other")], False, [F, F], NEW),
        ([], False, [F, F], UNKNOWN),
    ],
)
def test_a_rerun_is_evidence(make_stage, base, elsewhere, own, verdict):
    stage = make_stage()
    stage.base(*base)
    if elsewhere:
        flip(stage, "noor", 2)
    for build in own:
        stage.build(build)
    assert verdicts(stage.why()) == [verdict]


def test_with_the_memory_up_to_date_why_downloads_nothing(make_stage, unpaced):
    stage = make_stage(jobs=["unit", "lint", "docs"], ci=ON)
    world, lint, docs = stage.world, *(Stage(stage.world, job, pr=stage.pr) for job in ("lint", "docs"))
    for each, build in ((stage, F), (lint, breaks()), (docs, P)):
        each.base(P, P, P)
        each.build(build)
    flip(stage, "noor", 10)
    stage.others(P, "green")
    world.wait(60)
    read = downloads(world)
    assert not [call for call in read if "/PR-3/" in call or ("master" in call and "/unit/" not in call)]
    assert (verdicts(stage.why()), downloads(world)) == ([NEW, FLAKY], [])
    assert len(remembered(world)) == 15


def test_builds_that_no_webhook_told_of_are_found(stage):
    stage.world.jump(HOUR)
    stage.ago = 600
    stage.base(F)
    stage.build(F)
    stage.world.jump(2 * HOUR)
    assert [(row.pull, row.author, row.branch, row.detail) for row in remembered(stage.world)] == [
        (1, stage.world.github.user("asha").id, "master", 2),
        (None, None, "master", 2),
    ]


def test_a_build_that_the_watcher_saw_end_is_noted_at_once(make_world, unpaced):
    world = make_world(jobs=["clang"], ci=ON)
    pr = world.open_pr(result="SUCCESS")
    world.jump(HOUR)
    pr.comment("asha", f"@{BOT} run ci [clang]")
    world.wait(5)
    world.finish(pr, "FAILURE")
    world.wait(30)
    assert [(row.result, row.detail) for row in remembered(world, limit=1)] == [("FAILURE", 2)]


def test_the_reader_makes_at_most_two_requests_a_second(make_stage):
    stage = make_stage(ci=ON)
    stage.build(breaks())
    world = stage.world
    world.calls(world.jenkins)
    world.wait(6)
    times = [request.at for request in world.jenkins.requests]
    assert len(times) > 4
    gaps = [later - earlier for earlier, later in pairwise(times)]
    assert sum(gaps) >= 0.5 * len(gaps) - 0.25  # A busy machine can hold up any one request on its way.
    assert min(gaps) >= 0.25


def test_a_log_that_cannot_be_read_is_noted_and_given_up(stage):
    world = stage.world
    stage.build(breaks())
    stage.build(breaks())
    world.jenkins.fail("PR-1/2/consoleText", status=500, times=1000)
    for _ in range(8):
        world.jump(HOUR)
    assert [(row.problem, row.detail) for row in remembered(world)] == [("not_sent", 0), (None, 2)]
    assert 3 <= sum("PR-1/2/consoleText" in call for call in downloads(world)) <= 6  # A read is sent twice.
    assert sum(line["event"] == "a build could not be read" for line in world.logs) == 1
    world.jump(DAY)
    assert downloads(world) == []


def test_an_outage_costs_no_build(stage):
    world = stage.world
    stage.build(breaks())
    outage = world.jenkins.fail("consoleText|GET /api/json", status=503, times=1000)
    for _ in range(5):
        world.jump(2 * HOUR)
    outage.times = 0
    world.jump(2 * HOUR)
    assert [(row.problem, row.detail) for row in remembered(world)] == [(None, 2)]


def test_builds_are_kept_for_remember_days_and_an_unused_repository_costs_nothing(make_stage, unpaced):
    stage = make_stage(ci={"remember_days": 20})
    world = stage.world
    stage.build(F)
    world.wait(60)
    world.jump(background.UNUSED + DAY)
    assert len(remembered(world)) == 1
    world.calls(world.jenkins), world.calls(world.github)
    world.jump(5 * DAY)
    assert remembered(world) == []
    assert not [call for call in world.calls(world.jenkins) if "/unix-cpu/" in call]


def test_with_the_memory_off_nothing_is_read_unasked_or_kept(make_stage):
    stage = make_stage(ci={"remember_days": 0})
    world = stage.world
    stage.base(P)
    flip(stage, "noor", 2)
    stage.build(F)
    world.wait(120)
    assert (downloads(world), remembered(world)) == ([], [])
    for _ in range(2):
        assert verdicts(stage.why()) == [FLAKY]
        world.jump(2 * HOUR)
        assert remembered(world) == []


def test_an_authors_run_ci_costs_the_same_with_the_memory_on(make_world, unpaced):
    def cost(days):
        world = make_world(ci={"remember_days": days})
        pr = world.open_pr()
        world.wait(45)
        world.calls(world.jenkins), world.calls(world.github)
        pr.comment("asha", f"@{BOT} run ci [clang]")
        assert world.replies(pr)
        return [
            call.partition(" ")[0] for service in (world.jenkins, world.github) for call in sorted(world.calls(service))
        ]

    assert cost(90) == cost(0)


def test_flaky_reads_what_why_would_not_with_no_server(make_stage, database_url):  # noqa: F811
    stage = make_stage(ci=ON, start=False, database=database_url)
    stage.base(P)
    flip(stage, "noor", 20)
    stage.build(F)

    def verdict():
        return json.loads(prbot(stage.world, "why", f"{REPO}#1", "--json").stdout)["failures"][0]["verdict"]

    assert verdict() == NEW
    assert prbot(stage.world, "flaky", REPO).exit_code == 0
    assert verdict() == FLAKY
