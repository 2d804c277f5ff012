"""Histories that are known from their logs alone, and from a Jenkins that does not name a build's base."""

from bot.jenkins.values import BUILD_TREE
from tests.why.staging import Stage, breaks, fails, passes
from tests.why.test_verdicts import BROKEN, CONFLICT, FLAKY, MACHINE, NEW, UNKNOWN, verdicts_by_job

# A tool's output when a test fails with some error, and when all pass.
TOOLS = {
    "pytest": (
        "tests/test_a.py .F.\n=== FAILURES ===\n___ test_sum ___\n>   check()\nE   ValueError: {}\n"
        "=== short test summary info ===\nFAILED tests/test_a.py::test_sum\n=== 1 failed, 2 passed in 0.31s ===",
        "tests/test_a.py ...\n=== 3 passed in 0.29s ===",
    ),
    "unittest": (
        f".F.\n{'=' * 70}\nFAIL: test_sum (tests.Sums.test_sum)\n{'-' * 70}\nTraceback (most recent call last):\n"
        f'  File "/w/t.py", line 3, in test_sum\n    check()\nAssertionError: {{}}\n\n{"-" * 70}\n'
        "Ran 3 tests in 0.1s\n\nFAILED (failures=1)",
        "...\nRan 3 tests in 0.1s\n\nOK",
    ),
    "go": (
        "--- FAIL: TestSum (0.00s)\n    sum_test.go:9: {}\nFAIL\nFAIL\texample.org/sum\t0.01s",
        "ok  \texample.org/sum\t0.01s",
    ),
    "maven": (
        "[ERROR] org.a.SumTest.adds -- Time elapsed: 0.01 s <<< FAILURE!\njava.lang.AssertionError: {}\n"
        "\tat org.a.SumTest.adds(SumTest.java:9)\n\n[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0",
        "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD SUCCESS",
    ),
    "gradle": (
        "> Task :test FAILED\n\nSumTest > adds() FAILED\n    java.lang.AssertionError: {}\n\n3 tests completed",
        "> Task :test\n\nBUILD SUCCESSFUL in 3s",
    ),
    "jest": (
        "FAIL src/sum.test.js\n  sum\n    ✓ is zero (1 ms)\n    ✕ adds (2 ms)\n\n  ● sum › adds\n\n"
        "    TypeError: {}\n\nTests:       1 failed, 1 passed, 2 total",
        "PASS src/sum.test.js\nTests:       2 passed, 2 total",
    ),
    "rspec": (
        ".F\n\nFailures:\n\n  1) Sum adds\n     Failure/Error: check\n       {}\n\nFinished in 0.1 seconds\n"
        "2 examples, 1 failure\n\nFailed examples:\n\nrspec ./spec/sum_spec.rb:3 # Sum adds",
        "..\n\nFinished in 0.1 seconds\n2 examples, 0 failures",
    ),
}
FETCH = "[Pipeline] checkout\n > git fetch --tags origin # timeout=10\nERROR: Error fetching remote repo 'origin'\n"
CLOSE = "[Pipeline] }\n[Pipeline] // node\n[Pipeline] End of Pipeline\n"


def green(output):
    return {"result": "SUCCESS", "log": f"[Pipeline] sh\n+ ci/run\n{output}\n{CLOSE}Finished: SUCCESS\n"}


def ends(steps, last):
    return {"result": "FAILURE", "log": f"{steps}\n{CLOSE}{last}\nFinished: FAILURE\n"}


def judged(make_world, histories):
    """A history is the builds in order: the base's in capitals, and the pull request's in lower case."""
    world = make_world(jobs=list(histories), project={"auto_build": False}, start=False)
    pr = world.repo.open_pr("asha", deliver=False)
    for name, (order, builds, _) in histories.items():
        stage = Stage(world, name, pr=pr)
        for letter in order:
            stage.base(builds[letter]) if letter.isupper() else stage.build(builds[letter.upper()])
    return world


def expected(histories):
    return {name: verdict for name, (_, _, verdict) in histories.items()}


def test_a_green_log_passes_a_test_only_if_it_may_have_run_it(make_world):
    histories = {}
    for tool, (failing, passing) in TOOLS.items():
        builds = {
            "F": breaks(failing.format("sum is odd")),
            "O": breaks(failing.format("no such column")),
            "P": green(passing),
            "N": green("Only the docs changed."),
        }
        cases = {"Pf": NEW, "PFf": BROKEN, "Of": UNKNOWN, "Ppf": FLAKY, "FPFPf": FLAKY, "Pnf": NEW, "FNFNFf": BROKEN}
        histories |= {f"{tool} {order}": (order, builds, verdict) for order, verdict in cases.items()}
    builds = {"F": breaks(TOOLS["pytest"][0].format("odd")), "P": green(TOOLS["pytest"][1])}
    packaged = green(TOOLS["pytest"][1] + "\ncopying a file" * 6000)
    histories["tested long before the end"] = ("Pqf", builds | {"Q": packaged}, FLAKY)
    histories["skipped here"] = ("Psf", builds | {"S": green("=== 2 passed, 1 skipped in 0.2s ===")}, NEW)
    histories["skipped there"] = ("Sf", builds | {"S": green("=== 2 passed, 1 skipped in 0.2s ===")}, UNKNOWN)
    assert dict(verdicts_by_job(judged(make_world, histories))) == expected(histories)


