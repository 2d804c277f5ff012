"""Records the verdicts that a comment holds, so that the report can check them and a mended base can be announced."""

import time

from bot.context.services import Services
from bot.model import Thread
from bot.state.mending import Waiting, wait_for_base
from bot.store import Write
from bot.store.verdicts import VerdictRow
from bot.triage.explanation import Explanation, JobFindings
from bot.triage.identity import FailureIdentity
from bot.triage.mending import breakages
from bot.triage.verdicts import FailureFinding


def record(services: Services, thread: Thread, explanation: Explanation) -> list[Write]:
    """The writes that record an explanation's verdicts. Stage them together with the comment that posts it."""
    rows = [_row(thread, job, finding) for job in explanation.jobs for finding in job.findings]
    if not rows or services.dry_run:
        return []
    writes, revision = [services.store.verdicts.add(thread.repo.id, rows)], explanation.revision
    if broken := breakages(explanation.jobs, told=True):
        waiting = Waiting(thread, revision.commit, revision.branch or "", time.time(), broken)
        writes.append(wait_for_base(services.store, waiting))
    return writes


def _row(thread: Thread, job: JobFindings, finding: FailureFinding) -> VerdictRow:
    build, identity, newest = finding.failure.build, FailureIdentity.of(finding.failure), job.status
    return VerdictRow(
        pull=thread.number,
        job=newest.job,
        path=build.path,
        number=build.number,
        started=build.started,
        failure=identity.key,
        test=identity.test,
        signature=identity.signature,
        machine=identity.machine,
        verdict=finding.verdict.value,
        tentative=finding.tentative,
        known_number=max(build.number, (newest.number or 0) - newest.live),
        known_base=max((one.started for one in job.base), default=0),
    )
