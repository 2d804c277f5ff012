"""The phrases and numbers that the terminal and the page share."""

from datetime import UTC, datetime

from bot.cli.common import printable
from bot.model import DAY, HOUR
from bot.replies.why_tests import plural
from bot.replies.why_words import FAULTS
from bot.triage.hindsight import Waste
from bot.triage.identity import CONFLICT
from bot.triage.report import FailureTotals, PeriodReport

WASTES = {
    Waste.FLAKES: "flakes",
    Waste.MACHINES: "machines' faults",
    Waste.BROKEN_BASE: "a broken base",
    Waste.REPLACED: "replaced commits",
}
NO_BUILDS = "No build started in this period. Try a longer one with --since."
NO_VERDICTS = "The bot posted no verdict in this period."
NOTICEABLE = 0.02  # A smaller change in the share of wasted hours is no trend.
FEW_BUILDS = 30  # With fewer in either period, a change is not called a trend.


def span(seconds: float) -> str:
    return plural(round(seconds / DAY), "day") if round(seconds) % DAY == 0 else plural(round(seconds / HOUR), "hour")


def each(step: float) -> str:
    return span(step).removeprefix("1 ")


def period(report: PeriodReport) -> str:
    return f"the last {each(report.end - report.start)}, to {moment(report.end)}"


def moment(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).strftime("%Y-%m-%d %H:%M UTC")


def day(at: float, step: float = DAY) -> str:
    when = datetime.fromtimestamp(at, UTC)
    return f"{when.day} {when:%b}" + (f" {when:%H:%M}" if step < DAY else "")


def hours(value: float) -> str:
    return f"{value:,.1f}" if 0 < value < 10 else f"{value:,.0f}"


def share(value: float) -> str:
    return "<1%" if 0 < value < 0.005 else f"{value:.0%}"


def trend(report: PeriodReport) -> tuple[str, str]:
    """A word for the direction, which may be empty, and the sentence that backs it."""
    now, before, earlier = report.totals, report.before, f"the {each(report.end - report.start)} before"
    if not (before and before.builds):
        return "", f"I remember too little of {earlier} to compare with."
    change = now.wasted_share - before.wasted_share
    word = "About the same" if abs(change) < NOTICEABLE else "Better" if change < 0 else "Worse"
    said = (
        f"{share(now.wasted_share)} of build hours were wasted, against {share(before.wasted_share)} in {earlier}. "
        f"{share(now.failed_share)} of builds failed, against {share(before.failed_share)}."
    )
    return word if min(now.builds, before.builds) >= FEW_BUILDS else "", said


def name(failure: FailureTotals) -> str:
    identity = failure.identity
    if identity.machine:
        return "merge conflicts" if identity.machine == CONFLICT else FAULTS[identity.machine].phrase
    if identity.test:
        return printable(identity.test)
    return printable(failure.error) or "an error outside any test" if identity.signature else "no error to recognise"


def error(failure: FailureTotals) -> str:
    """Empty where the name is the error, and where the row stands for many different ones."""
    return printable(failure.error) if failure.identity.test else ""


def unread(report: PeriodReport) -> str:
    count = plural(report.unread, "failed build")
    return f"I could not read {count}. They are in the totals, but in no failure and no waste." * bool(report.unread)
