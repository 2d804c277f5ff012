"""Test runners. Each names a test the same way whether it passed or failed."""

from bot.triage.rules import LineRole, Rule, Tool, detail, error, failed, passed, timed, verdict

_NODE_ID = r"(?P<name>[^\s:]++::[^\s\[]++(?:\[.*?\](?= |$))?)"
_XDIST = r"(?:\[gw\d++\] (?:\[ *+\d++%\] )?)"
_UNITTEST = r"(?P<name>\w++) \((?P<suite>[\w.]+?)(?:\.(?P=name))?\)"
_NOSE = r"(?P<name>\w++(?:\.\w++)++(?:\(.*\))?)"
_UNITTEST_END = r"={20}|Ran \d+ tests? in|-+ >> begin captured"
_GO = r"(?P<name>\S++) \((?P<seconds>\d++\.\d++) ?s"
_GTEST = r"(?P<name>[\w/]++\.[\w/]++)(?:, where .*?)?(?: \((?P<millis>\d++) ms\))"
_CTEST = r"(?:\d++/\d++ +)?Test +#\d++: (?P<name>\S++) \.*+ *+"
_MAVEN = r"(?:\[(?:ERROR|INFO|WARNING)\] ++)?+"
_JAVA_CLASS = r"(?=[\w.]*?(?:\.[A-Z]|Test|IT\b))(?P<suite>[\w.$]++)"  # Any other word in brackets is a parameter.
_GRADLE = r"(?P<suite>[\w.$]++) > (?P<name>.+?)"
_MOCHA_TIME = r"(?: \((?:(?P<millis>\d++) ?ms|(?P<seconds>\d++(?:\.\d++)?) ?s)\))?$"
_XCTEST = r"Test [Cc]ase '(?:-\[)?(?P<suite>[\w.]+)[ .](?P<name>\w++)(?:\]|\(\))?'"
_MINITEST = r"(?P<name>[A-Z][\w:]*+#test_.*?)"
_NUMBERED = r"\s*\d+\) "

