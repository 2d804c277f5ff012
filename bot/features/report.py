"""Gathers `prbot report` from the memory. It asks Jenkins nothing, and GitHub only whether some issues are open."""

import re
import time
from dataclasses import fields
from functools import cache

from bot.context.services import Services
from bot.features.tracking.citations import open_issues
from bot.features.why.memory import BuildMemory
from bot.model import Repo
from bot.store import Store
from bot.store.verdicts import VerdictRow
from bot.triage.audit import Claim
from bot.triage.hindsight import Hindsight, PastBuild
from bot.triage.identity import CONFLICT, FailureIdentity
from bot.triage.report import FailureTotals, PeriodReport, summarise
from bot.triage.summaries import Summary, failures_of
from bot.triage.verdicts import Verdict

QUOTED = 50  # The first failures get a line of their error.
_COLUMNS = [one.name for one in fields(PastBuild) if one.name != "failures"]
_STATES_AN_ERROR = re.compile(r"error|fail|fatal|exception|panic|timeout|timed out", re.IGNORECASE)
_NAMES_NO_CAUSE = re.compile(  # A shell's command, or the mere news that a step failed.
    r"\++ |.{0,30}(?:script returned|Process completed with) exit code|Build step '|Finished: "
    r"|\S*make\S*: .*\] Error \d"
)


def make_report(services: Services, repo: Repo, seconds: float) -> PeriodReport:
    """Covers the last `seconds`. Older builds still count as evidence."""
    store, end = services.store, time.time()
    past = Hindsight(past_builds(store, repo))
    failed = {(one.job, one.path, one.number, one.started): one for one in past.builds if not one.green}
    posted = store.verdicts.find(repo.id, since=end - seconds)
    claims = [_claim(row, failed.get((row.job, row.path, row.number, row.started))) for row in posted]
    report = summarise(past, claims, end - seconds, end)
    issues = open_issues(services, repo, [one.identity.key for one in report.failures])
    for failure in report.failures if issues else ():
        failure.issue = issues.get(failure.identity.key)
    memory, quoted = BuildMemory(store, repo.id), report.failures[:QUOTED]
    rows = memory.find(id={one.last.id for one in quoted})
    summaries = dict(zip((row.id for row in rows), memory.load(rows), strict=True))
    for failure in quoted:
        failure.error = _error_line(failure, summaries[failure.last.id]) if failure.last.id in summaries else ""
    return report


def past_builds(store: Store, repo: Repo) -> list[PastBuild]:
    builds = {row[0]: PastBuild(*row) for row in store.surveys.builds(repo.id, _COLUMNS)}
    identity = cache(FailureIdentity.of_row)
    for id_, test, signature, fault in store.surveys.failures(repo.id):
        if build := builds.get(id_):  # The server may have noted another between the two reads.
            build.failures += (identity(test, signature, fault),)
    return list(builds.values())


def _claim(row: VerdictRow, build: PastBuild | None) -> Claim:
    failure = FailureIdentity(row.test, row.signature, row.machine)
    return Claim(Verdict(row.verdict), row.tentative, failure, build, row.known_number, row.known_base)


def _error_line(failure: FailureTotals, build: Summary) -> str:
    if failure.identity.machine == CONFLICT:
        return ""
    test = next((one.test for one in failures_of(build) if FailureIdentity.of(one) == failure.identity), None)
    lines = [line.strip() for line in ((test and test.message) or build.excerpt).splitlines() if line.strip()]
    lines = [line for line in lines if not _NAMES_NO_CAUSE.match(line)] or lines
    first = next((index for index, line in enumerate(lines) if _STATES_AN_ERROR.search(line)), 0)
    return " ".join(lines[first : first + (2 if lines and lines[first].endswith(":") else 1)])
