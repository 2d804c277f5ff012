"""One repository's remembered builds, as summaries. Nothing here asks GitHub or Jenkins.

A build's passed tests are most of its size, and nearly the same from build to build. So a summary is stored without
them, beside the digest of a shared list of all the tests that it ran.
"""

import zlib
from binascii import a2b_base64, b2a_base64
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from hashlib import sha256
from typing import Any

from bot.store import Store, Write
from bot.store.builds import BuildRow, Contents, FailureRow
from bot.store.codec import decode, encode
from bot.triage.identity import CONFLICT
from bot.triage.summaries import NO_TEST, Detail, Summary, Tests, detail_needed, failures_of, packed, unpacked

_IN_ROW = [one.name for one in fields(BuildRow) if one.name in {it.name for it in fields(Summary)}]
_SOURCES = ("log", "report")
_Timings = dict[str, dict[str, float]]  # By source, and then by test.


@dataclass(frozen=True)
class BuildMemory:
    store: Store
    repo: int  # GitHub's id. Every query is limited to it, so another repository's build is never evidence.

    def find(self, **conditions: Any) -> list[BuildRow]:
        """Rows, newest first. It takes `since`, `until`, `limit`, and any column with a value or a list of values."""
        return self.store.builds.find(self.repo, **conditions)

    def note(self, rows: Sequence[BuildRow]) -> Write:
        """The write that gives each of these builds a row. `put` adds its summary later."""
        return self.store.builds.note(self.repo, rows)

    def claim(self, projects: Mapping[str, str]) -> None:
        """Takes over what an earlier release stored of these jobs, whose paths are given by their names."""
        self.store.builds.claim(self.repo, projects)

    def put(self, row: BuildRow, summary: Summary) -> Write:
        """Stores what was read of a noted build."""
        return self.store.builds.put_contents(row.id, contents_of(summary))

    def load(
        self, rows: Sequence[BuildRow], keys: Collection[str] | None = (), *, timed: bool = False
    ) -> list[Summary]:
        """The rows' summaries, in the same order. Each knows only of the passes of the test runs in `keys`.

        With `keys=None` it knows them all. With `timed`, a branch's newest builds have their tests' durations.
        """
        stored = self.store.builds.contents([row.id for row in rows if row.detail], timed=timed)
        summaries = {id_: _decoded(one, timed=timed) for id_, one in stored.items()}
        users: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)  # By the digest of a list of tests.
        for id_, one in stored.items():
            for source in _SOURCES:
                if digest := getattr(one, f"{source}_tests"):
                    users[digest].append((id_, source))
        changes: dict[int, dict[str, Any]] = {row.id: {name: getattr(row, name) for name in _IN_ROW} for row in rows}
        for digest, using in users.items():  # One list at a time, since each can take megabytes.
            ran = self._ran(digest, keys)
            for id_, source in using:
                changes[id_][source] = _with_passes(getattr(summaries[id_], source), ran)
        return [
            replace(summaries[row.id], **changes[row.id]) if row.id in summaries else Summary(**changes[row.id])
            for row in rows
        ]

    def _ran(self, digest: str, keys: Collection[str] | None) -> list[str]:
        """Those of the keys that are in a stored list, sorted."""
        if keys is not None and not keys:
            return []
        listed = Tests(passed=b2a_base64(self.store.builds.test_list(digest), newline=False).decode())
        return list(unpacked(listed.passed)) if keys is None else sorted(filter(listed.has_passed, keys))


def _decoded(stored: Any, *, timed: bool) -> Summary:
    """`stored` is a row of `Builds.contents`."""
    summary = decode(Summary, zlib.decompress(stored.summary).decode())
    if not (timed and stored.timings):
        return summary
    timings = decode(_Timings, zlib.decompress(stored.timings).decode())
    timed_tests: dict[str, Any] = {
        source: replace(getattr(summary, source), seconds=seconds) for source, seconds in timings.items()
    }
    return replace(summary, **timed_tests)


def _with_passes(stored: Tests, ran: Sequence[str]) -> Tests:
    """Undoes `contents_of`, which puts into `passed` the runs that failed."""
    failed = set(unpacked(stored.passed))
    return replace(stored, passed="".join(one for one in ran if one not in failed) or NO_TEST)


def unread(row: BuildRow) -> Summary:
    """What is known of a build without downloading anything."""
    return Summary(**{name: getattr(row, name) for name in _IN_ROW})


def contents_of(summary: Summary) -> Contents:
    """Takes a summary apart for storing. Where a source has a list, its `passed` holds the listed runs that failed."""
    lists, digests, timings, slim = dict[str, bytes](), dict[str, str](), _Timings(), dict[str, Any]()
    for source in _SOURCES:
        if not (tests := getattr(summary, source)):
            continue
        failed = {run for test in tests.failed.values() for run in test.runs if not tests.has_passed(run)}
        if tests.passed:
            hashes = a2b_base64(packed([*unpacked(tests.passed), *failed]) if failed else tests.passed)
            digests[source] = sha256(hashes).hexdigest()[:24]
            lists[digests[source]] = hashes
        if tests.seconds and summary.pull is None:
            timings[source] = tests.seconds
        slow = {key: tests.seconds[key] for key in tests.slow}
        slim[source] = replace(tests, passed=packed(failed) if tests.passed else "", seconds=slow)
    return Contents(
        detail=(Detail.TESTS if summary.report_only else Detail.LOG).value,
        edition=summary.rules,
        needs=detail_needed([summary]).value,
        summary=zlib.compress(encode(replace(summary, **slim)).encode()),
        timings=zlib.compress(encode(timings).encode()) if timings else None,
        log_tests=digests.get("log"),
        report_tests=digests.get("report"),
        lists=lists,
        failures=_failure_rows(summary),
    )


def stored_name(test: str | None) -> str | None:
    """A test's name as the table of failures has it. Neither database takes a lone surrogate, nor PostgreSQL a NUL."""
    return test and test.replace("\0", "").encode(errors="replace").decode()


def _failure_rows(summary: Summary) -> list[FailureRow]:
    if summary.green or (summary.cancelled and not summary.tests.failed):
        return []
    fault = None if summary.tests.failed else CONFLICT if summary.merge_conflict else summary.infrastructure
    rows = [FailureRow(stored_name(one.test_name), one.signature, fault) for one in failures_of(summary)]
    in_log = summary.log.failed.values() if summary.report else ()
    return rows + [FailureRow(stored_name(test.name), test.signature, alias=True) for test in in_log if test.signature]
