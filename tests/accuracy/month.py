"""Plays a project's people for a month, and notes each build with the true cause of its failures.

It knows nothing of the bot: nobody acts on a verdict, so one seed always gives the same builds.
"""

import heapq
import random
from dataclasses import dataclass, field
from itertools import count

from tests.accuracy import causes
from tests.accuracy.causes import Failure

MINUTE, HOUR, DAY = 60, 3600, 86_400


@dataclass(frozen=True)
class Plan:
    days: int = 30
    days_before: int = 30  # The history that Jenkins already holds. Its failures are not judged.
    pulls_a_day: float = 6
    authors: int = 30  # The busiest opens about a quarter of the pull requests.
    rerunning_authors: float = 0.7  # They rerun any failed commit once, and a second time if it then fails otherwise.
    flaky_tests: int = 18
    faulty_pushes: float = 0.15
    failed_fixes: float = 0.2  # The next push still has the same fault.
    further_push: float = 0.4  # A green pull request gets another commit, and is not yet merged.
    spells_a_month: float = 3  # Of a broken base, each for six hours on average.
    outside_spells: float = 0.33  # They begin with no commit, as when a dependency makes a release.
    machine_faults: float = 0.03
    asked: float = (
        0.25  # The share of failed builds that `why` is asked about. They are picked at random, to save time.
    )


@dataclass
class Pull:
    author: str
    reruns: bool
    commit: str = ""
    fault: tuple[Failure, ...] = ()
    number: int | None = None  # GitHub's, once it is replayed.


@dataclass(frozen=True, eq=False)
class Build:
    pull: Pull | None  # None on the base branch.
    commit: str
    base: str | None
    failures: tuple[Failure, ...]
    attempt: int = 1  # On this commit.


@dataclass(frozen=True)
class Event:
    at: float  # Seconds since the history began.
    kind: str  # "start" or "end" of a build, or "merge" of a pull request after this build.
    build: Build


@dataclass
class Month:
    seed: int
    plan: Plan
    events: list[Event] = field(default_factory=list)

    @property
    def begins(self):
        return self.plan.days_before * DAY

    @property
    def has_reports(self):
        """One project in four publishes no test report, so that only its logs name tests."""
        return self.seed % 4 != 0


def generate(seed, plan):
    return Month(seed, plan, _Project(random.Random(seed), plan).play())


class _Project:
    """Jenkins builds every commit of the base, and merges each pull request with the base's tip when it builds it."""

    def __init__(self, rng, plan):
        self.rng, self.plan = rng, plan
        self.flaky = causes.draw_flaky_tests(rng, plan.flaky_tests)
        self.authors = [(f"author-{n}", rng.random() < plan.rerunning_authors) for n in range(plan.authors)]
        self.now, self.tip, self.broken = 0.0, "", ()
        self.events, self._agenda, self._order = [], [], count()

    def play(self):
        days = self.plan.days_before + self.plan.days
        self._commit_to_base()
        for _ in range(round(self.plan.pulls_a_day * days)):
            self._after(self._working_moment(days), self._open)
        for _ in range(round(self.plan.spells_a_month * days / 30)):
            self._after(self._working_moment(days), self._break_base)
        while self._agenda and self._agenda[0][0] < days * DAY:
            self.now, _, action, arguments = heapq.heappop(self._agenda)
            action(*arguments)
        return self.events

    def _open(self):
        author, reruns = self.rng.choices(self.authors, [1 / (n + 1) for n in range(len(self.authors))])[0]
        self._push(Pull(author, reruns))

    def _push(self, pull):
        if not (pull.fault and self._chance(self.plan.failed_fixes)):
            faulty = self._chance(self.plan.faulty_pushes)
            pull.fault = causes.draw_true_fault(self.rng, self.flaky) if faulty else ()
        pull.commit = self._sha()
        self._start(pull)

    def _start(self, pull, previous=None):
        failures = self._draw_failures(pull.fault if pull else ())
        attempt = previous.attempt + 1 if previous else 1
        build = Build(pull, pull.commit, self.tip, failures, attempt) if pull else Build(None, self.tip, None, failures)
        self.events.append(Event(self.now, "start", build))
        ran_tests = all(failure.test for failure in failures)
        minutes = self.rng.uniform(20, 40) if ran_tests else self.rng.uniform(2, 10)
        self._after(minutes * MINUTE, self._end, build, previous)

    def _draw_failures(self, fault):
        if self._chance(self.plan.machine_faults):
            return (causes.draw_machine_fault(self.rng),)
        flakes = [test.draw_way(self.rng) for test in self.flaky.values() if self._chance(test.rate)]
        failures = [*flakes, *fault, *self.broken]
        if early := [failure for failure in failures if not failure.test]:
            return (early[-1],)
        return tuple({failure.test: failure for failure in failures}.values())

    def _end(self, build, previous):
        self.events.append(Event(self.now, "end", build))
        if not (pull := build.pull):
            return
        if not build.failures:
            if self._chance(self.plan.further_push):
                self._after(self._pause(12 * HOUR), self._push, pull)
            else:
                self._after(self._pause(12 * HOUR), self._merge, build)
        elif pull.reruns and (not previous or (build.attempt == 2 and previous.failures != build.failures)):
            self._after(self._pause(HOUR), self._start, pull, build)
        else:
            self._after(self._pause(6 * HOUR), self._push, pull)

    def _merge(self, build):
        self.events.append(Event(self.now, "merge", build))
        self._commit_to_base()

    def _commit_to_base(self):
        self.tip = self._sha()
        self._start(None)

    def _break_base(self):
        if self.broken:
            return
        self.broken = causes.draw_broken_base(self.rng, self.flaky)
        if not self._chance(self.plan.outside_spells):
            self._commit_to_base()
        self._after(self._pause(6 * HOUR), self._mend_base)

    def _mend_base(self):
        self.broken = ()
        self._commit_to_base()

    def _working_moment(self, days):
        """Most work is done in the daytime of a weekday."""
        day = self.rng.choices(range(days), [1 if day % 7 < 5 else 0.25 for day in range(days)])[0]
        return day * DAY + self.rng.triangular(0, DAY)

    def _pause(self, mean):
        return 5 * MINUTE + self.rng.expovariate(1 / mean)

    def _after(self, seconds, action, *arguments):
        heapq.heappush(self._agenda, (self.now + seconds, next(self._order), action, arguments))

    def _chance(self, probability):
        return self.rng.random() < probability

    def _sha(self):
        return self.rng.randbytes(20).hex()
