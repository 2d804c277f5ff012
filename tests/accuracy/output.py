"""Writes a build's console log and test report, as a Pipeline that runs pip, ruff, mypy, gcc and pytest would.

Whatever differs between two real runs of one failure differs here: numbers, ports, agents, paths and line numbers.
"""

from zlib import crc32

from bot.sandbox.jenkins import Case
from tests.accuracy.causes import MODULES, SNAPSHOT, TESTS

RETRIED_DOWNLOADS = 0.05  # The share of builds in which a download fails once, and then works.

_FETCH = "+ curl -fsSO https://files.example/rates.csv"
_NO_HOST = "curl: (6) Could not resolve host: files.example"
_INSTALL = """\
+ pip install -r requirements.txt
Collecting numpy==2.1.3
  Downloading numpy-2.1.3-cp312-cp312-manylinux_2_17_x86_64.whl (16.0 MB)"""
_COMPILE = "+ make\ngcc -O2 -fPIC -c src/speedups.c -o build/speedups.o"
_MAKE_FAILED = "make: *** [Makefile:9: build/speedups.o] Error 1"
_SCRIPT_FAILED = "ERROR: script returned exit code 1"


def finished(build, rng, *, report):
    """The arguments of `finish` for the simulated Jenkins' build."""
    agent = f"linux-{rng.randint(1, 12)}"
    workspace = f"/var/jenkins/workspace/shop_{f'PR-{build.pull.number}' if build.pull else 'master'}"
    lines = ["[Pipeline] Start of Pipeline", "[Pipeline] node", f"Running on {agent} in {workspace}", "[Pipeline] {"]
    lines += ["[Pipeline] checkout", f"Checking out Revision {build.commit}", "[Pipeline] sh"]
    early = next((failure for failure in build.failures if not failure.test), None)
    lines += _preparation(early, rng, agent)
    cases = []
    if not early:
        errors = {failure.test: _traceback(failure, build, rng) for failure in build.failures}
        lines += ["[Pipeline] sh", *_pytest(errors, workspace, rng)]
        if report:
            lines += ["[Pipeline] junit", "Recording test results"]
            cases = [Case(test, "FAILED", *errors[test]) if test in errors else Case(test) for test in _ALL_TESTS]
    lines += ["[Pipeline] }", "[Pipeline] // node", "[Pipeline] End of Pipeline"]
    result = "FAILURE" if build.failures else "SUCCESS"
    if build.failures:
        lines.append("ERROR: Agent was removed" if early and early.error == "agent" else _SCRIPT_FAILED)
    return {"result": result, "log": "\n".join([*lines, f"Finished: {result}\n"]), "tests": cases}


_ALL_TESTS = (SNAPSHOT, *TESTS)


def _preparation(failure, rng, agent):
    """The steps before the tests, up to the one that fails."""
    error, name = (failure.error, failure.name) if failure else (None, "")
    source = f"shop/{MODULES[crc32(name.encode()) % len(MODULES)]}.py"
    line, channel = rng.randint(20, 300), f"hudson.remoting.Channel@{rng.randbytes(4).hex()}:{agent}"
    retried = f"\n{_NO_HOST}\nRetrying in 5 seconds\n{_FETCH}" if rng.random() < RETRIED_DOWNLOADS else ""
    steps = {  # What each step prints at first, and after that when it works.
        "pull": ("+ docker pull registry.example/shop/ci:7", "Status: Image is up to date"),
        "install": (_INSTALL, "Successfully installed numpy-2.1.3 pytest-8.3.4"),
        "fetch": (_FETCH + retried, ""),
        "compile": (_COMPILE, "gcc -shared build/speedups.o -o shop/_speedups.so"),
        "ruff": ("+ ruff check --output-format concise", "All checks passed!"),
        "mypy": ("+ mypy shop", "Success: no issues found in 41 source files"),
    }
    failing_step, complaint = {
        "daemon": ("pull", "Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is it running?"),
        "mirror": ("pull", "Error response from daemon: received unexpected HTTP status: 503 Service Unavailable"),
        "disk": ("install", "ERROR: Could not install packages due to an OSError: [Errno 28] No space left on device"),
        "dns": ("fetch", _NO_HOST),
        "memory": (
            "compile",
            "gcc: fatal error: Killed signal terminated program cc1\ncompilation terminated.\n" + _MAKE_FAILED,
        ),
        "agent": (
            "compile",
            f'Cannot contact {agent}: hudson.remoting.ChannelClosedException: Channel "{channel}": Remote call failed\n'
            f"Agent {agent} was deleted; cancelling node body",
        ),
        "compiler": (
            "compile",
            f"src/speedups.c:{line}:12: error: '{name}' undeclared (first use in this function)\n"
            f"  {line} |     return {name};\n      |            ^~~~~\n{_MAKE_FAILED}",
        ),
        "unused import": ("ruff", f"{source}:{line % 9 + 1}:8: F401 [*] `os` imported but unused\nFound 1 error."),
        "wrong type": (
            "mypy",
            f'{source}:{line}: error: Argument 1 to "{name}" has incompatible type "str"; expected "int"  [arg-type]\n'
            "Found 1 error in 1 file (checked 41 source files)",
        ),
    }.get(error, (None, ""))
    for step, (start, success) in steps.items():
        yield start
        if step == failing_step:
            yield complaint
            return
        if success:
            yield success


