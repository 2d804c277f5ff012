"""Tests that have become slow, and tests that come and go."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from bot.triage.records import TrackRecord
from bot.triage.summaries import Summary, failures_of

NOTICEABLE = 10  # Seconds that a test must lose to count as slower.
SAMPLES = 5  # Runs on the base that give a test's usual time.


@dataclass(frozen=True)
class Slower:
    test: str
    seconds: float
    base_seconds: float


@dataclass(frozen=True)
class Flake:
    test: str
    record: TrackRecord


def slower(build: Summary, base: Sequence[Summary]) -> list[Slower]:
    """Tests that took twice their usual time on the base, ten seconds more, and clearly longer than ever there."""
    base = [one for one in base if one.arguments == build.arguments]
    return _slower(build, base, in_report=True) or _slower(build, base, in_report=False)


def _slower(build: Summary, base: Sequence[Summary], *, in_report: bool) -> list[Slower]:
    ours, *theirs = (one.report if in_report else one.log for one in (build, *base))
    if not ours:
        return []
    found = []
    for key, name in ours.slow.items():
        times = [one.seconds[key] for one in theirs if one and key in one.seconds and key not in one.failed][:SAMPLES]
        if times and key not in ours.failed:
            seconds, usual = ours.seconds[key], median(times)
            if seconds >= max(2 * usual, usual + NOTICEABLE, 1.25 * max(times)):
                found.append(Slower(name, seconds, usual))
    return sorted(found, key=lambda one: one.base_seconds - one.seconds)


def flakes(base: Sequence[Summary]) -> list[Flake]:
    """The tests whose failures `why` would call flaky on this branch, each with the failure that came and went most."""
    failures = {
        (failure.key, failure.signature, build.arguments): (failure.test.name, failure)
        for build in reversed(base)
        if not build.green
        for failure in failures_of(build)
        if failure.test and failure.signature
    }
    found = [Flake(name, TrackRecord.of(failure, base)) for name, failure in failures.values()]
    worst: dict[str, Flake] = {}
    for flake in sorted(found, key=rank):
        if flake.record.comes_and_goes or flake.record.flip:
            worst.setdefault(flake.test, flake)
    return list(worst.values())


def rank(flake: Flake) -> tuple[int, float, str]:
    record = flake.record
    return -len(record.recoveries), -len(record.failures) / record.runs, flake.test
