"""The report as one HTML file. The template escapes every value, and the page may load and run nothing."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.cli.common import printable
from bot.cli.reporting import words
from bot.features.report import QUOTED
from bot.replies.builds import Link
from bot.replies.why_words import VERDICTS
from bot.triage.audit import Standing
from bot.triage.report import FailureTotals, PeriodReport

UNFOLDED = 10  # Failures. The others are one click away.


@dataclass(frozen=True)
class Segment:
    """One part of a stacked bar, in percent of the chart's scale."""

    kind: str
    start: float
    size: float


def as_page(report: PeriodReport, repo: str, link: Link) -> str:
    def history(failure: FailureTotals) -> list[float]:
        """The height of each step of the period, in percent of the failure's worst."""
        counts = Counter(report.place_of(build.started) for build in failure.builds)
        places = range(report.place_of(report.start + 1), len(report.timeline))
        return [round(100 * counts[place] / max(counts.values()), 1) for place in places]

    environment = Environment(
        loader=PackageLoader("bot.cli.reporting", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"hours": words.hours, "share": words.share, "count": "{:,}".format, "text": printable}
    return environment.get_template("page.html").render(
        report=report,
        repo=repo,
        words=words,
        verdict_words=VERDICTS,
        link=link,
        stack=_stack,
        wastes=lambda totals: [(waste.name, totals.wasted[waste]) for waste in words.WASTES],
        history=history,
        standings=list(Standing),
        unfolded=UNFOLDED,
        quoted=QUOTED,
    )


def _stack(parts: Iterable[tuple[str, float]], scale: float) -> list[Segment]:
    segments, start = [], 0.0
    for kind, value in parts:
        if value > 0:
            segments.append(Segment(kind.lower(), round(start, 2), round(size := 100 * value / scale, 2)))
            start += size
    return segments
