"""What is remembered of a finished build, and what one build says about a failure in another."""

import re
from binascii import a2b_base64, b2a_base64
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from hashlib import blake2b

from bot.ci.records import ChildLink
from bot.triage.faults import Fault

EDITION = 5  # Raise it when a change reads builds differently. Stored ones are then read again when next needed.

NO_TEST = "!" * 8  # As the only key in `Tests.passed`: some tests passed, but none of those that matter.

_KEY_BYTES = 6
_KEY_WIDTH = 8  # The same bytes, in base 64.
_WORD = re.compile(r"[^\W\d_]+")


def hash_of(text: str) -> int:
    """A 48-bit stand-in for a test's name or for a place. Their XOR stands for a run of that test in that place."""
    if not text:
        return 0
    return int.from_bytes(blake2b(f"{text}\0".encode(errors="replace"), digest_size=_KEY_BYTES).digest())


def place_of(link: ChildLink, parent_path: str) -> int:
    """The hash of the words that a child's name adds to its parent's.

    `gpu/PR-7` under `main/PR-7` is then the same place as `gpu/master` under `main/master`. Numbers are left out, since
    tests move between numbered shards.
    """
    own = set(_WORD.findall(link.configuration)) or set(_WORD.findall(link.path)) - set(_WORD.findall(parent_path))
    return hash_of(" ".join(sorted(own)))


def key_of(hashed: int) -> str:
    """A hash as text, which is how it is stored."""
    return b2a_base64(hashed.to_bytes(_KEY_BYTES), newline=False).decode()


def packed(keys: Iterable[str]) -> str:
    """Many keys as one string, which takes little room and can still be searched."""
    buckets: defaultdict[str, bytearray] = defaultdict(bytearray)  # One sort of them all takes ten times the room.
    for key in keys:
        buckets[key[0]] += key.encode()
    return "".join("".join(sorted(set(unpacked(buckets.pop(first).decode())))) for first in sorted(buckets))


def unpacked(keys: str) -> Iterator[str]:
    return (keys[start : start + _KEY_WIDTH] for start in range(0, len(keys), _KEY_WIDTH))


@dataclass(frozen=True)
class FailedTest:
    name: str
    signature: str | None
    runs: tuple[str, ...]  # A key for each place in which it failed. It must pass in all of them to have passed.
    message: str = ""
    only_place: int | None = None  # The hash of its place, if the build ran it in just one.


@dataclass(frozen=True)
class Tests:
    """A build's tests according to one source. A log and a report spell names and errors differently."""

    failed: dict[str, FailedTest] = field(default_factory=dict)  # By key.
    unlisted: int = 0  # How many more failed than `failed` has room for.
    passed: str = ""  # Packed keys.
    seconds: dict[str, float] = field(default_factory=dict)  # By key.
    slow: dict[str, str] = field(default_factory=dict)  # The names of the slowest, by key.
    ran: bool = False  # A runner counted some tests, whether or not it named them.
    skipped: int = 0
    overflowed: bool = False  # More passed than `passed` has room for.
    shards: tuple[tuple[int, ...], ...] = ()  # Groups of places, as hashes, whose names differ only in numbers.

    def has_passed(self, key: str) -> bool:
        starts = range(0, len(self.passed), _KEY_WIDTH)
        index = bisect_left(starts, key, key=lambda start: self.passed[start : start + _KEY_WIDTH])
        return self.passed.startswith(key, index * _KEY_WIDTH)

    def runs_in_other_shards(self, key: str) -> list[str]:
        """The keys that a failed test would have in other shards. Empty if it ran in several, as on Python 2 and 3."""
        place, name = self.failed[key].only_place, int.from_bytes(a2b_base64(key))
        return [key_of(name ^ other) for group in self.shards if place in group for other in group if other != place]


