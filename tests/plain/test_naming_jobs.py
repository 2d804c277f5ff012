"""Which jobs a comment or a phrase names, where jobs have labels, statuses and arguments of their own."""

import pytest

from tests.plain.staging import builds, end, say
from tests.world import BOT

JOBS = {
    "check": {},
    "lint": {"status": "Style, and types (fast)"},
    "bench": {"label": "benchmark", "arguments": ["SUITE"]},
}


@pytest.fixture
def world(plain):
    jobs = {name: options | {"start": "command"} for name, options in JOBS.items()}
    ci = {"groups": {"slow": ["bench", "check"]}, "phrases": {"/test *": "run ci [*]"}}
    world = plain(jobs=jobs, ci=ci, declared={"SUITE": ["full", "fast"]})
    world.repo.add_label("benchmark")
    return world


def started(world, pr):
    return [name for name in JOBS for _ in builds(world, pr, name)]


@pytest.mark.parametrize(
    ("text", "jobs"),
    [
        (f"@{BOT} run ci [all]", ["check", "lint"]),
        (f"@{BOT} run ci [all, bench]", ["check", "lint", "bench"]),
        (f"@{BOT} run ci [all, slow] except [check]", ["lint", "bench"]),
        (f"@{BOT} run ci [ci/check]", ["check"]),
        (f"@{BOT} run ci [Style, and types (fast), ci/bench]", ["lint", "bench"]),
        ("/test slow except [check]", ["bench"]),
        ("/test [slow] except [check]", ["bench"]),
        ("/test lint because it hung", ["lint"]),
    ],
)
def test_the_jobs_that_start(world, text, jobs):
    (pr := world.repo.open_pr("carla")).comment("carla", text)
    assert started(world, pr) == jobs


def test_a_phrase_takes_arguments(world):
    (pr := world.repo.open_pr("carla")).comment("carla", "/test bench SUITE=fast")
    assert [build.parameters["SUITE"] for build in builds(world, pr, "bench")] == ["fast"]


@pytest.mark.parametrize(
    ("rest", "advice"),
    [
        ("[all] and bench", "run ci [all, bench]`"),
        ("[all, bench] tomorrow", "run ci [all, bench]`"),
        ("[all, bnech]", "run ci [bench]`"),
        ("[bench] SUITE: fast", "run ci [bench] SUITE=fast`"),
    ],
)
def test_the_reply_keeps_a_job_that_all_does_not_hold(world, rest, advice):
    say(pr := world.repo.open_pr("carla"), "carla", f"run ci {rest}")
    assert "bench" not in started(world, pr)
    assert advice in world.reply(pr)


@pytest.mark.parametrize("has_label", [False, True])
def test_an_edit_starts_what_all_did_not(world, has_label):
    pr = world.repo.open_pr("carla")
    if has_label:
        say(pr, "carla", "add [benchmark]")
    comment = pr.comment("carla", f"@{BOT} run ci [all]")
    for name in started(world, pr):
        end(world, builds(world, pr, name)[0], "FAILURE")
    world.wait(100)
    comment.edit("carla", f"@{BOT} run ci [all, bench, lint]")
    assert started(world, pr) == ["check", "lint", "bench"]


def test_help_has_no_example_with_a_label_that_starts_a_job(plain):
    world = plain(jobs={"check": {"label": "Bug"}})
    say(pr := world.repo.open_pr("sam"), "sam", "help")
    assert f"@{BOT} add [" in world.reply(pr)
    assert "Bug" not in world.reply(pr)
    say(pr, "sam", "add [Bug]")
    assert "is protected" in world.reply(pr)


@pytest.mark.parametrize(("author", "waits"), [("sam", True), ("carla", False)])
@pytest.mark.parametrize("others", [{}, {"lint": {"allow": "author"}}])
def test_the_welcome_names_approval_though_ci_is_skipped(plain, author, waits, others):
    world = plain(jobs={"check": {}} | others, world={"repo": {"welcome": "always"}})
    pr = world.repo.open_pr(author, title="Docs [skip ci]")
    assert ("a committer to read" in world.reply(pr)) is waits
