import pytest

from bot.triage import results
from tests.triage.logs import pipeline, read

FAILED = "--- FAIL: TestSum (0.00s)\n    cart_test.go:9: got 1"
PASSED = "--- PASS: TestSum (0.00s)"


@pytest.mark.parametrize(
    ("output", "name"),
    [
        ("t.py::test_sum RERUN\nt.py::test_sum PASSED", "t.py::test_sum"),
        (f"{FAILED}\nRetrying failed tests\n{PASSED}", "TestSum"),
        (
            "___ test_sum ___\nE   assert 0\n=== short test summary info ===\nFAILED t.py::test_sum - assert 0\n"
            "run-last-failure: rerun previous 1 failure\nt.py::test_sum PASSED",
            "t.py::test_sum",
        ),
        ("CartTest > sum() FAILED\n    java.io.IOException\nCartTest > sum() PASSED", "CartTest.sum"),
        ("1/1 Test #1: sum ...***Failed  0.01 sec\n    Test #1: sum ...   Passed  0.01 sec", "sum"),
        (
            "[ERROR] shop.Cart.sum -- Time elapsed: 0.1 s <<< FAILURE!\nboom\n\n[WARNING] Flakes: \n"
            "[WARNING] shop.Cart.sum\n[ERROR]   Run 1: Cart.sum:9 boom\n[INFO]   Run 2: PASS",
            "shop.Cart.sum",
        ),
    ],
)
def test_a_test_that_passed_on_a_retry_did_not_fail(output, name):
    reading = read(pipeline(output))
    assert (reading.failures, tuple(reading.passed)) == ((), (name,))


def test_a_green_build_needs_no_word_of_the_retry():
    reading = read(pipeline(f"{FAILED}\n{PASSED}", end="Finished: SUCCESS"))
    assert (reading.failures, tuple(reading.passed)) == ((), ("TestSum",))


@pytest.mark.parametrize(
    "output",
    [
        f"{FAILED}\n{PASSED}",
        f"{FAILED}\nRetrying the download\n{PASSED}",
        f"{PASSED}\n{FAILED}",
        f"{FAILED}\nRetrying\n{FAILED}",
    ],
)
def test_a_pass_in_another_package_or_branch_excuses_nothing(output):
    reading = read(pipeline(output))
    assert ([failure.name for failure in reading.failures], tuple(reading.passed)) == (["TestSum"], ())


def test_an_attempt_that_jenkins_threw_away_is_forgotten():
    reading = read(pipeline(f"[Pipeline] retry\n{FAILED}\n[Pipeline] }}\nRetrying\nok\n+ lint\nlint: missing licence"))
    assert (reading.failures, tuple(reading.passed)) == ((), ())
    assert reading.signature == read(pipeline("lint: missing licence")).signature


def test_a_numbered_list_is_no_failure():
    assert read(pipeline("To release:\n  1) tag the commit\n  2) push the tag")).failures == ()


def test_each_failure_has_its_own_signature():
    first, second, bare = read(
        "FAILED t.py::a - KeyError: 'x'\nFAILED t.py::b - KeyError: 'y'\nFAILED t.py::c\n"
    ).failures
    assert len({first.signature, second.signature, None}) == 3
    assert bare.signature is None


def test_results_are_bounded_and_the_slowest_tests_are_kept(monkeypatch):
    for bound in ("MAX_FAILURES", "MAX_PASSED", "MAX_DURATIONS"):
        monkeypatch.setattr(results, bound, 3)
    reading = read("".join(f"--- PASS: TestP{n} ({n}.00s)\n--- FAIL: TestF{n} (0.00s)\n" for n in range(50)))
    assert (len(reading.failures), len(tuple(reading.passed))) == (3, 3)
    assert reading.durations == {"TestP49": 49, "TestP48": 48, "TestP47": 47}
    assert reading.passed_incomplete


def test_every_passing_test_of_a_huge_suite_is_kept():
    reading = read("".join(f"--- PASS: TestCase{n} (0.00s)\n" for n in range(60_000)) + "--- FAIL: TestCase7 (0.00s)")
    assert set(reading.passed) == {f"TestCase{n}" for n in range(60_000) if n != 7}
    assert not reading.passed_incomplete
    assert sum(map(len, reading.passed.batches)) < 500_000
