"""Summaries of finished builds. Each is read from Jenkins once, and is kept after Jenkins has discarded the build."""

import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace

from bot.cache import Cache
from bot.ci import Build, Job, JobState
from bot.context.jobs import RepoJobs
from bot.context.services import Services
from bot.features.why.summarise import BuildReader, unread
from bot.model import DAY, Refused, Unavailable
from bot.triage.summaries import EDITION, Detail, Summary

THREADS = 24  # For one question. They are its own, so that another question's long logs cannot hold it up.
WIDTH = 10  # The most builds of one job that are read at once.
BYTES_AT_ONCE = 64 << 20  # Fewer are read at once if they are large, so that the nearest ones are done in time.
LOADED_AT_ONCE = 5  # Stored summaries. One can take megabytes until it is narrowed.

_being_read: Cache[tuple[Summary, bool]] = Cache(0)  # It keeps nothing, but questions that overlap share a download.


@dataclass(frozen=True)
class Retention:
    """How a job's summaries are stored: in a ring of slots, where a new build's takes the place of an old one."""

    slots: int
    keep: float
    patience: float | None = None  # Seconds to wait for such builds, if that is less than until the deadline.

    def key(self, path: str, number: int) -> str:
        return f"build:{path}:{number % self.slots}"


BRANCH = Retention(100, 90 * DAY)
PULL = Retention(10, 14 * DAY)
OTHER_PULL = replace(PULL, patience=10)


@dataclass(frozen=True)
class EvidenceNeed:
    """What a question needs of other builds. The default is everything."""

    detail: Detail = Detail.LOG
    keys: Collection[str] | None = None  # The test runs whose passes matter.

    def trim(self, summary: Summary) -> Summary:
        return summary if self.keys is None else summary.narrowed(self.keys)

    def met_by(self, stored: Summary | None) -> bool:
        if stored is None or stored.rules < EDITION:
            return False
        return self.detail is Detail.RESULT or (stored.read and not (self.detail is Detail.LOG and stored.report_only))


EVERYTHING = EvidenceNeed()


@dataclass
class Archive:
    """One question's access to the summaries. A build that is not read by the deadline is handed out as unread."""

    services: Services
    ci: RepoJobs
    deadline: float | None = None  # On the monotonic clock.
    strict: bool = False  # An outage is raised, and not worked around.
    progress: Callable[[int, int], None] = lambda found, done: None  # Told of builds to read, and of builds read.
    gaps: set[tuple[str, int]] = field(default_factory=set)  # The builds that could not be read.
    provisional: bool = False  # Some summary is not final, so asking again may tell more.
    _threads: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(THREADS, "build-reader"))

    def history(
        self,
        kept: Retention,
        job: Job,
        state: JobState,
        wanted: Sequence[Build],
        depth: int = 0,
        need: EvidenceNeed = EVERYTHING,
    ) -> list[Summary]:
        """The wanted builds, read in that order, and those of the last `depth` that are stored. Newest first."""
        listed = {build.number: build for build in state.builds}
        numbers = {*(build.number for build in wanted), *range(max(1, state.next_number - depth), state.next_number)}
        found = {
            one.number: need.trim(one)
            for one in self._stored(kept, state.path, numbers)
            # A job that was deleted and made again counts from 1 again.
            if one.number in numbers and (one.number not in listed or listed[one.number].started == one.started)
        }
        missing = [build for build in wanted if not need.met_by(found.get(build.number))]
        found |= self._read(kept, job, state.path, missing, need)
        return sorted(found.values(), key=lambda one: -one.number)

    def remembered(self, kept: Retention, path: str, need: EvidenceNeed = EVERYTHING) -> list[Summary]:
        """Whatever is stored of a job, without asking Jenkins. Newest first."""
        return sorted(map(need.trim, self._stored(kept, path, range(kept.slots))), key=lambda one: -one.started)

    def _stored(self, kept: Retention, path: str, numbers: Collection[int]) -> Iterator[Summary]:
        keys = list({kept.key(path, number) for number in numbers})
        for first in range(0, len(keys), LOADED_AT_ONCE):
            yield from self.services.store.facts.get_many(keys[first : first + LOADED_AT_ONCE], Summary).values()

    def _read(
        self, kept: Retention, job: Job, path: str, builds: list[Build], need: EvidenceNeed
    ) -> dict[int, Summary]:
        """Reads one build alone, since its size tells how many of the rest to read at once.

        A download that is under way at the deadline goes on, and is stored for the next question.
        """
        self.progress(len(builds), 0)
        waiting, done = deque(builds), dict[int, Summary]()
        deadline = self.deadline and min(self.deadline, time.monotonic() + (kept.patience or DAY))

        def read_waiting(*, until_one_is_downloaded: bool) -> None:
            while (build := _next_of(waiting)) is not None:
                try:
                    done[build.number] = summary = need.trim(self._read_once(kept, job, path, build, need))
                except (Refused, Unavailable) as error:
                    if self.strict and isinstance(error, Unavailable):
                        raise
                else:
                    if until_one_is_downloaded and summary.read:
                        return

        def run(threads: int, *, first: bool) -> None:
            left = deadline and deadline - time.monotonic()
            if waiting and (left is None or left > 0):
                readers = [self._threads.submit(read_waiting, until_one_is_downloaded=first) for _ in range(threads)]
                for reader in wait(readers, left).done:
                    reader.result()

        try:
            run(1, first=True)
            size = max((one.size for one in list(done.values())), default=0)
            run(max(1, min(WIDTH, len(waiting), BYTES_AT_ONCE // (size + 1))), first=False)
        finally:
            waiting.clear()
        in_time = dict(done)
        self.gaps.update((path, build.number) for build in builds if build.number not in in_time)
        return {build.number: in_time.get(build.number) or unread(path, build) for build in builds}

    def _read_once(self, kept: Retention, job: Job, path: str, build: Build, need: EvidenceNeed) -> Summary:
        store, key = self.services.store, kept.key(path, build.number)
        folders = (job.path.rpartition("/")[0], *self.ci.settings.downstream)
        detail = Detail.LOG if build.failed else need.detail

        def read() -> tuple[Summary, bool]:
            stored = store.facts.get(key, Summary)
            if stored and need.met_by(stored) and (stored.number, stored.started) == (build.number, build.started):
                return stored, True
            reader = BuildReader(self.services.secrets, detail, folders)
            summary = reader.summarise(self.ci.server.records(path, build.number), unread(path, build), build.seconds)
            if reader.final and not (stored and stored.started > summary.started):
                store.write(store.facts.put(key, summary, kept.keep))
            return summary, reader.final

        summary, final = _being_read.get((self.ci.link(path, build.number), build.started, detail), read, fresh=True)
        self.provisional |= not final
        if summary.report_unread and not final:
            if self.strict:
                raise Unavailable("Jenkins", "did not send a build's test report")
            self.gaps.add((path, build.number))
        self.progress(0, 1)
        return summary


def _next_of(waiting: deque[Build]) -> Build | None:
    with suppress(IndexError):  # Other threads take from it too, so it cannot be tested first.
        return waiting.popleft()
    return None
