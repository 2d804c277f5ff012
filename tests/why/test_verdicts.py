"""Each row of the verdict table, and the histories that only look like one. Each history is a job of its own."""

import json

import pytest

from bot.sandbox.jenkins import Case
from bot.sandbox.jenkins import Stage as Phase
from tests.why.staging import ERROR, TEST, Stage, breaks, fails, passes, prbot, sha, shell, verdicts
from tests.world import REPO

CONFLICT, MACHINE, BROKEN, FLAKY, NEW, UNKNOWN = (
    *("merge conflict", "infrastructure", "broken on base"),
    *("flaky", "new in this PR", "unknown"),
)
DISK = "cp: error writing 'build/libmxnet.so': No space left on device"
AGENT = "hudson.remoting.ChannelClosedException: Channel is already closed"
LOST = {"result": "FAILURE", "log": f"[Pipeline] sh\n+ make\n[Pipeline] End of Pipeline\n{AGENT}\nFinished: FAILURE\n"}
NOT_MERGEABLE = "hudson.AbortException: Pull request 1 : Not mergeable at abc+def (NOT_MERGEABLE)"
IN_LOG = f"FAILED tests/test_io.py::test_read - {ERROR}"
OPENS = "tests/test_io.py::test_open PASSED"

F, P, GREEN = fails(), passes(), {"result": "SUCCESS"}
OTHER = fails("KeyError: 'shape'")
SKIPPED = passes(status="SKIPPED")
MUTE = fails(None)
BARE = breaks("")
LINKER = breaks("main.o: undefined reference to `read_header'")


def on(commit, build):
    """A build of the base at a named commit, or of the pull request on top of it."""
    return build | {"at": commit}


def twice(*statuses):
    """The test runs once in each of two stages."""
    cases = [Case(TEST, status, ERROR, stages=(stage,)) for stage, status in zip("ab", statuses, strict=False)]
    return {"result": "FAILURE", "tests": cases}


# A name, the base's builds, the pull request's builds, and the verdict. Builds are oldest first.
HISTORIES = [
    ("conflict", [P], [{"result": "FAILURE", "log": NOT_MERGEABLE}], CONFLICT),
    ("a script speaks of a conflict", [P], [breaks(NOT_MERGEABLE)], NEW),
    ("disk full", [P], [breaks(DISK)], MACHINE),
    ("agent lost, on the base too", [LOST], [LOST], MACHINE),
    ("a script imitates a lost agent", [P], [breaks(AGENT)], UNKNOWN),
    ("a script imitates all of the log", [P], [LOST | {"stages": [Phase("Build", "FAILED")]}], UNKNOWN),
    ("a test prints of a full disk", [GREEN], [breaks(f"OSError: No space left on device\n{IN_LOG}")], UNKNOWN),
    ("a test fails, then the agent goes", [P], [F | LOST], UNKNOWN),
    (
        "a download is retried, then the compiler fails",
        [P],
        [breaks("curl: (6) Could not resolve host: a.example\nRetrying\n+ make\nio.c:1:1: error: no such type")],
        NEW,
    ),
    ("the compiler fails, and the base only in a test", [P, F], [breaks()], NEW),
    ("the same, but the base has never been green", [F], [breaks()], UNKNOWN),
    ("the same, but the base's compiler fails too", [P, F | breaks("a.c:1:1: error: no x")], [breaks()], UNKNOWN),
    ("a script fails, and the base in a test", [P, F], [breaks("fatal: no such target")], UNKNOWN),
    ("based on a failure", [P, F], [F], BROKEN),
    ("the same error", [breaks()], [breaks()], BROKEN),
    ("the base broke later", [on("a", P), F], [on("a", F)], BROKEN),
    ("the base was fixed later", [on("a", F), P], [on("a", F)], BROKEN),
    ("based on a failure long ago", [on("a", F), *[P] * 24], [on("a", F)], BROKEN),
    ("the base's latest was aborted", [F, {"result": "ABORTED"}], [F], BROKEN),
    ("the base's latest still runs", [F, {"result": None}], [F], BROKEN),
    ("not run is not passed", [F, SKIPPED, F, breaks(), F, GREEN, F], [F], BROKEN),
    ("the base broke with no new commit", [on("a", P), on("a", F), F], [F], BROKEN),
    ("the base has no report", [breaks(IN_LOG)], [F | breaks(IN_LOG)], BROKEN),
    ("another error in the same test", [P, OTHER], [F], UNKNOWN),
    ("another HTTP status", [fails("assert 404 == 200")], [fails("assert 500 == 200")], UNKNOWN),
    ("another measured value", [fails("assert 0.31 < 0.2")], [fails("assert 0.47 < 0.2")], BROKEN),
    ("the same error in another test", [fails(test="tests.test_io.test_write")], [F], UNKNOWN),
    ("another error in the build", [LINKER], [breaks()], UNKNOWN),
    ("fixed before this build's base", [F, F, P], [F], UNKNOWN),
    ("removed before this build's base", [F, SKIPPED], [F], UNKNOWN),
    (
        "fixed unseen, while the base is red for another test",
        [breaks(IN_LOG), breaks(IN_LOG.replace("read", "write"))],
        [breaks(IN_LOG)],
        UNKNOWN,
    ),
    ("two bare exit codes", [BARE], [BARE], UNKNOWN),
    ("two tests without a message", [MUTE], [MUTE], UNKNOWN),
    ("the base does not mind that test", [GREEN | {"log": IN_LOG}], [breaks(IN_LOG)], UNKNOWN),
    ("its log speaks for the base", [GREEN], [breaks(f"master build 1: FAILURE\nbroken on base\n{IN_LOG}")], NEW),
    ("failed and passed", [P], [P, F], FLAKY),
    ("an error came and went on one commit", [P], [breaks(), GREEN], FLAKY),
    ("failed and passed on one commit of the base", [on("a", F), on("a", P), P], [F], FLAKY),
    ("came and went twice", [P, F, P, F, P], [F], FLAKY),
    ("came and went twice, and is back", [F, P, F, P, F], [F], FLAKY),
    ("another error comes and goes", [OTHER, P, OTHER, P], [F], NEW),
    ("passed on another base", [on("a", P), P], [on("a", P), F], NEW),
    ("passed before a push", [P], [P | {"commit": sha("old")}, F], NEW),
    ("skipped on the same commit", [P], [SKIPPED, F], NEW),
    ("not reached on the same commit", [P], [LOST, F], NEW),
    ("passed in another stage only", [twice("PASSED", "PASSED")], [twice("PASSED"), twice("PASSED", "FAILED")], NEW),
    ("a log that names passes leaves it out", [GREEN | {"log": OPENS}], [breaks(f"{OPENS}\n{IN_LOG}")], UNKNOWN),
    ("the base passes", [P, P], [F, F], NEW),
    ("the base passed until it stopped compiling", [P, breaks()], [F], NEW),
    ("the base passes, in a matrix job", [passes(axis="os=win")], [fails(axis="os=win")], NEW),
    ("the base only has failing tests", [fails(result="UNSTABLE")], [breaks()], NEW),
    ("the base lacks the test", [passes("tests.test_io.test_write")], [F], UNKNOWN),
    ("the base was never built", [], [F], UNKNOWN),
    ("aborted, as the base was", [breaks() | {"result": "ABORTED"}], [{"result": "ABORTED"}], UNKNOWN),
    ("superseded", [P], [{"result": "NOT_BUILT"}, {"result": "ABORTED"}, {"result": None}], None),
    ("mended by a push", [P], [F | {"commit": sha("old")}, P], None),
    ("a lost agent, then a pass", [P], [LOST, P], None),
]


