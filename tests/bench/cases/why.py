"""`why`: on 11 jobs of which four have failed, beside huge logs, and on huge test reports."""

import itertools
import json
import time
from contextlib import closing
from functools import partial

from bot.sandbox.jenkins import Case
from bot.sandbox.server import Fault, Response
from bot.store import Store
from tests.bench import commands, memory, usage
from tests.bench.figures import Figure, wait
from tests.bench.sender import packed, send
from tests.bench.stage import PATIENCE
from tests.process import until
from tests.triage import logs
from tests.why.staging import prbot, verdicts
from tests.world import BOT, REPO

LOG_LINES, TESTS, BASE_BUILDS = 10_000, 300, 10
UNREAD = {"remember_days": 0}  # Or the bot would read the builds before it is asked about them.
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
        with bench.sides(peer=False, repo={"show_logs": "always"}, ci=UNREAD) as (side,):
            pr = _failed_pull(side, tests, *texts)
            with bench.profiled(side):
                cold.append(commands.ask(side, pr, "why", words))
                warm.append(commands.ask(side, pr, "why", words))
    size = f"logs of {len(texts[0]) / 1e6:.0f} MB, {len(tests):,} tests a job{'' if scale == 1 else ', one sample'}"
    yield wait(f"`why`, cold: {size}", [cold])
    yield wait(f"`why`, warm: {size}", [warm])
    if scale > 1:
        with bench.sides(peer=False, ci=UNREAD) as (side,):
            slowest = max(_labels_during_why(side, _failed_pull(side, tests, *texts)))
        yield Figure("Label applied in another thread during a cold `why`, the slowest", "ms", slowest)


def remembering(bench):
    """The question of `why`, with the memory up to date and other builds in it. The broken test is a known flake."""
    endings = (logs.pipeline("OK", end="Finished: SUCCESS"), logs.nose_on_windows(), logs.cmake_under_a_wrapper())
    tests = [Case(f"test_module_{n // 30}.test_case_{n}", duration=0.2) for n in range(TESTS)]
    for count in (1_000, 100_000):
        with bench.sides(peer=False, start=False) as (side,):
            stage = side.stage
            for project in stage.projects.values():
                project.add_job("master").next_number = count
            with closing((store := Store(stage.secrets["database_url"])).database):
                store.migrate()
                filled = memory.fill(store, stage.repo.id, count)
                store.database.empty_log()
                size = (stage.folder / "prbot.db").stat().st_size
            side.start()
            pr = _failed_pull(side, tests, *(logs.dressed(ending).encode() for ending in endings))
            assert prbot(stage, "flaky", REPO).exit_code == 0  # It reads at once what the server would in a minute.
            [samples] = bench.turns([side], partial(_ask_why, pr=pr), bench.few)
            paths = [one.path for sample in samples for one in sample.jenkins]
            downloads = sum("consoleText" in path or "testReport" in path for path in paths)
        name = f"`why` on 11 jobs with {filled:,} builds remembered"
        yield wait(name, [samples])
        yield Figure(f"{name}: logs and reports downloaded", "", downloads)
        yield Figure(f"{name}: the database", "MB", size / 1e6)


def _ask_why(side, pr):
    return commands.ask(side, pr, "why", [*TEST_FAILURES, *BUILD_FAILURES])


def beside_the_reader(bench):
    """Labels are applied while the background reader works through logs of 100 MB."""
    megabyte = (logs.chatter(20_000).encode()[: 10**6].rpartition(b"\n")[0]) + b"\n"
    with bench.sides(peer=False, jobs=1) as (side,):
        stage, began = side.stage, time.time()
        yield wait("Label applied with the background reader idle", [[commands.label(side) for _ in range(9)]])
        base = stage.projects[stage.jobs[0]].add_job("master")
        for _ in range(20):
            base.add_build("FAILURE", log=lambda: [megabyte] * 100, ago=600)
        commands.new_pull(side)
        until(lambda: any("console" in one.path for one in stage.requests(stage.jenkins, began)), PATIENCE)
        samples = [commands.label(side) for _ in range(25)]
        yield wait("Label applied while it reads logs of 100 MB", [samples])
        yield Figure("The slowest of those", "ms", max(one.seconds for one in samples))


def _labels_during_why(side, pr):
    began = _ask(side, pr, "why")
    while not side.stage.replies(pr):
        assert time.time() < began + PATIENCE, "`why` got no reply"
        yield commands.label(side).seconds


