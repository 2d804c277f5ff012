import pytest

from bot.triage.faults import Fault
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


def freestyle(output):
    return f"[ws] $ /bin/sh\n{output}\nBuild step 'Execute shell' marked build as failure\nFinished: FAILURE"


def action(output, end="##[error]Process completed with exit code 1."):
    return f"##[group]Run ./build.sh\n##[endgroup]\n{output}\n{end}\nPost job cleanup.\n[command]/usr/bin/git version"


def maven(error):
    return (
        f"[INFO] BUILD FAILURE\n[INFO] Total time:  4 s\n[ERROR] Failed to execute goal a:b:1:c: {error} -> [Help 1]\n"
        "[ERROR]\n[ERROR] Re-run Maven using the -X switch to enable full debug logging.\n"
        "[ERROR] [Help 1] http://help.example/Mojo\n[ERROR]\n"
        "[ERROR] After correcting the problems, you can resume the build\n[ERROR]   mvn <args> -rf :cart"
    )


def buildkit(command, output):
    ended = f'process "/bin/sh -c {command}" did not complete successfully: exit code: 1'
    return (
        f"#7 [2/3] RUN {command}\n#7 1.204 {output}\n#7 ERROR: {ended}\n#9 [base 1/1] FROM alpine\n#9 CANCELED\n"
        f"------\n > [2/3] RUN {command}:\n1.204 {output}\n------\nDockerfile:3\n------\n   3 | >>> RUN {command}\n"
        f"------\nERROR: failed to solve: {ended}"
    )


WRITES = "\n".join(f"run.sh: line {n}: part{n}.xml: No space left on device" for n in range(3))
CHAINED = (
    f"{traceback('get(url)', error='TimeoutError: Read timed out')}\n\n"
    "The above exception was the direct cause of the following exception:\n\n"
    f"{traceback('load(name)', error='LookupError: the model is not in the cache')}"
)
GRADLE = (
    "* What went wrong:\nExecution failed for task ':jar'.\n> Could not resolve all files for configuration ':cp'.\n"
    "   > Could not GET 'https://repo.example/a.pom'. Received status code 502 from server: Bad Gateway\n\n"
    "* Try:\n> Run with --scan to get full insights.\n\n* Get more help at https://help.example\n\n"
    "BUILD FAILED in 9s\n2 actionable tasks: 2 executed"
)
WITH_CLOSING_WORDS = {
    Fault.REGISTRY: [
        maven("Could not transfer artifact org.mockito:mockito-core:jar:5.1 from x: 503 Service Unavailable"),
        maven("Could not transfer artifact org.assertj:assertj-core:jar:3 from x: 502") + "\nERROR: packaging failed",
        GRADLE,
        buildkit("wget https://files.example/a.tgz", "wget: server returned error: HTTP/1.1 502 Bad Gateway"),
        "E: Failed to fetch http://deb.example/P.gz  File has unexpected size (1 != 2). Mirror sync in progress?\n"
        "   Hashes of expected file:\n    - Filesize:2 [weak]\nE: Some index files failed to download.",
        "npm error code E503\nnpm error 503 - GET https://npm.example/a\nnpm notice New major version of npm",
        "docker: Error response from daemon: received unexpected HTTP status: 500 Internal Server Error.\n"
        "Run 'docker run --help' for more information",
    ],
    Fault.NETWORK: [
        "error: RPC failed; curl 18 transfer closed\nerror: 411 bytes of body are still expected\n"
        "fetch-pack: unexpected disconnect while reading sideband packet\nfatal: early EOF\nfatal: index-pack failed",
        "ssh: connect to host git.example port 22: Connection timed out\nfatal: Could not read from remote repository."
        "\n\nPlease make sure you have the correct access rights\nand the repository exists.",
        "Err:1 http://deb.example stable/main jq\n  Temporary failure resolving 'deb.example'\n"
        "E: Unable to fetch some archives, maybe run apt-get update or try with --fix-missing?",
        "CondaHTTPError: HTTP 000 CONNECTION FAILED for url <https://conda.example/repodata.json>\nElapsed: -\n\n"
        "An HTTP error occurred when trying to retrieve this URL.\n"
        "HTTP errors are often intermittent, and a simple retry will get you on your way.",
        "error: failed to download from `https://crates.example/a`\n\nCaused by:\n  [28] Timeout was reached",
        'cart.go:9:2: example.com/a@v1.0.0: Get "https://proxy.example/a.zip": read: connection reset by peer',
        "error Error: https://npm.example/a.tgz: ESOCKETTIMEDOUT\ninfo Visit https://docs.example for documentation.",
        f"{CHAINED}\n+ cleanup\n+ rm -rf out",
    ],
    Fault.MEMORY: [
        "c++: fatal error: Killed signal terminated program cc1plus\n[8/9] Building b.o\n[9/9] Building c.o\n"
        "ninja: build stopped: subcommand failed.",
        "# There is insufficient memory for the Java Runtime Environment to continue.\n"
        "# Native memory allocation (mmap) failed to map 12 bytes.\n# /ws/hs_err_pid1.log",
    ],
    Fault.DISK: [
        maven("/ws/target/a.lst (No space left on device)"),
        f"{WRITES}\n[INFO] copying resources\n{maven('Error creating output directory')}",
        f"{WRITES}\n{chatter(50)}\nERROR: the report was not made",
    ],
}

