"""Reads one finished build from Jenkins, and boils it down to a summary of bounded size."""

import re
import threading
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from bot.ci import Build
from bot.jenkins import records
from bot.jenkins.records import Case, TooLarge
from bot.jenkins.transport import Transport
from bot.model import MINUTE, masked
from bot.triage import Reading, read_log, signature_of
from bot.triage.faults import SEEN_BY_JENKINS
from bot.triage.masking import presentable
from bot.triage.results import MAX_DURATIONS, MAX_FAILURES, MAX_PASSED, NAME_WIDTH
from bot.triage.signatures import ERROR_CHARS, digest, gist
from bot.triage.summaries import EDITION, FailedTest, Summary, Tests, key_of, packed
from bot.triage.tools.servers import SCRIPT_FAILED
from bot.triage.trends import NOTICEABLE

MESSAGES = 50
SLOW_NAMES = 100
STAGES = 10

_TAIL_BYTES = 1 << 14
_FINISHED = re.compile(rb"Finished: [A-Z_]+\s*\Z")
_TIMED_OUT = re.compile(rb"Timeout has been exceeded|Build timed out")
_turn = threading.Lock()  # One log at a time has the interpreter, however many are being downloaded.

Hide = Callable[[str], str]


def unread(path: str, build: Build) -> Summary:
    return Summary(path, build.number, build.started, build.result or "", build.commit, build.base, build.merged)


def summarise(
    transport: Transport, path: str, build: Build, secrets: Sequence[str], *, green_logs: bool
) -> tuple[Summary, bool]:
    """Also says whether the summary is final: a log's last lines can land just after its build has ended."""
    hide = partial(masked, secrets=secrets)
    summary, tail = unread(path, build), bytearray()
    reading, report, stages, too_large = Reading(), None, dict[str, str](), True
    with suppress(TooLarge):  # The log comes last, since it is the likeliest to be too large.
        stages = records.failed_stages(transport, path, build.number) if summary.red else {}
        raw = records.raw_report(transport, path, build.number)
        with _turn:
            report = _from_report(records.cases(raw), hide)
        if report and summary.green and not green_logs:
            return replace(summary, read=True, report=report, report_only=True), True
        with closing(_in_turn(records.log(transport, path, build.number), tail)) as chunks:
            reading, too_large = read_log(chunks, tests_only=summary.green), False
    # A script can print what Jenkins would, but it cannot make Jenkins record that no script failed.
    script_failed = any(map(SCRIPT_FAILED.match, stages.values()))
    forged = script_failed and reading.infrastructure in SEEN_BY_JENKINS
    summary = replace(
        summary,
        read=True,
        log=_from_log(reading, hide),
        report=report,
        signature=reading.signature,
        excerpt="" if summary.green else hide(reading.text),
        infrastructure=None if forged or build.result not in ("FAILURE", "ABORTED") else reading.infrastructure,
        merge_conflict=reading.merge_conflict and not (report or script_failed),
        timed_out=bool(_TIMED_OUT.search(tail)),
        too_large=too_large,
        stages=tuple(_shown(hide(name)) for name in islice(stages, STAGES)),
        errors=reading.errors[:MESSAGES],
        rules=EDITION,
    )
    ended = build.started + build.seconds
    return summary, summary.too_large or bool(_FINISHED.search(tail)) or time.time() > ended + MINUTE


def _in_turn(chunks: Iterable[bytes], tail: bytearray) -> Generator[bytes, None, None]:
    """Holds the turn while the reader works on a chunk, and not while the next is awaited. Keeps the log's end."""
    for chunk in chunks:
        tail += chunk[-_TAIL_BYTES:]
        del tail[:-_TAIL_BYTES]
        with _turn:
            yield chunk


def _from_log(reading: Reading, hide: Hide) -> Tests:
    failed = {
        (key := key_of(one.name)): FailedTest(hide(one.name), one.signature, (key,), hide(one.message) * (n < MESSAGES))
        for n, one in enumerate(reading.failures)
    }
    tests = Tests(failed, passed=packed(map(key_of, reading.passed)), ran=reading.tested, skipped=reading.skipped)
    return _timed(tests, reading.durations, hide)


def _from_report(cases: list[Case], hide: Hide) -> Tests | None:
    if not cases:
        return None
    failures: dict[str, list[Case]] = {}
    durations: dict[str, float] = {}
    for case in cases:
        if case.passed:
            durations[case.name] = max(case.seconds, durations.get(case.name, 0))
        else:
            failures.setdefault(case.name, []).append(case)
    failed = {
        key_of(name): FailedTest(
            _shown(hide(name)),
            _signature(runs),
            tuple({key_of(name, run.place): None for run in runs}),
            _message(runs[0], hide) if n < MESSAGES else "",
        )
        for n, (name, runs) in enumerate(islice(failures.items(), MAX_FAILURES))
    }
    passed = (key_of(case.name, case.place) for case in cases if case.name not in failures)
    return _timed(Tests(failed, len(failures) - len(failed), packed(islice(passed, MAX_PASSED))), durations, hide)


def _timed(tests: Tests, durations: dict[str, float], hide: Hide) -> Tests:
    slowest = sorted(durations, key=durations.__getitem__, reverse=True)[:MAX_DURATIONS]
    return replace(
        tests,
        seconds={key_of(name): round(durations[name], 2) for name in slowest},
        slow={key_of(name): _shown(hide(name)) for name in slowest[:SLOW_NAMES] if durations[name] >= NOTICEABLE},
    )


def _signature(runs: list[Case]) -> str | None:
    """Of every error that the test had. If one of them says nothing, neither does the whole."""
    each = [digest(signature_of(text) or "" for text in (run.details, run.trace) if text) for run in runs]
    return digest(filter(None, each)) if all(each) else None


def _message(case: Case, hide: Hide) -> str:
    lines = presentable(hide(case.details or case.trace)[:ERROR_CHARS].splitlines())
    return "\n".join(gist(lines))


def _shown(name: str) -> str:
    return " ".join(presentable([name[:ERROR_CHARS]]))[:NAME_WIDTH]
