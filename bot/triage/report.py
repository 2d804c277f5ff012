"""Adds up a repository's builds, failures and posted verdicts for `prbot report`."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from bot.model import DAY, HOUR
from bot.triage.audit import Claim, Standing, check
from bot.triage.hindsight import Hindsight, Judged, PastBuild, Waste
from bot.triage.identity import FailureIdentity
from bot.triage.verdicts import Verdict

MOST_STEPS = 31  # Of the timeline.
_STEPS = (HOUR, 3 * HOUR, 6 * HOUR, DAY, 2 * DAY, 7 * DAY, 30 * DAY, 365 * DAY)
COVERED = 0.8  # How much of the period before the memory must cover, to compare with it.


@dataclass
class Totals:
    builds: int = 0
    failed: int = 0
    hours: float = 0
    wasted: defaultdict[Waste, float] = field(default_factory=lambda: defaultdict(float))  # In hours.

    @property
    def wasted_hours(self) -> float:
        return sum(self.wasted.values())

    @property
    def failed_share(self) -> float:
        return self.failed / self.builds if self.builds else 0

    @property
    def wasted_share(self) -> float:
        return self.wasted_hours / self.hours if self.hours else 0

    def add(self, build: PastBuild, judged: Judged) -> None:
        self.builds += 1
        self.failed += judged.failed
        self.hours += build.seconds / HOUR
        if judged.waste:
            self.wasted[judged.waste] += build.seconds / HOUR


@dataclass
class FailureTotals:
    """One failure in one job."""

    job: str
    identity: FailureIdentity
    builds: list[PastBuild] = field(default_factory=list)  # Oldest first.
    verdicts: dict[str | int, Verdict] = field(default_factory=dict)  # The last, by pull request or branch.
    pulls: set[int] = field(default_factory=set)
    pulls_before: set[int] = field(default_factory=set)  # In the period before.
    issue: int | None = None
    error: str = ""  # One line of it, for the failures that people are shown.

    @property
    def verdict(self) -> Verdict:
        """The one that it has in most pull requests and branches. `unknown` loses a tie."""
        counts = Counter(self.verdicts.values())
        return max(Verdict, key=lambda verdict: (counts[verdict], verdict is not Verdict.UNKNOWN))

    @property
    def last(self) -> PastBuild:
        return self.builds[-1]


@dataclass
class PeriodReport:
    start: float
    end: float
    step: float  # The seconds that each entry of `timeline` covers. The last one ends at `end`.
    timeline: list[Totals]  # It includes the period before, if there is a comparison with that.
    totals: Totals
    before: Totals | None  # The period of the same length before it. None unless the memory reaches that far back.
    jobs: dict[str, Totals]  # Most hours first.
    failures: list[FailureTotals]  # Most pull requests first.
    verdicts: dict[Verdict, Counter[Standing]]
    unread: int  # Failed builds that could not be read, and so have no failure here.

    def place_of(self, moment: float) -> int:
        """The index in `timeline`."""
        return max(0, len(self.timeline) - 1 - int(max(0, self.end - moment) // self.step))


def summarise(past: Hindsight, claims: Iterable[Claim], start: float, end: float) -> PeriodReport:
    """A build belongs to the period in which it started."""
    length, oldest = end - start, past.builds[0].started if past.builds else end
    compared = oldest <= start - COVERED * length
    first = start - length if compared else max(start, min(oldest, end - 1))
    step = next((step for step in _STEPS if (end - first) / step <= MOST_STEPS), _STEPS[-1])
    timeline = [Totals() for _ in range(math.ceil(round((end - first) / step, 6)))]
    judged = [(build, past.judge(build)) for build in past.builds if build.started >= first]
    before, failures = Totals() if compared else None, _failures(judged, start)
    report = PeriodReport(start, end, step, timeline, Totals(), before, {}, failures, _standings(claims, past), 0)
    jobs: defaultdict[str, Totals] = defaultdict(Totals)
    for build, outcome in judged:
        timeline[report.place_of(build.started)].add(build, outcome)
        if build.started >= start:
            report.totals.add(build, outcome)
            jobs[build.job].add(build, outcome)
            report.unread += build.red and not build.detail
        elif before:
            before.add(build, outcome)
    report.jobs = dict(sorted(jobs.items(), key=lambda pair: (-pair[1].hours, pair[0])))
    return report


def _failures(judged: Iterable[tuple[PastBuild, Judged]], start: float) -> list[FailureTotals]:
    """The failures since `start`, most pull requests first. Earlier builds count only for `pulls_before`."""
    failures: dict[tuple[str, FailureIdentity], FailureTotals] = {}
    for build, outcome in judged:
        shown = build.started >= start
        for identity, verdict in outcome.verdicts.items():
            if (failure := failures.get((build.job, identity))) is None:
                failure = failures[build.job, identity] = FailureTotals(build.job, identity)
            if build.pull is not None:
                (failure.pulls if shown else failure.pulls_before).add(build.pull)
            if shown:
                failure.builds.append(build)
                failure.verdicts[build.pull or build.path] = verdict
    return sorted(
        (one for one in failures.values() if one.builds),
        key=lambda one: (-len(one.pulls), -len(one.builds), -one.last.started, one.job, one.identity.test or ""),
    )


def _standings(claims: Iterable[Claim], past: Hindsight) -> dict[Verdict, Counter[Standing]]:
    standings: defaultdict[Verdict, Counter[Standing]] = defaultdict(Counter)
    for claim in claims:
        standings[claim.verdict][check(claim, past)] += 1
    return {verdict: standings[verdict] for verdict in Verdict if verdict in standings}
