"""Finds the builds that no event has told the bot of.

A *listing* is one read of a job's builds for one pull request or branch, or of a plain job's builds for all. Asking
Jenkins for all of a project's jobs is costly, so GitHub is asked which pull requests there are. Their listings go into
a stored timetable, and each is repeated less often the longer nothing happens in it.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from bot.ci import Build, Job, PullRef
from bot.context.jobs import RepoJobs
from bot.context.services import Services
from bot.context.turn import pull_ref
from bot.features.why.memory import BuildMemory
from bot.features.why.noting import Whose, note
from bot.github import Priority, Pull
from bot.model import DAY, HOUR, MINUTE, Refused, Thread
from bot.state.explanations import PULLS_LISTED, PullsListed
from bot.state.thread import load_record
from bot.store.builds import BuildRow
from bot.store.listings import Kind, Listing, PullRow

LISTED = 100  # Builds in one listing, which is all that Jenkins gives.
OLDER_AT_ONCE = 10  # A plain job's older builds take a request each. The search ends when a whole batch is gone.
PAGE, LARGE_PAGE, MOST_PAGES = 30, 100, 50  # Of pull requests.
QUEUE_SERVES = 20  # Seconds for which one reading of Jenkins' queue serves all listings.
LAG = MINUTE  # By which GitHub's list may be behind.
DAYS_IF_OFF = 30  # How far back `prbot report` reads where nothing is kept.


@dataclass(frozen=True)
class Finder:
    services: Services
    ci: RepoJobs
    memory: BuildMemory

    @property
    def horizon(self) -> float:
        """Builds that started before this are of no interest."""
        return time.time() - (self.ci.settings.remember_days or DAYS_IF_OFF) * DAY

    def list_all_pulls(self, priority: Priority) -> float:
        """Brings the timetable up to date with GitHub. Returns when a pull request was last updated."""
        store, github, repo = self.services.store, self.services.github, self.ci.repo
        goal = tuple(sorted(self.ci.jobs)), self.ci.settings.remember_days
        before = PULLS_LISTED.get(store, repo.id) or PullsListed()
        afresh = (before.jobs, before.days) != goal or not before.days
        since = github.from_local(self.horizon) if afresh else before.until - LAG
        found = self.pulls_since(since, priority, LARGE_PAGE if afresh else PAGE, MOST_PAGES)
        for first in range(0, len(found), PAGE):  # In short writes, so that no command waits for a long one.
            self.note_pulls(found[first : first + PAGE], afresh=afresh)
        if afresh:
            store.write(store.listings.add(repo.id, self._job_wide(github.default_branch(repo), time.time())))
        after = PullsListed(max([since if afresh else before.until, *(one.updated for one in found)]), *goal)
        if after != before:
            store.write(PULLS_LISTED.put(store, repo.id, after))
        return github.local(after.until)

    def pulls_since(self, since: float, priority: Priority, size: int, pages: int) -> list[Pull]:
        """The pull requests that were updated since then, by GitHub's clock, the latest first."""
        found: dict[int, Pull] = {}
        for page in islice(self.services.github.pulls_by_update(self.ci.repo, priority, size), pages):
            found |= {pull.number: pull for pull in page if pull.updated >= since}
            if any(pull.updated < since for pull in page):
                break
        return list(found.values())

    def note_pulls(self, pulls: Sequence[Pull], *, afresh: bool = False) -> None:
        """Stores the pull requests that have changed, and makes their listings due. With `afresh`, all count."""
        store, repo, local = self.services.store, self.ci.repo.id, self.services.github.local
        known = {} if afresh else store.listings.pulls(repo, [pull.number for pull in pulls])
        rows = [PullRow(one.number, one.author, one.base, one.head, one.open, one.updated) for one in pulls]
        if not (changed := [row for row in rows if row != known.get(row.number)]):
            return
        due: dict[tuple[str, str, str], Listing] = {}
        routine: list[Listing] = []
        for row in sorted(changed, key=lambda row: row.updated):
            for one in [*self._job_wide(row.branch, local(row.updated)), *self._of_pull(row, local(row.updated))]:
                if one.kind == Kind.BRANCH and row.open and not afresh:  # Only a merge promises a build of the base.
                    routine.append(one)
                else:
                    due[one.job, one.kind, one.subject] = one
        store.write(
            store.listings.put_pulls(repo, changed),
            store.listings.add(repo, list(due.values())),
            store.listings.add(repo, routine[::-1], only_new=True),
        )

    def _job_wide(self, branch: str, changed: float) -> list[Listing]:
        """The listings that belong to no one pull request: each job's builds of the branch, and each plain job's."""
        jobs = self.ci.jobs.values()
        based = [job for job in jobs if job.options.is_for(branch) and job.driver.branch_path(branch)]
        shared = [Listing(job.name, Kind.SHARED, "", changed) for job in jobs if job.options.plain]
        return [Listing(job.name, Kind.BRANCH, branch, changed) for job in based] + shared

    def _of_pull(self, pull: PullRow, changed: float) -> list[Listing]:
        jobs = [job for job in self.ci.jobs.values() if job.options.is_for(pull.branch) and not job.options.plain]
        return [Listing(job.name, Kind.PULL, str(pull.number), changed) for job in jobs]

    def list_builds(self, listing: Listing) -> list[BuildRow]:
        """Makes one listing, notes its finished builds, and sets its next turn. Returns their rows."""
        store, job, repo = self.services.store, self.ci.jobs[listing.job], self.ci.repo.id
        try:
            if listing.kind in (Kind.SHARED, Kind.OLDER):
                return self._list_shared(job, listing)
            if listing.kind == Kind.PULL:
                number = int(listing.subject)
                pull = store.listings.pulls(repo, [number]).get(number)
                # Most closed pull requests have lost their jobs, and each name that is tried costs a request.
                ref = PullRef(number, time.time() - QUEUE_SERVES, thorough=not pull or pull.open)
                states = job.driver.read(ref, builds=LISTED)
                whose, closed = self._whose(number, pull), bool(pull and not pull.open)
            else:
                states = list(filter(None, [job.driver.read_branch(listing.subject, builds=LISTED)]))
                whose, closed = Whose(None, listing.subject), False
        except Refused:  # Permissions can be mended, and the other jobs must go on.
            store.write(store.listings.done(repo, listing, HOUR, listing.reached))
            return []
        rows = [row for one in states for row in self._note(job, one.path, one.builds, whose)]
        live = any(one.queued or one.running for one in states)
        pause = _pause(listing, [build for one in states for build in one.builds], live=live)
        store.write(store.listings.done(repo, listing, None if closed and not live else pause))
        return rows

    def _list_shared(self, job: Job, listing: Listing) -> list[BuildRow]:
        """A plain job's list holds only its newest builds. Those between it and the last listing are fetched singly."""
        store, repo, now = self.services.store, self.ci.repo, time.time()
        known: dict[int, PullRow | None] = {}

        def ref(number: int) -> PullRef:
            pull = known[number] = store.listings.pulls(repo.id, [number]).get(number)
            return pull_ref(self.services, Thread(repo, number), now, head=lambda: pull.head if pull else "")

        older, floor = listing.kind == Kind.OLDER, int(listing.subject or listing.reached + 1)
        numbers = range(max(floor, listing.reached - OLDER_AT_ONCE), listing.reached) if older else None
        found = job.driver.read_shared(ref, numbers)
        rows = [
            row
            for number, builds in found.by_pull.items()
            for row in self._note(job, job.path, builds, self._whose(number, known[number]))
        ]
        lowest = numbers.start if numbers else min(found.numbers, default=0)
        more = found.may_have_older and lowest > floor and found.oldest > self.horizon
        if older:
            store.write(store.listings.done(repo.id, listing, 0 if more else None, lowest, changed=found.oldest))
            return rows
        builds = [build for builds in found.by_pull.values() for build in builds]
        running = [build.number for build in builds if not build.result]
        reached = min(running) - 1 if running else max(found.numbers, default=listing.reached)
        gap = [Listing(job.name, Kind.OLDER, str(floor), found.oldest, reached=lowest)] if more else []
        pause = _pause(listing, builds, live=bool(running))
        store.write(store.listings.done(repo.id, listing, pause, reached), store.listings.add(repo.id, gap))
        return rows

    def _whose(self, number: int, pull: PullRow | None) -> Whose:
        head = load_record(self.services.store, Thread(self.ci.repo, number)).head
        branch = pull.branch if pull else head.branch if head else None
        return Whose(number, branch, head.retargeted if head else 0)

    def _note(self, job: Job, path: str, builds: Sequence[Build], whose: Whose) -> list[BuildRow]:
        horizon = self.horizon
        return note(self.memory, job.name, path, [one for one in builds if one.started >= horizon], whose)


def _pause(listing: Listing, builds: Sequence[Build], *, live: bool) -> float:
    """The seconds until a listing's next turn: about as long as nothing has happened in it."""
    quiet = time.time() - max([listing.changed, *(build.started + build.seconds for build in builds)])
    if live:
        return min(max(quiet / 4, 30), 5 * MINUTE if quiet < DAY else HOUR)
    if quiet > 7 * DAY:
        return DAY
    longest = 6 * HOUR if listing.kind == Kind.PULL else 10 * MINUTE if quiet < DAY else HOUR
    return min(max(quiet, MINUTE), longest)
