"""Reads one finished build's records, and reduces them to a summary of bounded size."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from bot.ci.records import ChildLink, Records, TooLarge
from bot.model import MINUTE, Refused, Unavailable, masked
from bot.network import reread
from bot.triage import Reading, read_log
from bot.triage.children import placed, with_children
from bot.triage.faults import SEEN_BY_JENKINS
from bot.triage.reports import MESSAGES, printable, tests_in_log, tests_in_report
from bot.triage.summaries import EDITION, Detail, Summary, Tests
from bot.triage.tools.servers import SCRIPT_FAILED

STAGES = 10
CHILDREN = 20  # Downstream builds that are read for one build, at all depths together.

_TAIL_BYTES = 1 << 14
_FINISHED = re.compile(rb"Finished: [A-Z_]+\s*\Z")
_TIMED_OUT = re.compile(rb"Timeout has been exceeded|Build timed out")
_CANCELLED = re.compile(rb"Aborted by ")
_LINE_BYTES = 400
# Jenkins' lines on a build that it has started for this one, and on a matrix configuration that has passed.
_CHILD_STARTED = re.compile(rb"Starting building: ([^\n]{1,300}?) #(\d{1,9})\b[^\n]{0,60}\n")
_CONFIGURATION_PASSED = re.compile(rb"(?m)^([^\n]{1,300}) completed with result SUCCESS")


class LogGone(Exception):
    """Jenkins has discarded the build."""


@dataclass
class BuildReader:
    """Reads one build, and the builds that it started."""

    secrets: Sequence[str]
    detail: Detail
    folders: Sequence[str]  # Where the downstream builds that may be read lie.
    final: bool = True  # False once Jenkins has failed to send a report, or a log was still being written.
    _children_left: int = CHILDREN

    def summarise(self, records: Records, summary: Summary, seconds: float) -> Summary:
        """Fills in an unread summary of a build that took this many seconds."""
        summary = self._with_report(records, replace(summary, read=True, rules=EDITION))
        if summary.green and summary.report and self.detail is Detail.TESTS:
            return replace(summary, report_only=True)
        stages = records.failed_stages() if summary.red else {}
        summary = replace(summary, stages=tuple(printable(self._hide(name)) for name in islice(stages, STAGES)))
        try:
            reading, log = reread(lambda: _read_log(records, tests_only=summary.green))
        except TooLarge:
            return replace(summary, too_large=True)
        if not log.size and not summary.report and not records.exists():
            raise LogGone
        self.final &= bool(_FINISHED.search(log.tail)) or time.time() > summary.started + seconds + MINUTE
        summary = self._with_log(summary, reading, log, script_failed=any(map(SCRIPT_FAILED.match, stages.values())))
        named = list(log.children) if summary.green else [(one.name, one.number) for one in reading.downstream]
        return self._with_children(records, summary, named) if named else summary

    def _with_report(self, records: Records, summary: Summary) -> Summary:
        """A report that cannot be read is left out, since the log may be enough."""

        def read() -> tuple[Tests | None, int]:
            with closing(records.tests()) as results:
                return tests_in_report(results, self._hide)

        try:
            report, size = reread(read)
        except (TooLarge, Refused, Unavailable) as error:
            self.final &= not isinstance(error, Unavailable)
            return replace(summary, report_unread=True)
        return replace(summary, report=report, size=size)

    def _with_log(self, summary: Summary, reading: Reading, log: "_LogNotes", *, script_failed: bool) -> Summary:
        # A script can print what Jenkins would, but it cannot make Jenkins record that no script failed.
        forged = script_failed and reading.infrastructure in SEEN_BY_JENKINS
        timed_out = bool(_TIMED_OUT.search(log.tail))
        cancelled = summary.result == "ABORTED" and not timed_out and bool(_CANCELLED.search(log.tail))
        return replace(
            summary,
            log=tests_in_log(reading, self._hide),
            signature=reading.signature,
            excerpt="" if summary.green else self._hide(reading.text),
            infrastructure=None if forged or summary.result not in ("FAILURE", "ABORTED") else reading.infrastructure,
            machine_suspected=bool(reading.machine_suspected or reading.infrastructure),
            has_error=reading.has_error,
            downstream=bool(reading.downstream),
            merge_conflict=reading.merge_conflict and not (summary.report or script_failed),
            timed_out=timed_out,
            interrupted=reading.interrupted and not cancelled,
            running_test=printable(self._hide(reading.running_test))
            if reading.running_test and not cancelled
            else None,
            cancelled=cancelled,
            errors=reading.errors[:MESSAGES],
            size=summary.size + log.size,
        )

    def _with_children(self, records: Records, parent: Summary, named: list[tuple[str, int | None]]) -> Summary:
        children: list[Summary] = []
        links = []
        for name, number in named[:CHILDREN]:
            self._children_left -= 1
            link, child = records.locate_child(self._hide(name), number), None
            if self._children_left >= 0 and not parent.cancelled:
                child = records.open_child(link, self.folders)
                if not child and number and (path := records.path_of(name, self.folders)) and path != link.path:
                    link = ChildLink(path, number)
                    child = records.open_child(link, self.folders)
            if link not in links:
                links.append(link)
                if child and (child.result == "SUCCESS") is parent.green:
                    blank = Summary(link.path, link.number, child.started, child.result)
                    with suppress(LogGone):
                        children.append(placed(self.summarise(child.records, blank, child.seconds), link, parent.path))
        return with_children(parent, children, links)

    def _hide(self, text: str) -> str:
        return masked(text, self.secrets)


@dataclass
class _LogNotes:
    """What is noted of a log as its chunks pass through to the log reader."""

    size: int = 0
    tail: bytearray = field(default_factory=bytearray)
    children: dict[tuple[str, int | None], None] = field(default_factory=dict)  # Names and numbers, in order.

    def watch(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            if len(self.children) < CHILDREN:
                self._note_children(bytes(self.tail[-_LINE_BYTES:]) + chunk)
            self.size += len(chunk)
            self.tail += chunk[-_TAIL_BYTES:]
            del self.tail[:-_TAIL_BYTES]
            yield chunk

    def _note_children(self, text: bytes) -> None:
        for name, number in _CHILD_STARTED.findall(text):
            self.children[name.decode(errors="replace"), int(number)] = None
        if b" completed with result SUCCESS" in text:
            for name in _CONFIGURATION_PASSED.findall(text):
                self.children[name.decode(errors="replace"), None] = None


def _read_log(records: Records, *, tests_only: bool) -> tuple[Reading, _LogNotes]:
    notes = _LogNotes()
    with closing(records.log()) as chunks:
        return read_log(notes.watch(chunks), tests_only=tests_only), notes
