"""How one failure has fared in one job's builds: where it appeared, and where it did not."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, pairwise, takewhile
from typing import Self

from bot.triage.summaries import BuildFailure, Seen, Summary

Pair = tuple[Summary, Summary]  # A build in which it failed, and one in which it passed.


@dataclass(frozen=True)
class TrackRecord:
    entries: tuple[tuple[Summary, Seen], ...]  # Newest first.

    @classmethod
    def of(cls, failure: BuildFailure, builds: Sequence[Summary]) -> Self:
        """Looks for the failure in each build. Its own build always has it, even if it has no signature to match."""
        return cls(tuple((build, Seen.SAME if build is failure.build else failure.seen_in(build)) for build in builds))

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
        """The newest build that is evidence, and what it shows."""
        return next(iter(self.evidence), (None, Seen.NOTHING))

    def at(self, commit: str | None) -> tuple[Summary | None, Seen]:
        """Like `latest`, among the builds of one commit."""
        return next((entry for entry in self.evidence if commit and entry[0].commit == commit), (None, Seen.NOTHING))

    def has_tried(self, commit: str) -> bool:
        """Whether a build of this commit got far enough to show the failure, had it been there."""
        return any(
            build.commit == commit and (build.green or seen is not Seen.NOT_RUN) for build, seen in self.evidence
        )

    def streak(self, last: Summary) -> list[Summary]:
        """The unbroken run of failures that leads up to a build."""
        from_there = dropwhile(lambda entry: entry[0] is not last, self.evidence)
        return [build for build, _ in takewhile(lambda entry: entry[1] is Seen.SAME, from_there)]

    @property
    def failed_again(self) -> bool:
        """Whether a rerun of some commit had the failure a second time."""
        commits = [build.commit for build in self.failures if build.commit]
        return len(set(commits)) < len(commits)

    @cached_property
    def recoveries(self) -> list[Pair]:
        """Each time that a build with the failure was followed by a pass."""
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
        """The newest flip that can be put down to chance.

        A commit that passed and then kept failing is none: something outside the repository broke it.
        """
        for failed, passed in self.flips:
            streaks = (self.streak(build) for build in self.failures)
            if passed.number > failed.number or not any(len(one) > 1 and failed in one for one in streaks):
                return failed, passed
        return None

    @property
    def evidence(self) -> list[tuple[Summary, Seen]]:
        """The entries, less those of builds that were cut short or had other parameters."""
        return [entry for entry in self.entries if entry[1] is not Seen.NOTHING]
