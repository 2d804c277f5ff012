import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.triage import signature_of
from tests.triage.logs import pipeline, read


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("IOError: cannot open {}/data.csv", "/var/jenkins/workspace/app_PR-17@2", "/home/ci/app_master"),
        ("IOError: cannot open {}data.csv", "C:\\jenkins\\app_PR-17\\", "/home/ci/app/"),
        ("IOError: cannot open /ci/workspace/{}/data.csv", "test", "app"),
        ("IOError: {} is locked", "/tmp/tmpa8_k2xq1", "/tmp/tmpzzpqrwvu"),
        ("TimeoutError: gave up at {}", "2026-08-20T10:15:30.123Z", "2027-01-02T09:00:01.900Z"),
        ("TimeoutError: gave up on {}", "Mon Aug 20 10:15:30 2026", "Sat Jan  2 09:00:01 2027"),
        ("TimeoutError: gave up after {}", "950ms", "1m2.5s"),
        ("TypeError: <Cart object at {}>", "0x7f9c4542df50", "0x10ab"),
        ("IllegalStateException: shop.Cart@{}", "1b6d3586", "abcdef"),
        ("OSError: cannot bind {}", "10.0.0.7:45802", "172.17.0.12:8080"),
        ("ValueError: no job {}", "0523bc03-e8b2-43fc-aafa-d246cee6800d", "aaaabbbb-cccc-4ddd-8eee-ffffffffffff"),
        ("AssertionError: maximum error: {}", "0.003", "1e-07"),
        ("AssertionError: got {}", "[1.5, -2, 3]", "[-7.25]"),
        ("AssertionError: falsified with seed={}", "12345", "k9x2"),
        ("NullPointerException: cart\n\tat shop.Cart.sum({})", "Cart.java:9", "Basket.java:120"),
        ("ValueError: empty\n----- Captured stdout call -----\n{}", "warming up", "cache is cold"),
    ],
)
def test_what_varies_between_runs_is_ignored(template, one, other):
    assert signature_of(template.format(one)) == signature_of(template.format(other)) is not None


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("ImportError: No module named '{}'", "cv2", "cv3"),
        ("{}: bad cart", "KeyError", "ValueError"),
        ("KeyError: '{}'", "seed", "token"),
        ("IOError: cannot open /ws/{}", "a.csv", "b.csv"),
        ("IOError: cannot open /ws/src/{}/a.csv", "train", "check"),
        ("a.cs(3,1): error {}: bad", "CS0246", "CS0103"),
        ("HTTPError: HTTP Error {}", "404", "500"),
        ("cannot install numpy=={}", "1.2.3", "1.2.4"),
        ("TypeError: no kernel for {}", "float16", "float32"),
        ('  File "t.py", line 9, in test\n    assert {}\nAssertionError', "cart.empty", "cart.paid"),
        ("RuntimeException: x\n" + "\tat a.B.c(B.java:9)\n" * 40 + "Caused by: {}", "EOFException", "SQLException"),
    ],
)
def test_what_tells_faults_apart_is_kept(template, one, other):
    assert len({signature_of(template.format(one)), signature_of(template.format(other)), None}) == 3


@pytest.mark.parametrize(
    "verdict",
    [
        "",
        "exit status 2",
        "ERROR: script returned exit code 1",
        "Error: Process completed with exit code 1.",
        "BUILD FAILED",
        "Test failed",
        "subprocess.CalledProcessError: Command 'make' returned non-zero exit status 2.",
    ],
)
def test_a_bare_verdict_has_no_signature(verdict):
    assert signature_of(verdict) is None
    assert read(pipeline(verdict)).signature is None


def test_a_complaint_that_the_build_survived_is_no_signature():
    assert read(pipeline("ERROR: cache is cold\n+ ./check.sh\nmake: *** [check] Error 1")).signature is None


@pytest.mark.parametrize("line", ["WARNING: could not read the cache", "Download failed, retrying"])
def test_a_warning_is_no_signature(line):
    assert read(pipeline(line)).signature is None


def test_tidying_up_is_no_signature():
    assert read("+ ./check.sh\n+ docker rm db\nError: No such container: db\nFinished: FAILURE").signature is None