FAULTS = [
    *(
        (kind, server(output))
        for kind, outputs in WITH_CLOSING_WORDS.items()
        for output in outputs
        for server in (pipeline, freestyle, action)
    ),
    (Fault.NETWORK, action(DNS, end=f"##[error]The download failed\n##[group]Run upload\n{chatter(2000)}")),
    (Fault.AGENT, action("compiling", end="##[error]The runner has received a shutdown signal.")),
    (Fault.DISK, pipeline(DISK)),
    (Fault.DISK, pipeline(f"{DISK}\nmake: *** [Makefile:9: dist] Error 1\n+ ./report.sh")),
    (Fault.DISK, pipeline("a.cc:9:1: fatal error: error writing to /tmp/cc1.s: No space left on device")),
    (Fault.DISK, scripted(f"{DISK}\n[Pipeline] }}\n[Pipeline] sh\n+ rm -rf out")),
    (Fault.DISK, f"+ make\n{DISK}\nBuild step 'Execute shell' marked build as failure\nFinished: FAILURE"),
    (Fault.DISK, pipeline(traceback("out.write(data)"))),
    (Fault.DISK, pipeline(f"Simulating 900 circuits\n+ cp app.tar out\n{DISK}")),
    (Fault.NETWORK, pipeline(DNS)),
    (
        Fault.NETWORK,
        pipeline(traceback('raise Late("Read timed out")', "/site-packages/a.py", error="Late: Read timed out")),
    ),
    (Fault.NETWORK, pipeline(f"{DNS}\nRetrying in 5 s\n{DNS}")),
    (Fault.NETWORK, pipeline(f"{PIP_RETRY}\nERROR: No matching distribution found for numpy")),
    (Fault.NETWORK, pipeline("npm error code ECONNRESET\nnpm error network aborted")),
    (Fault.REGISTRY, pipeline("docker: Error response from daemon: toomanyrequests: pull limit\nSee 'docker'.")),
    (Fault.MEMORY, pipeline("c++: fatal error: Killed signal terminated program cc1plus\ncompilation terminated.")),
    (Fault.AGENT, thrown(CHANNEL)),
    (
        Fault.AGENT,
        thrown(
            "Timeout waiting for agent to come back",
            f"Cannot contact a-1: {CHANNEL}\nPod ci/a-1 was evicted\n"
            "a-1 has been removed for 5 min 0 sec, assuming it is not coming back",
        ),
    ),
    (
        Fault.AGENT,
        thrown(
            "Agent was removed",
            "ci/a-1 Container jnlp was terminated (Exit Code: 137, Reason: OOMKilled)\n"
            "Agent a-1 was deleted; cancelling node body\nCould not connect to a-1 to send interrupt signal to process",
        ),
    ),
    (Fault.AGENT, thrown(CHANNEL, f"--- PASS: TestAdd (0.00s)\nCannot contact agent-3: {CHANNEL}")),
    (Fault.AGENT, f"FATAL: command execution failed\n{CHANNEL}\n{FRAMES}Build step 'Shell' marked build as failure"),
    (
        Fault.SHELL_STEP,
        pipeline(
            "wrapper script does not seem to be touching the log file in /ws@tmp/durable-1",
            end="ERROR: script returned exit code -1\nFinished: FAILURE",
        ),
    ),
    (
        Fault.NETWORK,
        f"{FETCH}fatal: unable to access 'https://git.example/': Could not resolve host\nFinished: FAILURE",
    ),
    (Fault.CHECKOUT, f"{FETCH}fatal: index-pack failed\n{FRAMES}Finished: FAILURE"),
]