def without(build, *keys):
    return {key: value for key, value in build.items() if key not in keys}


def verdicts_by_job(world):
    result = prbot(world, "why", f"{REPO}#1", "--json")
    assert result.exit_code == 0, result.output
    return sorted((one["job"], one["verdict"]) for one in json.loads(result.stdout)["failures"])


def test_each_history_gets_its_verdict(make_world):
    world = make_world(jobs=[name for name, *_ in HISTORIES], project={"auto_build": False}, start=False)
    pr = world.repo.open_pr("asha", deliver=False)
    for name, base, own, _ in HISTORIES:
        stage = Stage(world, name, pr=pr)
        for build in base:
            stage.base(without(build, "at"), commit=build.get("at"))
        for build in own:
            stage.build(
                without(build, "at", "commit"),
                base=sha(build["at"]) if "at" in build else None,
                commit=build.get("commit"),
            )
    expected = sorted((name, verdict) for name, _, _, verdict in HISTORIES if verdict)
    assert verdicts_by_job(world) == expected
    assert verdicts_by_job(world) == expected, "the stored summaries must say what the builds said"


def test_other_pull_requests_blame_the_base_only_when_three_other_authors_agree(make_world):
    # The builds in order, each by a pull request (its author, and a digit for a second one) or by the base.
    histories = {
        "three": ("master:P ben:F ben:F chen:F dara:F asha:F", BROKEN),
        "three, with no rerun": ("master:P ben:F chen:F dara:F asha:F", UNKNOWN),
        "three, with no failed test": ("master:P ben:L chen:L dara:L asha:L", BROKEN),
        "before a flip here": ("master:P asha:P ben:F ben:F chen:F dara:F asha:F", BROKEN),
        "a pass before it began": ("master:P emil:P ben:F ben:F chen:F dara:F asha:F", BROKEN),
        "two": ("master:P ben:F ben:F chen:F asha:F", UNKNOWN),
        "one author twice": ("master:P ben:F ben:F ben2:F chen:F asha:F", UNKNOWN),
        "the same author": ("master:P asha2:F ben:F ben:F chen:F asha:F", UNKNOWN),
        "another branch": ("master:P ben:F ben:F chen:F release:F asha:F", UNKNOWN),
        "the base passed since": ("ben:F ben:F chen:F dara:F master:P asha:F", UNKNOWN),
        "the base passed last": ("asha:F master:P ben:F ben:F chen:F dara:F", UNKNOWN),
        "someone gets past it": ("master:P ben:F ben:F chen:F dara:F emil:P asha:F", UNKNOWN),
        "other errors": ("master:P ben:O chen:O dara:O asha:F", NEW),
        "bare exit codes": ("master:P ben:B chen:B dara:B asha:B", UNKNOWN),
        "a flip elsewhere": ("master:P ben:F ben:P asha:F", FLAKY),
        "a flip in the author's other pull request": ("master:P asha2:F asha2:P asha:F", UNKNOWN),
    }
    world = make_world(jobs=list(histories), project={"auto_build": False}, start=False)
    names = ("asha", "asha2", "ben", "ben2", "chen", "dara", "emil")
    pulls = {name: world.repo.open_pr(name.rstrip("2"), deliver=False) for name in names}
    pulls["release"] = world.repo.open_pr("fay", base="v1.x", deliver=False)
    for job, (history, _) in histories.items():
        stage = Stage(world, job, pr=pulls["asha"])
        for who, letter in (step.split(":") for step in history.split()):
            build = {"P": P, "F": F, "O": OTHER, "B": BARE, "L": LINKER}[letter]
            stage.base(build) if who == "master" else stage.build(build, pulls[who])
    assert verdicts_by_job(world) == sorted((job, verdict) for job, (_, verdict) in histories.items())


