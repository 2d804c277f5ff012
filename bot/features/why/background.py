"""Keeps the memory of builds up to date, whether or not anyone asks.

`note_watched` copies the builds that the watcher has seen. The `remember` task finds the rest, and reads logs and
reports. To spare Jenkins, it pauses before each request, and only one such task runs at a time on all replicas.
"""

import threading
import time
from contextlib import suppress
from dataclasses import replace

from bot.cache import Cache
from bot.context.services import Services
from bot.context.share import when_affordable
from bot.features.why.archive import CUT_SHORT, count_try, read_build
from bot.features.why.finding import Finder
from bot.features.why.noting import Whose, note, open_memory
from bot.github import Priority
from bot.model import DAY, HOUR, MINUTE, Later, Refused, Thread, Unavailable
from bot.state import tasks
from bot.state.explanations import ReaderProgress
from bot.state.thread import load_record
from bot.state.watch import SNAPSHOT
from bot.store import NewTask
from bot.store.builds import BuildRow
from bot.store.listings import Kind, Listing
from bot.triage.summaries import Detail
from bot.worker import Task

PAUSE = 0.52  # Seconds before each request to Jenkins, so that no second holds more than two.
TURN = 3  # Seconds after which a repository lets the others have a turn.
FIRST_START = 5  # Seconds after the server's start, which has other things to do.
SHORTEST_REST = 20
UNUSED = 14 * DAY  # With no pull request updated for this long, the reader stops until the next event.


def first_readers(services: Services, most: int) -> list[NewTask]:
    """The `remember` tasks to add at the start. None if there are more than `most`: each then waits for an event."""
    named = {key: settings for key, settings in services.settings.repos.items() if settings.ci}
    readers = [task for key, settings in named.items() for task in tasks.remember(settings, key, FIRST_START)]
    return readers if len(readers) <= most else []


def note_watched(services: Services, task: Task) -> None:
    """The handler of a `note-builds` task."""
    thread = task.payload(Thread)
    repository, snapshot = services.open(thread.repo), SNAPSHOT.get(services.store, thread.key)
    if not (snapshot and snapshot.jobs and repository.settings.ci) or services.dry_run:
        return
    memory, head = open_memory(services, repository.ci), load_record(services.store, thread).head
    author = thread.author.id if thread.author else None
    whose = Whose(thread.number, head.branch if head else None, head.retargeted if head else 0, author)
    horizon = time.time() - repository.settings.ci.remember_days * DAY
    rows = [
        row
        for name, view in snapshot.jobs.items()
        for state in view.states
        for row in note(memory, name, state.path, [one for one in state.builds if one.started >= horizon], whose)
    ]
    if rows:
        task.stage(*tasks.remember(repository.settings, thread.repo.key, delay=5))


class BackgroundReader:
    """`run` is the handler of a `remember` task."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._one_at_a_time = threading.Lock()
        server = services.repositories.server
        self._server = server.paced(self._pause) if server else None
        self._jobs_listed: Cache[object] = Cache(10 * MINUTE)

    def _pause(self) -> None:
        with self._one_at_a_time:
            time.sleep(PAUSE)

    def run(self, task: Task) -> None:
        services, key, progress = self._services, task.payload(str), task.progress(ReaderProgress)
        settings = services.settings.repo(key)
        if not (settings and settings.ci and settings.ci.remember_days and self._server) or services.dry_run:
            return
        try:
            finder = self._open(key)
            if finder is None:
                return
            self._ask_github(task, finder, progress)
            busy = self._work(task, finder)
        except Refused:  # The operator has to mend something, and commands and `doctor` say what.
            raise Later(HOUR, hold=False) from None
        if busy:
            raise Later(0.05, hold=False)
        if time.time() - progress.active < UNUSED or not progress.asked_github:
            for_github = _until_github(task, progress) or MINUTE  # If it is due already, asking has just failed.
            waits = [services.store.listings.wait(finder.ci.repo.id, list(finder.ci.jobs)), for_github]
            raise Later(max(SHORTEST_REST, min(one for one in waits if one is not None)), hold=False)

    def _open(self, key: str) -> Finder | None:
        services = self._services
        if (repo := services.github.known_repo(key)) is None:
            with when_affordable(services, key):
                repo = services.github.repo(key)
        if services.repositories.is_out_of_reach(repo) or not (server := self._server):
            return None
        ci = replace(services.open(repo).ci, server=server)
        self._jobs_listed.get(repo.id, lambda: server.jobs(repo, ci.settings, fresh=True))
        return Finder(services, ci, open_memory(services, ci)) if ci.jobs else None

    def _ask_github(self, task: Task, finder: Finder, progress: ReaderProgress) -> None:
        """Lists the pull requests, if that is due. A failure to do so is ignored."""
        if _until_github(task, progress):
            return
        with suppress(Later, Unavailable), when_affordable(self._services, finder.ci.repo.key):
            progress.active, progress.asked_github = finder.list_all_pulls(Priority.LOW), time.time()

    def _work(self, task: Task, finder: Finder) -> bool:
        """Lists and reads by turns, so that a backlog of neither holds up the other. Returns whether more is left."""
        store, repo, jobs = self._services.store, finder.ci.repo, list(finder.ci.jobs)
        while time.monotonic() < task.started + TURN:
            for listing in (listings := store.listings.find(repo.id, jobs, due=True, limit=1)):
                self._list(finder, listing)
            for row in (rows := store.builds.to_read(repo.id, jobs, finder.horizon, limit=1)):
                self._read(finder, row)
            if not listings and not rows:
                return False
        return True

    def _list(self, finder: Finder, listing: Listing) -> None:
        store, repo = self._services.store, finder.ci.repo
        snapshot = SNAPSHOT.get(store, Thread(repo, int(listing.subject)).key) if listing.kind == Kind.PULL else None
        view = (snapshot.jobs or {}).get(listing.job) if snapshot else None
        if view and abs(time.time() - view.read_at) < MINUTE:
            store.write(store.listings.done(repo.id, listing, 2 * MINUTE))  # The watcher will report these builds.
            return
        try:
            finder.list_builds(listing)
        except Unavailable:
            finder.ci.server.check_up()  # If Jenkins is up, only this list is broken, and the rest go on.
            store.write(store.listings.done(repo.id, listing, 10 * MINUTE, listing.reached))

    def _read(self, finder: Finder, row: BuildRow) -> None:
        store, memory = self._services.store, finder.memory
        store.write(count_try(memory, row, CUT_SHORT))  # In case this attempt never ends.
        if read_build(self._services, finder.ci, memory, row, Detail(row.wanted or Detail.LOG.value)).outage:
            try:
                finder.ci.server.check_up()
            except Unavailable:  # It was not this build's fault, so the try does not count.
                store.write(store.builds.put_problem(row.id, CUT_SHORT, row.tries, 0))
                raise


def _until_github(task: Task, progress: ReaderProgress) -> float:
    """The seconds until the pull requests are listed again: once a minute while events come, then ever more rarely.

    In a busy repository each listing costs quota. Nobody waits for it, since `why` makes its own.
    """
    since, quiet = abs(time.time() - progress.asked_github), time.time() - progress.active
    woken = task.age < since
    return max(0, (MINUTE if woken else min(max(quiet / 4, MINUTE), HOUR)) - since)
