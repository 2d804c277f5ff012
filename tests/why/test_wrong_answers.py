"""Histories in which it would be easy to excuse a change wrongly, or to blame it wrongly."""

import json

import pytest

from bot.sandbox.jenkins import Case
from tests.why.staging import ERROR, TEST, Stage, breaks, fails, passes, prbot, sha, shell, verdicts
from tests.why.test_verdicts import BROKEN, DISK, FLAKY, LOST, MACHINE, NEW, UNKNOWN
from tests.world import BOT, REPO

F, P, GREEN = fails(), passes(), {"result": "SUCCESS"}
CUDA = {"parameters": {"CUDA": "11"}}


def times_out(test, before=""):
    log = f"[Pipeline] sh\n+ pytest -v\n{before}tests/test_io.py::{test} \nCancelling nested steps due to timeout\n"
    return {
        "result": "FAILURE",
        "log": f"{log}[Pipeline] End of Pipeline\nTimeout has been exceeded\nFinished: FAILURE\n",
    }


def killed(test):
    return breaks(f"tests/test_io.py::{test} run.sh: line 4: 812 Killed pytest -v")


def asserts(source):
    trace = f'Traceback (most recent call last):\n  File "tests/test_io.py", line 9, in test_read\n    {source}\n'
    return fails("False is not true", trace=f"{trace}AssertionError: False is not true")


def mismatched(count, difference):
    return fails(
        f"AssertionError: Not close\nMismatched elements: {count} / 4096\nMax absolute difference: {difference}"
    )


def comes_and_goes(build, good=P):
    return [good, build, good, build, good]


def in_shards(**statuses):
    """Each stage runs one other test, and this one if it has a status."""
    others = [Case(f"tests.other_{stage}", stages=(stage,)) for stage in statuses]
    ours = [Case(TEST, status, ERROR, stages=(stage,)) for stage, status in statuses.items() if status]
    return {"result": "FAILURE" if "FAILED" in statuses.values() else "SUCCESS", "tests": others + ours}


DOWNLOAD, READY = times_out("test_download"), asserts("self.assertTrue(server.ready())")
IN_LOG = f"FAILED tests/test_io.py::test_read - {ERROR}"
CHILD = {"result": "FAILURE", "log": "Starting building: far » gpu #7\nBuild far » gpu #7 completed: FAILURE"}
MOVED = in_shards(shard1="FAILED", shard2=None)

# The base's builds, the pull request's builds, and each failure's verdict with whether it is tentative.
HISTORIES = {
    "a timeout in another test": (comes_and_goes(DOWNLOAD), [times_out("test_loop")], [(UNKNOWN, False)]),
    "the base times out elsewhere": ([P, DOWNLOAD, DOWNLOAD], [times_out("test_loop")], [(UNKNOWN, False)]),
    "a timeout in the same test": (comes_and_goes(DOWNLOAD), [DOWNLOAD], [(FLAKY, False)]),
    "a kill in another test": (comes_and_goes(killed("test_download")), [killed("test_loop")], [(UNKNOWN, False)]),
    "another assertion": (comes_and_goes(READY), [asserts("self.assertTrue(is_sorted(out))")], [(UNKNOWN, False)]),
    "the same assertion": (comes_and_goes(READY), [READY], [(FLAKY, False)]),
    "another size": (comes_and_goes(mismatched(1, 0.00002)), [mismatched(4096, 731.5)], [(UNKNOWN, False)]),
    "a like size": (comes_and_goes(mismatched(1, 0.00002)), [mismatched(2, 0.00003)], [(FLAKY, False)]),
    "a flake, and then a timeout": (
        comes_and_goes(F),
        [F | times_out("test_loop")],
        [(FLAKY, False), (UNKNOWN, False)],
    ),
    "dies in silence": ([P], [{"result": "FAILURE", "log": "[Pipeline] sh\nFinished: FAILURE\n"}], [(UNKNOWN, False)]),
    "a test meets a full disk": ([P], [fails("OSError: [Errno 28] No space left on device")], [(UNKNOWN, False)]),
    "the base's child failed too": ([CHILD], [CHILD], [(UNKNOWN, False)]),
    "a child failed, then passed": ([P], [GREEN, CHILD], [(UNKNOWN, False)]),
    "passed with other parameters": ([P], [F | CUDA, P], [(UNKNOWN, False)]),
    "failed with the defaults": ([P], [F, P | CUDA], [(NEW, True)]),
    "the base had other parameters": ([P, F | CUDA], [F], [(NEW, True)]),
    "passed with the same parameters": ([P], [P | CUDA, F | CUDA], [(FLAKY, False)]),
    "one failure of a test": ([P], [F], [(NEW, True)]),
    "two failures of a test": ([P], [F, F], [(NEW, False)]),
    "one error of a compiler": ([P], [breaks()], [(NEW, False)]),
    "a line that a script can print": ([P], [breaks(DISK)], [(MACHINE, True)]),
    "a lost agent": ([P], [LOST], [(MACHINE, False)]),
    "moved to another shard": ([in_shards(shard1=None, shard2="PASSED")], [MOVED], [(NEW, True)]),
    "passed on another version": (
        [P],
        [in_shards(py2="PASSED"), in_shards(py2="PASSED", py3="FAILED")],
        [(UNKNOWN, False)],
    ),
}


