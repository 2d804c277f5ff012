"""Decides whose doing a failure is, from the builds around it.

A wrong "not your fault" is the worst answer, and a wrong "fix it" the next worst. In doubt the verdict is `unknown`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import takewhile

from bot.model import DAY
from bot.triage.faults import SEEN_BY_JENKINS, names_a_fault
from bot.triage.records import TrackRecord
from bot.triage.summaries import BuildFailure, Seen, Summary, failures_of

AUTHORS = 3  # How many other authors must have a failure before the base is blamed for it.
RECENT = 3 * DAY  # How long before a build the other pull requests can show that its base was broken.
SUSPICIOUS = 3  # Failures in a row that chance hardly explains.


class Verdict(Enum):
    """In the order in which people should read them. A value is a stored id, and `bot.replies.why_words` has words."""

    CONFLICT = "conflict"
    NEW = "new"
    UNKNOWN = "unknown"
    BROKEN = "broken"
    FLAKY = "flaky"
    INFRASTRUCTURE = "machine"


class Reason(Enum):
    """Which rule gave the verdict. `bot.replies.why_evidence` has a sentence for each."""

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
    DOWNSTREAM = auto()
    FORMER_BASE = auto()
    OTHER_PARAMETERS = auto()
    ONLY_ALIKE = auto()
    NO_ERROR = auto()
    MACHINE_SUSPECTED = auto()
    FAILED_AGAIN = auto()
    SPREADING = auto()
    FLAKE_REPEATS = auto()
    BASE_UNTRIED = auto()
    OTHER_PLACE = auto()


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
    Reason.FAILED_AGAIN: Verdict.NEW,
    Reason.SPREADING: Verdict.NEW,
}


@dataclass(frozen=True)
class Neighbour:
    """Another pull request, with those of its builds of the same job that bear on the failures."""

    author: int | None  # None where it is no witness: the author is the same, or is not known.
    builds: Sequence[Summary]


@dataclass(frozen=True)
class BuildHistory:
    """The builds that a failure is compared with. Each list is newest first."""

    own: Sequence[Summary]
    base: Sequence[Summary] = ()
    neighbours: Sequence[Neighbour] = ()
    # By `BuildFailure.key`: how many other pull requests had it. `neighbours` may hold only a few of them.
    pulls_hit: Mapping[str | None, int] = field(default_factory=dict)


@dataclass(frozen=True)
class FailureFinding:
    """The verdict on one failure, with its evidence."""

    failure: BuildFailure
    reason: Reason
    failed: tuple[Summary, ...] = ()  # The builds that prove it by failing,
    passed: tuple[Summary, ...] = ()  # and by passing.
    on_base: TrackRecord | None = None
    in_a_row: int = 1  # This pull request's builds that have ended so, up to this one.
    pulls: int = 0  # How many other pull requests have had it lately.
    unresolved: Summary | None = None  # For a machine's fault: this commit's last real result, if that was a failure.

    @property
    def verdict(self) -> Verdict:
        return _VERDICTS.get(self.reason, Verdict.UNKNOWN)

    @property
    def evidence(self) -> tuple[Summary, ...]:
        on_base = self.on_base.failures if self.on_base and self.verdict is Verdict.FLAKY else []
        return (*self.failed, *self.passed, *(one for one in on_base if one not in self.failed))

    @property
    def tentative(self) -> bool:
        """Whether it rests on a single failure of a test, or on a line that a script could print."""
        if self.verdict is Verdict.NEW:
            return self.reason is Reason.BASE_PASSES and self.failure.test_name is not None and self.in_a_row < 2
        return self.reason is Reason.MACHINE and self.failure.build.infrastructure not in SEEN_BY_JENKINS

    @property
    def persists(self) -> bool:
        """Whether it is put down to chance, and yet keeps happening in this pull request."""
        chance = self.verdict in (Verdict.FLAKY, Verdict.INFRASTRUCTURE)
        return chance and self.in_a_row >= (2 if self.tentative else SUSPICIOUS)

    @property
    def depends_on_neighbours(self) -> bool:
        """Whether other pull requests' builds could change the verdict, and so are worth reading."""
        undecided = self.verdict in (Verdict.NEW, Verdict.UNKNOWN) or self.reason is Reason.FLIPPED_HERE
        return undecided and self.on_base is not None and self.failure.signature is not None


_Others = list[tuple[int | None, TrackRecord]]  # For each `Neighbour`: its author, and the failure's record there.


