import pytest

from tests.triage.logs import chatter, dressed, pipeline, read

DISK = "cp: error writing 'out/app.tar': No space left on device"
DNS = "curl: (6) Could not resolve host: files.example"
CHANNEL = "hudson.remoting.ChannelClosedException: Channel to agent-3 is closing down"
FRAMES = "\tat hudson.remoting.Channel.call(Channel.java:1000)\n" * 30
FETCH = "ERROR: Error fetching remote repo 'origin'\nhudson.plugins.git.GitException: Failed to fetch\nstderr: "
PIP_RETRY = "WARNING: Retrying (Retry(total=0)) after connection broken: Temporary failure in name resolution"
NOT_MERGEABLE = "ERROR: Pull request 17 : Not mergeable at 1a2b3c4+5d6e7f8 (NOT_MERGEABLE)"


def thrown(error, output="compiling"):
    return pipeline(output, post="", end=f"{error}\n{FRAMES}Finished: FAILURE")


def traceback(source, file="/ws/ci/pack.py", function="save", error="OSError: [Errno 28] No space left on device"):
    frame = f'  File "{file}", line 9, in {function}\n    {source}'
    return f"Traceback (most recent call last):\n{frame}\n{error}"


def scripted(steps):
    return f"[Pipeline] sh\n+ make\n{steps}\n[Pipeline] End of Pipeline\nFinished: FAILURE\n"


FAULTS = [
    ("disk full or broken", pipeline(DISK)),
    ("disk full or broken", pipeline(f"{DISK}\nmake: *** [Makefile:9: dist] Error 1\n+ ./report.sh")),
    ("disk full or broken", pipeline("a.cc:9:1: fatal error: error writing to /tmp/cc1.s: No space left on device")),
    ("disk full or broken", scripted(f"{DISK}\n[Pipeline] }}\n[Pipeline] sh\n+ rm -rf out")),
    ("disk full or broken", f"+ make\n{DISK}\nBuild step 'Execute shell' marked build as failure\nFinished: FAILURE"),
    ("disk full or broken", pipeline(traceback("out.write(data)"))),
    ("disk full or broken", pipeline(f"Simulating 900 circuits\n+ cp app.tar out\n{DISK}")),
    ("network", pipeline(DNS)),
    (
        "network",
        pipeline(traceback('raise Late("Read timed out")', "/site-packages/a.py", error="Late: Read timed out")),
    ),
    ("network", pipeline(f"{DNS}\nRetrying in 5 s\n{DNS}")),
    ("network", pipeline(f"{PIP_RETRY}\nERROR: No matching distribution found for numpy")),
    ("network", pipeline("npm error code ECONNRESET\nnpm error network aborted")),
    ("registry or mirror", pipeline("docker: Error response from daemon: toomanyrequests: pull limit\nSee 'docker'.")),
    ("out of memory", pipeline("c++: fatal error: Killed signal terminated program cc1plus\ncompilation terminated.")),
    ("agent lost", thrown(CHANNEL)),
    ("agent lost", thrown(CHANNEL, f"--- PASS: TestAdd (0.00s)\nCannot contact agent-3: {CHANNEL}")),
    ("agent lost", f"FATAL: command execution failed\n{CHANNEL}\n{FRAMES}Build step 'Shell' marked build as failure"),
    (
        "shell step lost",
        pipeline(
            "wrapper script does not seem to be touching the log file in /ws@tmp/durable-1",
            end="ERROR: script returned exit code -1\nFinished: FAILURE",
        ),
    ),
    ("network", f"{FETCH}fatal: unable to access 'https://git.example/': Could not resolve host\nFinished: FAILURE"),
    ("checkout failed", f"{FETCH}fatal: early EOF\n{FRAMES}Finished: FAILURE"),
]

