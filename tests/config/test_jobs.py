"""`ci.jobs` and the keys beside it: what each job's options come to, and how mistakes are named."""

import re

import pytest
import yaml

from bot.config import CI, fill
from bot.model import SetupError
from bot.protected_labels import is_protected
from tests.config.test_settings import EDITOR

FILE = """\
names: [acme-bot]
jenkins: {url: https://ci.example.org}
repos:
  acme/app:
    ci:
      project: team/app
      jobs:
        check: app-pull-requests
        "*-gpu": {allow: committer, parameters: {CUDA: 12, PR: none}}
        "*": {cancel_on_push: false}
        bench-gpu:
          job: perf/bench
          parameters: {PR: "{number}", SHA: "{commit}"}
          arguments: [SUITE, VERBOSE]
          start: command
          branches: [main, "release-*", "!release-1"]
          label: bench [slow]
          status: Benchmarks
          base_job: "perf/bench-{base}"
      groups: {gpu: ["*-gpu"]}
      trusted: [acme/regulars, "renovate[bot]", "acme/*", "@ana"]
      approval: pull-request
      retry: [infrastructure, broken on base]
      phrases:
        retest this please: run ci [all]
        /test *: run ci [*]
"""


def test_a_job_gets_its_own_options_then_those_of_globs(load):
    EDITOR.validate(yaml.safe_load(FILE))
    repo = load(FILE).repos["acme/app"]
    assert repo.ci.named == {"app": "team/app", "check": "app-pull-requests", "bench-gpu": "perf/bench"}
    bench = repo.ci.options("bench-gpu", plain=True)
    assert (bench.allow, bench.start, bench.status) == ("committer", "command", "Benchmarks")
    assert bench.parameters == {"CUDA": "12", "PR": "{number}", "SHA": "{commit}"}
    assert [b for b in ("main", "Main", "release-1", "release-2", "dev") if bench.is_for(b)] == ["main", "release-2"]
    assert not repo.ci.options("check", plain=True).cancel_on_push
    assert repo.ci.expand(["GPU", "app"], repo.ci.named) == ["app", "bench-gpu"]
    assert repo.ci.trusted == ("acme/regulars", "renovate[bot]", "acme/*", "ana")
    assert is_protected("Bench [slow]", repo.protected_labels)
    assert not is_protected("bench s", repo.protected_labels)


@pytest.mark.parametrize(
    ("keys", "plain", "expected"),
    [
        ({}, False, ("author", "jenkins", None, False)),
        ({}, True, ("approved", "push", "ci/a", True)),
        ({"allow": "author", "start": "jenkins"}, True, ("author", "push", "ci/a", True)),
        ({"start": "command"}, True, ("approved", "command", "ci/a", False)),
        ({"start": "push"}, False, ("author", "push", None, True)),
        ({"cancel_on_push": True, "allow": None}, False, ("author", "jenkins", None, True)),
        ({"cancel_on_push": False, "jobs": {"a": {"status": "No"}}}, True, ("approved", "push", None, False)),
        (
            {"jobs": {"a*": {"allow": "committer"}, "*": {"allow": "author"}}},
            False,
            ("committer", "jenkins", None, False),
        ),
    ],
)
def test_the_defaults_depend_on_the_kind_of_job(keys, plain, expected):
    job = CI(folder="f", **keys).options("a", plain=plain)
    assert (job.allow, job.start, job.status, job.cancel_on_push) == expected


def test_branches_that_only_take_some_off_leave_the_rest():
    job = CI(jobs={"a": {"job": "a", "branches": "!docs"}}).options("a", plain=True)
    assert (job.is_for("main"), job.is_for("docs")) == (True, False)


def test_filling_in_leaves_other_braces_and_does_not_fill_twice():
    values = {"base": "{number}", "number": "7"}
    assert fill('{"pr": {number}} ${HOME} {base}', values) == '{"pr": 7} ${HOME} {number}'


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            "arguments:",
            "argument:",
            ":14: repos.acme/app.ci.jobs.bench-gpu.argument: unknown key. Did you mean arguments?",
        ),
        (
            "{commit}",
            "{sha}",
            ":13: repos.acme/app.ci.jobs.bench-gpu.parameters.SHA: {sha} is no placeholder. Valid here: {number}",
        ),
        ("{commit}", "${commit}", "write {commit} with no $"),
        ('"{commit}"', "{commit}", "parameters.SHA: this must be one piece of text; put it in quotes"),
        ("SHA:", "token:", "Jenkins takes token for an option of its own"),
        ("SUITE", "SHA", ":14: repos.acme/app.ci.jobs.bench-gpu.arguments: the bot fills in SHA"),
        ("{base}", "{branch}", ":19: repos.acme/app.ci.jobs.bench-gpu.base_job: {branch} is no placeholder"),
        ("start: command", "start: pushes", "Did you mean push?"),
        ("          job: perf/bench\n", "", ":11: repos.acme/app.ci.jobs.bench-gpu: 'bench-gpu' is no job"),
        ("app-pull-requests", "", ":8: repos.acme/app.ci.jobs.check: give the job's full name"),
        ("app-pull-requests", "Perf/bench", ":11: repos.acme/app.ci.jobs.bench-gpu: 'perf/bench' is there twice"),
        ("check:", "App:", ":8: repos.acme/app.ci.jobs.App: project has this name already"),
        ("check:", "check-*:", "takes no job of its own"),
        ("Benchmarks", "CI/check", ":18: repos.acme/app.ci.jobs.bench-gpu.status: check posts the status"),
        ("{gpu:", "{failed:", ":20: repos.acme/app.ci.groups.failed: in a command, failed means something else"),
        ('["*-gpu"]', "[bnech]", ":20: repos.acme/app.ci.groups.gpu: 'bnech' is no job"),
        ('"acme/*"', '"*"', ":21: repos.acme/app.ci.trusted.2: '*' is not a login"),
        ("run ci [*]", "test [*] now", ":26: repos.acme/app.ci.phrases./test *: the phrase '/test *' stands for"),
        ("/test *: run ci [*]", "Retest this please.: why", ":24: repos.acme/app.ci.phrases: the phrase 'Retest"),
        ("infrastructure", "flaky", ":23: repos.acme/app.ci.retry.0: 'flaky' is not a choice"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_key(load, old, new, words):
    with pytest.raises(SetupError, match=re.escape(words)):
        load(FILE.replace(old, new))