@dataclass(frozen=True)
class _OtherBuild:
    """Another pull request's build, and what it shows of a failure."""

    author: int | None
    build: Summary
    seen: Seen

    @property
    def got_past(self) -> bool:
        return self.seen is Seen.PASSED or self.build.green


def judge(build: Summary, history: BuildHistory) -> list[FailureFinding]:
    """One finding for each failed test, or one for the build."""
    if finding := judge_alone(build, history.own):
        return [finding]
    return [_compare(failure, history) for failure in failures_of(build)]


def judge_alone(build: Summary, own: Sequence[Summary]) -> FailureFinding | None:
    """The finding, if this pull request's own builds settle it and no others need to be read."""
    failure = BuildFailure(build)
    if build.tests.failed:  # A failed test is not excused by what happened to the machine afterwards.
        return None
    if not build.read or build.too_large or (build.report_unread and not build.signature):
        return FailureFinding(failure, Reason.UNREAD)
    if build.merge_conflict:
        return FailureFinding(failure, Reason.CONFLICT, (build,))
    if build.infrastructure:
        return _machine_fault(failure, own)
    if not build.red:
        return FailureFinding(failure, Reason.ABORTED)
    return FailureFinding(failure, Reason.DOWNSTREAM) if build.downstream else None


def _machine_fault(failure: BuildFailure, own: Sequence[Summary]) -> FailureFinding:
    build = failure.build
    earlier = [one for one in own if one.number < build.number and one.arguments == build.arguments]
    alike = tuple(takewhile(lambda one: one.infrastructure == build.infrastructure, earlier))
    last = next((one for one in earlier if one.conclusive and build.commit and one.commit == build.commit), None)
    unresolved = last if last and last.red else None
    return FailureFinding(failure, Reason.MACHINE, (build, *alike), in_a_row=1 + len(alike), unresolved=unresolved)


def _compare(failure: BuildFailure, history: BuildHistory) -> FailureFinding:
    base, own = TrackRecord.of(failure, history.base), TrackRecord.of(failure, history.own)
    others = [(one.author, TrackRecord.of(failure, one.builds)) for one in history.neighbours]
    elsewhere = list({build.pull: build for _, record in others for build in reversed(record.failures)}.values())
    repeats = _repeats(failure.build, own)
    finding = (
        _broken_on_base(failure, base)
        or _flaky_on_base(failure, base)
        or _broken_for_all(failure, base, others)
        or _flaky_in_pulls(failure, own, others)
        or _undecided(failure, base, own, [] if repeats else elsewhere)
    )
    if repeats:
        finding = _after_a_rerun(finding, base, repeats, shared=bool(elsewhere))
    if _has_spread(finding):
        finding = FailureFinding(failure, Reason.OTHER_PLACE, finding.failed)
    if finding.verdict is Verdict.NEW:
        finding = _doubt_about_base(finding, base, elsewhere) or finding
    pulls = max(len(elsewhere), history.pulls_hit.get(failure.key, 0))
    return replace(finding, on_base=base, in_a_row=len(own.streak(failure.build)), pulls=pulls)


def _repeats(build: Summary, own: TrackRecord) -> tuple[Summary, ...]:
    """This commit's builds with the failure, if there are several and none has passed."""
    failed, passed = (
        [one for one in own.where(seen) if one.commit == build.commit] for seen in (Seen.SAME, Seen.PASSED)
    )
    return tuple(failed) if build.commit and len(failed) > 1 and not passed else ()


def _after_a_rerun(
    finding: FailureFinding, base: TrackRecord, repeats: tuple[Summary, ...], *, shared: bool
) -> FailureFinding:
    """A rerun has failed alike. Chance no longer excuses that, and it is the change's unless the base has had it."""
    failure = finding.failure
    if finding.verdict is Verdict.FLAKY:
        return FailureFinding(failure, Reason.FLAKE_REPEATS, (*repeats, *finding.failed[:1]))
    if finding.reason is Reason.BASE_PASSES and shared:
        return FailureFinding(failure, Reason.FAILED_AGAIN, repeats, finding.passed)
    green = [one for one in base.where(Seen.NOT_RUN) if one.green]
    tolerated = any(failure.key in one.tests.failed or failure.key_in_log in one.log.failed for one in green)
    if finding.reason is Reason.NOT_RUN_ON_BASE and green and not tolerated and not _doubt_about_blame(failure):
        return FailureFinding(failure, Reason.FAILED_AGAIN, repeats, (green[0],))
    return finding


