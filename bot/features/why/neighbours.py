"""Other pull requests' recent builds. Jenkins is asked about a few by number, and never for a list."""

import time
from collections import Counter
from collections.abc import Sequence

from bot import parallel
from bot.ci import Job, JobState, PullRef
from bot.features.why.ahead import Ahead
from bot.features.why.archive import OTHER_PULL, PULL, Archive
from bot.github import Authored, Pull
from bot.model import DAY, Thread
from bot.triage.summaries import Fault, Seen, Summary, pull_number
from bot.triage.verdicts import Neighbour

PULLS = 8
PULLS_AN_AUTHOR = 2
BUILDS = 3
REMEMBERED = 20
RECENT = 3 * DAY  # Before the build that is being explained.


class Neighbours:
    def __init__(self, archive: Archive, thread: Thread, pull: Ahead[Pull]) -> None:
        self._archive, self._thread, self._pull = archive, thread, pull
        self._open = Ahead(self._pulls)

    def expect(self) -> None:
        """Lets GitHub list them while the base branch's builds, which may yet make them needless, are read."""
        self._open.start()

    def around(self, project: Job, build: Summary, faults: Sequence[Fault]) -> list[Neighbour]:
        """Builds that passed are read only once some other build is known to share a failure."""
        me, pulls = self._open.result()
        now, since = time.time(), build.started - RECENT
        listed = parallel.each(lambda pull: project.driver.read(PullRef(pull.number, now), builds=BUILDS), pulls)
        jobs = [(pull, job) for pull, found in zip(pulls, listed, strict=True) for job in found]

        def read(pull: Authored, job: JobState, *, green: bool) -> Neighbour:
            wanted = [one for one in job.builds if one.result and one.started >= since and (green or one.failed)]
            return Neighbour(None if pull.author == me else pull.author, self._archive.history(OTHER_PULL, job, wanted))

        found = parallel.each(lambda pair: read(*pair, green=False), jobs)
        if any(fault.seen_in(one) is Seen.SAME for other in found for one in other.builds for fault in faults):
            found = parallel.each(lambda pair: read(*pair, green=True), jobs)
        asked = {job.path for _, job in jobs}
        return found + [
            Neighbour(None, [one for one in self._archive.remembered(PULL, path) if one.started >= since])
            for path in self._explained(project.path)
            if path not in asked and pull_number(path) != self._thread.number
        ]

    def note(self, project: str, path: str) -> None:
        """Remembers that a job's failures are stored, for when its pull request is closed or no longer recent."""
        store = self._archive.services.store
        if path not in (paths := self._explained(project)):
            store.write(store.facts.put(self._key(project), [path, *paths][:REMEMBERED], PULL.keep))

    def _explained(self, project: str) -> list[str]:
        return self._archive.services.store.facts.get(self._key(project), list[str]) or []

    def _key(self, project: str) -> str:
        return f"explained:{project}:{self._pull.result().base}"

    def _pulls(self) -> tuple[int, list[Authored]]:
        """This pull request's author, and the others."""
        github, thread = self._archive.services.github, self._thread
        taken: Counter[int] = Counter()
        chosen = []
        for pull in github.recently_updated(thread.repo, self._pull.result().base):
            if pull.number != thread.number and taken[pull.author] < PULLS_AN_AUTHOR:
                taken[pull.author] += 1
                chosen.append(pull)
        return github.author_of(thread), chosen[:PULLS]
