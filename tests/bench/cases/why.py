"""`why` on 11 jobs, four of which have failed."""

import time

from bot.sandbox.jenkins import Case
from tests.bench import commands
from tests.bench.figures import Figure, wait
from tests.bench.sender import packed, send
from tests.bench.stage import PATIENCE
from tests.triage import logs
from tests.world import BOT

LOG_LINES, TESTS, BASE_BUILDS = 10_000, 300, 10
BROKEN_TEST = "test_operator_gpu.test_deconvolution"
TEST_FAILURES, BUILD_FAILURES = ("unix-cpu", "unix-gpu", "windows-gpu"), ("clang",)


def why(bench, scale):
    """Cold is a bot that has never seen these jobs' builds. Warm is the same question again."""
    chatter = logs.chatter(LOG_LINES * scale)
    endings = (logs.pipeline("OK", end="Finished: SUCCESS"), logs.nose_on_windows(), logs.cmake_under_a_wrapper())
    texts = [logs.dressed(ending.replace("+ ./ci/run.sh", f"+ ./ci/run.sh\n{chatter}")).encode() for ending in endings]
    tests = [Case(f"test_module_{n // 30}.test_case_{n}", duration=0.2) for n in range(TESTS * scale)]
    words = [BROKEN_TEST.rpartition(".")[2], *TEST_FAILURES, *BUILD_FAILURES]
    cold, warm = [], []
    for _ in range(bench.few if scale == 1 else 1):
        with bench.sides(peer=False, repo={"show_logs": "always"}) as (side,):
            pr = _failed_pull(side, tests, *texts)
            with bench.profiled(side):
                cold.append(commands.ask(side, pr, "why", words))
                warm.append(commands.ask(side, pr, "why", words))
    size = f"logs of {len(texts[0]) / 1e6:.0f} MB, {len(tests):,} tests a job{'' if scale == 1 else ', one sample'}"
    yield wait(f"`why`, cold: {size}", [cold])
    yield wait(f"`why`, warm: {size}", [warm])
    if scale > 1:
        with bench.sides(peer=False) as (side,):
            slowest = max(_labels_during_why(side, _failed_pull(side, tests, *texts)))
        yield Figure("Label applied in another thread during a cold `why`, the slowest", "ms", slowest)


def _labels_during_why(side, pr):
    send(side.ports, [packed(pr.comment(pr.author, f"@{BOT} why", deliver=False).delivery)])
    began = time.time()
    while not side.stage.replies(pr):
        assert time.time() < began + PATIENCE, "`why` got no reply"
        yield commands.label(side).seconds


def _failed_pull(side, tests, good_log, test_log, build_log):
    stage, pr = side.stage, commands.new_pull(side)
    passing = [*tests, Case(BROKEN_TEST)]
    failing = [*tests, Case(BROKEN_TEST, "FAILED", "AssertionError: Items are not equal", "Traceback ...")]
    for name, project in stage.projects.items():
        base = project.add_job(pr.base)
        for age in reversed(range(BASE_BUILDS)):
            commit = f"{age:040x}" if age else pr.base_sha
            base.add_build("SUCCESS", commit=commit, log=good_log, tests=passing, ago=3600 * (age + 1))
        if name in TEST_FAILURES:
            stage.finish(pr, "FAILURE", name, log=test_log, tests=failing)
        elif name in BUILD_FAILURES:
            stage.finish(pr, "FAILURE", name, log=build_log)
        else:
            stage.finish(pr, "SUCCESS", name, log=good_log, tests=passing)
    return pr
