"""Turns a test report, or the tests that a log shows, into the compact form that a summary keeps."""

import re
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from bot.ci.records import CaseResult, SuiteEnd
from bot.triage.masking import presentable
from bot.triage.reading import Reading
from bot.triage.results import MAX_DURATIONS, MAX_FAILURES, MAX_PASSED, NAME_WIDTH
from bot.triage.signatures import ERROR_CHARS, digest, gist, signature_of
from bot.triage.summaries import FailedTest, Tests, hash_of, key_of, packed
from bot.triage.trends import NOTICEABLE

MESSAGES = 50  # Failed tests whose error is kept as text. The rest keep only a signature.
SLOW_NAMES = 100
MAX_PLACES = 200

_BYTES_A_CASE = 150  # About what a passing test takes in Jenkins' JSON.

Hide = Callable[[str], str]  # Masks the bot's own secrets.
Durations = dict[int, tuple[float, str]]  # Each test's seconds and name, by the hash of that name.


def tests_in_log(reading: Reading, hide: Hide) -> Tests:
    failed = {}
    for index, one in enumerate(reading.failures):
        key = key_of(hash_of(one.name))
        failed[key] = FailedTest(hide(one.name), one.signature, (key,), hide(one.message) if index < MESSAGES else "")
    tests = Tests(
        failed,
        passed=packed(key_of(hash_of(name)) for name in reading.passed),
        ran=reading.tested,
        skipped=reading.skipped,
        overflowed=reading.passed_incomplete,
    )
    return _with_times(tests, {hash_of(name): (seconds, name) for name, seconds in reading.durations.items()}, hide)


def tests_in_report(results: Iterable[CaseResult | SuiteEnd], hide: Hide) -> tuple[Tests | None, int]:
    """Returns the tests, or None if the report has none, and roughly how many bytes the report had."""
    collector = _ReportCollector(hide)
    for result in results:
        if isinstance(result, SuiteEnd):
            collector.end_suite(result.place)
        elif result.passed:
            collector.add_pass(result)
        else:
            collector.add_failure(result)
    return collector.tests(), collector.size


def printable(name: str) -> str:
    """A test's or a stage's name on one line, cut short, with tokens and keys masked."""
    return " ".join(presentable([name[:ERROR_CHARS]]))[:NAME_WIDTH]


@dataclass
class _FailedRuns:
    """Every failed run of one test."""

    name: str
    message: str
    signatures: set[str | None] = field(default_factory=set)
    places: set[int] = field(default_factory=set)


class _ReportCollector:
    """Keeps 16 bytes of each pass, so that a report of any size can be read in little memory."""

    def __init__(self, hide: Hide) -> None:
        self.size = 0
        self._hide = hide
        self._passed_names = array("Q")
        self._passed_places = array("Q")  # Filled in at the end of each suite.
        self._overflowed = False
        self._failed: dict[int, _FailedRuns] = {}
        self._failed_in_suite: set[int] = set()
        self._unlisted: set[int] = set()
        self._durations: Durations = {}
        self._shortest_kept = -1.0
        self._places: dict[str, int] = {}

    def add_pass(self, case: CaseResult) -> None:
        self.size += _BYTES_A_CASE
        name = hash_of(case.name)
        if len(self._passed_names) < MAX_PASSED:
            self._passed_names.append(name)
        else:
            self._overflowed = True
        if case.seconds > self._shortest_kept and case.seconds > self._durations.get(name, (-1, ""))[0]:
            self._durations[name] = case.seconds, case.name
            if len(self._durations) > 2 * MAX_DURATIONS:
                self._durations = dict(slowest := _slowest(self._durations))
                self._shortest_kept = slowest[-1][1][0]

    def add_failure(self, case: CaseResult) -> None:
        self.size += _BYTES_A_CASE + len(case.message) + len(case.trace)
        name = hash_of(case.name)
        if name not in self._failed:
            if len(self._failed) >= MAX_FAILURES:
                self._unlisted.add(name)
                return
            error = self._hide(case.message or case.trace)[:ERROR_CHARS] if len(self._failed) < MESSAGES else ""
            message = "\n".join(gist(presentable(error.splitlines())))
            self._failed[name] = _FailedRuns(printable(self._hide(case.name)), message)
        self._failed[name].signatures.add(_signature(case))
        self._failed_in_suite.add(name)

    def end_suite(self, place: str) -> None:
        hashed = hash_of(place)
        self._passed_places += array("Q", [hashed]) * (len(self._passed_names) - len(self._passed_places))
        for name in self._failed_in_suite:
            self._failed[name].places.add(hashed)
        self._failed_in_suite.clear()
        if len(self._places) < MAX_PLACES:
            self._places[place] = hashed

    def tests(self) -> Tests | None:
        if not self.size:
            return None
        # A test that failed anywhere has not passed, whatever it did in another place.
        failing = self._failed.keys() | self._unlisted
        passed_too = failing.intersection(self._passed_names)
        runs = zip(self._passed_names, self._passed_places, strict=True)
        passed = packed(key_of(name ^ place) for name, place in runs if name not in failing)
        failed = {
            key_of(name): FailedTest(
                test.name,
                None if None in test.signatures else digest(filter(None, test.signatures)),
                tuple(key_of(name ^ place) for place in sorted(test.places)),
                test.message,
                only_place=min(test.places) if len(test.places) == 1 and name not in passed_too else None,
            )
            for name, test in self._failed.items()
        }
        tests = Tests(failed, len(self._unlisted), passed, overflowed=self._overflowed, shards=self._shards())
        durations = {name: timed for name, timed in self._durations.items() if name not in failing}
        return _with_times(tests, durations, self._hide)

    def _shards(self) -> tuple[tuple[int, ...], ...]:
        groups: dict[str, list[int]] = {}
        for place, hashed in self._places.items():
            groups.setdefault(re.sub(r"\d+", "0", place), []).append(hashed)
        return tuple(tuple(group) for group in groups.values() if len(group) > 1)


def _signature(case: CaseResult) -> str | None:
    return digest(signature_of(text) or "" for text in (case.message, case.trace) if text)


def _slowest(durations: Durations) -> list[tuple[int, tuple[float, str]]]:
    return sorted(durations.items(), key=lambda item: -item[1][0])[:MAX_DURATIONS]


def _with_times(tests: Tests, durations: Durations, hide: Hide) -> Tests:
    slowest = [(key_of(hashed), seconds, name) for hashed, (seconds, name) in _slowest(durations)]
    return replace(
        tests,
        seconds={key: round(seconds, 2) for key, seconds, _ in slowest},
        slow={key: printable(hide(name)) for key, seconds, name in slowest[:SLOW_NAMES] if seconds >= NOTICEABLE},
    )