RUNNERS = (
    Tool(
        "pytest",
        passed(" passed", rf"{_NODE_ID} (?:<- \S++ )?PASSED\b"),
        passed("passed ", rf"{_XDIST}?PASSED {_NODE_ID}"),
        failed(" failed| error", rf"{_NODE_ID} (?:<- \S++ )?(?:FAILED|ERROR)\b", 3, after=0),
        failed("failed |error ", rf"{_XDIST}?(?:FAILED|ERROR) {_NODE_ID}(?: - (?P<message>.*)| *+$)", 7, after=0),
        error("error collecting", r"_++ ERROR collecting ", 11, after=150, until=r"_{3,} |={3,} |!{3,} "),
        detail(
            "_ test|_ error at |_ [doctest]|.test",
            r"_++ (?:ERROR at \w++ of |\[doctest\] )?(?P<name>[^\s_].*?) _++$",
            after=400,
            until=r"_+ [^\s_].* _+$|={3,} |-{3,} (?:Captured|coverage|generated)",
        ),
        timed("s call ", rf"(?P<seconds>\d++\.\d++)s call ++{_NODE_ID}"),
        Rule(LineRole.RETRY, "run-last-failure|flaky test report", r"run-last-failure: rerun|=++Flaky Test Report"),
        verdict(" failed| error", r"=*+ ?\d++ (?:failed|errors?)\b.* in \d"),
        error("\ne   ", r"E   \S", 6, before=6, after=12, until="[^E]"),
        error("internalerror>", r"INTERNALERROR> \w+(?:Error|Exception)", before=10),
    ),
    Tool(
        "unittest, nose, doctest",
        passed("... ok", rf"{_UNITTEST} \.\.\. ok$"),
        passed("... ok", rf"{_NOSE} \.\.\. ok(?: \((?P<seconds>\d++\.\d++)s\))?$"),
        passed(
            "\nok\n|\nok (|... ok",
            r"(?:(?!test ).* \.\.\. )?ok(?: \((?P<seconds>\d++\.\d++)s\))?$",
            named_above=r"(?P<name>\w++(?:\.\w++)*+)(?: \((?P<suite>[\w.]+?)(?:\.(?P=name))?\)(?: \.{3}|$)| \.{3})",
        ),
        failed("... fail|... error", rf"{_UNITTEST} \.\.\. (?:FAIL|ERROR)$", 3, after=0),
        failed("... fail|... error", rf"{_NOSE} \.\.\. (?:FAIL|ERROR)$", 3, after=0),
        failed("fail: |error: ", rf"(?:FAIL|ERROR): {_UNITTEST}(?: [\[(].*)?$", 11, after=200, until=_UNITTEST_END),
        failed("fail: |error: ", rf"(?:FAIL|ERROR): (?=\S*[Tt]est){_NOSE}$", 11, after=200, until=_UNITTEST_END),
        # A test with a docstring may go by that alone. The line of `=` above tells it from any other error.
        Rule(
            LineRole.FAILED,
            "=\nfail: |=\nerror: ",
            r"(?:FAIL|ERROR): (?!Failure: )(?P<name>\S.*)",
            11,
            after=200,
            until=_UNITTEST_END,
            between=(r"={70}$", r"-{70}$"),
        ),
        error("error: failure: ", r"ERROR: Failure: ", 11, after=200, until=_UNITTEST_END),
        passed("[success] ", r"\[success\] [\d.]++% (?P<name>\S+): (?P<seconds>\d++\.\d++)s"),
        error("failed example:", r"Failed example:$", before=2, after=20, until=r"\*{20}"),
        verdict("failed (", r"FAILED \((?:failures|errors|SKIP)="),
    ),
    Tool(
        "go test",
        passed("--- pass: ", rf"--- PASS: {_GO}"),
        failed("--- fail: ", rf"--- FAIL: {_GO}", until=r"\s*(?:--- [A-Z]{4}|=== [A-Z]|FAIL\b|ok\s|PASS$|exit status)"),
        error("panic: |fatal error: ", r"(?:panic|fatal error): ", 9, after=20, until=r"FAIL|exit status"),
        error("data race", r"WARNING: DATA RACE", after=30, until="={10}"),
        error("[build failed]|[setup failed]", r"FAIL\s.*\[\w++ failed\]", 6, before=4, after=0),
        verdict("\nfail\t|\nfail\n", r"FAIL(?:\t|$)"),
    ),
    Tool(
        "Ginkgo",
        error("• failure|• [failed]|• [panicked]", r"• (?:Failure|\[FAILED\]|\[PANICKED\])", until=r"-{20}"),
        Rule(LineRole.DETAIL, " [it] ", r"(?P<name>.+ \[It\] .+)", 10, until=r"-{20}", between=(r"\s*• \[[FP]", "")),
        failed("[fail] |[panicked!] ", r"\[(?:FAIL|Fail|PANICKED!)\] (?P<name>.*\[(?:It|\w++Each)\] .+)", 5, after=1),
    ),
    Tool(
        "cargo test, nextest",
        passed("... ok", r"test (?P<name>\S.*?) \.\.\. ok$"),
        failed("... failed", r"test (?P<name>\S.*?) \.\.\. FAILED$", 4, after=0),
        detail(
            " stdout ----", r"---- (?P<name>.+) stdout ----", until=r"---- |failures:|note: run with|stack backtrace"
        ),
        passed("pass [", r"PASS \[ *+(?P<seconds>\d++\.\d++)s\] (?:\(.*?\) )?\S++ (?P<name>\S++)$"),
        failed("fail [", r"FAIL \[ *+(?P<seconds>\d++\.\d++)s\] (?:\(.*?\) )?\S++ (?P<name>\S++)$", 6),
        error("panicked at", r"thread '.*panicked at", 8, after=8, until=r"\s*$|note: "),
        verdict("test result: failed|error: test failed", r"test result: FAILED|error: test failed"),
    ),
    Tool(
        "GoogleTest",
        passed("[       ok ]", rf"(?:\d++: )?\[       OK \] {_GTEST}"),
        failed("[  failed  ]", rf"(?:\d++: )?\[  FAILED  \] {_GTEST}", before=20, after=0),
        failed("[  failed  ]", rf"(?:\d++: )?\[  FAILED  \] {_GTEST}?$", 4, after=0),
        error(": failure", r"(?:\d++: )?\S+: Failure$", 9, before=1, after=15, until=r"(?:\d+: )?\["),
    ),
    Tool(
        "CTest",
        passed("passed ", rf"{_CTEST}Passed ++(?P<seconds>\d++\.\d++) sec"),
        failed(
            "***failed|***exception|***timeout|aborted***",
            rf"{_CTEST}(?:\w++ aborted)?\*\*\*(?P<message>.*?) ++(?P<seconds>\d++\.\d++) sec",
            8,
            until=r"\s*(?:Start +\d|\d+/\d+ +Test|Test +#|\d+% tests passed)",
        ),
        error("following tests failed", r"The following tests FAILED", 6),
        verdict("errors while running ctest", r"Errors while running CTest"),
        retries_silently=True,
    ),
    Tool(
        "Boost.Test, Catch2, doctest, assert",
        failed('error: in "', r'.*?: (?:fatal )?error: in "(?P<name>[^"]++)": (?P<message>.*)'),
        error(": failed:", r"\S+: FAILED:$", before=4, until=r"[-=]{20}"),
        error("assertion `|assertion '|assertion failed", r".*(?:Assertion [`'].*' failed|Assertion failed: )", 8),
    ),
    Tool(
        "Maven Surefire",
        failed("<<< ", rf"{_MAVEN}(?P<name>[^\s(]++)\({_JAVA_CLASS}\) +Time elapsed.*<<< [FE]", until=r"$|\["),
        failed("<<< ", rf"{_MAVEN}(?!Tests run)(?P<name>\S.*?) (?:--)? ?Time elapsed.*<<< [FE]", until=r"$|\["),
        error(
            "failures:|errors:|failed tests:|tests in error:",
            r"\[ERROR\] (?:Failures|Errors): *+$|(?:Failed tests|Tests in error):",
            10,
            until=r"(?:\[\w+\] *)?(?:$|Tests run)",
        ),
        Rule(LineRole.RETRY, "flakes:|flaked tests:", rf"{_MAVEN}(?:Flakes|Flaked tests): *+$"),
        verdict("tests run: ", rf"{_MAVEN}Tests run: \d++, Failures: (?!0, Errors: 0)"),
    ),
    Tool(
        "Gradle",
        passed(" passed", rf"{_GRADLE}(?:\(\))? PASSED(?: \((?P<seconds>\d++(?:\.\d++)?)s\))?$"),
        failed(" failed", rf"{_GRADLE}(?:\(\))? FAILED(?: \(.*\))?$"),
        retries_silently=True,
    ),
    Tool(
        "node:test",
        passed("✔ ", r"✔ (?P<name>.+) \((?P<millis>\d++\.\d++)ms\)$"),
        error("✖ failing tests:", r"✖ failing tests:", 8),
        detail("✖ ", r"✖ (?P<name>.+) \(\d++\.\d++ms\)$", 0),
    ),
    Tool(
        "Jest, Vitest",
        error("● test suite failed", r"● Test suite failed to run", 11),
        detail("● ", r"● (?!Console$|Deprecation|Validation Warning)(?P<name>\S.*)"),
        failed("fail  ", r"FAIL  \S++ > (?P<name>.+)", 11, until=r"⎯| FAIL "),
        passed("✓ ", r"✓ \S+\.\w++ > (?P<name>.+?)(?: (?P<millis>\d++)ms)?$"),
        Rule(LineRole.DETAIL, " > ", r"(?<![ \t])(?P<name>\w.* > \S.*)", 11, between=("", r"    \w*Error\b")),
        error("\nfail | fail ", r"FAIL ++\S+\.[cm]?[jt]sx?\b", 6),
        verdict("tests: ", r"Tests: ++\d++ failed"),
    ),
    Tool(
        "Mocha, Jasmine, Karma",
        passed("✓ |✔ |√ ", rf"[✓✔√] (?P<name>.+?){_MOCHA_TIME}", joint=" ", nested=True),
        error(" failing", r"\d++ failing$", 11, after=60, until=r"\S"),
        failed(" failed", r"(?:\w++ ){1,2}[\d.]++ \([^)]*+\) (?!Executed)(?P<name>.+) FAILED$"),
        error(") error", r"(?:\w++ ){1,2}[\d.]++ \([^)]*+\) ERROR$", 9),
    ),
    Tool(
        "RSpec",
        error("failures:", r"Failures:$", 11, after=60, until=r"Finished in|Failed examples|\d+ specs?,"),
        failed("\nrspec ", r"rspec \S++ # (?P<name>.+)", 5, after=0),
        error("an error occurred ", r"An error occurred (?:while loading|in an? `)", until=r"Finished in|No examples"),
        verdict(" example", r"\d++ examples?, [1-9]\d*+ failure"),
    ),
    Tool(
        "minitest, test-unit",
        passed(" s = .", rf"{_MINITEST} = (?P<seconds>\d++\.\d++) s = \.$"),
        failed("#test_", rf"{_MINITEST}(?: \[.*\])?:$", 11, before=1, until=r"\s*$"),
        failed(
            "failure: test|error: test", r"(?:Failure|Error): (?P<name>test.*)\((?P<suite>[\w:]++)\)", until="={20}"
        ),
        error(") failure:|) error:", r"\d++\) (?:Failure|Error):$", 9, until=r"\s*$"),
    ),
    Tool(
        "PHPUnit, JUnit's console",
        error(
            "there was 1 |there were ",
            r"There (?:was|were) \d++ (?:failure|error)s?:$",
            9,
            until=r"FAILURES|ERRORS|--$",
        ),
        failed(
            "::",
            r"\d++\) (?P<name>[\w\\]++::\w++(?: with data set (?:#\d++|\"[^\"]*+\"))?)",
            11,
            until=(rf"{_NUMBERED}|FAILURES!|ERRORS!|--$|OK|There w"),
        ),
        verdict("failures!|errors!", r"FAILURES!|ERRORS!"),
    ),
    Tool(
        "ExUnit",
        failed(
            ") test |) doctest |) property ",
            r"\d++\) (?P<name>(?:doc)?test .+|property .+) \((?P<suite>[\w.]++)\)$",
            11,
        ),
    ),
    Tool(
        "TAP, prove, Bats",
        passed("ok ", r"ok \d++ (?:- )?(?!.*# *+(?i:skip|todo))(?P<name>[^#]*[^#\s])"),
        failed(
            "not ok ",
            r"not ok \d++ (?:- )?(?!.*# *+(?i:skip|todo))(?P<name>[^#]*[^#\s])",
            until=r"[^\s#]|\s*(?:# Subtest|(?:not )?ok \d|1\.\.\d)",
        ),
        error("failed test", r"# ++Failed test\b", until=r"\s*[^\s#]|# Looks like"),
        error("test summary report", r"Test Summary Report", 6, until="Files="),
        verdict("result: fail", r"Result: FAIL"),
    ),
    Tool(
        "Automake, Bazel, lit",
        passed("\npass: ", r"PASS: (?P<name>[\w./-]++)$"),
        failed("\nfail: ", r"FAIL: (?P<name>[\w./-]++)$", 7),
        passed(" passed in ", r"(?P<name>@*+\w*+//\S++) ++(?:\(cached\) )?PASSED in (?P<seconds>\d++\.\d++)s"),
        failed(" failed in | timeout in ", r"(?P<name>@*+\w*+//\S++) ++(?:FAILED|TIMEOUT) in ", 7),
        error(" failed ****", r"\*++ TEST '.*' FAILED \*", until=r"\*{20}$"),
    ),
    Tool(
        "TestKitGen",
        passed("_passed\n", r"(?P<name>\w+_\d++)_PASSED$"),
        failed("_failed\n", r"(?P<name>\w+_\d++)_FAILED$", 7, before=12, after=0),
    ),
    Tool(
        "ScalaTest, sbt, MUnit, specs2",
        passed("] - ", r"\[info\] ++- (?!.*(?:\*\*\*|!!!))(?P<name>.+?)(?: \(\d[^)]*second[^)]*+\))?$"),
        failed(
            "*** failed ***",
            r"(?:\[info\] ++)?- (?P<name>.+) \*\*\* FAILED \*\*\*",
            until=r"(?!(?:\[info\] )?  +[^\s-])",
        ),
        failed("==> x ", r"==> X (?P<name>.+?) ++[\d.]++s (?P<message>.*)"),
        failed("] test ", r"\[error\] Test (?P<name>\S++) failed: (?P<message>.*)", until=r"(?!\[error\]  )"),
    ),
    Tool(
        "dotnet test",
        passed("passed ", r"Passed (?P<name>\S.*) \[(?:(?P<millis>\d++) ms|(?P<seconds>\d++) s|[^\]]++)\]$"),
        failed("failed ", r"Failed (?P<name>\S.*) \[(?:< )?\d[ \dhms]*+\]$", until=r"\s*(?:Failed|Passed|Skipped)\b|$"),
        error(" [fail]", r".* \[FAIL\]$", 8),
        verdict("failed!  -|test run failed", r"Failed!  -|Test Run Failed"),
    ),
    Tool(
        "Pester",
        passed("[+] ", r"\[\+\] (?P<name>.+?) [\d.]++m?s(?: \(.*\))?$"),
        failed("[-] ", r"\[-\] (?P<name>.+?) [\d.]++m?s(?: \(.*\))?$"),
        error("[-] ", r"\[-\] ", 7, after=14, until=r"\s*(?:\[[-+!?]\]|$)"),
    ),
    Tool(
        "XCTest, xcpretty",
        passed("' passed", rf"{_XCTEST} passed .*?\((?P<seconds>\d++\.\d++) seconds"),
        failed("' failed", rf"{_XCTEST} failed ", 9, before=6, after=0),
        error("failing tests:", r"Failing tests:", 7),
        error(" failed: | failed - ", r"test\w++, .*failed", 10, before=1, after=10, until=r"\S|\s*Executed"),
        error("❌", r"❌", 9, after=5, until=r"\s*[▸❌⚠*]"),
        verdict(" failed **", r"\*\* [A-Z ]+ FAILED \*\*"),
    ),
    Tool(
        "clojure.test, testthat, Julia, busted, Dart",
        failed("fail in (|error in (", r"(?:FAIL|ERROR) in \((?P<name>[^)]++)\)", until=r"\s*$|lein test"),
        error(
            "── failure|── error|-- failure|-- error|. failure:|. error:",
            r"[─-]{2} (?:\d++\. )?(?:Failure|Error)\b",
            until=r"\s*$",
        ),
        error("test failed at|error during test", r".*(?:Test Failed|Error During Test) at "),
        error("failure → |error → |failure -> |error -> ", r"(?:Failure|Error) (?:→|->) ", until=r"\s*$"),
        failed(" [e]", r"[\d:]*+ ?\+\d++ (?:~\d++ )?-\d++: (?P<name>.+) \[E\]$"),
    ),
    Tool(
        "EUnit, Common Test, ERT",
        error(" condition:", r"Test \S++ condition:$"),
        error("*failed*", r".*\*failed\*$", until=r"\s*$"),
        error(" failed on line", r".*\S failed on line \d", after=4, until=r"\s*$"),
    ),
    Tool(
        "Cucumber, Playwright",
        error("failing scenarios", r"Failing [Ss]cenarios:", 7, until=r"\s*$"),
        failed(") [", r"\d++\) \[[\w -]++\] › \S++ › (?P<name>[^─]*[^─ ])", until=rf"{_NUMBERED}|\s*\d+ failed"),
    ),
    Tool(
        "numbered failures of Mocha, RSpec, Jasmine, Hspec and others",
        detail(
            "|".join(f"{digit}){end}" for digit in range(10) for end in " \n"),
            r"\d{1,4}\)(?: |$)(?P<name>.*)",
            0,
            after=60,
            until=rf"{_NUMBERED}|Finished in|\d+ specs?,",
        ),
    ),
)
