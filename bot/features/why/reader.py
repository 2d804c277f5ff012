"""Brings the memory up to date at full speed, for someone who waits. Neither function needs a server to be running."""

import time
from collections.abc import Sequence

from bot import parallel
from bot.cache import Once
from bot.ci import Job
from bot.features.why.archive import Archive
from bot.features.why.finding import LAG, PAGE
from bot.github import Priority, Pull
from bot.model import DAY, Thread
from bot.state.explanations import PULLS_LISTED
from bot.store.listings import Kind, Listing
from bot.triage.summaries import Detail, Summary
from bot.triage.verdicts import RECENT

ALWAYS_LISTED = 8  # A rerun changes nothing on GitHub. So `why` lists this many pull requests, due or not,
RELISTED_FOR = 7 * DAY  # and `read_everything` lists all that have changed in this time.
PAGES = 4  # Of pull requests, for one `why`.
MOST_READ = 200  # Other pull requests' builds of one job, for one `why`,
PATIENCE = 10  # and the seconds that a reply waits for them.
LISTINGS_AT_ONCE = 16


def read_everything(archive: Archive) -> None:
    """Notes every build that the memory lacks, and reads those that verdicts need."""
    store, repo, jobs, finder = archive.services.store, archive.ci.repo.id, list(archive.ci.jobs), archive.finder
    finder.list_all_pulls(Priority.EFFECT)
    lately = store.listings.find(repo, jobs, since=time.time() - RELISTED_FOR, kinds=[Kind.PULL])
    job_wide = store.listings.find(repo, jobs, kinds=[Kind.BRANCH, Kind.SHARED])
    listings = list({*job_wide, *store.listings.find(repo, jobs, due=True), *(one for one in lately if one.due)})
    while listings:
        _list(archive, listings)
        listings = store.listings.find(repo, jobs, due=True, kinds=[Kind.OLDER])
    tried: set[tuple[int, int]] = set()
    # Reading a failure can show that green builds are needed too.
    while rows := [
        one for one in store.builds.to_read(repo, jobs, finder.horizon) if (one.id, one.wanted) not in tried
    ]:
        tried.update((row.id, row.wanted) for row in rows)
        parallel.each(archive.read, [[row for row in rows if row.job == job] for job in jobs])


def _list(archive: Archive, listings: Sequence[Listing], deadline: float | None = None) -> None:
    def one(listing: Listing) -> None:
        if deadline is None or time.monotonic() < deadline:
            archive.finder.list_builds(listing)
        archive.progress(0, 1)

    archive.progress(len(listings), 0)
    parallel.in_turns(one, listings, LISTINGS_AT_ONCE)


class RecentBuilds:
    """Reads what the memory lacks of other pull requests' last few days, for one `why`."""

    def __init__(self, archive: Archive, thread: Thread) -> None:
        self._archive, self._thread = archive, thread
        self._pulls = Once(self._note_pulls)

    def prefetch(self) -> None:
        """Has GitHub list the pull requests meanwhile, although the base's builds may make the list needless."""
        parallel.start(self._pulls)

    def read(self, job: Job, build: Summary) -> None:
        archive, store, repo = self._archive, self._archive.services.store, self._archive.ci.repo.id
        others = [str(pull.number) for pull in self._pulls() if pull.number != self._thread.number]
        kinds, now = [Kind.SHARED if job.options.plain else Kind.PULL], time.time()
        kept = bool(archive.ci.settings.remember_days)
        wanted = [
            one
            for one in store.listings.find(
                repo, [job.name], since=0 if job.options.plain else now - RECENT, kinds=kinds
            )
            if one.subject != str(self._thread.number)
            if not kept or one.subject in ("", *others[:ALWAYS_LISTED]) or (one.due is not None and one.due <= now)
        ]
        since, deadline = min(now, build.started) - RECENT, time.monotonic() + PATIENCE
        _list(archive, wanted[: PAGES * PAGE], archive.deadline and min(archive.deadline, deadline))
        if job.options.plain:
            self._list_older(job, since, deadline)
        waiting = store.builds.to_read(repo, [job.name], since, 10 * MOST_READ)
        failed = [row for row in waiting if row.pull not in (None, build.pull) and row.result != "SUCCESS"]
        archive.read(failed[:MOST_READ], Detail.LOG, PATIENCE)

    def _list_older(self, job: Job, since: float, deadline: float) -> None:
        """Jenkins' list of a busy plain job holds less than a few days' builds, so the rest are fetched singly."""
        listings, repo = self._archive.services.store.listings, self._archive.ci.repo.id
        while time.monotonic() < deadline:
            if not (gaps := listings.find(repo, [job.name], due=True, since=since, kinds=[Kind.OLDER], limit=1)):
                return
            self._archive.finder.list_builds(gaps[0])

    def _note_pulls(self) -> list[Pull]:
        """Returns the most recently updated ones."""
        finder, services, thread = self._archive.finder, self._archive.services, self._thread
        since = services.github.now() - RECENT
        listed = PULLS_LISTED.get(services.store, thread.repo.id)
        pulls = finder.pulls_since(since, Priority.EFFECT, PAGE, 1)
        if len(pulls) == PAGE and not (listed and pulls[-1].updated < listed.until - LAG):
            pulls = finder.pulls_since(since, Priority.EFFECT, PAGE, PAGES)
        if thread.number not in (pull.number for pull in pulls):  # Its author and its job's other builds are needed.
            pulls.append(services.github.pull(thread))
        finder.note_pulls(pulls)
        return pulls
