"""One failure's record in one job's builds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, pairwise, takewhile
from typing import Self

from bot.triage.summaries import Fault, Seen, Summary

Pair = tuple[Summary, Summary]  # A build in which it failed, and one in which it passed.


@dataclass(frozen=True)
class Record:
    entries: tuple[tuple[Summary, Seen], ...]  # Newest first.

    @classmethod
    def of(cls, fault: Fault, builds: Sequence[Summary]) -> Self:
        """A failure with no signature matches nothing but itself."""
        return cls(tuple((build, Seen.SAME if build is fault.build else fault.seen_in(build)) for build in builds))

    def where(self, *wanted: Seen) -> list[Summary]:
        return [build for build, seen in self.entries if seen in wanted]

    @property
    def failures(self) -> list[Summary]:
        return self.where(Seen.SAME)

    @property
    def runs(self) -> int:
        return len(self.where(Seen.SAME, Seen.OTHER, Seen.PASSED))

    @property
    def latest(self) -> tuple[Summary | None, Seen]:
        """The newest build that was not cut short."""
        return next(iter(self._telling), (None, Seen.NOTHING))

    def at(self, commit: str | None) -> tuple[Summary | None, Seen]:
        """The same, among the builds of one commit."""
        return next((entry for entry in self._telling if commit and entry[0].commit == commit), (None, Seen.NOTHING))

    def streak(self, last: Summary) -> list[Summary]:
        """The unbroken run of failures that leads up to a build."""
        from_there = dropwhile(lambda entry: entry[0] is not last, self._telling)
        return [build for build, _ in takewhile(lambda entry: entry[1] is Seen.SAME, from_there)]

    @cached_property
    def recoveries(self) -> list[Pair]:
        """Each time that it had come, and was gone."""
        decided = [entry for entry in self.entries if entry[1] in (Seen.SAME, Seen.PASSED)]
        return [
            (older, newer)
            for (newer, after), (older, before) in pairwise(decided)
            if before is Seen.SAME and after is Seen.PASSED
        ]

    @property
    def comes_and_goes(self) -> bool:
        return len(self.recoveries) >= 2

    @cached_property
    def flips(self) -> list[Pair]:
        """Each time that it both failed and passed on one commit."""
        passes = {build.revision: build for build in reversed(self.where(Seen.PASSED)) if build.revision}
        return [(build, passes[build.revision]) for build in self.failures if build.revision in passes]

    @cached_property
    def flip(self) -> Pair | None:
        """A flip that is chance. A commit that passed and then kept failing was broken from outside."""
        for failed, passed in self.flips:
            streaks = (self.streak(build) for build in self.failures)
            if passed.number > failed.number or not any(len(one) > 1 and failed in one for one in streaks):
                return failed, passed
        return None

    @property
    def _telling(self) -> list[tuple[Summary, Seen]]:
        return [entry for entry in self.entries if entry[1] is not Seen.NOTHING]