def _failed_pull(side, tests, good_log, test_log, build_log):
    stage, pr = side.stage, commands.new_pull(side)
    passing = [*tests, Case(BROKEN_TEST)]
    failing = [*tests, Case(BROKEN_TEST, "FAILED", "AssertionError: Items are not equal", "Traceback ...")]
    for name in stage.projects:
        _base_builds(stage, pr, name, BASE_BUILDS, log=good_log, tests=passing)
        if name in TEST_FAILURES:
            stage.finish(pr, "FAILURE", name, log=test_log, tests=failing)
        elif name in BUILD_FAILURES:
            stage.finish(pr, "FAILURE", name, log=build_log)
        else:
            stage.finish(pr, "SUCCESS", name, log=good_log, tests=passing)
    return pr


def beside_huge_logs(bench):
    """Three jobs have failed a test, with logs of 100 MB and 20 base builds each. Then a small `why` is asked."""
    with bench.sides(peer=False, jobs=4, ci=UNREAD) as (side,):
        stage, (*huge_jobs, small_job) = side.stage, side.stage.jobs
        huge, small = commands.new_pull(side), commands.new_pull(side)
        megabyte = (logs.chatter(20_000).encode()[: 10**6].rpartition(b"\n")[0]) + b"\n"

        def log(ending):
            return lambda: itertools.chain([megabyte] * 100, [ending.encode()])

        for name in huge_jobs:
            _base_builds(stage, huge, name, 20, log=log("tests/test_a.py::test_sum PASSED\n"))
            stage.finish(huge, "FAILURE", name, log=log("FAILED tests/test_a.py::test_sum - ValueError: odd\n"))
        _base_builds(stage, small, small_job, 20, tests=[Case(BROKEN_TEST)])
        stage.finish(small, "FAILURE", small_job, tests=[Case(BROKEN_TEST, "FAILED", "ValueError: odd")])
        huge_asked = _ask(side, huge, f"why [{', '.join(huge_jobs)}]")
        until(
            lambda: any("master/19/console" in one.path for one in stage.requests(stage.jenkins, huge_asked)), PATIENCE
        )
        asked = _ask(side, small, f"why [{small_job}]")
        yield Figure("A small `why` beside one with logs of 100 MB", "s", _replied(stage, small) - asked)
        _replied(stage, huge)
        side.expect("verdicts", lambda: [verdicts(stage.reply(pr)) for pr in (small, huge)], [["new in this PR"]] * 2)


def huge_reports(bench):
    """A test has failed in a report of 200,000, and is the last in each of 20 base builds' reports."""
    with bench.sides(peer=False, jobs=1, ci=UNREAD) as (side,):
        stage, pr, (job,) = side.stage, commands.new_pull(side), side.stage.jobs
        for path, status in ((f"job/PR-{pr.number}/", "FAILED"), (f"job/{pr.base}/", "PASSED")):
            # The simulator takes longer to write such a report than the bot to read it, so it is written once.
            stage.jenkins.faults.append(Fault(f"{path}.*testReport", response=Response(200, _report(status)), times=99))
        _base_builds(stage, pr, job, 20)
        stage.finish(pr, "FAILURE", job)
        asked = _ask(side, pr, "why")
        seconds = _replied(stage, pr) - asked
        side.expect("verdicts", lambda: verdicts(stage.reply(pr)), ["new in this PR"])
        stage.rest(2)
        read = sum("testReport" in one.path for one in stage.requests(stage.jenkins, asked))
        name = "`why` on reports of 200,000 tests with 20 base builds"
        yield Figure(name, "s", seconds, cost=f"{read} reports read")
        yield Figure("The server's peak memory in that, RSS", "MB", usage.peak_megabytes(side.pids))


def _report(last_status):
    def case(name, status):
        fields = {"className": "tests.operators.test_module", "duration": 0.01, "errorStackTrace": None}
        return fields | {
            "errorDetails": "ValueError: odd" if status == "FAILED" else None,
            "name": name,
            "status": status,
        }

    cases = [*(case(f"test_case_{n}", "PASSED") for n in range(199_999)), case("test_last", last_status)]
    return json.dumps({"suites": [{"cases": cases, "enclosingBlockNames": ["Tests"]}]}, separators=",:").encode()


def _base_builds(stage, pr, job, count, **records):
    base = stage.projects[job].add_job(pr.base)
    for age in reversed(range(count)):
        base.add_build("SUCCESS", commit=f"{age:040x}" if age else pr.base_sha, ago=3600 * (age + 1), **records)


def _ask(side, pr, command):
    """Returns the time at which the webhook was sent."""
    (ack,) = send(side.ports, [packed(pr.comment(pr.author, f"@{BOT} {command}", deliver=False).delivery)])
    return ack.sent


def _replied(stage, pr):
    """Waits for the reply, and returns the time at which it was seen."""
    until(lambda: stage.replies(pr), PATIENCE)
    return time.time()
