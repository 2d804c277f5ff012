"""A sample for each tool: what it printed, and what must be read from it."""

import pytest

from bot.triage import read_log
from bot.triage.tools import RULES
from tests.triage.logs import chatter, dressed, pipeline, read, text

# The failed test, a piece of its error, the tests that passed, and the output.
RUNNERS = {
    "pytest": ("t.py::TestCart::test_sum[a b]", "KeyError: 'sku'", ["t.py::test_add"], """
        t.py::test_add PASSED                                    [ 33%]
        t.py::test_tax SKIPPED (later)                           [ 66%]
        t.py::TestCart::test_sum[a b] FAILED                     [100%]
        =========================== FAILURES ===========================
        ____________________ TestCart.test_sum[a b] ____________________
        >       total(cart)
        E       KeyError: 'sku'
        t.py:9: KeyError
        =================== short test summary info ====================
        FAILED t.py::TestCart::test_sum[a b] - KeyErr...
    """),
    "unittest, by docstring": ("Tax is added", "1 != 2", [], f"""
        {"=" * 70}
        FAIL: Tax is added
        {"-" * 70}
        AssertionError: 1 != 2
    """),
    "Ginkgo": ("Cart [It] adds tax", "to equal", [], """
        • [FAILED] [0.002 seconds]
        Cart [It] adds tax
        /ws/cart_test.go:9

          [FAILED] Expected
              <string>: a
          to equal
              <string>: b
          In [It] at: /ws/cart_test.go:12 @ 05/07/26 17:29:02.697
        ------------------------------
        Summarizing 1 Failure:
          [FAIL] Cart [It] adds tax
          /ws/cart_test.go:12

        --- FAIL: TestCart (0.01s)
    """),
    "jest-light-runner": ("cart adds tax", "no rate", [], """
        FAIL tests/cart.test.js
        cart > adds tax
            Error: no rate
    """),
    "Mocha, in parallel": ("cart adds tax", "no rate", [], """
        0 passing (1s)
          1 failing

          1)

               cart
                 adds tax:
             Error: no rate
    """),
    "TestKitGen": ("cart_test_0", "no rate", ["tax_test_0"], """
        tax_test_0_PASSED
        Error: no rate
        cart_test_0_FAILED
    """),
    "pytest-xdist": ("t.py::test_sum", "assert 1 == 2", ["t.py::test_add"], """
        [gw0] [ 50%] PASSED t.py::test_add
        [gw1] [100%] FAILED t.py::test_sum
        FAILED t.py::test_sum - assert 1 == 2
    """),
    "unittest": ("t.Cart.test_sum", "1 != 2", ["t.Cart.test_add", "t.Cart.test_tax"], """
        test_add (t.Cart.test_add) ... ok
        test_tax (t.Cart)
        Tax is added. ... ok
        test_sum (t.Cart.test_sum) ... FAIL
        ======================================================================
        FAIL: test_sum (t.Cart.test_sum)
        ----------------------------------------------------------------------
        Traceback (most recent call last):
          File "t.py", line 9, in test_sum
            self.assertEqual(1, 2)
        AssertionError: 1 != 2
    """),
    "go test": ("TestSum/empty", "want 2", ["TestAdd"], """
        === RUN   TestAdd
        --- PASS: TestAdd (0.25s)
        === RUN   TestSum
        === RUN   TestSum/empty
            cart_test.go:9: got 1, want 2
        --- FAIL: TestSum (0.00s)
            --- FAIL: TestSum/empty (0.00s)
        FAIL
    """),
    "cargo": ("cart::sum", "left == right", ["cart::add"], """
        test cart::add ... ok
        test cart::sum ... FAILED
        ---- cart::sum stdout ----
        thread 'cart::sum' panicked at src/cart.rs:9:5:
        assertion `left == right` failed
        failures:
    """),
    "GoogleTest": ("Cart.Sum", "Which is: 1", ["Cart.Add"], """
        [ RUN      ] Cart.Add
        [       OK ] Cart.Add (250 ms)
        [ RUN      ] Cart.Sum
        cart_test.cc:9: Failure
        Expected equality of these values:
            Which is: 1
        [  FAILED  ] Cart.Sum (3 ms)
        [  FAILED  ] 1 test, listed below:
        [  FAILED  ] Cart.Sum
    """),
    "CTest": ("sum", "SegFault", ["add"], """
        1/2 Test #1: add ..............   Passed    0.25 sec
        2/2 Test #2: sum ..............***Exception: SegFault  0.01 sec
    """),
    "Surefire 2": ("shop.CartTest.sum", "but was", [], """
        sum(shop.CartTest)  Time elapsed: 0.01 sec  <<< FAILURE!
        java.lang.AssertionError: expected:<2> but was:<1>
            at shop.CartTest.sum(CartTest.java:9)
    """),
    "Surefire 3": ("shop.CartTest.sum", "NullPointer", [], """
        [ERROR] Tests run: 2, Failures: 0, Errors: 1, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE! -- in shop.CartTest
        [ERROR] shop.CartTest.sum -- Time elapsed: 0.01 s <<< ERROR!
        java.lang.NullPointerException: cart
    """),
    "Gradle": ("CartTest.sum", "AssertionFailedError", ["CartTest.add"], """
        CartTest > add() PASSED
        CartTest > sum() FAILED
            org.opentest4j.AssertionFailedError at CartTest.java:9
    """),
    "Jest": ("cart sums", "Received: 1", ["cart adds"], """
        FAIL src/cart.test.js
          cart
            ✓ adds (3 ms)
            ✕ sums (2 ms)

          ● cart › sums

            expect(received).toBe(expected)

            Expected: 2
            Received: 1
    """),
    "Mocha": ("cart when full sums", "to equal 2", ["cart when full adds", "tax adds"], """
        > mocha
          cart
            when full
              ✔ adds (250ms)
              1) sums
          tax
            ✔ adds

          1 failing

          1) cart
               when full
                 sums:
             AssertionError: expected 1 to equal 2
    """),
    "node:test": ("sums", "1 !== 2", ["adds"], """
        ✔ adds (0.61ms)
        ✖ failing tests:

        ✖ sums (1.01ms)
          AssertionError [ERR_ASSERTION]: 1 !== 2
    """),
    "RSpec": ("Cart sums", "got: 1", [], """
        Failures:

          1) Cart sums
             Failure/Error: expect(total).to eq(2)
               expected: 2
                    got: 1

        Finished in 0.1 seconds
        rspec ./spec/cart_spec.rb:9 # Cart sums
    """),
    "minitest": ("CartTest#test_sum", "Actual: 1", ["CartTest#test_add"], """
        CartTest#test_add = 0.25 s = .
          1) Failure:
        CartTest#test_sum [test/cart_test.rb:9]:
        Expected: 2
          Actual: 1
    """),
    "PHPUnit": ("Shop\\CartTest::testSum", "Failed asserting", [], """
        1) Shop\\CartTest::testSum
        Failed asserting that 1 is identical to 2.

        FAILURES!
    """),
    "ExUnit": ("CartTest.test sums", "== failed", [], """
        .
          1) test sums (CartTest)
             test/cart_test.exs:9
             Assertion with == failed
    """),
    "TAP": ("sums", "wrong total", ["adds"], """
        ok 1 - adds
        ok 2 - taxes # SKIP later
        not ok 3 - rounds # TODO
        not ok 4 - sums
          ---
          message: wrong total
          ...
    """),
    "ScalaTest": ("should sum", "did not equal", ["should add"], """
        [info] - should add
        [info] - should sum *** FAILED ***
        [info]   1 did not equal 2 (CartSpec.scala:9)
    """),
    "dotnet": ("Shop.Cart.Sum", "Assert.Equal()", ["Shop.Cart.Add"], """
        Passed Shop.Cart.Add [250 ms]
        Failed Shop.Cart.Sum [3 ms]
        Error Message:
         Assert.Equal() Failure
    """),
    "XCTest": ("CartTests.testSum", "XCTAssertEqual", ["CartTests.testAdd"], """
        Test Case '-[CartTests testAdd]' passed (0.250 seconds).
        Test Case '-[CartTests testSum]' started.
        Cart.swift:9: error: -[CartTests testSum] : XCTAssertEqual failed
        Test Case '-[CartTests testSum]' failed (0.003 seconds).
    """),
}  # fmt: skip