def test_faults_of_the_machine_as_tools_word_them(make_world):
    logs = {
        "pip disk": breaks("ERROR: Could not install packages due to an OSError: [Errno 28] No space left on device"),
        "python disk": breaks(
            'Traceback (most recent call last):\n  File "pack.py", line 3, in <module>\n    out.write(data)\n'
            "OSError: [Errno 28] No space left on device"
        ),
        "tar": breaks(
            "tar: a.so: Cannot write: No space left on device\ntar: Exiting with failure status due to previous errors"
        ),
        "ld": breaks(
            "/usr/bin/ld: final link failed: No space left on device\ncollect2: error: ld returned 1 exit status\n"
            "make[1]: *** [Makefile:9: app] Error 1\nmake[1]: Leaving directory '/w'\nmake: *** [all] Error 2"
        ),
        "npm disk": breaks("npm ERR! code ENOSPC\nnpm ERR! syscall write\nnpm ERR! nospc There is insufficient space"),
        "read-only": breaks("mkdir: cannot create directory '/home/ci/workspace/app/out': Read-only file system"),
        "apt": breaks(
            "Err:1 http://deb.example bookworm InRelease\n  Temporary failure resolving 'deb.example'\n"
            "E: Failed to fetch http://deb.example/a.deb  Temporary failure resolving 'deb.example'\n"
            "E: Unable to fetch some archives, maybe run apt-get update or try with --fix-missing?"
        ),
        "wget": breaks(
            "Resolving a.example (a.example)... failed: Temporary failure in name resolution.\n"
            "wget: unable to resolve host address 'a.example'"
        ),
        "maven": breaks(
            "[INFO] BUILD FAILURE\n[INFO] Total time:  3 s\n[ERROR] Failed to execute goal on project a: Could not "
            "resolve dependencies: Could not transfer artifact a:b:jar:1 from/to central: Connection timed out -> "
            "[Help 1]\n[ERROR]\n[ERROR] Re-run Maven using the -X switch to enable full debug logging."
        ),
        "gradle": breaks(
            "* What went wrong:\nExecution failed for task ':compileJava'.\n> Could not resolve all files.\n"
            "   > Could not GET 'https://r.example/a.pom'.\n      > Connect timed out\n\nBUILD FAILED in 3s"
        ),
        "conda": breaks(
            "CondaHTTPError: HTTP 503 SERVICE UNAVAILABLE for url <https://c.example/a>\nElapsed: 00:01\n\n"
            "An HTTP error occurred when trying to retrieve this URL."
        ),
        "job's name": breaks("cp: error writing '/home/ci/workspace/test_app/out.bin': No space left on device"),
        "docker": breaks('Error response from daemon: Get "https://r.example/v2/": net/http: TLS handshake timeout'),
        "git": breaks("fatal: unable to access 'https://git.example/a/': Could not resolve host: git.example"),
        "checkout": ends(
            f'{FETCH}hudson.plugins.git.GitException: Command "git fetch" returned status code 128:\nstdout: \n'
            "stderr: ssh: connect to host git.example port 22: Connection timed out\n"
            "fatal: Could not read from remote repository.\n\nPlease make sure you have the correct access rights\n"
            "and the repository exists.\n\n\tat hudson.plugins.git.GitSCM.fetchFrom(GitSCM.java:1)",
            "ERROR: Error fetching remote repo 'origin'",
        ),
        "agent": ends(
            "[Pipeline] sh\n+ pytest\ntests/test_a.py ..\nCannot contact a-1: java.lang.InterruptedException",
            "Agent was removed\norg.jenkinsci.plugins.workflow.actions.ErrorAction$ErrorId: 1",
        ),
        "channel": ends(
            "[Pipeline] sh\n+ make",
            "java.io.EOFException\n\tat hudson.remoting.A.b(A.java:1)\n"
            "Caused: java.io.IOException: Backing channel 'JNLP4-connect from a' is disconnected.",
        ),
    }
    histories = {name: ("Pf", {"P": passes(), "F": log}, MACHINE) for name, log in logs.items()}
    own = {
        "echo": "+ echo 'cp: No space left on device'\ncp: No space left on device",
        "printf": "+ printf 'error: %s\\n' 'No space left on device'\nerror: No space left on device",
        "system folder": "touch: cannot touch '/usr/lib/a': Read-only file system",
    }
    histories |= {name: ("Pf", {"P": passes(), "F": breaks(log)}, NEW) for name, log in own.items()}
    histories["exit"] = ("Pf", {"P": passes(), "F": breaks("cp: No space left on device\n+ exit 1")}, UNKNOWN)
    merge = (
        '[Pipeline] checkout\nhudson.plugins.git.GitException: Command "git merge 1a2b" '
        "returned status code 1:\nstdout: Auto-merging a.py\nCONFLICT (content): Merge conflict in a.py"
    )
    histories["merge"] = ("Pf", {"P": passes(), "F": ends(merge, "")}, CONFLICT)
    assert dict(verdicts_by_job(judged(make_world, histories))) == expected(histories)


def test_where_jenkins_does_not_name_the_base_the_times_do(make_world, monkeypatch):
    monkeypatch.setattr("bot.jenkins.client.BUILD_TREE", BUILD_TREE.replace(",target[hash,head[name]]", ""))
    cases = {"Pfp": FLAKY, "PpPf": NEW, "PFfP": BROKEN, "FPf": UNKNOWN, "Pf": NEW, "PFf": BROKEN}
    histories = {order: (order, {"F": fails(), "P": passes()}, verdict) for order, verdict in cases.items()}
    assert dict(verdicts_by_job(judged(make_world, histories))) == expected(histories)
