"""Checks a posted verdict against the builds that ended after it. What it already knew then confirms nothing."""

from dataclasses import dataclass
from enum import Enum, auto

from bot.triage.hindsight import Hindsight, PastBuild
from bot.triage.identity import FailureIdentity
from bot.triage.verdicts import SUSPICIOUS, Verdict


class Standing(Enum):
    CONFIRMED = auto()
    CONTRADICTED = auto()
    CANNOT_TELL = auto()


@dataclass(frozen=True)
class Claim:
    """A verdict that was posted."""

    verdict: Verdict
    tentative: bool
    failure: FailureIdentity
    build: PastBuild | None  # None if the memory does not have it.
    known_number: int  # The newest build of the pull request that had ended,
    known_base: float  # and when the base's newest had begun.


def check(claim: Claim, past: Hindsight) -> Standing:
    """Where the later builds speak both ways, it is contradicted."""
    if claim.build is None:
        return Standing.CANNOT_TELL
    later = _LaterBuilds(claim, claim.build, past)
    if later.contradict():
        return Standing.CONTRADICTED
    return Standing.CONFIRMED if later.confirm() else Standing.CANNOT_TELL


class _LaterBuilds:
    """What the builds after a verdict show of its failure."""

    def __init__(self, claim: Claim, build: PastBuild, past: Hindsight) -> None:
        self.claim, self.build, self.past = claim, build, past
        self.later = [
            one for one in past.line(build) if one.number > claim.known_number and one.started > build.started
        ]
        self.reruns = [one for one in self.later if build.commit and one.commit == build.commit]
        self.passed_reruns = [one for one in self.reruns if one.green]
        self.sightings = past.sightings(build, claim.failure)
        self.in_hindsight = past.verdict(build, claim.failure)

    def contradict(self) -> bool:
        match self.claim.verdict:
            case Verdict.FLAKY:
                return self._beyond_chance() or self.in_hindsight is Verdict.BROKEN
            case Verdict.INFRASTRUCTURE:
                return self._beyond_chance() and not self._was_an_outage()
            case Verdict.BROKEN:
                return self._passed_unchanged() or any(map(self._fails_on_a_passing_base, self.later))
            case Verdict.NEW:
                return bool(self.passed_reruns) or self.in_hindsight is Verdict.BROKEN
            case Verdict.CONFLICT:
                return any(one.conclusive and self.past.same_base(one, self.build) for one in self.reruns)
            case Verdict.UNKNOWN:
                return False

    def confirm(self) -> bool:
        match self.claim.verdict:
            case Verdict.FLAKY | Verdict.INFRASTRUCTURE:
                return bool(self.passed_reruns)
            case Verdict.BROKEN:  # A flake too passes on a rerun, and comes back on the base.
                return bool(self.passed_reruns or self._base_had_it_again()) and self.in_hindsight is not Verdict.FLAKY
            case Verdict.NEW:
                return self._stuck() or self._fixed_by_a_push()
            case Verdict.CONFLICT:
                return self._stuck() or any(one.conclusive for one in self.later)
            case Verdict.UNKNOWN:
                return False

    def _has_it(self, build: PastBuild) -> bool:
        failure = self.claim.failure
        return failure in build.failures and bool(failure.signature or failure.machine)

    def _stuck(self) -> bool:
        """A rerun failed alike, and the commit never passed."""
        return any(map(self._has_it, self.reruns)) and not any(one.green for one in self.past.reruns(self.build))

    def _beyond_chance(self) -> bool:
        """Chance often strikes twice, so it takes a third failure."""
        return self._stuck() and sum(map(self._has_it, self.past.reruns(self.build))) >= SUSPICIOUS

    def _was_an_outage(self) -> bool:
        """An outage can outlast a rerun, but then it hits other builds too."""
        until = max((one.started for one in self.reruns), default=0)
        return any(one.pull != self.build.pull and self.build.started <= one.started <= until for one in self.sightings)

    def _passed_unchanged(self) -> bool:
        return any(not self.build.merged or self.past.same_base(one, self.build) for one in self.passed_reruns)

    def _fails_on_a_passing_base(self, build: PastBuild) -> bool:
        """It has the failure, although it was merged with a commit of the base that has passed since the verdict."""
        if not (build.merged and self._has_it(build) and (base := self.past.based_on(build))):
            return False
        return base.green and base.started > self.claim.known_base and build.base in (None, base.commit)

    def _base_had_it_again(self) -> bool:
        return any(one.pull is None and one.started > self.claim.known_base for one in self.sightings)

    def _fixed_by_a_push(self) -> bool:
        """A flake too is gone after a push, so that proves nothing about a single failure of a test."""
        passed = any(one.green and one.commit and one.commit != self.build.commit for one in self.later)
        return passed and not self.claim.tentative and all(one.pull == self.build.pull for one in self.sightings)