LOOK_ALIKES = {
    "a full disk, and a compiler's error": freestyle(f"{WRITES}\n{chatter(5)}\na.cc:9:1: error: 'x' was not declared"),
    "a full disk, and Maven's own error": freestyle(f"{WRITES}\n{maven('3 files have no licence header')}"),
    "a full disk, and a script's finding": freestyle(f"{WRITES}\n{chatter(5)}\nlint: missing licence"),
    "a full disk, and a later command": pipeline(f"{WRITES}\n+ ./check.sh"),
    "a full cache": freestyle("ccache: error: No space left on device\n" * 3 + chatter(5)),
    "a finding after Maven's advice": freestyle(maven("Read timed out") + "\nERROR: lint found 3 problems"),
    "a check that looks like tidying": pipeline(f"{DNS}\n+ ./check_clean_tree.sh"),
    "a script that fails on purpose": pipeline(f"{DISK}\n+ exit 1"),
    "commands that are not traced": pipeline(f"{DNS}\n+ set +x"),
    "tidying that fails": pipeline(f"{DNS}\n+ rm out\nrm: out: Permission error"),
    "a script's own message": pipeline(f"{DNS}\n+ rm out\n+ echo 'changelog missing'\nchangelog missing\n+ exit 1"),
    "tests in a Docker build": pipeline(buildkit("npm test", "Error: read ECONNRESET")),
    "a second step that fails": action(f"{DNS}\n##[error]Process completed with exit code 6.\n##[group]Run lint"),
    "a package that apt does not have": pipeline("E: Temporary failure resolving 'ppa.example'\n+ apt-get install jqq"),
    "a push that is too large": pipeline("error: RPC failed; HTTP 413 curl 22"),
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
    ("output", "suspected"),
    [
        (f"--- FAIL: TestSave (0.00s)\n    {DISK}", True),
        (f"{DISK}\n{chatter(200)}\n+ ./check.sh", True),
        (f"{DNS}\n+ ./check.sh", True),
        ("run.sh: line 4: 812 Killed ./train", True),
        ("run.sh: line 2: docker: command not found", True),
        ("Cannot connect to the Docker daemon at unix:///var/run/docker.sock.", True),
        ("Pod ci/agent-3 was evicted: The node was low on resource: memory", True),
        (f"{DNS}\n+ make\n{chatter(200)}\na.cc:9:1: error: 'x' was not declared", False),
        (f"Cannot contact agent-3: {CHANNEL}\nagent-3 is back online\n{chatter(200)}\nlint: missing licence", False),
        ("ModuleNotFoundError: No module named 'cart'", False),
        ("--- FAIL: TestLeaseTimedOut (0.00s)", False),
        (f"{DISK}\n--- PASS: TestFullDisk (0.00s)\n+ make\n{chatter(99)}\na.cc:9:1: error: no 'x'", False),
        ("run.sh: line 2: mkae: command not found", False),
        ("--- FAIL: TestDial (0.00s)\n    dial_test.go:9: dial 127.0.0.1:80: i/o timeout", False),
        ("--- FAIL: TestCache (0.00s)\n    cache_test.go:9: key 3 was not evicted", False),
        ("FAILED t.py::test_limit - RuntimeError: rate limit exceeded", False),
        ("AssertionError: 'No space left on device' not raised", False),
    ],
)
def test_a_sign_that_is_too_weak_to_blame_the_machine(output, suspected):
    reading = read(pipeline(output))
    assert (reading.infrastructure, reading.machine_suspected) == (None, suspected)


RETRIED = {
    "a script's loop": f"{DNS}\nRetrying in 5 seconds\n{DNS}\nRetrying in 10 seconds",
    "a traced loop": f"+ curl -fO https://a.example/z.tgz\n{DNS}\n+ sleep 5\n+ curl -fO https://a.example/z.tgz",
    "curl": "curl: (28) Connection timed out after 9001 ms\nWarning: Problem : timeout. Will retry in 1 seconds.",
    "wget": "Read error at byte 512/9000 (Connection reset by peer). Retrying.\n\n'z.tgz' saved [9000/9000]",
    "git": "error: RPC failed; curl 56\nfatal: the remote end hung up unexpectedly\nClone failed, trying again",
    "docker": "error: received unexpected HTTP status: 503 Service Unavailable\n4f4f: Retrying in 1 second",
}
IN_THE_CODE = {
    "gcc": "+ make\na.cc:9:1: error: 'x' was not declared in this scope",
    "rustc": "error[E0308]: mismatched types\n --> src/main.rs:4:5",
    "flake8": "+ flake8\ncart/tax.py:3:1: F401 'os' imported but unused",
    "go test": "--- FAIL: TestSum (0.00s)\n    sum_test.go:9: got 3, want 4",
}


@pytest.mark.parametrize("error", IN_THE_CODE.values(), ids=IN_THE_CODE)
@pytest.mark.parametrize("download", RETRIED.values(), ids=RETRIED)
def test_a_download_that_was_survived_casts_no_doubt_on_an_error_in_the_code(download, error):
    reading = read(pipeline(f"{download}\n{error}"))
    assert (reading.infrastructure, reading.machine_suspected, reading.has_error) == (None, False, True)


@pytest.mark.parametrize(
    "output",
    [
        f"{DNS}\n{IN_THE_CODE['gcc']}",
        f"{DNS}\nRetrying\n{DNS}\n{IN_THE_CODE['gcc']}",
        f"{DNS}\nRetrying\nGiving up on z.tgz\n{IN_THE_CODE['gcc']}",
        f"{DNS}\nRetrying\n+ make\na.cc:1:10: fatal error: zlib.h: No such file or directory",
        f"{DNS}\nRetrying\n+ ./check.sh",
        f"{DISK}\nRetrying\n{IN_THE_CODE['gcc']}",
        f"{DNS}\nRetrying\n{IN_THE_CODE['go test']}\n    {DNS}",
    ],
    ids=["no retry", "last try failed", "gave up", "a file is missing", "no error", "no download", "in the test too"],
)
def test_a_download_that_may_have_failed_for_good_leaves_the_machine_suspected(output):
    reading = read(pipeline(output))
    assert (reading.infrastructure, reading.machine_suspected) == (None, True)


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
