"""Judges every remembered failure at once, by all the builds before and after it.

`why` compares one build's tests with those of a few others. A report covers up to 100,000 builds, so it goes by their
results and failures alone: only a green build counts as a pass.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby
from operator import attrgetter

from bot.triage.identity import CONFLICT, FailureIdentity
from bot.triage.verdicts import AUTHORS, SUSPICIOUS, Verdict

_STARTED = attrgetter("started")


class Waste(Enum):
    """Why a build's time told its author nothing."""

    FLAKES = auto()
    MACHINES = auto()
    BROKEN_BASE = auto()
    REPLACED = auto()


# Of a build's failures, the first in this list takes its time: the build would have failed without the others.
_WASTES = {Verdict.BROKEN: Waste.BROKEN_BASE, Verdict.INFRASTRUCTURE: Waste.MACHINES, Verdict.FLAKY: Waste.FLAKES}


@dataclass(slots=True, eq=False)
class PastBuild:
    """A finished build. The fields before `failures` are columns of the table of builds."""

    id: int
    job: str
    path: str
    number: int
    started: float
    seconds: float
    result: str
    pull: int | None
    branch: str | None
    commit: str | None
    base: str | None
    merged: bool
    arguments: str
    detail: int  # 0 if it has not been read.
    failures: tuple[FailureIdentity, ...] = ()

    @property
    def green(self) -> bool:
        return self.result == "SUCCESS"

    @property
    def red(self) -> bool:
        return self.result in ("FAILURE", "UNSTABLE")

    @property
    def conclusive(self) -> bool:
        """Whether it says something about the code."""
        return self.green or (self.red and bool(self.failures) and not self.failures[0].machine)


@dataclass(frozen=True)
class Judged:
    failed: bool
    verdicts: dict[FailureIdentity, Verdict]
    waste: Waste | None


_PASSED = Judged(False, {}, None)