def _has_spread(finding: FailureFinding) -> bool:
    """Whether the builds that excuse the failure leave some of it unexplained: they had it on Windows, and not Linux.

    A flake can strike anywhere, but hardly in more places at once than it ever has.
    """
    if finding.verdict not in (Verdict.BROKEN, Verdict.FLAKY):
        return False
    places = map(finding.failure.places, finding.failed)
    if finding.verdict is Verdict.BROKEN:
        return all(here - there for here, there in places)
    return all(len(here) > len(there) for here, there in places)


def _doubt_about_base(blame: FailureFinding, base: TrackRecord, elsewhere: list[Summary]) -> FailureFinding | None:
    """Whether the base may have broken since its pass. A broken base fails again on a rerun, as a faulty change does.

    The blame is withdrawn if the failure is shared only by builds on base commits that have no result for it. If the
    commit did pass, and others have had the failure only since, the blame stands with a warning.
    """
    build, passed = blame.failure.build, blame.passed[0]
    lately = [one for one in elsewhere if one.base == build.base or one.started > passed.started]
    if lately and all(one.base and not base.has_tried(one.base) for one in (build, *lately)):
        return FailureFinding(blame.failure, Reason.BASE_UNTRIED, tuple(lately), (passed,))
    newest = max(one.started for one, _ in base.entries if one is passed or one.green)
    if elsewhere and all(one.started > newest for one in (build, *elsewhere)):
        return FailureFinding(blame.failure, Reason.SPREADING, tuple(elsewhere), (passed,))
    return None


def _broken_on_base(failure: BuildFailure, base: TrackRecord) -> FailureFinding | None:
    if base.comes_and_goes or base.flip:
        return None
    based_on, (latest, now) = base.at(failure.build.base), base.latest
    was_broken = (based_on[0],) if based_on[0] and based_on[1] is Seen.SAME else ()
    if latest and now is Seen.SAME:
        streak = base.streak(latest)
        return FailureFinding(failure, Reason.BASE_FAILS, (*streak, *(one for one in was_broken if one not in streak)))
    if was_broken and latest and (now is Seen.PASSED or (latest.green and now is not Seen.UNREAD)):
        return FailureFinding(failure, Reason.BASE_FIXED, was_broken, (latest,))
    return FailureFinding(failure, Reason.BASE_FAILS, was_broken) if was_broken else None


def _flaky_on_base(failure: BuildFailure, base: TrackRecord) -> FailureFinding | None:
    if base.comes_and_goes:
        failed, passed = zip(*base.recoveries, strict=True)
        return FailureFinding(failure, Reason.COMES_AND_GOES, failed, passed)
    return _flipped(failure, Reason.FLIPPED_ON_BASE, base)


def _broken_for_all(failure: BuildFailure, base: TrackRecord, others: _Others) -> FailureFinding | None:
    """The base has not been built since, three other authors meet nothing but this failure, and nobody gets past it.

    One flaky test can hit several pull requests in a row, so a test must also have failed again on a rerun.
    """
    recent = _since_the_base_was_built(failure.build, base, others)
    witnesses = _always_hit(recent)
    if len({build.commit for build in witnesses.values()}) < AUTHORS:  # One commit, opened three times, is one witness.
        return None
    if failure.test_name and not any(record.failed_again for author, record in others if author in witnesses):
        return None
    began = min(one.build.started for one in recent if one.author in witnesses)
    if any(one.got_past and one.build.started >= began for one in recent):
        return None
    return FailureFinding(failure, Reason.OTHERS_FAIL, tuple(witnesses.values()))


def _since_the_base_was_built(build: Summary, base: TrackRecord, others: _Others) -> list[_OtherBuild]:
    """Other commits' recent builds into the same branch. There are none if the base was built after this build."""
    since = max([build.started - RECENT, *(one.started for one, _ in base.entries if one.conclusive)])
    if since > build.started:
        return []
    return [
        _OtherBuild(author, other, seen)
        for author, record in others
        for other, seen in record.evidence
        if other.started >= since and other.commit != build.commit and other.branch == build.branch
    ]


def _always_hit(builds: list[_OtherBuild]) -> dict[int, Summary]:
    """The authors who have the failure in every one of these builds, with a build of each."""
    spared = {one.author for one in builds if one.seen is not Seen.SAME}
    return {one.author: one.build for one in reversed(builds) if one.author is not None and one.author not in spared}


