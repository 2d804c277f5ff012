"""Everything that `why` has found out about a pull request, and the conclusion for each failed build."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from bot.ci import BuildStatus, Outdated, Revision
from bot.ci.checks import CommitCheck
from bot.triage.identity import FailureIdentity
from bot.triage.summaries import Summary
from bot.triage.trends import Slower
from bot.triage.verdicts import FailureFinding, Reason, Verdict


class Conclusion(Enum):
    """What a failed build means for the author. Of its findings' conclusions, the first in this list is the build's."""

    CONFLICT = auto()
    THIS_CHANGE = auto()
    PROBABLY_THIS_CHANGE = auto()
    THIS_CHANGE_OR_OUTSIDE = auto()  # Something outside the repository may have broken the base since it passed.
    UNCLEAR = auto()
    BASE_UNTRIED = auto()  # Only a build of the base can tell whose failure it is.
    BASE_BROKEN = auto()
    BASE_FIXED_REBASE = auto()  # The job builds the branch alone, so a rerun would not get the fix.
    WORTH_A_RERUN = auto()  # Nothing is proven, but the build was stopped, or this commit has passed before.
    MACHINE_AFTER_FAILURE = auto()  # The machine failed in a rerun, so the failure before it still stands.
    FLAKY_HERE = auto()
    PROBABLY_MACHINE = auto()
    BASE_FIXED_RERUN = auto()
    FLAKY = auto()
    MACHINE = auto()
    OUTDATED = auto()
    RERUN_PASSED = auto()


class Doubt(Enum):
    """A sign that a build whose findings would clear the change also failed for a reason that has no verdict."""

    TOO_MANY_TESTS = auto()
    REPORT_UNREAD = auto()
    MORE_TESTS_IN_LOG = auto()
    OTHER_STAGE = auto()
    OTHER_ERROR = auto()
    OTHER_BUILD_FAILED = auto()
    INTERRUPTED = auto()
    WORSE_RESULT = auto()


@dataclass(frozen=True)
class JobFindings:
    """What there is to say of one job. A job that was run with several sets of arguments has one for each."""

    status: BuildStatus  # Its newest build, which may be a later one than `build`.
    build: Summary | None = None  # The failed build that the findings are about.
    findings: Sequence[FailureFinding] = ()
    base: Sequence[Summary] = ()  # The base branch's builds, newest first.
    slower: Sequence[Slower] = ()
    outdated: Outdated | None = None  # Set if `build` counts for nothing.
    rerun_passed: bool = False  # A later build of the same commit has passed.
    cancelled: bool = False  # Somebody stopped its newest build before anything had failed.
    failed_so_far: Sequence[str] = ()  # Some of the tests that have failed in its running build.

    @property
    def failing(self) -> bool:
        """Whether it has a failure that counts."""
        return bool(self.findings) and not self.outdated and not self.rerun_passed

    @property
    def conclusion(self) -> Conclusion:
        if not self.failing:
            return Conclusion.OUTDATED if self.outdated else Conclusion.RERUN_PASSED
        found = [*map(conclusion_of, self.findings), *([Conclusion.UNCLEAR] if self.doubt else [])]
        return min(found, key=lambda conclusion: conclusion.value)

    @property
    def doubt(self) -> Doubt | None:
        if not (build := self.build):
            return None
        if build.tests.unlisted:
            return Doubt.TOO_MANY_TESTS
        if not self.failing or any(one.verdict in (Verdict.NEW, Verdict.UNKNOWN) for one in self.findings):
            return None
        alike, only_tests = self._builds_alike, all(one.failure.test for one in self.findings)
        signs = {
            Doubt.REPORT_UNREAD: build.report_unread and not build.log.failed,
            Doubt.MORE_TESTS_IN_LOG: len(build.log.failed) > len(build.tests.failed) > 0,
            Doubt.OTHER_STAGE: self.stray_stages,
            Doubt.OTHER_ERROR: alike and only_tests and set(build.errors).difference(*(one.errors for one in alike)),
            Doubt.OTHER_BUILD_FAILED: build.downstream,
            Doubt.INTERRUPTED: only_tests and build.interrupted and not any(one.interrupted for one in alike),
            Doubt.WORSE_RESULT: build.result == "FAILURE" and alike and alike[0].result == "UNSTABLE",
        }
        return next((doubt for doubt, seen in signs.items() if seen), None)

    @property
    def stray_stages(self) -> list[str]:
        """The stages that failed here, and in none of the builds that have the same failures."""
        known = {stage for one in self._builds_alike for stage in one.stages}
        return [stage for stage in self.build.stages if stage not in known] if self.build and known else []

    @property
    def _builds_alike(self) -> list[Summary]:
        return [one for finding in self.findings for one in finding.failed if one is not self.build]


@dataclass(frozen=True)
class Explanation:
    revision: Revision
    jobs: Sequence[JobFindings]
    checks: Sequence[CommitCheck] | None = ()  # Other services' failed or unfinished checks. None if unreadable.
    gaps: int = 0  # How many builds could not be read.
    all_jobs: bool = True  # False if the question named only some.
    issues: Mapping[str, int] = field(default_factory=dict)  # The open issues, by `FailureIdentity.key`.

    def issue_of(self, finding: FailureFinding) -> int | None:
        return self.issues.get(FailureIdentity.of(finding.failure).key)

    @property
    def alarming(self) -> list[Summary]:
        """The failed builds that are worth a comment which nobody asked for."""
        return [
            job.build
            for job in self.jobs
            if job.build and job.failing and (job.build.timed_out or job.findings[0].reason is not Reason.ABORTED)
        ]


def conclusion_of(finding: FailureFinding) -> Conclusion:
    build = finding.failure.build
    if finding.reason is Reason.BASE_FIXED:
        return Conclusion.BASE_FIXED_RERUN if build.merged else Conclusion.BASE_FIXED_REBASE
    if finding.reason in (Reason.ABORTED, Reason.PASSED_ON_HEAD) and not build.timed_out:
        return Conclusion.WORTH_A_RERUN
    if finding.reason is Reason.BASE_UNTRIED:
        return Conclusion.BASE_UNTRIED
    if finding.reason is Reason.SPREADING:
        return Conclusion.THIS_CHANGE_OR_OUTSIDE
    if finding.persists:
        return Conclusion.UNCLEAR
    if finding.unresolved:
        return Conclusion.MACHINE_AFTER_FAILURE
    if finding.reason is Reason.FLIPPED_HERE and not (finding.on_base and finding.on_base.failures):
        return Conclusion.FLAKY_HERE
    return {
        Verdict.CONFLICT: Conclusion.CONFLICT,
        Verdict.NEW: Conclusion.PROBABLY_THIS_CHANGE if finding.tentative else Conclusion.THIS_CHANGE,
        Verdict.UNKNOWN: Conclusion.UNCLEAR,
        Verdict.BROKEN: Conclusion.BASE_BROKEN,
        Verdict.FLAKY: Conclusion.FLAKY,
        Verdict.INFRASTRUCTURE: Conclusion.PROBABLY_MACHINE if finding.tentative else Conclusion.MACHINE,
    }[finding.verdict]