class Hindsight:
    """Builds are compared only within one job, and only with those that had the same arguments."""

    def __init__(self, builds: Iterable[PastBuild]) -> None:
        self.builds = sorted(builds, key=_STARTED)
        self._lines: defaultdict[tuple[object, ...], list[PastBuild]] = defaultdict(list)
        self._branches: defaultdict[tuple[object, ...], list[PastBuild]] = defaultdict(list)
        self._of_commit: dict[tuple[object, ...], PastBuild] = {}
        self._sightings: defaultdict[tuple[str, str, FailureIdentity], list[PastBuild]] = defaultdict(list)
        self._flaky: dict[tuple[str, str, FailureIdentity], bool] = {}
        self._streaks: dict[tuple[object, ...], dict[int, int]] = {}
        self._in_outbreak: dict[tuple[str, str, FailureIdentity], set[int]] = {}
        self._turn: dict[int, int] = {}  # By id: its place among all the job's builds of or into its branch.
        turns: defaultdict[tuple[object, ...], int] = defaultdict(int)
        for build in self.builds:
            if build.conclusive:
                turns[where := (build.job, build.branch, build.arguments)] += 1
                self._turn[build.id] = turns[where]
                if build.pull is None:
                    self._branches[where].append(build)
                    self._of_commit.setdefault((*where, build.commit), build)
            self._lines[build.job, build.path, build.pull, build.arguments].append(build)
            for failure in build.failures:
                self._sightings[build.job, build.arguments, failure].append(build)

    def line(self, build: PastBuild) -> Sequence[PastBuild]:
        """All the builds of the same pull request or branch, oldest first."""
        return self._lines[build.job, build.path, build.pull, build.arguments]

    def reruns(self, build: PastBuild) -> list[PastBuild]:
        """All the builds of the same commit, this one too. A long line is searched only near the build."""
        line = self.line(build)
        place = bisect_right(line, build.started, key=_STARTED)
        near = line[max(0, place - 30) : place + 30]
        return [one for one in near if one is build or (build.commit and one.commit == build.commit)]

    def sightings(self, build: PastBuild, failure: FailureIdentity) -> Sequence[PastBuild]:
        """Every build that has the same failure. With nothing to compare, that is only this one."""
        comparable = failure.signature or failure.machine
        return self._sightings.get((build.job, build.arguments, failure), ()) if comparable else [build]

    def based_on(self, build: PastBuild) -> PastBuild | None:
        """The base branch's build of this one's base commit, or else the last one that began before it."""
        if build.pull is None:
            return build
        if build.base and (exact := self._of_commit.get((build.job, build.branch, build.arguments, build.base))):
            return exact
        branch = self._branches.get((build.job, build.branch, build.arguments), ())
        return branch[place - 1] if (place := bisect_right(branch, build.started, key=_STARTED)) else None

    def same_base(self, one: PastBuild, other: PastBuild) -> bool:
        if one.pull is None or (one.base and other.base):
            return one.base == other.base
        ours, theirs = self.based_on(one), self.based_on(other)
        return one.branch == other.branch and (ours and ours.commit) == (theirs and theirs.commit)

    def judge(self, build: PastBuild) -> Judged:
        """A build is wasted if its commit was replaced while it ran, or if none of its failures is the change's."""
        replaced = self._was_replaced(build)
        if not build.red and (replaced or not build.failures):
            return Judged(False, {}, Waste.REPLACED) if replaced else _PASSED
        verdicts = {failure: self.verdict(build, failure) for failure in build.failures}
        found = set(verdicts.values())
        excused = next((waste for verdict, waste in _WASTES.items() if verdict in found), None)
        return Judged(True, verdicts, Waste.REPLACED if replaced else excused if found <= _WASTES.keys() else None)

    def verdict(self, build: PastBuild, failure: FailureIdentity) -> Verdict:
        if failure.machine:
            return Verdict.CONFLICT if failure.machine == CONFLICT else Verdict.INFRASTRUCTURE
        flaky = self._is_flaky(build, failure)
        if self._base_was_broken(build, failure, flaky=flaky):
            return Verdict.BROKEN
        reruns = self.reruns(build)
        passed = any(one.green for one in reruns)
        stuck = not passed and bool(failure.signature) and sum(failure in one.failures for one in reruns) > 1
        if flaky:
            return Verdict.UNKNOWN if stuck else Verdict.FLAKY
        return Verdict.NEW if not passed and self._is_new(build, failure, stuck=stuck) else Verdict.UNKNOWN

    def _base_was_broken(self, build: PastBuild, failure: FailureIdentity, *, flaky: bool) -> bool:
        base = self.based_on(build)
        if base and (base is build or failure.signature) and failure in base.failures:
            return not flaky or self._streak(base, failure) >= SUSPICIOUS
        return not flaky and build.id in self._outbreaks(build, failure)

    def _is_new(self, build: PastBuild, failure: FailureIdentity, *, stuck: bool) -> bool:
        """`stuck` means that it has happened twice on this commit. Other pull requests then excuse nothing."""
        base = self.based_on(build)
        if not (base and base.green and failure.recognisable):
            return False
        elsewhere = (one for one in self.sightings(build, failure) if one.pull != build.pull)
        if stuck:  # Once it is merged, the change breaks the base too. So only what the base had before counts.
            return not any(one.pull is None and one.started < build.started for one in elsewhere)
        return not any(elsewhere)

    def _was_replaced(self, build: PastBuild) -> bool:
        """Another commit began to build before this one ended, or was the next to build after it was stopped."""
        if build.pull is None or len(line := self.line(build)) == 1:
            return False
        if (place := bisect_right(line, build.started, key=_STARTED)) == len(line):
            return False
        newer = line[place]
        if not (newer.commit and build.commit) or newer.commit == build.commit:
            return False
        stopped = not (build.green or build.red or any(one.recognisable for one in build.failures))
        return stopped or newer.started < build.started + build.seconds

    def _is_flaky(self, build: PastBuild, failure: FailureIdentity) -> bool:
        """It failed and passed on one commit and base, or twice it was in a single build of a branch."""
        if not failure.signature:
            return self._flipped(build, failure)
        if (key := (build.job, build.arguments, failure)) not in self._flaky:
            seen = self._sightings[key]
            blips = [one for one in seen if one.pull is None and self._streak(one, failure) == 1]
            self._flaky[key] = len(blips) > 1 or any(self._flipped(one, failure) for one in seen)
        return self._flaky[key]

    def _outbreaks(self, build: PastBuild, failure: FailureIdentity) -> set[int]:
        """The ids of the builds that had the failure while something outside broke a base that nobody built.

        Then every build has it, in several pull requests. A flake can do so too, but hardly also on a rerun.
        """
        if (key := (build.job, build.arguments, failure)) not in self._in_outbreak:
            spells: defaultdict[tuple[str | None, int], list[PastBuild]] = defaultdict(list)
            counts: Counter[str | None] = Counter()
            for one in self._sightings[key] if failure.signature else ():
                if one.id in self._turn:  # The difference stays the same while no other build comes between.
                    counts[one.branch] += 1
                    spells[one.branch, self._turn[one.id] - counts[one.branch]].append(one)
            self._in_outbreak[key] = {
                one.id
                for spell in spells.values()
                if len({one.pull for one in spell} - {None}) >= AUTHORS
                if not failure.test or len({(one.pull, one.commit) for one in spell}) < len(spell)
                for one in spell
            }
        return self._in_outbreak[key]

    def _flipped(self, build: PastBuild, failure: FailureIdentity) -> bool:
        """A branch that passed and then kept failing was broken from outside, which is no flip."""
        broke = build.pull is None and self._streak(build, failure) > 1
        return any(
            one.green and self.same_base(one, build) and not (broke and one.started < build.started)
            for one in self.reruns(build)
        )

    def _streak(self, build: PastBuild, failure: FailureIdentity) -> int:
        """How many builds of its branch had the failure, around this one and with no green one between them."""
        where = (build.job, build.branch, build.arguments)
        if (key := (*where, failure)) not in self._streaks:
            if where not in self._streaks:  # For each build, the number of its run of red ones.
                runs = groupby(self._branches[where], attrgetter("green"))
                self._streaks[where] = {one.id: index for index, (_, run) in enumerate(runs) for one in run}
            spells, run_of = defaultdict(list), self._streaks[where]
            for one in self._sightings[build.job, build.arguments, failure]:
                if one.id in run_of:
                    spells[run_of[one.id]].append(one.id)
            self._streaks[key] = {id_: len(ids) for ids in spells.values() for id_ in ids}
        return self._streaks[key].get(build.id, 0)