@dataclass(frozen=True)
class Summary:
    """One finished build. It is stored as JSON, so a new field needs a default."""

    path: str
    number: int
    started: float
    result: str
    commit: str | None = None
    base: str | None = None
    merged: bool = False  # It built the merge of `commit` and `base`.
    arguments: str = ""  # A digest of the parameters that someone chose for it. Empty with the job's defaults.
    job: str = ""  # Its job's name in commands.
    seconds: float = 0
    pull: int | None = None  # None for a build of a branch.
    author: int | None = None  # The pull request's author, by id, if that is known.
    branch: str | None = None  # The branch that it built, or the pull request's base branch.
    read: bool = False  # Until then, only the fields above are known.
    log: Tests = field(default_factory=Tests)
    report: Tests | None = None
    signature: str | None = None
    excerpt: str = ""
    infrastructure: Fault | None = None  # The kind of machine's fault that ended it.
    machine_suspected: bool = False  # The log shows a machine's fault, which may or may not have ended it.
    has_error: bool = True  # The log states an error, and not only an exit code.
    children: tuple[ChildLink, ...] = ()  # The failed builds that it started. What was read of them is folded in.
    downstream: bool = False  # One of those has a failure that this summary does not hold.
    merge_conflict: bool = False
    timed_out: bool = False
    interrupted: bool = False  # A timeout, a kill or a crash ended it.
    running_test: str | None = None  # The test that was running then.
    cancelled: bool = False  # Somebody stopped it.
    too_large: bool = False  # Its log is past the limit, and was left out.
    report_unread: bool = False  # It may have a test report, which could not be read.
    stages: tuple[str, ...] = ()  # Those that failed.
    errors: tuple[str, ...] = ()  # Signatures of the errors of compilers, linters and the like.
    report_only: bool = False  # It is green and has a test report, and nothing has needed its log yet.
    size: int = 0  # Roughly how many bytes were downloaded for it.
    rules: int = 0  # The `EDITION` of the rules that it was read by.

    @property
    def green(self) -> bool:
        return self.result == "SUCCESS"

    @property
    def red(self) -> bool:
        return self.result in ("FAILURE", "UNSTABLE")

    @property
    def conclusive(self) -> bool:
        """Whether its result says something about the code, as a lost agent or a cancellation does not."""
        return self.green or (self.red and not self.infrastructure and not self.merge_conflict)

    @property
    def incomplete(self) -> bool:
        """Whether it may have run tests that the summary does not hold."""
        return self.too_large or self.report_unread or self.tests.overflowed

    @property
    def tests(self) -> Tests:
        return self.report or self.log

    @property
    def revision(self) -> tuple[str, str | None, str | None] | None:
        """What it built. The base counts even where it is not merged, since a fork's Jenkinsfile is taken from it."""
        return (self.commit, self.branch, self.base) if self.commit else None


class Seen(Enum):
    """What one build shows of a failure."""

    SAME = auto()
    OTHER = auto()  # It failed there too, with another error or with none that can be compared.
    PASSED = auto()
    NOT_RUN = auto()  # The build has no result for the test, or stayed green although the test failed.
    UNTESTED = auto()  # The build is green, and its log shows no sign of any test.
    NOTHING = auto()  # The build was cut short or had other parameters, so it is no evidence either way.
    UNREAD = auto()