LOOK_ALIKES = {
    "retried and passed": pipeline(f"{DNS}\nRetrying in 5 s\nsaved app.tar"),
    "retried by Jenkins": pipeline(f"{DNS}\n[Pipeline] }}\nERROR: script returned exit code 6\nRetrying\n+ curl x"),
    "pip's last try worked": pipeline(f"{PIP_RETRY}\nCollecting numpy"),
    "a later command failed in silence": pipeline(f"{DNS}\n+ ./check.sh"),
    "a later step failed in silence": pipeline(f"{DNS}\n[Pipeline] sh"),
    "a later stage": pipeline(f"{DNS}\n[Pipeline] }}\n[Pipeline] stage\n[Pipeline] {{ (Test)\n[Pipeline] junit"),
    "a later error": pipeline(f"{DNS}\nlint: missing licence"),
    "work went on": pipeline(f"{DNS}\n{chatter(5)}"),
    "printed by a passing test": pipeline(f"{DISK}\n--- PASS: TestFullDisk (0.00s)"),
    "printed by a failing test": pipeline(f"--- FAIL: TestFullDisk (0.00s)\n    {DISK}"),
    "printed under make test": pipeline(f"{DISK}\nmake: *** [Makefile:9: test] Error 1"),
    "printed under npm test": pipeline("Error: read ECONNRESET\nnpm ERR! Test failed.  See above for more details."),
    "raised by the script": pipeline(traceback('raise OSError(28, "No space left on device")')),
    "raised by its number": pipeline(traceback("raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))")),
    "raised by a mock": pipeline(traceback("raise effect", file="/usr/lib/python3.11/unittest/mock.py")),
    "raised in a test": pipeline(traceback("out.write(data)", function="test_full_disk")),
    "thrown by the script": pipeline("throw new Error('read ECONNRESET');\n^\nError: read ECONNRESET"),
    "thrown in a test": pipeline("Error: read ECONNRESET\n    at reset (/ws/net.test.js:9:3)"),
    "announced": pipeline(f"Simulating a full disk\n{DISK}"),
    "written to the full device": pipeline("+ ./dump /dev/full\ndump: write error: No space left on device"),
    "quoted by a compiler": pipeline(
        'Io.java:9: error: cannot find symbol\n        log("Error: No space left on device");\n        ^'
    ),
    "found by a link checker": pipeline("Issues :-(\n> Links\n  1. https://gone.example/ Connection timed out"),
    "asserted on": pipeline("AssertionError: 'No space left on device' not raised"),
    "echoed": pipeline("+ grep 'error: No space left on device' build.log"),
    "after a compiler's error": pipeline(f"a.cc:9:1: error: 'x' was not declared\n{DISK}"),
    "in the clean-up": pipeline("lint: missing licence", post=DISK),
    "agent lost after a failure": thrown(CHANNEL, "make: *** [Makefile:9: lint] Error 1"),
    "agent came back": pipeline(f"Cannot contact agent-3: {CHANNEL}\nagent-3 is back online"),
    "the build passed": pipeline(DNS, end="Finished: SUCCESS"),
    "still running": f"+ make\n{DNS}\n",
    "the pipeline's own error": pipeline(DNS, end="ERROR: coverage fell\nFinished: FAILURE"),
    "one of two branches": pipeline(f"Failed in branch lint\n{DISK}\nFailed in branch dist"),
    "stopped on purpose": pipeline(f"Aborted by asha\n{CHANNEL}", end="Finished: ABORTED"),
    "loopback": pipeline("Error: connect ETIMEDOUT 127.0.0.1:5432"),
    "a wrong version": pipeline("ERROR: No matching distribution found for numpy==99"),
    "a wrong image": pipeline("docker: Error response from daemon: pull access denied for ubnutu"),
    "a forbidden artifact": pipeline("[ERROR] Could not transfer artifact a:b:1 from x: status code: 403"),
    "a deleted branch": f"{FETCH}fatal: couldn't find remote ref refs/pull/17/head\nFinished: FAILURE",
    "the process's own heap": pipeline("FATAL ERROR: Allocation failed - JavaScript heap out of memory"),
    "any kill": pipeline("", end="ERROR: script returned exit code 137\nFinished: FAILURE"),
    "a timeout": pipeline("Cancelling nested steps due to timeout", end="Timeout has been exceeded\nFinished: ABORTED"),
    "remoting frames": thrown("java.io.FileNotFoundException: report.xml"),
}


@pytest.mark.parametrize(("kind", "log"), FAULTS, ids=[kind for kind, _ in FAULTS])
def test_a_fault_that_ended_the_build(kind, log):
    assert read(dressed(log)).infrastructure == kind


@pytest.mark.parametrize("log", LOOK_ALIKES.values(), ids=LOOK_ALIKES)
def test_a_look_alike(log):
    assert read(dressed(log)).infrastructure is None


@pytest.mark.parametrize(
    "log",
    [
        f"Connecting to GitHub\n{NOT_MERGEABLE}\nFinished: FAILURE",
        scripted(
            '[Pipeline] checkout\nhudson.plugins.git.GitException: Command "git merge 1a2b" returned status code 1:\n'
            "stdout: Auto-merging a.py\nCONFLICT (content): Merge conflict in a.py"
        ),
        "ERROR: Branch not suitable for integration as it does not merge cleanly\nFinished: FAILURE",
    ],
)
def test_jenkins_could_not_merge(log):
    reading = read(dressed(log))
    assert (reading.merge_conflict, reading.infrastructure) == (True, None)


@pytest.mark.parametrize("printed", ["CONFLICT (content): Merge conflict in a.py", NOT_MERGEABLE])
def test_a_script_that_prints_a_conflict(printed):
    assert not read(pipeline(printed)).merge_conflict
    assert not read(scripted(printed)).merge_conflict
