"""Chooses the failures of a pull request that `track` may give an issue."""

from dataclasses import dataclass, replace

from bot.triage.explanation import Explanation, JobFindings
from bot.triage.identity import FailureIdentity
from bot.triage.verdicts import FailureFinding, Verdict

MOST_ISSUES = 3  # For one commit of a pull request.

# The verdicts that are not the change's own. The best proven come first, since only a few get an issue.
_ORDER = (Verdict.BROKEN, Verdict.FLAKY, Verdict.INFRASTRUCTURE, Verdict.UNKNOWN)


@dataclass(frozen=True)
class Trackable:
    identity: FailureIdentity
    jobs: list[JobFindings]  # Those that have it, each with this finding alone.

    @property
    def finding(self) -> FailureFinding:
        return self.jobs[0].findings[0]


@dataclass(frozen=True)
class Occurrence:
    """A failed build that had a tracked failure."""

    job: str
    path: str
    number: int
    started: float
    pull: int | None  # None for a build of a base branch.


def trackable(explanation: Explanation) -> list[Trackable]:
    """One for each failure, however many jobs have it. A flake counts also after a rerun has passed."""
    found = [
        (job, finding)
        for job in explanation.jobs
        for finding in job.findings
        if not job.outdated and finding.verdict in _ORDER
    ]
    jobs: dict[FailureIdentity, list[JobFindings]] = {}
    for job, finding in sorted(found, key=lambda pair: _ORDER.index(pair[1].verdict)):
        jobs.setdefault(FailureIdentity.of(finding.failure), []).append(replace(job, findings=[finding]))
    return [Trackable(identity, sharing) for identity, sharing in jobs.items() if identity.recognisable]