def failures(world):
    result = prbot(world, "why", f"{REPO}#1", "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["failures"]


def test_each_history_gets_its_verdicts(make_world):
    project = {"auto_build": False, "parameters": {"CUDA": "10"}}
    world = make_world(jobs=list(HISTORIES), project=project, start=False)
    pr = world.repo.open_pr("asha", deliver=False)
    for name, (base, own, _) in HISTORIES.items():
        stage = Stage(world, name, pr=pr)
        stage.base(*base)
        for build in own:
            stage.build(build | {"user": "carla"})
    found = {}
    for one in failures(world):
        found.setdefault(one["job"], []).append((one["verdict"], one["tentative"]))
    assert found == {name: wanted for name, (_, _, wanted) in HISTORIES.items()}


def test_a_flake_that_hits_five_pull_requests_blames_neither_them_nor_the_base(stage):
    stage.base(P)
    stage.build(F)
    first = stage.why()
    assert (verdicts(first), "One rerun would settle it" in first, "Fix" in first) == ([NEW], True, False)

    pulls = [stage.open(author) for author in ("ben", "chen", "dara")]
    for pr in pulls:
        stage.build(F, pr)
    stage.pr = stage.open("asha")
    stage.build(F)
    assert verdicts(stage.why()) == [UNKNOWN]

    stage.build(F, pulls[0])
    assert verdicts(stage.why()) == [BROKEN]


@pytest.mark.parametrize("source", ["report", "log"])
def test_a_pass_is_found_among_60_000(stage, source):
    names = [*(f"test_{n}" for n in range(60_000)), "test_read"]
    if source == "report":
        stage.base({"result": "SUCCESS", "tests": [Case(f"tests.test_io.{name}") for name in names]})
        stage.build(F)
    else:
        stage.base(GREEN | {"log": "".join(f"tests/test_io.py::{name} PASSED\n" for name in names)})
        stage.build(breaks(IN_LOG))
    assert "`master` passes it" in stage.why()


def test_ones_own_cancellation_is_no_failure(make_world):
    world = make_world()
    pr = world.open_pr(result=None)
    pr.comment("asha", f"@{BOT} cancel ci")
    world.wait(2)
    pr.comment("asha", f"@{BOT} why")
    reply = world.reply(pr)
    assert reply.startswith("**Cancelled** before anything had failed")
    assert f"`@{BOT} run ci [failed]`" in reply
    assert ("❌" in reply, verdicts(reply), failures(world)) == (False, [], [])


def test_cancelling_a_rerun_does_not_hide_the_failure_before_it(stage):
    stage.base(P)
    stage.build(breaks())
    stage.build({"result": "ABORTED", "log": "Aborted by carla"})
    assert verdicts(stage.why()) == [NEW]


def test_it_never_says_that_nothing_fails_while_something_is_red(stage):
    stage.build(P)
    assert stage.why().startswith("No job is failing.")

    stage.world.repo.set_status(stage.pr.sha, "docs", "pending", "https://docs.example/1")
    reply = stage.why()
    assert ("No job is failing so far" in reply, "(https://docs.example/1)" in reply) == (True, True)

    stage.world.repo.set_status(stage.pr.sha, "docs", "failure", "https://docs.example/2")
    reply = stage.why()
    assert ("No job" in reply, "[failed](https://docs.example/2)" in reply) == (False, True)

    outage = stage.world.github.fail("GET .*/status$", status=500, times=1000)
    reply = stage.why()
    assert ("No job" in reply, "one of those may be failing" in reply) == (False, True)
    outage.times = 0


@pytest.mark.parametrize("command", ["why", "status"])
def test_a_running_builds_failed_tests_are_named(make_stage, command):
    stage = make_stage(private=False)
    stage.build(fails(test="tests.test_login[admin-S3cr3t]", result=None))
    stage.pr.comment("asha", f"@{BOT} {command}")
    reply = stage.world.reply(stage.pr)
    assert "1 test has already failed: `tests.test_login[…]`" in reply
    assert "No job" not in reply


def test_a_result_for_an_older_commit_or_a_former_base_counts_for_nothing(stage):
    stage.base(P)
    stage.build(breaks(), commit=sha("old"))
    reply = stage.why()
    assert f"on an older commit (`{sha('old')[:7]}`)" in reply
    assert ("no longer count" in reply, "Fix" in reply) == (True, False)
    assert [one["outdated"] for one in failures(stage.world)] == ["older_commit"]

    stage.build(breaks())
    stage.build(P, commit=sha("old"))
    assert "Fix what fails" in stage.why()

    stage.pr.retarget("v1.x")
    reply = stage.why()
    assert ("To build the latest commit" in reply, "Fix" in reply) == (True, False)


def test_a_result_for_a_former_base_is_not_compared_with_the_new_one(stage):
    stage.build(F | {"log": shell(IN_LOG)})
    Stage(stage.world, branch="v1.x", pr=stage.pr).base(F)
    stage.pr.retarget("v1.x")
    reply = stage.why()
    assert (verdicts(reply), "against a former base branch" in reply) == ([UNKNOWN], True)


@pytest.mark.parametrize("failure", [F, breaks()], ids=["test", "compiler"])
@pytest.mark.parametrize("on_base", [LOST, GREEN | {"result": None}], ids=["agent lost", "running"])
def test_a_shared_failure_is_not_blamed_on_a_base_commit_that_has_no_result(stage, failure, on_base):
    stage.base(P, on_base)
    stage.others(failure, "bo")
    stage.build(failure), stage.build(failure)
    reply = stage.why()
    assert verdicts(reply) == [UNKNOWN]
    assert ("A finished build of `master` would settle it" in reply, "Fix" in reply) == (True, False)


@pytest.mark.parametrize(("result", "verdict"), [(P, NEW), (F, BROKEN)])
def test_a_build_of_that_base_commit_settles_it(stage, result, verdict):
    stage.base(P)
    stage.base(breaks(), commit="tip")  # It never gets to the test.
    stage.others(F, "bo")
    stage.build(F), stage.build(F)
    assert verdicts(stage.why()) == [UNKNOWN]
    stage.base(result, commit="tip")
    assert verdicts(stage.why()) == [verdict]


@pytest.mark.parametrize(
    ("since", "said"),
    [(P, "**Caused by this change:**"), (LOST, "Ask for a new build of `master`")],
    ids=["the base has passed since", "it may have been broken from outside"],
)
def test_a_failure_that_others_had_on_a_good_base_is_still_new_after_a_rerun(stage, since, said):
    stage.base(P)
    stage.others(F, "bo")
    stage.base(since)
    stage.build(F), stage.build(F)
    reply = stage.why()
    assert verdicts(reply) == [NEW]
    assert said in reply.partition("\n")[0]
    assert "1 other pull request had it too" in reply


@pytest.mark.parametrize("output", ["", "compiling\n+ exit 1", "make: *** [Makefile:3: all] Error 2"])
def test_a_script_that_only_exits_is_not_blamed_on_the_change_even_after_a_rerun(stage, output):
    stage.base(passes())
    for _ in range(2):
        stage.build(breaks(output))
        assert verdicts(reply := stage.why()) == ["unknown"]
        assert "no error that I can point at" in reply


@pytest.mark.parametrize("between", ["nothing", "pass", "push"])
def test_a_rerun_that_loses_its_agent_does_not_clear_the_failure_before_it(stage, between):
    stage.base(passes())
    first = stage.build(breaks())
    if between == "pass":
        stage.build(passes())
    if between == "push":
        stage.pr.push()
    stage.build(LOST)
    reply, stands = stage.why(), between == "nothing"
    assert (verdicts(reply), "Not your change" in reply, stage.link(first) in reply) == ([MACHINE], not stands, stands)
