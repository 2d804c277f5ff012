"""The report as text, for a terminal of 80 columns."""

import textwrap
from collections.abc import Iterator, Sequence

import click
from rich.cells import cell_len, set_cell_size

from bot.cli.common import printable
from bot.cli.reporting import words
from bot.replies.why_tests import plural
from bot.replies.why_words import VERDICTS
from bot.triage.audit import Standing
from bot.triage.hindsight import Waste
from bot.triage.report import FailureTotals, PeriodReport

WIDTH = 80
FAILURES = 10
JOBS = 15
_BARS = "▁▂▃▄▅▆▇█"


def as_text(report: PeriodReport, repo: str) -> str:
    title = [_heading(_fit(repo, WIDTH)) + (": " if len(repo) < 30 else "\n") + words.period(report)]
    if not report.totals.builds:
        return "\n".join([*title, "", words.NO_BUILDS])
    sections = (title, _summary(report), _failures(report), _jobs(report), _verdicts(report))
    return "\n\n".join("\n".join(line.rstrip() for line in section) for section in sections)


def _summary(report: PeriodReport) -> Iterator[str]:
    totals, (direction, comparison) = report.totals, words.trend(report)
    yield from _wrapped(
        f"{plural(totals.builds, 'build')} took {words.hours(totals.hours)} hours. {totals.failed:,} failed, and "
        f"{words.hours(totals.wasted_hours)} hours were wasted. {words.unread(report)}"
    )
    yield from _wrapped(f"{direction}: {comparison}" if direction else comparison)
    if totals.wasted_hours and sum(bool(one.builds) for one in report.timeline) > 2:
        wasted = [one.wasted_hours for one in report.timeline]
        bars = "".join(_BARS[round(one / max(wasted) * (len(_BARS) - 1))] if one else "·" for one in wasted)
        since = words.day(report.end - len(wasted) * report.step)
        yield f"Wasted each {words.each(report.step)} since {since}: {bars} peak {words.hours(max(wasted))} h"


def _failures(report: PeriodReport) -> Iterator[str]:
    yield _heading("Failures that hit the most pull requests")
    if not report.failures:
        yield "None."
        return
    yield _dim(f"{'PRs':>5} {'before' if report.before else '':>6} {'builds':>6}  failure")
    for failure in report.failures[:FAILURES]:
        yield from _failure(failure, compared=report.before is not None)
    if (more := len(report.failures) - FAILURES) > 0:
        yield _dim(f"{'':21}and {more:,} more, which --json lists")


def _failure(failure: FailureTotals, *, compared: bool) -> Iterator[str]:
    before = len(failure.pulls_before) if compared else ""
    numbers = f"{len(failure.pulls):>5} {before:>6} {len(failure.builds):>6}  "
    indent, room = " " * len(numbers), WIDTH - len(numbers)
    yield numbers + click.style(_fit(words.name(failure), room, keep_end=bool(failure.identity.test)), bold=True)
    facts = f", last {words.day(failure.last.started)}" + (f", #{failure.issue}" if failure.issue else "")
    lead = f"{VERDICTS[failure.verdict]}, in "
    yield indent + lead + _fit(printable(failure.job), room - len(lead + facts)) + facts
    if error := words.error(failure):
        yield indent + _dim(_fit(error, room))


def _jobs(report: PeriodReport) -> Iterator[str]:
    def row(name: str, cells: Sequence[str]) -> str:
        widths = (7, 6, 7, 7, 7, 8, 6, 8)
        numbers = "".join(f" {cell:>{width}}" for cell, width in zip(cells, widths, strict=True))
        room = WIDTH - len(numbers)
        return (f"{_fit(name, WIDTH)}\n{'':{room}}" if cell_len(name) > room else set_cell_size(name, room)) + numbers

    yield _heading("Where the hours went")
    yield _dim(f"{'':47}{' hours wasted on ':─^33}")
    yield _dim(row("job", ("builds", "failed", "hours", "wasted", "flakes", "machines", "base", "replaced")))
    for job, totals in [*list(report.jobs.items())[:JOBS], *[("all jobs", report.totals)] * (len(report.jobs) > 1)]:
        if totals is report.totals and len(report.jobs) > JOBS:
            yield _dim(f"and {len(report.jobs) - JOBS:,} more, which --json lists")
        spent = (totals.hours, totals.wasted_hours, *(totals.wasted[waste] for waste in Waste))
        yield row(printable(job), (f"{totals.builds:,}", words.share(totals.failed_share), *map(words.hours, spent)))


def _verdicts(report: PeriodReport) -> Iterator[str]:
    yield _heading("The bot's verdicts, checked against later builds")
    if not report.verdicts:
        yield words.NO_VERDICTS
        return
    yield _dim(f"{'verdict':16}{'given':>8}{'confirmed':>14}{'contradicted':>14}{'cannot tell':>14}")
    for verdict, counts in report.verdicts.items():
        yield f"{VERDICTS[verdict]:16}{counts.total():>8,}" + "".join(f"{counts[one]:>14,}" for one in Standing)


def _fit(text: str, room: int, *, keep_end: bool = False) -> str:
    """Cuts a line to that many columns. A test's name says most at its end."""
    if cell_len(text) <= room:
        return text
    return "…" + set_cell_size(text[::-1], room - 1)[::-1] if keep_end else set_cell_size(text, room - 1) + "…"


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, WIDTH)


def _heading(text: str) -> str:
    return click.style(text, bold=True)


def _dim(text: str) -> str:
    return click.style(text, dim=True)
