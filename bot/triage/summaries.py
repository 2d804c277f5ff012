"""What is remembered of a finished build, and what it says of one failure."""

import re
from binascii import b2a_base64
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from hashlib import blake2b

_KEY_WIDTH = 8


def key_of(name: str, place: str = "") -> str:
    """A short stand-in for a test's name, so that a build's 50,000 tests take little room."""
    hashed = blake2b(f"{name}\0{place}".encode(errors="replace"), digest_size=6).digest()
    return b2a_base64(hashed, newline=False).decode()


def pull_number(path: str) -> int | None:
    """The pull request that a Jenkins job builds."""
    found = re.search(r"/PR-(\d+)(?:-head|-merge)?$", path)
    return int(found[1]) if found else None


def packed(keys: Iterable[str]) -> str:
    return "".join(sorted(keys))


EDITION = 1  # Raise it when a change reads red builds differently. Stored ones are then read again when next needed.


@dataclass(frozen=True)
class FailedTest:
    name: str
    signature: str | None
    runs: tuple[str, ...]  # A key for each place in which it failed. It must pass in all of them to have passed.
    message: str = ""


@dataclass(frozen=True)
class Tests:
    """A build's tests according to one source. A log and a report spell names and errors differently."""

    failed: dict[str, FailedTest] = field(default_factory=dict)  # By key.
    unlisted: int = 0  # Failed tests past the bound.
    passed: str = ""  # Packed keys.
    seconds: dict[str, float] = field(default_factory=dict)  # By key.
    slow: dict[str, str] = field(default_factory=dict)  # The names of the slowest, by key.
    ran: bool = False  # A runner counted some tests, whether or not it named them.
    skipped: int = 0

    def has_passed(self, key: str) -> bool:
        starts = range(0, len(self.passed), _KEY_WIDTH)
        index = bisect_left(starts, key, key=lambda start: self.passed[start : start + _KEY_WIDTH])
        return self.passed.startswith(key, index * _KEY_WIDTH)


@dataclass(frozen=True)
class Summary:
    path: str
    number: int
    started: float
    result: str
    commit: str | None = None
    base: str | None = None
    merged: bool = False  # It built the merge of `commit` and `base`.
    read: bool = False  # Until then, only the fields above are known.
    log: Tests = field(default_factory=Tests)
    report: Tests | None = None
    signature: str | None = None
    excerpt: str = ""
    infrastructure: str | None = None
    merge_conflict: bool = False
    timed_out: bool = False
    too_large: bool = False  # Its log or its report is past the limit, and was left out.
    stages: tuple[str, ...] = ()  # Those that failed.
    errors: tuple[str, ...] = ()  # Signatures of the errors of compilers, linters and the like.
    report_only: bool = False  # It is green and has a test report, and nothing has needed its log yet.
    rules: int = 0  # The `EDITION` of the rules that it was read by.

    @property
    def green(self) -> bool:
        return self.result == "SUCCESS"

    @property
    def red(self) -> bool:
        return self.result in ("FAILURE", "UNSTABLE")

    @property
    def conclusive(self) -> bool:
        """Its result is the code's own."""
        return self.green or (self.red and not self.infrastructure and not self.merge_conflict)

    @property
    def tests(self) -> Tests:
        return self.report or self.log

    @property
    def revision(self) -> tuple[str, str | None] | None:
        """The base counts even where it is not merged, since a fork's Jenkinsfile is taken from it."""
        return (self.commit, self.base) if self.commit else None


class Seen(Enum):
    SAME = auto()
    OTHER = auto()  # It failed there too, with another error or with none that can be compared.
    PASSED = auto()
    NOT_RUN = auto()  # The build shows no result for it, or does not mind its failing. It may have passed unseen.
    UNTESTED = auto()  # The build is green, and its log shows no sign of any test.
    NOTHING = auto()  # The build was cut short, so it counts as never having been.
    UNREAD = auto()


@dataclass(frozen=True)
class Fault:
    """One failed test of a build or, where no test failed, its error."""

    build: Summary
    key: str | None = None
    key_in_log: str | None = None  # For comparing with a build that has no report.

    @property
    def test(self) -> FailedTest | None:
        return self.build.tests.failed[self.key] if self.key else None

    @property
    def signature(self) -> str | None:
        return self.test.signature if self.test else self.build.signature

    def seen_in(self, other: Summary) -> Seen:
        if not other.read:
            return Seen.UNREAD
        seen = self._test_in(other) if self.key else self._error_in(other)
        return Seen.UNREAD if other.too_large and seen in (Seen.NOT_RUN, Seen.NOTHING) else seen

    def _error_in(self, other: Summary) -> Seen:
        if other.green:
            return Seen.PASSED
        if not other.conclusive:
            return Seen.NOTHING
        if other.too_large:
            return Seen.NOT_RUN
        if self.signature and self.signature == other.signature and not other.tests.failed:
            return Seen.SAME
        only_tests_failed = other.result == "UNSTABLE" and other.tests.failed
        return Seen.PASSED if only_tests_failed and self.build.result == "FAILURE" else Seen.OTHER

    def _test_in(self, other: Summary) -> Seen:
        absent = Seen.NOT_RUN if other.conclusive else Seen.NOTHING
        if self.build.report and other.report:
            key, ours, theirs = self.key, self.build.report, other.report
        else:
            key, ours, theirs = self.key_in_log, self.build.log, other.log
        if key is None:
            return absent
        test = ours.failed[key]
        if found := theirs.failed.get(key):
            if other.green:  # Such a test fails no build, so it cannot be why this one failed.
                return Seen.NOT_RUN
            return Seen.SAME if test.signature and test.signature == found.signature else Seen.OTHER
        if all(map(theirs.has_passed, test.runs)):
            return Seen.PASSED
        if not other.green or theirs.passed or other.too_large or (self.build.report and other.report):
            return absent
        # Its runner names no passing tests. If it skipped more of them than ours did, this may be one.
        if theirs.skipped > ours.skipped:
            return absent
        return Seen.PASSED if theirs.ran else absent if ours.passed or self.build.report else Seen.UNTESTED


def faults_of(build: Summary) -> list[Fault]:
    if not build.report:
        return [Fault(build, key, key) for key in build.log.failed] or [Fault(build)]
    in_log = {_words(test.name): key for key, test in build.log.failed.items()}
    faults = [Fault(build, key, in_log.get(_words(test.name))) for key, test in build.report.failed.items()]
    return faults or [Fault(build)]


def needs_green_logs(build: Summary) -> bool:
    """Whether its log tells of failed or slow tests that cannot be compared through test reports."""
    if not build.report:
        return bool(build.log.failed or build.log.slow)
    reported = set(map(_words, build.report.slow.values()))
    return not reported.issuperset(map(_words, build.log.slow.values()))


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", name.replace(".py::", ".")))