def _flaky_in_pulls(failure: BuildFailure, own: TrackRecord, others: _Others) -> FailureFinding | None:
    here = _flipped(failure, Reason.FLIPPED_HERE, own)
    flips = (_flipped(failure, Reason.FLIPPED_ELSEWHERE, record) for author, record in others if author is not None)
    elsewhere = next((one for one in flips if one and one.failed[0].commit != failure.build.commit), None)
    if here and elsewhere:
        return replace(elsewhere, failed=here.failed + elsewhere.failed, passed=here.passed + elsewhere.passed)
    return here or elsewhere


def _flipped(failure: BuildFailure, reason: Reason, record: TrackRecord) -> FailureFinding | None:
    flip = record.flip if reason is Reason.FLIPPED_ON_BASE else next(iter(record.flips), None)
    return FailureFinding(failure, reason, (flip[0],), (flip[1],)) if flip else None


def _undecided(failure: BuildFailure, base: TrackRecord, own: TrackRecord, elsewhere: list[Summary]) -> FailureFinding:
    """Nothing excuses the failure. It is new if the base passes and nothing speaks against that, and else unknown."""
    build = failure.build
    nearest, seen = _nearest_on_base(build, base)
    shown = (nearest,) if nearest else ()
    if finding := _base_is_unclear(failure, base, seen, shown):
        return finding
    if elsewhere:
        return FailureFinding(failure, Reason.SEEN_ELSEWHERE, tuple(elsewhere))
    if not build.merged and (passes := [one for one in own.where(Seen.PASSED) if one.commit == build.commit]):
        return FailureFinding(failure, Reason.PASSED_ON_HEAD, passed=(passes[0],))
    if seen in (Seen.PASSED, Seen.UNTESTED):
        return FailureFinding(failure, _doubt_about_blame(failure) or Reason.BASE_PASSES, passed=shown)
    if not base.entries:
        return FailureFinding(failure, Reason.NO_BASE)
    comparable = any(one.arguments == build.arguments for one, _ in base.entries)
    return FailureFinding(failure, Reason.NOT_RUN_ON_BASE if comparable else Reason.OTHER_PARAMETERS)


def _nearest_on_base(build: Summary, base: TrackRecord) -> tuple[Summary | None, Seen]:
    """The base's build to compare with, and what it shows: the one that this was based on, or else the newest.

    One that cannot tell gives way to the newest that can.
    """
    nearest, seen = base.at(build.base)
    if nearest is None:
        nearest, seen = base.latest
    if nearest and nearest.red and seen is Seen.NOT_RUN:  # It may have failed before it got to this test.
        telling = (entry for entry in base.entries if entry[0].green or entry[1] not in (Seen.NOT_RUN, Seen.NOTHING))
        nearest, seen = next(telling, (None, Seen.NOTHING))
    if nearest and seen is Seen.OTHER and _got_further(nearest, build):
        return next((entry for entry in base.evidence if not _got_further(entry[0], build)), (nearest, seen))
    return nearest, seen


def _base_is_unclear(
    failure: BuildFailure, base: TrackRecord, seen: Seen, nearest: tuple[Summary, ...]
) -> FailureFinding | None:
    """An `unknown`, if the base has or had some failure that may be this one. `seen` is what `nearest` shows."""
    if seen is Seen.UNREAD:
        return FailureFinding(failure, Reason.BASE_UNREAD)
    different = base.where(Seen.OTHER)
    if not failure.signature and (unclear := [one for one in different if failure.key or not one.signature]):
        return FailureFinding(failure, Reason.NOT_COMPARABLE, tuple(unclear))
    if seen is Seen.OTHER:
        return FailureFinding(failure, Reason.BASE_DIFFERS, nearest)
    if base.failures:
        return FailureFinding(failure, Reason.BASE_HAD_IT, tuple(base.failures), nearest if seen is Seen.PASSED else ())
    alike = tuple(filter(failure.resembles, different))
    return FailureFinding(failure, Reason.ONLY_ALIKE, alike) if alike else None


def _got_further(other: Summary, build: Summary) -> bool:
    """Whether a compiler or a checker stopped this build before its tests, while the other failed only in tests.

    The other's failure, often a flake, then says nothing against blaming the change.
    """
    stopped_early = bool(build.errors) and not (build.log.ran or build.tests.passed or build.tests.failed)
    return stopped_early and bool(other.tests.failed) and not (other.errors or other.interrupted or other.incomplete)


def _doubt_about_blame(failure: BuildFailure) -> Reason | None:
    """Why the change cannot be blamed, although the base passes."""
    build, test = failure.build, failure.test
    if build.machine_suspected or (test and names_a_fault(test.message.splitlines())):
        return Reason.MACHINE_SUSPECTED
    return None if test or (build.has_error and not build.tests.failed) else Reason.NO_ERROR
