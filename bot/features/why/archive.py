"""Reads noted builds from Jenkins into the memory. Each is read once, and is kept after Jenkins has discarded it."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field

import structlog

from bot.cache import Cache, lazy_property
from bot.context.jobs import RepoJobs
from bot.context.services import Services
from bot.features.why.finding import Finder
from bot.features.why.memory import BuildMemory, unread
from bot.features.why.news import wake_issues
from bot.features.why.noting import open_memory
from bot.features.why.summarise import BuildReader, LogGone
from bot.model import DAY, HOUR, MINUTE, Refused, Unavailable
from bot.store import Write
from bot.store.builds import BuildRow
from bot.triage.summaries import EDITION, Detail

THREADS = 24  # For one question. They are its own, so that another question's long logs cannot hold it up.
WIDTH = 10  # The most builds of one job that are read at once.
BYTES_AT_ONCE = 64 << 20  # Fewer are read at once if they are large, so that the nearest ones are done in time.
PAUSES = (2 * MINUTE, HOUR)  # Before each further try at a build that could not be read. Then it is given up.

# The values of `BuildRow.problem`.
GONE = "gone"
REFUSED = "refused"
NOT_SENT = "not_sent"
REPORT_NOT_SENT = "report_not_sent"
LOG_UNFINISHED = "log_unfinished"
CUT_SHORT = "cut_short"

log = structlog.get_logger()

_being_read: Cache["ReadResult"] = Cache(0)  # It keeps nothing, but questions that overlap share a download.


@dataclass(frozen=True)
class ReadResult:
    """How the reading of one build went."""

    size: int = 0  # Roughly how many bytes were downloaded.
    problem: str | None = None
    outage: Unavailable | None = None


def is_read(row: BuildRow, detail: Detail) -> bool:
    """Whether the memory has that much of a green build, or all of any other."""
    needed = detail.value if row.result == "SUCCESS" else Detail.LOG.value
    return not needed or row.problem == GONE or (row.detail >= needed and row.edition >= EDITION and not row.problem)


def read_build(services: Services, ci: RepoJobs, memory: BuildMemory, row: BuildRow, detail: Detail) -> ReadResult:
    """Downloads one build and stores its summary, or else a note on why it could not."""
    folders = (ci.job(row.job).path.rpartition("/")[0], *ci.settings.downstream)
    reader = BuildReader(services.secrets, detail if row.result == "SUCCESS" else Detail.LOG, folders)
    writes: list[Write] = []
    try:
        summary = reader.summarise(ci.server.records(row.path, row.number), unread(row), row.seconds)
    except LogGone:
        result = ReadResult(problem=GONE)
    except Refused:
        result = ReadResult(problem=REFUSED)
    except Unavailable as error:
        result = ReadResult(problem=NOT_SENT, outage=error)
    else:
        writes += memory.put(row, summary), wake_issues(services.store, ci.repo, summary)
        if summary.report_unread and not reader.final:
            result = ReadResult(summary.size, REPORT_NOT_SENT, Unavailable("Jenkins", "did not send a test report"))
        else:
            result = ReadResult(summary.size, None if reader.final else LOG_UNFINISHED)
    if result.problem:
        writes.append(count_try(memory, row, result.problem))
        if result.problem != LOG_UNFINISHED and not row.tries:
            log.warning("a build could not be read", build=ci.link(row.path, row.number), problem=result.problem)
    services.store.write(*writes)
    return result


def count_try(memory: BuildMemory, row: BuildRow, problem: str) -> Write:
    """The write that records a failed read of a build, and when to try again, if ever."""
    pause = PAUSES[row.tries] if row.tries < len(PAUSES) and problem != GONE else None
    return memory.store.builds.put_problem(row.id, problem, row.tries + 1, pause)


@dataclass
class Archive:
    """Reading for someone who waits, at full speed. A build that is not read by the deadline stays unread."""

    services: Services
    ci: RepoJobs
    deadline: float | None = None  # On the monotonic clock.
    strict: bool = False  # An outage is raised, and not worked around.
    progress: Callable[[int, int], None] = lambda found, done: None  # Told of steps to take, and of steps taken.
    gaps: set[int] = field(default_factory=set)  # The ids of the builds that could not be read.
    provisional: bool = False  # Some summary is not final, so asking again may tell more.
    _threads: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(THREADS, "build-reader"))

    @lazy_property
    def memory(self) -> BuildMemory:
        return open_memory(self.services, self.ci)

    @lazy_property
    def finder(self) -> Finder:
        return Finder(self.services, self.ci, self.memory)

    def read(self, rows: Sequence[BuildRow], detail: Detail | None = None, patience: float | None = None) -> bool:
        """Reads what the memory lacks of these builds, in their order. Returns whether it lacked anything.

        Without `detail`, each is read as far as it is marked as wanted. With `patience` they are not vital: they get
        only that many seconds, and an outage is never raised. A download that is under way at the deadline goes on,
        and is stored for the next question.
        """
        waiting = deque(row for row in rows if not is_read(row, detail or Detail(row.wanted)))
        lacking, done = [row.id for row in waiting], dict[int, ReadResult]()
        deadline = self.deadline and min(self.deadline, time.monotonic() + (patience or DAY))
        self.progress(len(lacking), 0)

        def read_waiting(*, only_one: bool) -> None:
            while (row := _next_of(waiting)) is not None:
                done[row.id] = result = self._read_once(row, detail or Detail(row.wanted))
                self.progress(0, 1)
                if result.outage and self.strict and not patience:
                    raise result.outage
                if only_one:
                    return

        def run(threads: int, *, first: bool) -> None:
            left = deadline and deadline - time.monotonic()
            if waiting and (left is None or left > 0):
                readers = [self._threads.submit(read_waiting, only_one=first) for _ in range(threads)]
                for reader in wait(readers, left).done:
                    reader.result()

        try:
            run(1, first=True)  # One build is read alone, since its size tells how many of the rest to read at once.
            size = max((one.size for one in list(done.values())), default=0)
            run(max(1, min(WIDTH, len(waiting), BYTES_AT_ONCE // (size + 1))), first=False)
        finally:
            waiting.clear()
        problems = {id_: done[id_].problem if id_ in done else CUT_SHORT for id_ in lacking}
        self.gaps.update(id_ for id_, problem in problems.items() if problem not in (None, LOG_UNFINISHED))
        self.provisional |= LOG_UNFINISHED in problems.values()
        return bool(lacking)

    def _read_once(self, row: BuildRow, detail: Detail) -> ReadResult:
        def read() -> ReadResult:
            fresh = self.memory.find(id=row.id)  # Somebody else may have read it meanwhile.
            if not fresh or is_read(fresh[0], detail):
                return ReadResult()
            return read_build(self.services, self.ci, self.memory, fresh[0], detail)

        return _being_read.get((id(self.services.store), row.id, detail), read, fresh=True)


def _next_of(waiting: deque[BuildRow]) -> BuildRow | None:
    with suppress(IndexError):  # Other threads take from it too, so it cannot be tested first.
        return waiting.popleft()
    return None
