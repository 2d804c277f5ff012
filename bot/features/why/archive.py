"""Summaries of finished builds: each is read from Jenkins once, and outlives it there."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace

from bot.cache import Cache
from bot.ci import Build, JobState, Server
from bot.context.services import Services
from bot.features.why.summarise import summarise, unread
from bot.model import DAY, Refused, Unavailable
from bot.network import reread
from bot.triage.summaries import EDITION, Summary

_being_read: Cache[tuple[Summary, bool]] = Cache(0)  # It keeps nothing, but inquiries that overlap share a download.


@dataclass(frozen=True)
class Shelf:
    """A job has a ring of slots in the store, so a new build's summary takes the place of an old one."""

    slots: int
    keep: float
    readers: ThreadPoolExecutor  # Its own, so that long logs take no thread from commands, nor from another shelf.
    patience: float | None = None  # Seconds to wait for its builds, where that is less than until the deadline.

    def key(self, path: str, number: int) -> str:
        return f"build:{path}:{number % self.slots}"


BRANCH = Shelf(100, 90 * DAY, ThreadPoolExecutor(24, "branch-reader"))
PULL = Shelf(10, 14 * DAY, ThreadPoolExecutor(12, "pull-reader"))
OTHER_PULL = replace(PULL, readers=ThreadPoolExecutor(8, "other-reader"), patience=10)


@dataclass
class Archive:
    """One inquiry's access to the summaries. A build that is not read by the deadline is handed out as unread."""

    services: Services
    server: Server
    deadline: float | None = None  # On the monotonic clock.
    strict: bool = False  # An outage is raised, and not worked around.
    progress: Callable[[int, int], None] = lambda found, done: None  # Told of builds to read, and of builds read.
    gaps: set[tuple[str, int]] = field(default_factory=set)  # The builds that could not be read.
    provisional: bool = False  # Some log was still being written.

    def history(
        self, shelf: Shelf, job: JobState, wanted: Sequence[Build], depth: int = 0, *, green_logs: bool = True
    ) -> list[Summary]:
        """The wanted builds, and whichever others of the job's last `depth` are stored. Newest first.

        Without `green_logs`, a green build's test report stands for its log.
        """
        listed = {build.number: build for build in job.builds}
        numbers = {*(build.number for build in wanted), *range(max(1, job.next_number - depth), job.next_number)}
        found = {
            one.number: one
            for one in self._stored(shelf, job.path, numbers)
            # A job that was deleted and made again counts from 1 again.
            if one.number in numbers and (one.number not in listed or listed[one.number].started == one.started)
        }
        missing = [build for build in wanted if not _suffices(found.get(build.number), green_logs)]
        found |= {one.number: one for one in self._read(shelf, job.path, missing, green_logs)}
        return sorted(found.values(), key=lambda one: -one.number)

    def remembered(self, shelf: Shelf, path: str) -> list[Summary]:
        """Whatever is stored of a job, without asking Jenkins."""
        return sorted(self._stored(shelf, path, set(range(shelf.slots))), key=lambda one: -one.started)

    def _stored(self, shelf: Shelf, path: str, numbers: set[int]) -> list[Summary]:
        keys = {shelf.key(path, number) for number in numbers}
        return list(self.services.store.facts.get_many(keys, Summary).values()) if keys else []

    def _read(self, shelf: Shelf, path: str, builds: list[Build], green_logs: bool) -> list[Summary]:
        """A download that is under way at the deadline goes on, and is stored for the next inquiry."""
        self.progress(len(builds), 0)
        futures = [shelf.readers.submit(self._read_once, shelf, path, build, green_logs) for build in builds]
        try:
            left = self.deadline and max(0, self.deadline - time.monotonic())
            wait(futures, left and min(left, shelf.patience or left))
        finally:
            for future in futures:
                future.cancel()
        return [self._outcome(future, path, build) for future, build in zip(futures, builds, strict=True)]

    def _outcome(self, future: Future[Summary], path: str, build: Build) -> Summary:
        try:
            if future.done() and not future.cancelled():
                return future.result()
        except Unavailable:
            if self.strict:
                raise
        except Refused:
            pass
        self.gaps.add((path, build.number))
        return unread(path, build)

    def _read_once(self, shelf: Shelf, path: str, build: Build, green_logs: bool) -> Summary:
        store, key = self.services.store, shelf.key(path, build.number)

        def read() -> tuple[Summary, bool]:
            stored = store.facts.get(key, Summary)
            if (
                stored
                and _suffices(stored, green_logs)
                and (stored.number, stored.started) == (build.number, build.started)
            ):
                return stored, True
            transport, secrets = self.server.records(path, build.number).transport, self.services.secrets  # type: ignore[attr-defined]
            summary, final = reread(lambda: summarise(transport, path, build, secrets, green_logs=green_logs))
            if final and not (stored and stored.started > summary.started):
                store.write(store.facts.put(key, summary, shelf.keep))
            return summary, final

        download = self.server.link(path, build.number), build.started, green_logs or build.failed
        summary, final = _being_read.get(download, read, fresh=True)
        self.provisional |= not final
        self.progress(0, 1)
        return summary


def _suffices(stored: Summary | None, green_logs: bool) -> bool:
    if stored is None or (stored.red and stored.rules < EDITION):
        return False
    return not (green_logs and stored.report_only)