# `NAME` stands for what tells one such fault from another.
ERRORS = {
    "GCC": "src/a.cc:3:1: error: 'NAME' does not name a type",
    "MSVC": "C:\\ws\\a.cpp(3): error C2065: 'NAME': undeclared identifier",
    "tsc": "src/a.ts:3:1 - error TS2304: Cannot find name 'NAME'.",
    "GHC": "src/A.hs:3:1: error: [GHC-88464]\n    Variable not in scope: NAME",
    "rustc": "error[E0425]: cannot find value `NAME` in this scope\n --> src/a.rs:3:1\n",
    "Go": "./a.go:3:1: undefined: NAME",
    "Kotlin": "e: file:///ws/A.kt:3:1 Unresolved reference: NAME",
    "Maven": "[ERROR] /ws/A.java:[3,1] cannot find symbol\n[ERROR]   symbol:   class NAME",
    "ld": "a.o: in function `main':\na.c:(.text+0x5): undefined reference to `NAME'",
    "Autoconf": "configure: error: NAME is required",
    "Python": 'Traceback (most recent call last):\n  File "a.py", line 3, in f\n    g()\nImportError: no NAME',
    "Ruby": "a.rb:3:in `require': cannot load such file -- NAME (LoadError)",
    "flake8": "a.py:3:1: F401 'NAME' imported but unused",
    "ESLint": "/ws/a.js\n  3:1  error  'NAME' is not defined  no-undef",
    "pip": "ERROR: No matching distribution found for NAME",
    "npm": "npm error code ETARGET\nnpm error notarget No matching version found for NAME@9.",
    "apt": "E: Unable to locate package NAME",
    "Gradle": "* What went wrong:\nCould not find org.shop:NAME:1.0.\n\n* Try:",
    "LaTeX": "! LaTeX Error: File `NAME.sty' not found.\n",
    "sh": "./ci/run.sh: line 3: NAME: command not found",
}


