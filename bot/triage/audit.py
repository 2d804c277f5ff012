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
    against, for_it = _evidence(claim, claim.build, past)
    return Standing.CONTRADICTED if against else Standing.CONFIRMED if for_it else Standing.CANNOT_TELL


def _evidence(claim: Claim, build: PastBuild, past: Hindsight) -> tuple[object, object]:
    """What speaks against the verdict, and what for it."""
    failure, seen = claim.failure, past.sightings(build, claim.failure)

    def has_it(one: PastBuild) -> bool:
        return failure in one.failures and bool(failure.signature or failure.machine)

    later = [one for one in past.line(build) if one.number > claim.known_number and one.started > build.started]
    reruns = [one for one in later if build.commit and one.commit == build.commit]
    pushes = [one for one in later if one.commit and one.commit != build.commit]
    passed = [one for one in reruns if one.green]
    stuck = any(map(has_it, reruns)) and not any(one.green for one in past.reruns(build))
    # Chance often strikes twice, so a second failure does not speak against a verdict that puts it down to chance.
    beyond_chance = stuck and sum(map(has_it, past.reruns(build))) >= SUSPICIOUS
    in_hindsight = past.verdict(build, failure)
    match claim.verdict:
        case Verdict.FLAKY:
            return beyond_chance or in_hindsight is Verdict.BROKEN, passed
        case Verdict.INFRASTRUCTURE:  # An outage can outlast a rerun, but then it hits other builds too.
            until = max((one.started for one in reruns), default=0)
            outage = any(one.pull != build.pull and build.started <= one.started <= until for one in seen)
            return beyond_chance and not outage, passed
        case Verdict.BROKEN:
            unchanged = any(not build.merged or past.same_base(one, build) for one in passed)
            outlasts = any(one.merged and has_it(one) and _base_passes(one, claim, past) for one in later)
            base_again = any(one.pull is None and one.started > claim.known_base for one in seen)
            # A flake too passes on a rerun, and comes back on the base.
            return unchanged or outlasts, (passed or base_again) and in_hindsight is not Verdict.FLAKY
        case Verdict.NEW:
            # A flake too is gone after a push, so that proves nothing about a single failure of a test.
            fixed = (
                not claim.tentative and any(one.green for one in pushes) and all(one.pull == build.pull for one in seen)
            )
            return passed or in_hindsight is Verdict.BROKEN, stuck or fixed
        case Verdict.CONFLICT:
            merges = any(one.conclusive and past.same_base(one, build) for one in reruns)
            return merges, stuck or any(one.conclusive for one in later)
        case Verdict.UNKNOWN:
            return None, None


def _base_passes(build: PastBuild, claim: Claim, past: Hindsight) -> bool:
    """Whether it was merged with a commit of the base that has passed since the verdict."""
    base = past.based_on(build)
    return base is not None and base.green and base.started > claim.known_base and build.base in (None, base.commit)
