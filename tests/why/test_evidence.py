"""How builds are read, kept and done without."""

import threading

import pytest

from bot.features.why.archive import THREADS
from bot.sandbox.jenkins import Case
from bot.sandbox.server import Fault, Response
from tests.process import until
from tests.why.staging import END, TEST, Stage, breaks, fails, passes, shell, verdicts
from tests.world import BOT


def downloads(world):
    return [call for call in world.calls(world.jenkins) if "console" in call or "testReport" in call]


def test_a_build_is_read_once_and_outlives_jenkins_own_record(stage):
    world = stage.world
    history = stage.base(fails(), passes(), fails(), passes())
    stage.build(fails())
    first = stage.why()
    assert verdicts(first) == ["flaky"]
    assert len(downloads(world)) == 8

    for build in history[:3]:
        build.discard()
    world.restart()
    assert stage.why().partition("<!--")[0] == first.partition("<!--")[0]
    assert downloads(world) == []


def test_a_green_log_beside_a_report_is_read_only_once_a_verdict_needs_it(stage):
    stage.base(passes() | {"log": "tests/test_io.py::test_read PASSED"})
    stage.build(fails())
    assert verdicts(stage.why()) == ["new in this PR"]
    assert not [call for call in downloads(stage.world) if "master/1/console" in call]

    stage.build(breaks("tests/test_io.py::test_open PASSED\nFAILED tests/test_io.py::test_read - KeyError: 'shape'"))
    assert verdicts(stage.why()) == ["new in this PR"]
    assert [call for call in downloads(stage.world) if "master/1/console" in call]


def test_a_huge_log_is_judged_by_its_start_and_end(stage, monkeypatch):
    monkeypatch.setattr("bot.jenkins.records.LOG_BYTES", 100_000)
    monkeypatch.setattr("bot.jenkins.records._END_CHUNKS", 2)
    stage.build({"result": "FAILURE", "log": shell("compiling\n" * 50_000 + "cp: No space left on device")})
    assert verdicts(stage.why()) == ["infrastructure"]


def test_a_flake_is_remembered_after_jenkins_has_discarded_the_failed_build(stage):
    failed = stage.build(fails())
    assert verdicts(stage.why()) == ["unknown"]
    failed.discard()
    stage.build(passes())
    assert verdicts(stage.why()) == ["flaky"]


def test_a_job_that_was_made_again_does_not_inherit_its_old_builds(stage):
    stage.base(fails(), fails())
    stage.build(fails())
    assert verdicts(stage.why()) == ["broken on base"]

    stage.project.job("master").delete()
    (reborn,) = stage.base(passes())
    stage.build(fails())
    assert reborn.number == 1
    assert verdicts(stage.why()) == ["new in this PR"]


def test_other_pull_requests_are_looked_at_only_when_the_verdict_needs_them(stage):
    world = stage.world
    stage.base(fails())
    stage.others(passes(), *"bcdefghijklm")
    stage.build(fails())
    world.calls(world.jenkins)
    stage.why()
    assert not [call for call in world.calls(world.jenkins) if "/PR-" in call and "/PR-1/" not in call]

    stage.build(fails("KeyError: 'shape'"))
    stage.why()
    calls = world.calls(world.jenkins)
    assert len([call for call in calls if "/PR-" in call and "/PR-1/" not in call]) == 12
    assert not [call for call in calls if call.endswith("/job/unix-cpu/api/json")]


def test_the_list_of_pull_requests_is_waited_for_only_when_the_verdict_needs_it(stage):
    world = stage.world
    stage.base(fails())
    stage.build(fails())
    outage = world.github.fail("GET .*/pulls$", status=500, times=1000)
    assert verdicts(stage.why()) == ["broken on base"]

    stage.build(fails("KeyError: 'shape'"))
    stage.pr.comment("asha", f"@{BOT} why")
    assert len(world.replies(stage.pr)) == 1
    outage.times = 0
    world.jump(40)
    assert verdicts(world.reply(stage.pr)) == ["unknown"]


def test_a_failure_in_a_pull_request_that_has_closed_is_remembered(stage):
    stage.base(passes())
    earlier = stage.build(fails())
    assert verdicts(stage.why()) == ["new in this PR"]
    stage.pr.close()
    earlier.job.delete()

    stage.pr = stage.open("asha")
    stage.build(fails())
    reply = stage.why()
    assert verdicts(reply) == ["unknown"]
    assert stage.link(earlier) in reply


