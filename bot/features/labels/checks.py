"""Follows other services' checks for the status label, on little quota. No I/O happens here.

Twenty jobs send forty webhooks, and few of them can change the label. So each is noted, and GitHub is read only when
the notes, together with the last read, leave the result in doubt.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from bot.ci.checks import CheckReport, CheckState, CommitCheck, overall
from bot.model import MINUTE
from bot.state.labels import ChecksRead, ReportedChecks

SET_OFF_WITHIN = MINUTE  # A check that begins this soon after a change of label may have been set off by it.
CLOCK_ERROR = 2  # Seconds. GitHub's times are whole ones.


def note(known: ReportedChecks, report: CheckReport, now: float) -> ReportedChecks:
    """Adds a webhook's report, unless a later one about that check has overtaken it."""
    key = f"{report.check.suite}:{report.check.name.casefold()}"
    _, old = known.reports.get(key, (0, report))
    if (report.id, report.check.state.finished) >= (old.id, old.check.state.finished):
        known.count, known.at = known.count + 1, now
        known.reports[key] = known.count, report
    return known


def certain(
    builds: CheckState, read: ChecksRead, news: Sequence[CommitCheck], *, some_ignored: bool
) -> CheckState | None:
    """The state of all CI, or None if GitHub must be read. `news` is what webhooks have said since `read`.

    A pass is never certain, since a workflow can begin, or wait for approval, without any webhook.
    """
    if builds is CheckState.FAILED:
        return builds
    known = {check.name for check in read.checks}
    reported = {check.name for check in news if check.name}
    if failed := {check.name for check in read.checks if check.state is CheckState.FAILED}:
        # A check that is new may belong to a run which replaces the failed one.
        still_failed = failed - reported and reported <= known
        return CheckState.FAILED if still_failed else None
    if any(check.state is CheckState.FAILED for check in news):
        return None
    if builds is CheckState.PENDING or _surely_unfinished(read, news, some_ignored=some_ignored):
        return CheckState.PENDING
    return None


def _surely_unfinished(read: ChecksRead, news: Sequence[CommitCheck], *, some_ignored: bool) -> bool:
    """Whether some check that counts for the label has yet to finish."""
    was_unfinished = [check for check in read.checks if not check.state.finished]
    reported = {check.name for check in news if check.name}
    if any(not check.whole_workflow and check.name not in reported for check in was_unfinished):
        return True

    def surely_counts(check: CommitCheck) -> bool:
        """A repeat may have been set off by a label, and a webhook does not name the workflow that a glob may match."""
        in_doubt = check.name in read.results or some_ignored
        return not in_doubt or any(old.name == check.name for old in was_unfinished)

    return any(not check.state.finished and surely_counts(check) for check in news)


def after_reading(
    before: ChecksRead, checks: Sequence[CommitCheck], reports: int, relabelled: Sequence[float]
) -> ChecksRead:
    """What to remember of a read. A check that a change of the status label set off again keeps its last result.

    Otherwise a workflow that runs on `labeled` would make CI unfinished, which changes the label, and so on for ever.
    A re-run that a person asks for is the same run as before, and so counts as unfinished.
    """

    def run_of(check: CommitCheck, name: str) -> str:
        return f"{check.suite}:{check.began}:{name}"

    def state(check: CommitCheck) -> CheckState:
        set_off = any(-CLOCK_ERROR <= check.began - at <= SET_OFF_WITHIN for at in relabelled)
        if check.state.finished or not set_off or run_of(check, check.name) in before.ended:
            return check.state
        return before.results.get(check.name, check.state)

    by_name = defaultdict(list)
    for check in checks:
        for name in {check.name, check.workflow} - {""}:
            by_name[name].append(check)
    results, ended = dict(before.results), set()
    for name, alike in by_name.items():
        runs = {run_of(check, name) for check in alike}
        if finished := all(check.state.finished for check in alike):
            results[name] = overall(check.state for check in alike)
        ended |= runs if finished else runs.intersection(before.ended)
    return ChecksRead([replace(check, state=state(check), url="") for check in checks], reports, results, sorted(ended))


def between_jobs(read: ChecksRead) -> bool:
    """Whether a workflow was under way with no unfinished job. Its next step may come with no webhook."""
    return any(check.whole_workflow and check.state is CheckState.PENDING for check in read.checks)
