"""Builds that end with no error of their own: cut short, dead, or failed by another build."""

import pytest

from bot.triage import DownstreamBuild
from tests.triage.logs import dressed, pipeline, read

TIMEOUT = ("Cancelling nested steps due to timeout\nTerminated", "Timeout has been exceeded\nFinished: FAILURE")
ENDINGS = {
    "timeout": TIMEOUT,
    "kill": ("run.sh: line 4: 812 Killed pytest -v", "ERROR: script returned exit code 137\nFinished: FAILURE"),
    "silent kill": ("", "ERROR: script returned exit code 137\nFinished: FAILURE"),
    "crash": ("Segmentation fault (core dumped)", "ERROR: script returned exit code 2\nFinished: FAILURE"),
}
STARTS = ["t.py::test_a PASSED\nt.py::{} ", "{} (t.Cart) ... ", "=== RUN   {}\n", "[ RUN      ] Cart.{}\nworking\n"]


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize(("words", "end"), ENDINGS.values(), ids=ENDINGS)
def test_an_interruption_belongs_to_the_running_test(start, words, end):
    download, loop = (read(pipeline(start.format(name) + words, end=end)) for name in ("test_download", "test_loop"))
    assert loop.interrupted
    assert "test_loop" in loop.running_test
    assert len({download.signature, loop.signature, None}) == 3
    assert read(dressed(pipeline(start.format("test_loop") + words, end=end))).signature == loop.signature


@pytest.mark.parametrize("before", ["t.py ....", "t.py::test_a PASSED", "ERROR: cache is cold"])
@pytest.mark.parametrize(("words", "end"), ENDINGS.values(), ids=ENDINGS)
def test_an_interruption_in_no_known_test_has_no_signature(before, words, end):
    reading = read(pipeline(f"{before}\n{words}", end=end))
    assert (reading.interrupted, reading.running_test, reading.signature) == (True, None, None)


@pytest.mark.parametrize(
    ("lines", "name", "number"),
    [
        ("Starting building: team » unit #7\nBuild team » unit #7 completed: FAILURE", "team » unit", 7),
        ("ERROR: team/unit #7 completed with status UNSTABLE (propagate: false to ignore)", "team/unit", 7),
        ("lint #3 completed. Result was SUCCESS\nunit #7 completed. Result was FAILURE", "unit", 7),
        ("app » gcc completed with result SUCCESS\napp » clang completed with result FAILURE", "app » clang", None),
        ("Finished Build : #7 of Job : unit with status : FAILURE", "unit", 7),
    ],
)
def test_a_log_that_says_that_another_build_failed(lines, name, number):
    reading = read(f"{lines}\nERROR: the suite is red\nFinished: FAILURE")
    assert reading.downstream == (DownstreamBuild(name, number),)
    assert (reading.signature, reading.has_error) == (None, False)


def test_a_parent_that_does_not_say_how_its_child_ended_has_no_signature():
    log = "Starting building: unit #7\n{}ERROR: the suite is red\nFinished: FAILURE"
    assert read(log.format("")).signature is None
    assert read(log.format("Build unit #7 completed: SUCCESS\n")).signature is not None


@pytest.mark.parametrize(
    ("log", "has_error"),
    [
        (pipeline("compiling", post="", end="Finished: FAILURE"), False),
        (pipeline("could not find a cache", post="", end="Finished: FAILURE"), False),
        (pipeline(TIMEOUT[0], end=TIMEOUT[1]), False),
        (pipeline("compiling"), False),
        (pipeline("Build failed\nmake: *** [Makefile:3: all] Error 1"), False),
        (pipeline("could not find a cache\ncompiling"), False),
        (pipeline("compiling\nthe changelog is missing an entry\n+ exit 1"), True),
        (pipeline("README.md:21:Line longer than 80 characters.\nchecked 3 files"), True),
        (pipeline("", end="ERROR: no changelog entry\nFinished: FAILURE"), True),
        ("a.cc:9:1: error: 'x' was not declared\nFinished: FAILURE", True),
        ("--- FAIL: TestSum (0.00s)\nFinished: UNSTABLE", True),
    ],
)
def test_whether_there_is_an_error_to_point_at(log, has_error):
    assert read(log).has_error is has_error


def test_python_names_the_test_in_which_it_crashed():
    log = (
        "t.py ....Fatal Python error: Segmentation fault\n\nCurrent thread 0x7f (most recent call first):\n"
        '  File "/ws/cart.py", line 3 in total\n  File "/ws/tests/t.py", line 9 in test_total'
    )
    assert read(pipeline(log)).running_test == "t.py::test_total"