def test_a_base_build_that_cannot_be_read_is_not_guessed_at(stage):
    world = stage.world
    stage.base(fails(), fails())
    stage.build(fails())
    outage = world.jenkins.fail("master/2/consoleText", status=500, times=1000)
    stage.pr.comment("asha", f"@{BOT} why")
    assert world.replies(stage.pr) == []
    world.jump(40)
    assert verdicts(world.reply(stage.pr)) == ["unknown"]
    assert "I could not read 1 build" in world.reply(stage.pr)

    outage.times = 0
    assert verdicts(stage.why()) == ["broken on base"]


@pytest.mark.parametrize("status", [500, 504])
def test_a_stage_plugin_that_fails_costs_no_verdict(stage, status):
    stage.base(fails())
    stage.build(fails())
    stage.world.jenkins.fail("wfapi", status=status, times=1000)
    assert verdicts(stage.why()) == ["broken on base"]


def test_a_log_that_is_still_being_written_is_read_again(make_stage):
    stage = make_stage(jenkins={"log_delay": 5})
    build = stage.build({"result": None})
    build.finish("FAILURE", log="compiling")
    assert "header_t" not in stage.why()
    build.log.write("io.c:1:1: error: unknown type name 'header_t'")
    stage.world.jump(6)
    assert "header_t" in stage.why()


@pytest.mark.parametrize("report", [Response(200, b" " * (9 << 20)), Response(504, b"")], ids=["too large", "504"])
def test_a_report_that_cannot_be_read_leaves_the_log_to_go_by(stage, report):
    stage.base(breaks())
    stage.build(breaks())
    stage.world.jenkins.faults.append(Fault("PR-1/1/testReport", response=report, times=1000))
    stage.pr.comment("asha", f"@{BOT} why")
    stage.world.jump(40)
    reply = stage.world.reply(stage.pr)
    assert verdicts(reply) == ["broken on base"]
    assert "I could not read the test report" in reply


def test_a_report_of_40_mb_with_half_a_character_in_it_is_read(stage):
    stage.base(passes())
    noisy = [Case(f"tests.test_{n}", trace="x" * 10**6) for n in range(40)]
    stage.build({"result": "FAILURE", "tests": [*noisy, Case(TEST, "FAILED", "ValueError: \ud83d is odd")]})
    assert "ValueError: ? is odd" in stage.why()


def test_an_error_is_judged_without_downloading_a_green_build(stage):
    stage.base(passes(), passes())
    stage.build(breaks())
    assert verdicts(stage.why()) == ["new in this PR"]
    assert not [call for call in downloads(stage.world) if "master" in call]


def test_a_long_log_holds_up_no_other_thread(stage):
    world, halfway, go_on = stage.world, threading.Event(), threading.Event()

    def log():
        yield b"[Pipeline] sh\n" + b"compiling src/operator.cc\n" * 20_000
        halfway.set()
        assert go_on.wait(30)
        yield f"io.c:1:1: error: unknown type name 'header_t'\n{END}".encode()

    stage.base(fails())
    stage.build(breaks())
    other = Stage(world)
    other.build(fails())
    world.jenkins.faults.append(Fault("PR-1/1/consoleText", response=Response(200, log())))
    asking = threading.Thread(target=stage.pr.comment, args=("asha", f"@{BOT} why"))
    asking.start()
    assert halfway.wait(30)
    meanwhile = threading.Thread(target=other.pr.comment, args=("asha", f"@{BOT} why"))
    meanwhile.start()
    until(lambda: world.replies(other.pr))
    assert world.replies(stage.pr) == []
    go_on.set()
    asking.join()
    meanwhile.join()
    world.settle()
    assert "header_t" in world.reply(stage.pr)


def test_a_question_whose_downloads_all_stall_leaves_threads_for_another(make_stage):
    stage = make_stage(jobs=["a", "b", "c", "small"])
    world, go_on, stalled = stage.world, threading.Event(), []

    def stalling_report():
        stalled.append(True)
        go_on.wait(30)
        yield b"{}"

    for job in "abc":
        each = Stage(world, job, pr=stage.pr)
        each.base(*[passes()] * 20)
        each.build(fails())
    other = Stage(world, "small")
    other.base(passes())
    other.build(fails())
    older_builds = r"job/[abc]/job/master/1?\d/testReport"
    world.jenkins.faults += [Fault(older_builds, response=Response(200, stalling_report())) for _ in range(57)]
    askers = [
        threading.Thread(target=pr.comment, args=("asha", f"@{BOT} why [{jobs}]"))
        for pr, jobs in ((stage.pr, "a, b, c"), (other.pr, "small"))
    ]
    askers[0].start()
    until(lambda: len(stalled) >= THREADS)
    askers[1].start()
    until(lambda: world.replies(other.pr))
    assert (verdicts(world.reply(other.pr)), world.replies(stage.pr)) == (["new in this PR"], [])
    go_on.set()
    for asker in askers:
        asker.join()
    world.settle()
