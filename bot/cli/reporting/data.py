"""The report as the values of `--json`."""

from bot.github.values import timestamp
from bot.replies.why_words import VERDICTS
from bot.triage.audit import Standing
from bot.triage.report import PeriodReport


def as_data(report: PeriodReport) -> dict[str, list[dict[str, object]]]:
    return {
        "jobs": [
            {
                "job": job,
                "builds": totals.builds,
                "failed": totals.failed,
                "hours": round(totals.hours, 4),
                "wasted_hours": round(totals.wasted_hours, 4),
            }
            for job, totals in report.jobs.items()
        ],
        "failures": [
            {
                "job": failure.job,
                "test": failure.identity.test,
                "verdict": VERDICTS[failure.verdict],
                "pulls": len(failure.pulls),
                "builds": len(failure.builds),
                "last": timestamp(failure.last.started),
                "issue": failure.issue,
            }
            for failure in report.failures
        ],
        "verdicts": [
            {
                "verdict": VERDICTS[verdict],
                "given": standings.total(),
                "confirmed": standings[Standing.CONFIRMED],
                "contradicted": standings[Standing.CONTRADICTED],
                "cannot_tell": standings[Standing.CANNOT_TELL],
            }
            for verdict, standings in report.verdicts.items()
        ],
    }