@dataclass(frozen=True)
class BuildFailure:
    """One failed test of a build or, without a key, the error that ended the build."""

    build: Summary
    key: str | None = None
    key_in_log: str | None = None  # For comparing with a build that has no report.

    @property
    def test(self) -> FailedTest | None:
        return self.build.tests.failed[self.key] if self.key else None

    @property
    def test_name(self) -> str | None:
        """The test that failed, or that was running at a timeout, a kill or a crash."""
        return self.test.name if self.test else self.build.running_test

    @property
    def signature(self) -> str | None:
        return self.test.signature if self.test else self.build.signature

    def seen_in(self, other: Summary) -> Seen:
        if other.arguments != self.build.arguments:
            return Seen.NOTHING
        if other.green and not self.key:
            return Seen.PASSED
        if not other.read:
            return Seen.UNREAD
        seen = self._test_in(other) if self.key else self._error_in(other)
        return Seen.UNREAD if other.incomplete and seen in (Seen.NOT_RUN, Seen.NOTHING) else seen

    def resembles(self, other: Summary) -> bool:
        """Whether a different failure there is alike: the same words, at another assertion or of another size."""
        if not self.key:
            return self.build.interrupted and other.interrupted
        key, ours, theirs = self._comparable(other)
        if key is None or key not in theirs.failed:
            return False
        return _first_words(ours.failed[key].message) == _first_words(theirs.failed[key].message)

    def places(self, other: Summary) -> tuple[set[str], set[str]]:
        """Keys for the stages, configurations or downstream jobs that have it: here, and in a build that has it too.

        Both are empty if there is nothing to tell apart, as when a test's only run has moved to another shard.
        """
        key, ours, theirs = self._comparable(other)
        if key and key in theirs.failed:
            runs, found = ours.failed[key].runs, theirs.failed[key]
            ran_in_several = len(runs) > 1 or (theirs is other.report and found.only_place is None)
            if ran_in_several or set(runs) <= set(found.runs):
                return set(runs), set(found.runs)
        here, there = ({key_of(place_of(link, one.path)) for link in one.children} for one in (self.build, other))
        return (here, there) if there else (set(), set())

    def _comparable(self, other: Summary) -> tuple[str | None, Tests, Tests]:
        """The test's key, and both builds' tests: from their reports if both have one, and else from their logs."""
        if self.build.report and other.report:
            return self.key, self.build.report, other.report
        return self.key_in_log, self.build.log, other.log

    def _error_in(self, other: Summary) -> Seen:
        if not other.conclusive:
            return Seen.NOTHING
        if other.too_large:
            return Seen.NOT_RUN
        if self.signature and self.signature == other.signature and (other.interrupted or not other.tests.failed):
            return Seen.SAME
        only_tests_failed = other.result == "UNSTABLE" and other.tests.failed
        return Seen.PASSED if only_tests_failed and self.build.result == "FAILURE" else Seen.OTHER

    def _test_in(self, other: Summary) -> Seen:
        absent = Seen.NOT_RUN if other.conclusive else Seen.NOTHING
        key, ours, theirs = self._comparable(other)
        if key is None:
            return absent
        test = ours.failed[key]
        if found := theirs.failed.get(key):
            if other.green:  # Such a test fails no build, so it cannot be why this one failed.
                return Seen.NOT_RUN
            return Seen.SAME if test.signature and test.signature == found.signature else Seen.OTHER
        if all(map(theirs.has_passed, test.runs)) or any(map(theirs.has_passed, ours.runs_in_other_shards(key))):
            return Seen.PASSED
        if not other.green or theirs.passed or other.incomplete or (self.build.report and other.report):
            return absent
        # Its runner names no passing tests. If it skipped more of them than ours did, this may be one.
        if theirs.skipped > ours.skipped:
            return absent
        return Seen.PASSED if theirs.ran else absent if ours.passed or self.build.report else Seen.UNTESTED


def failures_of(build: Summary) -> list[BuildFailure]:
    """Each failed test. The build's own ending is a failure too, if no test failed or it was cut short afterwards."""
    in_log = {_words(test.name): key for key, test in build.log.failed.items()}
    found = [
        BuildFailure(build, key, in_log.get(_words(test.name)) if build.report else key)
        for key, test in build.tests.failed.items()
    ]
    cut_short = _words(build.running_test) not in in_log if build.running_test else build.timed_out
    return [*found, BuildFailure(build)] if cut_short or not found else found


def keys_of_failures(builds: Iterable[Summary]) -> set[str]:
    """Every key that judging these builds will look up among another build's passes."""
    return {
        run
        for build in builds
        for tests in (build.log, build.tests)
        for key, test in tests.failed.items()
        for run in (*test.runs, *tests.runs_in_other_shards(key))
    }


class Detail(Enum):
    """How much of a green build has to be read. Any other build is read in full."""

    RESULT = 0
    TESTS = 1  # Its test report, or its log if it has none.
    LOG = 2  # Both.


def detail_needed(builds: Iterable[Summary]) -> Detail:
    """How much of the base's green builds must be read to judge these builds' failed and slow tests."""
    return max(map(_detail_needed, builds), key=lambda detail: detail.value)


def _detail_needed(build: Summary) -> Detail:
    if build.tests.failed and not all(child.configuration for child in build.children):
        return Detail.LOG  # Only the log names the downstream builds that ran the tests. A matrix reports its own.
    if not build.report:
        return Detail.LOG if build.log.failed or build.log.slow else Detail.RESULT
    if not set(map(_words, build.report.slow.values())).issuperset(map(_words, build.log.slow.values())):
        return Detail.LOG
    return Detail.TESTS if build.report.failed or build.report.slow else Detail.RESULT


def _words(name: str) -> tuple[str, ...]:
    """A test's name without its punctuation, which differs between a log and a report."""
    return tuple(re.findall(r"\w+", name.replace(".py::", ".")))


def _first_words(message: str) -> list[str]:
    return re.findall(r"[^\W\d]{2,}", message.partition("\n")[0])
