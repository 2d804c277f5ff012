"""`prbot why` and `prbot flaky`."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

from bot.sandbox.jenkins import Case
from tests.process import environment
from tests.why.staging import ERROR, TEST, fails, passes, prbot
from tests.world import REPO


def test_why_works_beside_a_running_server_and_posts_nothing(make_stage):
    stage = make_stage(private=False)
    (green,) = stage.base({"result": "SUCCESS", "tests": [Case(TEST), Case("tests.test_adam", duration=151)]})
    stage.build({"result": "FAILURE", "tests": [*fails()["tests"], Case("tests.test_adam", duration=461)]})
    result = prbot(stage.world, "why", f"{REPO}#1", "--json")
    assert (result.exit_code, result.stderr) == (0, "")
    data = json.loads(result.stdout)
    assert list(data) == ["failures", "slower"]
    assert data["failures"] == [
        {
            "job": "unix-cpu",
            "build": 1,
            "test": TEST,
            "verdict": "new in this PR",
            "tentative": True,
            "issue": None,
            "evidence": [stage.link(green)[1:-1]],
            "excerpt": ERROR,
        }
    ]
    assert data["slower"] == [{"job": "unix-cpu", "test": "tests.test_adam", "seconds": 461, "base_seconds": 151}]

    stage.build(fails(f"{ERROR} \x1b]0;title\x07"))
    text = prbot(stage.world, "why", f"https://github.com/{REPO}/pull/1/files").stdout
    assert ERROR in text
    assert "\x1b" not in text
    assert stage.world.replies(stage.pr) == []


def test_flaky_ranks_what_comes_and_goes_and_leaves_out_what_is_merely_broken(stage):
    histories = {
        "t.twice": "F..F...",
        "t.thrice": "F.F.F..",
        "t.broken": "...FFFF",
        "t.once": ".FF....",
        "t.gaps": "F-F-F-F",
    }
    statuses = {"F": "FAILED", ".": "PASSED", "-": "SKIPPED"}
    for n in range(7):
        stage.base(
            {"result": "UNSTABLE", "tests": [Case(name, statuses[it[n]], ERROR) for name, it in histories.items()]}
        )
    tests = json.loads(prbot(stage.world, "flaky", REPO, "--json").stdout)["tests"]
    assert [(one["test"], one["history"], one["failures"], one["runs"], len(one["evidence"])) for one in tests] == [
        ("t.thrice", "F.F.F..", 3, 7, 3),
        ("t.twice", "F..F...", 2, 7, 2),
    ]
    assert "1. t.thrice in unix-cpu" in prbot(stage.world, "flaky", REPO).stdout
    assert "No test comes and goes in 3 builds" in prbot(stage.world, "flaky", REPO, "--builds", "3").stdout


def test_progress_goes_to_a_terminal_and_leaves_the_json_alone(stage):
    stage.build(fails())
    screen, terminal = pty.openpty()
    line = [sys.executable, "-m", "bot", "why", f"{REPO}#1", "--json", "--config", stage.world.write_config()]
    variables = environment(stage.world.env | {"TERM": "xterm"})
    shown = b""
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=terminal, env=variables) as process:
        os.close(terminal)
        with suppress(OSError):  # Linux says so when the other end has closed.
            while chunk := os.read(screen, 4096):
                shown += chunk
        os.close(screen)
        assert len(json.load(process.stdout)["failures"]) == 1
    assert b"Reading builds" in shown


def test_mistakes_and_outages_get_a_sentence(stage):
    def error(*args):
        result = prbot(stage.world, *args)
        assert isinstance(result.exception, SystemExit)
        return result.stderr

    stage.base(passes())
    assert "write it like acme/app#12" in error("why", REPO)
    assert "is not under repos" in error("why", "acme/app#1")
    assert "has no pull request 99" in error("why", f"{REPO}#99")
    assert "no finished build of 'mian'" in error("flaky", REPO, "--branch", "mian")
    stage.world.jenkins.stop()
    assert "Jenkins could not be reached" in error("why", f"{REPO}#1")