@pytest.mark.parametrize(("name", "error", "passed", "output"), RUNNERS.values(), ids=RUNNERS)
def test_runner(name, error, passed, output):
    reading = read(dressed(pipeline(f"{chatter(50)}\n{text(output)}")))
    [failure] = reading.failures
    assert failure.name == name
    assert error in failure.message
    assert error in reading.text
    assert failure.signature is not None
    assert list(reading.passed) == passed


@pytest.mark.parametrize("tool", RUNNERS)
def test_reading_for_tests_only_finds_the_same_tests(tool):
    log = pipeline(text(RUNNERS[tool][-1]), end="Finished: SUCCESS")
    whole, part = read(log), read_log([log.encode()], tests_only=True)
    assert (part.failures, part.passed, part.durations) == (whole.failures, whole.passed, whole.durations)


@pytest.mark.parametrize("tool", ["go test", "GoogleTest", "CTest", "Mocha", "minitest", "dotnet", "XCTest"])
def test_durations_are_in_seconds(tool):
    _, _, passed, output = RUNNERS[tool]
    assert read(text(output)).durations[passed[0]] == 0.25


@pytest.mark.parametrize("error", ERRORS.values(), ids=ERRORS)
def test_error(error):
    def reading(name, noise):
        return read(pipeline(f"{chatter(noise)}\n{error.replace('NAME', name)}\n{chatter(noise)}"))

    assert "zlib" in reading("zlib", 60).text
    assert reading("zlib", 60).failures == ()
    assert reading("zlib", 5).signature == reading("zlib", 9).signature != reading("yaml", 5).signature


def test_every_rule_can_be_found():
    for rule in RULES:
        assert all(len(cue) > 1 or not cue.isascii() for cue in rule.cues.split("|")), rule
        assert rule.cues == rule.cues.lower(), rule
        assert not rule.regex.match(""), rule
        assert rule.end is None or rule.end.pattern == rule.until
