"""Other pull requests' recent builds. Jenkins is asked about a few by number, and never for a list of them all."""

import time
from collections import Counter
from collections.abc import Callable, Sequence

from bot import parallel
from bot.cache import Once
from bot.ci import Job, JobState, PullRef
from bot.features.why.archive import OTHER_PULL, PULL, Archive, EvidenceNeed
from bot.github import Authored
from bot.model import DAY, Thread
from bot.state.explanations import EXPLAINED
from bot.triage.summaries import BuildFailure, Seen, Summary, pull_number
from bot.triage.verdicts import Neighbour

PULLS = 8
PULLS_AN_AUTHOR = 2
BUILDS = 3
REMEMBERED = 20
RECENT = 3 * DAY  # Before the build that is being explained.


class Neighbours:
    def __init__(self, archive: Archive, thread: Thread, branch: Callable[[], str]) -> None:
        self._archive, self._thread, self._branch = archive, thread, branch
        self._store = archive.services.store
        self._pulls = Once(self._choose_pulls)

    def prefetch(self) -> None:
        """Has GitHub list them while the base branch's builds are read, although those may make the list needless."""
        parallel.start(self._pulls)

    def around(self, job: Job, build: Summary, failures: Sequence[BuildFailure], need: EvidenceNeed) -> list[Neighbour]:
        """Builds that passed are read only once some other build is known to share a failure."""
        me, pulls = self._pulls()
        now, since = time.time(), build.started - RECENT
        listed = parallel.each(lambda pull: job.driver.read(PullRef(pull.number, now), builds=BUILDS), pulls)
        states = [(pull, state) for pull, found in zip(pulls, listed, strict=True) for state in found]

        def read(pull: Authored, state: JobState, *, green: bool) -> Neighbour:
            wanted = [one for one in state.builds if one.result and one.started >= since and (green or one.failed)]
            builds = self._archive.history(OTHER_PULL, job, state, wanted, need=need)
            return Neighbour(None if pull.author == me else pull.author, builds)

        found = parallel.each(lambda pair: read(*pair, green=False), states)
        if any(failure.seen_in(one) is Seen.SAME for other in found for one in other.builds for failure in failures):
            found = parallel.each(lambda pair: read(*pair, green=True), states)
        asked = {state.path for _, state in states}
        return found + [
            Neighbour(None, [one for one in self._archive.remembered(PULL, path, need) if one.started >= since])
            for path in self._explained(job)
            if path not in asked and pull_number(path) != self._thread.number
        ]

    def note(self, job: Job, path: str) -> None:
        """Remembers that this path has stored failures, for when its pull request is closed or no longer recent."""
        if path not in (paths := self._explained(job)):
            self._store.write(EXPLAINED.put(self._store, f"{job.path}:{self._branch()}", [path, *paths][:REMEMBERED]))

    def _explained(self, job: Job) -> list[str]:
        return EXPLAINED.get(self._store, f"{job.path}:{self._branch()}") or []

    def _choose_pulls(self) -> tuple[int | None, list[Authored]]:
        """Returns this pull request's author, and the other pull requests to look at."""
        github, thread = self._archive.services.github, self._thread
        taken: Counter[int] = Counter()
        chosen = []
        for pull in github.recently_updated(thread.repo, self._branch()):
            if pull.number != thread.number and taken[pull.author] < PULLS_AN_AUTHOR:
                taken[pull.author] += 1
                chosen.append(pull)
        return github.author_of(thread) if chosen else None, chosen[:PULLS]