def _pytest(errors, workspace, rng):
    yield "+ pytest -v --junitxml=report.xml"
    yield " test session starts ".center(80, "=")
    yield f"platform linux -- Python 3.12.7, pytest-8.3.4, pluggy-1.5.0\nrootdir: {workspace}"
    yield f"collecting ... collected {len(_ALL_TESTS)} items\n"
    for done, test in enumerate(_ALL_TESTS, 1):
        yield f"{_node(test)} {'FAILED' if test in errors else 'PASSED'} [{100 * done // len(_ALL_TESTS):3}%]"
    if errors:
        yield "\n" + " FAILURES ".center(80, "=")
        for test, (_, trace) in errors.items():
            yield f" {test.rpartition('.')[2]} ".center(80, "_") + f"\n\n{trace}"
        yield " short test summary info ".center(80, "=")
        for test, (message, _) in errors.items():
            yield f"FAILED {_node(test)} - {message.splitlines()[0]}"
    failed = f"{len(errors)} failed, " if errors else ""
    yield f" {failed}{len(_ALL_TESTS) - len(errors)} passed in {rng.uniform(900, 1800):.2f}s ".center(80, "=")


def _node(test):
    module, _, name = test.rpartition(".")
    return f"{module.replace('.', '/')}.py::{name}"


def _traceback(failure, build, rng):
    """A failed test's message and trace. Its line moves from commit to commit, as files are edited."""
    source, message = _error(failure, rng)
    path, _, function = _node(failure.test).partition("::")
    line = 20 + crc32(f"{failure.test} {failure.name}".encode()) % 200 + crc32(build.commit.encode()) % 4
    exception = "AssertionError" if message.startswith("assert") else message.partition(":")[0]
    marked = "\n".join(f"E       {part}" for part in message.splitlines())
    head = f"shop = <shop.Shop object at 0x7f{rng.randbytes(5).hex()}>\n\n    def {function}(shop):"
    return message, f"{head}\n        shop.load()\n>       {source}\n{marked}\n\n{path}:{line}: {exception}"


def _error(failure, rng):
    """The line that fails, and what it says."""
    name, gross = failure.name, failure.gross
    match failure.error:
        case "tolerance":
            wrong = rng.randint(600, 1000) if gross else rng.randint(1, 12)
            miss = rng.lognormvariate(1, 1) if gross else 0.001 + rng.lognormvariate(-6.5, 1)
            return f"assert_allclose(shop.{name}(), expected, atol=1e-3)", (
                "AssertionError: \nNot equal to tolerance rtol=1e-07, atol=0.001\n\n"
                f"Mismatched elements: {wrong} / 1000 ({wrong / 10}%)\nMax absolute difference: {miss:.8f}\n"
                f"Max relative difference: {miss * rng.lognormvariate(0, 2):.8f}"
            )
        case "deadline":
            seconds = rng.uniform(40, 90) if gross else 2 + rng.lognormvariate(-1, 1)
            return f"assert seconds_for(shop.{name}) < 2.0", f"assert {seconds} < 2.0"
        case "count":
            return f"assert shop.count_{name}() == 100", f"assert {0 if gross else rng.randint(96, 99)} == 100"
        case "refused":
            return f"connect(shop.{name}_server)", "ConnectionRefusedError: [Errno 111] Connection refused"
        case "port":
            address = f"('127.0.0.1', {rng.randint(32768, 60999)})"
            return f"shop.serve_{name}()", (
                f"OSError: [Errno 98] error while attempting to bind on address {address}: address already in use"
            )
        case "timeout":
            return f"shop.wait_for_{name}()", "Failed: Timeout >60.0s"
        case "key":
            return f'assert shop.summary()["{name}"]', f"KeyError: '{name}'"
        case "type":
            return f"shop.{name}()", f"TypeError: {name}() missing 1 required positional argument: 'currency'"
        case "attribute":
            return f"assert shop.find().{name}", f"AttributeError: 'NoneType' object has no attribute '{name}'"
        case "snapshot":
            return "assert public_api() == snapshot, OUTDATED", "AssertionError: api.txt is outdated. Run `make api`."
    raise ValueError(failure.error)