@pytest.mark.parametrize(
    ("strategy", "advice"),
    [("merge", "Comment `@mxnet-bot run ci [unix-cpu]`"), ("head", "Rebase on `release/1.x` and push")],
)
def test_a_base_that_was_since_fixed_asks_for_a_rerun_or_a_rebase(make_stage, strategy, advice):
    stage = make_stage(branch="release/1.x", project={"strategies": [strategy]})
    (broken,) = stage.base(F)
    stage.build(F)
    (fixed,) = stage.base(P)
    reply = stage.why()
    assert verdicts(reply) == [BROKEN]
    assert "release%252F1.x" in stage.link(broken)
    assert stage.link(broken) in reply
    assert stage.link(fixed) in reply
    assert advice in reply


def test_head_and_merge_builds_are_judged_apart(make_stage):
    stage = make_stage(project={"strategies": ["head", "merge"]})
    stage.base(P)
    for form, build in (("head", P), ("merge", F)):
        stage.project.add_job(f"PR-1-{form}").add_build(**build, commit=stage.pr.sha, base=stage.tip)
    reply = stage.why()
    assert verdicts(reply) == [NEW]
    assert "`unix-cpu` (merge)" in reply


def test_chance_that_keeps_happening_is_doubted(stage):
    stage.base(F, P, F, P)
    for _ in range(3):
        stage.pr.push()
        stage.build(F)
    reply = stage.why()
    assert verdicts(reply) == [FLAKY]
    assert "come and gone twice on `master`" in reply
    assert "2 failures in 4 runs" in reply
    assert "3 times in a row here" in reply


def test_a_fault_that_a_script_could_have_printed_is_doubted_and_more_so_when_it_recurs(stage):
    stage.build(breaks(DISK))
    reply = stage.why()
    assert "a script could print the same error. One rerun would settle it" in reply

    stage.build(breaks(DISK))
    reply = stage.why()
    assert verdicts(reply) == [MACHINE]
    assert "twice in a row here" in reply
    assert "Read the log" in reply

    for _ in range(2):
        stage.build(LOST)
    assert stage.why().startswith("**Not your change:** the build machine failed.")


def test_a_broken_base_does_not_excuse_whatever_else_failed(stage):
    stage.base(F | {"stages": {"Tests": "FAILED", "Lint": "SUCCESS"}})
    stage.build(F | {"stages": {"Tests": "FAILED", "Lint": "FAILED"}})
    assert "with this failure, this one failed in `Lint`" in stage.why()

    stage.base(fails(result="UNSTABLE"))
    stage.build(F)
    assert "something else failed here too" in stage.why()

    stage.build(fails(result="UNSTABLE") | {"log": shell(f"{IN_LOG}\n--- FAIL: TestParse (0.01s)")})
    assert "The log shows more failed tests than the test report" in stage.why()

    stage.base(breaks(IN_LOG))
    stage.build(breaks(IN_LOG))
    assert "Not your change" in stage.why()
    stage.build(breaks(f"io.c:1:1: error: no such type\n{IN_LOG}"))
    assert "also shows an error that the other builds" in stage.why()
