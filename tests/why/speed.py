"""Times `why` on 11 jobs with Jenkins 30 ms away, from the comment to the reply: `python -m tests.why.speed`.

The bot is the real `prbot serve`. Both simulators run in this process, on the same machine.
"""

import os
import statistics
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from bot.sandbox.jenkins import Case
from tests.process import Server
from tests.why.staging import ERROR, Stage, shell, verdicts
from tests.world import BOT, MXNET_JOBS, SECRET, World

NOISE = "".join(f"[{n}/900] Building CXX object src/operator/op_{n}.cc.o\n" for n in range(900))


@contextmanager
def serving():
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder), None, jobs=MXNET_JOBS, project={"auto_build": False}, private=True)
        world.jenkins.latency = 0.03
        with closing(world), Server(world.write_config(), world.env) as server:
            world.github.hook(f"{server.url}/webhook", SECRET)
            time.sleep(1)
            yield world


def build(*, fails):
    cases = [Case(f"tests.test_op.test_{n}") for n in range(199)]
    cases.append(Case("tests.test_op.test_conv", "FAILED" if fails else "PASSED", ERROR if fails else None))
    return {"result": "FAILURE" if fails else "SUCCESS", "log": shell(NOISE) if fails else NOISE, "tests": cases}


def timed(thread, command, outcome):
    """Seconds from a comment until `outcome()` changes."""
    before, began = outcome(), time.perf_counter()
    thread.comment("carla", f"@{BOT} {command}")
    while outcome() == before:
        assert time.perf_counter() < began + 120, "nothing came of it"
        time.sleep(0.003)
    return time.perf_counter() - began


def cold_and_warm(failing):
    """Each failure is new, which takes the most evidence: 20 builds of the base, and eight other pull requests."""
    with serving() as world:
        pr, *others = (world.repo.open_pr(f"author-{n}", deliver=False) for n in range(9))
        for index, job in enumerate(MXNET_JOBS):
            stage = Stage(world, job, pr=pr)
            stage.base(*[build(fails=False)] * 20)
            for other in others:
                stage.build(build(fails=False), other)
            stage.build(build(fails=index < failing))
        cold, *warm = (timed(pr, "why", lambda: len(world.replies(pr))) for _ in range(6))
        assert verdicts(world.reply(pr)) == ["new in this PR"] * failing
    return f"{failing} of 11 jobs failed: cold {cold:.2f} s, warm {statistics.median(warm):.2f} s"


def long_log():
    def log():
        chunk = NOISE.encode() * 20
        yield from [chunk] * (200_000_000 // len(chunk))
        yield b"io.c:1:1: error: unknown type name 'header_t'\n"

    with serving() as world:
        stage, issue, labelling = Stage(world), world.repo.open_issue("carla"), []
        stage.build({"result": "FAILURE", "log": log})
        began = time.perf_counter()
        stage.pr.comment("carla", f"@{BOT} why")
        while not world.replies(stage.pr):
            labelling.append(timed(issue, "remove [Bug]" if issue.labels else "add [Bug]", lambda: issue.labels))
            time.sleep(0.1)
        seconds = time.perf_counter() - began
        assert "header_t" in world.reply(stage.pr)
    return f"A 200 MB log: {seconds:.1f} s; the slowest of {len(labelling)} labels meanwhile: {max(labelling):.2f} s"


if __name__ == "__main__":
    for count in (0, 3, 11):
        print(f"{cold_and_warm(count)} (load {os.getloadavg()[0]:.0f})")
    print(f"{long_log()} (load {os.getloadavg()[0]:.0f})")
