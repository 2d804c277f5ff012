"""`prbot doctor` on jobs that serve every pull request."""

import re

import pytest

from bot.sandbox.jenkins.parameters import Parameter
from tests.setup.apps import use_app
from tests.setup.test_doctor import ci, marked

NAMED = {"PRBOT_PULL": "", "PRBOT_COMMIT": ""}
MORE = NAMED | {"SUITE": ["fast", "slow"], "VERBOSE": False, "NOTE": "", "KEY": Parameter("Password")}


def plain_job(world, declared=MORE, freestyle=True, **options):
    ci(world, jobs={"bench": {"job": "perf/bench", **options}})
    return world.jenkins.add_job("perf/bench", parameters=declared, freestyle=freestyle)


@pytest.mark.parametrize(
    ("declared", "options"),
    [
        (NAMED, {}),
        ({"ghprbPullId": "", "sha1": ""}, {"status": False}),
        ({"PULL_NUMBER": "", "PULL_PULL_SHA": ""}, {}),
        ({"REF": "", "SHA": ""}, {"parameters": {"REF": "pull/{number}/head", "SHA": "{commit}"}}),
        (MORE, {"parameters": {"SUITE": "slow", "VERBOSE": True}, "arguments": ["SUITE", "NOTE"], "label": "bug"}),
        (NAMED, {"base_job": "perf/bench-{base}", "branches": ["master", "v*"]}),
    ],
)
def test_a_sound_job_passes(idle, doctor, declared, options):
    plain_job(idle, declared, **options)
    idle.jenkins.add_job("perf/bench-master")
    result = doctor(idle)
    assert (result.exit_code, marked(result, "warn")) == (0, []), result.output
    assert "Job bench: perf/bench is a plain job" in result.output


@pytest.mark.parametrize(
    ("declared", "options", "words"),
    [
        ({}, {}, r"request's number and commit.*string: \{name: PRBOT_PULL.*string: \{name: PRBOT_COMMIT"),
        ({"sha1": ""}, {"freestyle": False}, r"request's number, so.*parameters \{\s+string\(name: 'ghprbPullId'"),
        ({"PRBOT_PULL": ""}, {"parameters": {"SHA": "{commit}"}}, "request's commit.*Declare SHA in"),
        (NAMED, {"parameters": {"PRBOT_COMMIT": "master"}}, "no parameter for the pull request's commit"),
        (MORE, {"parameters": {"suite": "fast"}}, "parameters has suite, which perf/bench does not.*mean SUITE"),
        (MORE, {"parameters": {"SUITE": "quick"}}, "SUITE as configured.*takes fast, slow"),
        (MORE, {"parameters": {"VERBOSE": "1"}}, "VERBOSE as configured.*true or false"),
        (MORE, {"parameters": {"KEY": "x"}}, "Password parameter"),
        (NAMED | {"PRBOT_PULL": ["1", "2"]}, {}, "PRBOT_PULL.*Choice parameter"),
        (MORE, {"arguments": ["SUIT"]}, "arguments has SUIT, which.*mean SUITE"),
        (MORE, {"arguments": ["KEY"]}, "KEY, a Password parameter"),
        (MORE, {"arguments": ["PRBOT_COMMIT"]}, "which the bot fills in"),
        (MORE, {"label": "Flakey"}, "label Flakey, which is missing.*mean Flaky"),
        (MORE, {"base_job": "perf/bench-{base}"}, "no job perf/bench-master"),
        (MORE, {"base_job": "mxnet-validation/clang"}, "is a multibranch project.*clang/{base}"),
    ],
)
def test_a_mistake_is_named(idle, doctor, declared, options, words):
    plain_job(idle, declared, **options)
    result = doctor(idle)
    assert any(re.search(words, line, re.DOTALL) for line in marked(result, "FAIL")), result.output


def test_a_disabled_job_fails(idle, doctor):
    plain_job(idle).disabled = True
    assert "perf/bench is disabled" in marked(doctor(idle), "FAIL")[0]


@pytest.mark.parametrize(("concurrency", "warned"), [("abort-previous", True), ("block", False)])
def test_a_job_that_stops_other_pull_requests_builds_is_named(idle, doctor, concurrency, warned):
    plain_job(idle, freestyle=False).concurrency = concurrency
    assert ("abortPrevious" in doctor(idle).output) == warned


def test_an_app_must_be_able_to_post_statuses_and_see_members(idle, doctor):
    use_app(idle, permissions={"issues": "write", "pull_requests": "write", "statuses": "read"})
    plain_job(idle, status=False)
    assert doctor(idle).exit_code == 0
    ci(idle, jobs={"bench": "perf/bench"}, trusted=["apache/*"])
    statuses, members = marked(doctor(idle), "FAIL")
    assert "Commit statuses: write" in statuses and "Members: read" in members
