"""From a failure and the builds around it to a verdict. In doubt, `unknown`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from itertools import takewhile

from bot.triage.faults import SEEN_BY_JENKINS
from bot.triage.records import Record
from bot.triage.summaries import Fault, Seen, Summary, faults_of

AUTHORS = 3
SUSPICIOUS = 3  # Failures in a row that chance hardly explains.


class Verdict(StrEnum):
    """In the order in which people should read them."""

    CONFLICT = "merge conflict"
    NEW = "new in this PR"
    UNKNOWN = "unknown"
    BROKEN = "broken on base"
    FLAKY = "flaky"
    INFRASTRUCTURE = "infrastructure"


class Reason(Enum):
    CONFLICT = auto()
    MACHINE = auto()
    BASE_FAILS = auto()
    BASE_FIXED = auto()
    OTHERS_FAIL = auto()
    COMES_AND_GOES = auto()
    FLIPPED_ON_BASE = auto()
    FLIPPED_ELSEWHERE = auto()
    FLIPPED_HERE = auto()
    BASE_PASSES = auto()
    UNREAD = auto()
    ABORTED = auto()
    BASE_UNREAD = auto()
    BASE_DIFFERS = auto()
    NOT_COMPARABLE = auto()
    BASE_HAD_IT = auto()
    SEEN_ELSEWHERE = auto()
    PASSED_ON_HEAD = auto()
    NOT_RUN_ON_BASE = auto()
    NO_BASE = auto()


_VERDICTS = {
    Reason.CONFLICT: Verdict.CONFLICT,
    Reason.MACHINE: Verdict.INFRASTRUCTURE,
    Reason.BASE_FAILS: Verdict.BROKEN,
    Reason.BASE_FIXED: Verdict.BROKEN,
    Reason.OTHERS_FAIL: Verdict.BROKEN,
    Reason.COMES_AND_GOES: Verdict.FLAKY,
    Reason.FLIPPED_ON_BASE: Verdict.FLAKY,
    Reason.FLIPPED_ELSEWHERE: Verdict.FLAKY,
    Reason.FLIPPED_HERE: Verdict.FLAKY,
    Reason.BASE_PASSES: Verdict.NEW,
}


@dataclass(frozen=True)
class Neighbour:
    """Another pull request into the same branch, with its recent builds of the same job."""

    author: int | None  # None where it is no witness: the author is the same, or its latest builds are not known.
    builds: Sequence[Summary]


@dataclass(frozen=True)
class History:
    """Each list is newest first."""

    own: Sequence[Summary]
    base: Sequence[Summary] = ()
    neighbours: Sequence[Neighbour] = ()


@dataclass(frozen=True)
class Finding:
    fault: Fault
    reason: Reason
    failed: tuple[Summary, ...] = ()  # The builds that prove it by failing,
    passed: tuple[Summary, ...] = ()  # and by passing.
    on_base: Record | None = None
    in_a_row: int = 1  # This pull request's builds that have ended so, up to this one.

    @property
    def verdict(self) -> Verdict:
        return _VERDICTS.get(self.reason, Verdict.UNKNOWN)

    @property
    def evidence(self) -> tuple[Summary, ...]:
        on_base = self.on_base.failures if self.on_base and self.verdict is Verdict.FLAKY else []
        return (*self.failed, *self.passed, *(one for one in on_base if one not in self.failed))

    @property
    def on_hearsay(self) -> bool:
        """The machine is blamed on the word of a line that the build's own script could have printed."""
        return self.reason is Reason.MACHINE and self.fault.build.infrastructure not in SEEN_BY_JENKINS

    @property
    def persists(self) -> bool:
        """It is put down to chance, and yet it keeps happening here."""
        chance = self.verdict in (Verdict.FLAKY, Verdict.INFRASTRUCTURE)
        return chance and self.in_a_row >= (2 if self.on_hearsay else SUSPICIOUS)

    @property
    def depends_on_neighbours(self) -> bool:
        undecided = self.verdict in (Verdict.NEW, Verdict.UNKNOWN) or self.reason is Reason.FLIPPED_HERE
        return undecided and self.on_base is not None and self.fault.signature is not None


def judge(build: Summary, history: History) -> list[Finding]:
    """One finding for each failed test, or one for the build."""
    if finding := judge_alone(build, history.own):
        return [finding]
    return [_compare(fault, history) for fault in faults_of(build)]


def placed(builds: Sequence[Summary], base: Sequence[Summary]) -> list[Summary]:
    """Where Jenkins names no base commit for a build, it is the one that the base branch had last begun to build."""
    return [
        one if one.base else replace(one, base=next((it.commit for it in base if it.started <= one.started), None))
        for one in builds
    ]


def judge_alone(build: Summary, own: Sequence[Summary]) -> Finding | None:
    """The finding, where no other job's builds could change it."""
    fault = Fault(build)
    if build.tests.failed:  # A test that failed is not excused by what happened to the machine afterwards.
        return None
    if not build.read or build.too_large:
        return Finding(fault, Reason.UNREAD)
    if build.merge_conflict:
        return Finding(fault, Reason.CONFLICT, (build,))
    if build.infrastructure:
        earlier = (one for one in own if one.number < build.number)
        alike = tuple(takewhile(lambda one: one.infrastructure == build.infrastructure, earlier))
        return Finding(fault, Reason.MACHINE, (build, *alike), in_a_row=1 + len(alike))
    return None if build.red else Finding(fault, Reason.ABORTED)


