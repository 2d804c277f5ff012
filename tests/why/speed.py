"""Times `why` on 11 jobs with Jenkins 30 ms away, from the comment to the reply: `python -m tests.why.speed`.

The bot is the real `prbot serve`. Both simulators run in this process, on the same machine.
"""

import os
import statistics
import tempfile
import time
from pathlib import Path

from bot.sandbox.jenkins import Case
from tests.process import Server, until
from tests.why.staging import ERROR, Stage, shell, verdicts
from tests.world import BOT, MXNET_JOBS, SECRET, World

NOISE = "".join(f"[{n}/900] Building CXX object src/operator/op_{n}.cc.o\n" for n in range(900))


def build(*, fails):
    cases = [Case(f"tests.test_op.test_{n}") for n in range(1, 200)]
    cases.append(Case("tests.test_op.test_conv", "FAILED" if fails else "PASSED", ERROR if fails else None))
    return {"result": "FAILURE" if fails else "SUCCESS", "log": shell(NOISE) if fails else NOISE, "tests": cases}


def answer(world, pr):
    before, began = len(world.replies(pr)), time.perf_counter()
    world.jenkins.requests.clear()
    pr.comment("carla", f"@{BOT} why")
    while len(world.replies(pr)) == before:
        assert time.perf_counter() < began + 120, "no reply came"
        time.sleep(0.003)
    return time.perf_counter() - began, len(world.jenkins.requests)


def measure(failing):
    """Each failure is new, which takes the most evidence: 20 builds of the base, and eight other pull requests."""
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder), None, jobs=MXNET_JOBS, project={"auto_build": False}, private=True)
        pr, *others = (world.repo.open_pr(f"author-{n}", deliver=False) for n in range(9))
        for index, job in enumerate(MXNET_JOBS):
            stage = Stage(world, job, pr=pr)
            stage.base(*[build(fails=False)] * 20)
            for other in others:
                stage.build(build(fails=False), other)
            stage.build(build(fails=index < failing))
        world.jenkins.latency = 0.03
        with Server(world.write_config(), world.env) as server:
            world.github.hook(f"{server.url}/webhook", SECRET)
            until(lambda: world.jenkins.requests)
            time.sleep(1)
            cold, *warm = (answer(world, pr) for _ in range(6))
        assert verdicts(world.reply(pr)) == ["new in this PR"] * failing
        world.close()
    seconds = statistics.median(seconds for seconds, _ in warm)
    print(
        f"{failing:2} of 11 jobs failed: cold {cold[0]:.2f} s ({cold[1]} requests), "
        f"warm {seconds:.2f} s ({warm[-1][1]} requests), load {os.getloadavg()[0]:.1f}"
    )


if __name__ == "__main__":
    for count in (0, 3, 11):
        measure(count)