ERRORS = [f"{name}.cc:3:1: error: '{name}' was not declared" for name in ("cart", "tax", "sku", "till")]


@settings(derandomize=True, max_examples=20, deadline=None, database=None)
@given(st.permutations([*ERRORS, ERRORS[0], "[3/9] Building a.o", "warning: unused variable"]))
def test_the_order_of_parallel_output_is_ignored(lines):
    assert read(pipeline("\n".join(lines))).signature == read(pipeline("\n".join(ERRORS))).signature


def test_one_more_error_is_another_fault():
    assert read(pipeline("\n".join(ERRORS))).signature != read(pipeline("\n".join(ERRORS[:3]))).signature


def unittest_trace(source, error="AssertionError: False is not true", line=9):
    return f'Traceback (most recent call last):\n  File "/ws/t.py", line {line}, in test_order\n    {source}\n{error}'


def in_a_log(trace):
    [failure] = read(pipeline(f"FAIL: test_order (t.Cart)\n{'-' * 70}\n{trace}\n\nRan 1 test in 0.1s")).failures
    return failure.signature


TRACES = {
    "unittest": lambda source, line: unittest_trace(source, line=line),
    "pytest": lambda source, line: (
        f"    def test_order():\n>       {source}\nE       assert False\n\nt.py:{line}: Error"
    ),
    "short pytest": lambda source, line: f"t.py:{line}: in test_order\n    {source}\nE   assert False",
    "jest": lambda source, line: f"Expected: true\nReceived: false\n    > {line} |   {source}\n         |   ^",
    "vitest": lambda source, line: f"AssertionError: expected false to be true\n  {line}|  {source}\n   |  ^",
}


@pytest.mark.parametrize("sign", [signature_of, in_a_log])
@pytest.mark.parametrize("trace", TRACES.values(), ids=TRACES)
def test_the_assertion_counts_and_its_line_number_does_not(trace, sign):
    ready = sign(trace("check(server.ready())", 9))
    assert ready == sign(trace("check(server.ready())", 31))
    assert len({ready, sign(trace("check(is_sorted(out))", 9)), None}) == 3


@pytest.mark.parametrize(
    "trace",
    [
        "java.lang.AssertionError\n\tat org.junit.Assert.fail(Assert.java:87)\n\tat a.CartTest.sum(CartTest.java:{})",
        "AssertionFailedError: expected: <1> but was: <0>\n\tat a.CartTest.sum(CartTest.java:{})",
        "    cart_test.go:{}: got 1, want 2",
    ],
)
def test_where_only_the_line_tells_two_assertions_apart_it_counts(trace):
    assert len({signature_of(trace.format(9)), signature_of(trace.format(12)), None}) == 3


@pytest.mark.parametrize("words", ["AssertionError: False is not true", "assert False", "assert 0", "AssertionError"])
def test_words_that_any_assertion_could_say_have_no_signature(words):
    assert signature_of(words) is None


@pytest.mark.parametrize("sign", [signature_of, in_a_log])
@pytest.mark.parametrize(
    ("template", "slight", "also_slight", "gross"),
    [
        ("Mismatched elements: {} / 4096", "1", "17", "4096"),
        ("Not close\n\nMismatched elements: 1 / 9\nGreatest absolute difference: {}", "0.00002", "3.e-04", "731.5"),
        ("Not close\nMax relative difference: 900\nMax absolute difference: {}", "2e-05", "0.001", "nan"),
        ("(mismatch {}%)", "0.02", "1.5", "100.0"),
        ("{} != 0.3 within 7 places", "0.30001", "0.2998", "0.9"),
        ("{} not less than 1.0", "1.01", "2.7", "640.0"),
        ("expected:<100> but was:<{}>", "99", "97", "0"),
    ],
)
def test_the_size_of_a_miss_counts(template, slight, also_slight, gross, sign):
    one, two, three = (
        sign(unittest_trace("compare(a, b)", f"AssertionError: {template.format(size)}"))
        for size in (slight, also_slight, gross)
    )
    assert one == two
    assert len({one, three, None}) == 3