def _compare(fault: Fault, history: History) -> Finding:
    base, own = Record.of(fault, history.base), Record.of(fault, history.own)
    others = [(one.author, Record.of(fault, one.builds)) for one in history.neighbours]
    finding = (
        _broken_on_base(fault, base)
        or _flaky_on_base(fault, base)
        or _broken_for_all(fault, base, others)
        or _flaky_in_pulls(fault, own, others)
        or _undecided(fault, base, own, [build for _, record in others for build in record.failures])
    )
    return replace(finding, on_base=base, in_a_row=len(own.streak(fault.build)))


def _broken_on_base(fault: Fault, base: Record) -> Finding | None:
    if base.comes_and_goes or base.flip:
        return None
    based_on, (latest, now) = base.at(fault.build.base), base.latest
    was_broken = (based_on[0],) if based_on[0] and based_on[1] is Seen.SAME else ()
    if latest and now is Seen.SAME:
        streak = base.streak(latest)
        return Finding(fault, Reason.BASE_FAILS, (*streak, *(one for one in was_broken if one not in streak)))
    if was_broken and latest and (now is Seen.PASSED or (latest.green and now is not Seen.UNREAD)):
        return Finding(fault, Reason.BASE_FIXED, was_broken, (latest,))
    return Finding(fault, Reason.BASE_FAILS, was_broken) if was_broken else None


def _flaky_on_base(fault: Fault, base: Record) -> Finding | None:
    if base.comes_and_goes:
        failed, passed = zip(*base.recoveries, strict=True)
        return Finding(fault, Reason.COMES_AND_GOES, failed, passed)
    return _flipped(fault, Reason.FLIPPED_ON_BASE, base)


def _broken_for_all(fault: Fault, base: Record, others: list[tuple[int | None, Record]]) -> Finding | None:
    """The base has not been built since, three other authors meet nothing but this failure, and nobody gets past it."""
    built = [one.started for one, _ in base.entries if one.conclusive]
    since = max(built, default=0)
    if since > fault.build.started:
        return None
    recent = [
        (author, build, seen)
        for author, record in others
        for build, seen in record.entries
        if build.started >= since and seen is not Seen.NOTHING and build.commit != fault.build.commit
    ]
    spared = {author for author, _, seen in recent if seen is not Seen.SAME}
    witnesses = {author: build for author, build, _ in reversed(recent) if author is not None and author not in spared}
    if len({build.commit for build in witnesses.values()}) < AUTHORS:  # One commit, opened three times, is one witness.
        return None
    began = min(build.started for author, build, _ in recent if author in witnesses)
    if any(seen is Seen.PASSED and build.started >= began for _, build, seen in recent):
        return None
    return Finding(fault, Reason.OTHERS_FAIL, tuple(witnesses.values()))


def _flaky_in_pulls(fault: Fault, own: Record, others: list[tuple[int | None, Record]]) -> Finding | None:
    here = _flipped(fault, Reason.FLIPPED_HERE, own)
    flips = (_flipped(fault, Reason.FLIPPED_ELSEWHERE, record) for author, record in others if author is not None)
    elsewhere = next((one for one in flips if one and one.failed[0].commit != fault.build.commit), None)
    if here and elsewhere:
        return replace(elsewhere, failed=here.failed + elsewhere.failed, passed=here.passed + elsewhere.passed)
    return here or elsewhere


def _flipped(fault: Fault, reason: Reason, record: Record) -> Finding | None:
    flip = record.flip if reason is Reason.FLIPPED_ON_BASE else next(iter(record.flips), None)
    return Finding(fault, reason, (flip[0],), (flip[1],)) if flip else None


def _undecided(fault: Fault, base: Record, own: Record, elsewhere: list[Summary]) -> Finding:
    build = fault.build
    nearest, seen = base.at(build.base)
    if nearest is None:
        nearest, seen = base.latest
    if nearest and nearest.red and seen is Seen.NOT_RUN:  # It may have failed before it got to this test.
        telling = (entry for entry in base.entries if entry[0].green or entry[1] not in (Seen.NOT_RUN, Seen.NOTHING))
        nearest, seen = next(telling, (None, Seen.NOTHING))
    shown = (nearest,) if nearest else ()
    if seen is Seen.UNREAD:
        return Finding(fault, Reason.BASE_UNREAD)
    if not fault.signature and (unclear := [one for one in base.where(Seen.OTHER) if fault.key or not one.signature]):
        return Finding(fault, Reason.NOT_COMPARABLE, tuple(unclear))
    if seen is Seen.OTHER:
        return Finding(fault, Reason.BASE_DIFFERS, shown)
    if base.failures:
        return Finding(fault, Reason.BASE_HAD_IT, tuple(base.failures), shown if seen is Seen.PASSED else ())
    if elsewhere:
        return Finding(fault, Reason.SEEN_ELSEWHERE, tuple({one.path: one for one in reversed(elsewhere)}.values()))
    if not build.merged and (alike := [one for one in own.where(Seen.PASSED) if one.commit == build.commit]):
        return Finding(fault, Reason.PASSED_ON_HEAD, passed=(alike[0],))
    if seen in (Seen.PASSED, Seen.UNTESTED):
        return Finding(fault, Reason.BASE_PASSES, passed=shown)
    return Finding(fault, Reason.NOT_RUN_ON_BASE if base.entries else Reason.NO_BASE)
