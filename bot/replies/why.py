"""The answer to `why`. Each paragraph gives a conclusion and the next step, and the evidence is folded below."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bot.ci import FAILURES, Outdated, State
from bot.ci.checks import CheckState
from bot.comments import Verb
from bot.config import CI
from bot.replies import builds, why_evidence
from bot.replies.builds import Link
from bot.replies.checks import list_other_checks
from bot.replies.text import as_name, as_text, command, duration
from bot.replies.why_advice import RERUN_MAY_CLEAR, advice, rerun_command, shared_rerun
from bot.replies.why_evidence import by_verdict, job_title
from bot.replies.why_tests import already_failed, first_few, named_tests, plural
from bot.replies.why_words import VERDICTS
from bot.triage.explanation import Conclusion, Doubt, Explanation, JobFindings, conclusion_of
from bot.triage.verdicts import FailureFinding, Verdict

LINES = 5  # In one paragraph. With more, each verdict gets a single line.
JOBS_NAMED = 4
SLOWER = 5
NOTHING_BUILT = "No job has built this pull request, so there is nothing to explain."
# Each of these may stand on the commit as a red status.
_NO_RESULT = (State.UNKNOWN, State.NOT_STARTED, State.SKIPPED, State.CANCELLED)

_DOUBTS = {
    Doubt.TOO_MANY_TESTS: "I did not look at {unlisted}.",
    Doubt.REPORT_UNREAD: "I could not read the test report, so a test may have failed too.",
    Doubt.MORE_TESTS_IN_LOG: "The log shows more failed tests than the test report does.",
    Doubt.OTHER_STAGE: "Unlike the other builds with this failure, this one failed in {stages}.",
    Doubt.OTHER_ERROR: "The log also shows an error that the other builds with this failure do not.",
    Doubt.OTHER_BUILD_FAILED: "A build that this one started has failed too.",
    Doubt.INTERRUPTED: "A timeout, a kill or a crash also cut this build short.",
    Doubt.WORSE_RESULT: "Elsewhere it only made the build unstable, so something else failed here too.",
}


def reply(
    explanation: Explanation, handle: str, ci: CI, link: Link, *, logs: bool, unasked: bool = False, folded: bool = True
) -> str:
    """`logs` says whether log text may be posted. Without `folded` there is no HTML, for a terminal."""
    writer = _ReplyWriter(explanation, handle, ci, link, logs, unasked)
    explained = sorted((job for job in explanation.jobs if job.findings), key=lambda job: job.conclusion.value)
    again = "" if unasked else f" Comment {command(handle, Verb.WHY)} to let me try again."
    gaps = f"I could not read {plural(explanation.gaps, 'build')}, so I may have missed something.{again}"
    failing = writer.paragraphs([job for job in explained if job.failing])
    past = writer.paragraphs([job for job in explained if not job.failing])
    parts = [
        writer.all_clear(),
        *failing,
        writer.failing_while_running(),
        writer.cancelled(),
        writer.other_checks(),
        *([] if failing else past),  # Beside failures that count, these are folded with the evidence.
        writer.other_jobs(),
        writer.slower(),
        gaps if explanation.gaps else "",
        why_evidence.section(explained, writer.base, link, logs=logs, folded=folded, preface=past if failing else ()),
        "<sub>I keep this comment up to date as builds end.</sub>" if unasked else "",
    ]
    return "\n\n".join(filter(None, parts))


@dataclass(frozen=True)
class _ReplyWriter:
    """Each public method returns one part of the reply, which is empty if there is nothing to say."""

    explanation: Explanation
    handle: str
    ci: CI
    link: Link
    logs: bool
    unasked: bool

    @property
    def base(self) -> str:
        return as_text(self.explanation.revision.branch or "")

    def all_clear(self) -> str:
        """Says that nothing fails, only if that is known of everything on the head commit."""
        jobs, checks = self.explanation.jobs, self.explanation.checks
        if not jobs:
            return NOTHING_BUILT
        troubled = any(self._is_red(job) or job.status.state in _NO_RESULT for job in jobs)
        if troubled or checks is None or any(check.state is CheckState.FAILED for check in checks):
            return ""
        settled = not checks and all(job.status.state is State.PASSED and self._counts(job) for job in jobs)
        which = "No job" if self.explanation.all_jobs else "None of the jobs that you named"
        return f"{which} is failing{'' if settled else ' so far'}."

    def paragraphs(self, jobs: Sequence[JobFindings]) -> list[str]:
        """One for each conclusion. If several only need a rerun, they share the last one."""
        groups: dict[tuple[Conclusion, bool], list[JobFindings]] = {}
        for job in jobs:
            groups.setdefault((job.conclusion, job.status.live), []).append(job)
        to_rerun = [conclusion for conclusion, live in groups if conclusion in RERUN_MAY_CLEAR and not live]
        shared = {conclusion: groups.pop((conclusion, False)) for conclusion in to_rerun if len(to_rerun) > 1}
        parts = [self._paragraph(self._advice(key[0], group, key[1]), group) for key, group in groups.items()]
        if together := [job for group in shared.values() for job in group]:
            rerun = rerun_command(self.handle, self.explanation, together)
            lines = [line for group in shared.values() for line in self._findings(group, RERUN_MAY_CLEAR)]
            parts.append("\n".join([shared_rerun(shared, rerun, self._who_reruns(together)), *lines]))
        return parts

    def failing_while_running(self) -> str:
        lines = [
            f"- {self._job_link(job, job.status.number)}: "
            + already_failed(job.failed_so_far, job.status.failed_tests, logs=self.logs)
            for job in self.explanation.jobs
            if self._fails_while_running(job)
        ]
        lead = "**Tests have failed in a build that is still running.** I can say why once it ends."
        return "\n".join([lead, *lines]) if lines else ""

    def cancelled(self) -> str:
        if not (jobs := [job for job in self.explanation.jobs if job.cancelled]):
            return ""
        rerun = rerun_command(self.handle, self.explanation, jobs)
        return (
            f"**Cancelled** before anything had failed: {self._job_links(jobs)}. "
            f"To start again, comment {rerun}.{self._who_reruns(jobs)}"
        )

    def other_checks(self) -> str:
        if (checks := self.explanation.checks) is None:
            return "GitHub did not show me this commit's other checks, so one of those may be failing."
        if any(check.state is CheckState.FAILED for check in checks):
            return list_other_checks(
                checks, "**Another check has failed.** I cannot read its log, so look at it yourself."
            )
        return list_other_checks(checks)

    def other_jobs(self) -> str:
        """The jobs that no paragraph covers: a line for each if nothing fails, and else only their number."""
        jobs = self.explanation.jobs
        rest = [job for job in jobs if not self._is_red(job)]
        if not any(job.failing for job in jobs):  # Past failures then have paragraphs in full view.
            rest = [job for job in rest if job.status.live or not job.findings]
        return self._counted(rest) if any(map(self._is_red, jobs)) else self._listed(rest)

    def _listed(self, jobs: Sequence[JobFindings]) -> str:
        statuses, revision = [replace(job.status, waiting_for="") for job in jobs], self.explanation.revision
        idle = [status for status in statuses if not (self.unasked or status.live)]
        parts = [builds.table(statuses, self.link, revision), builds.what_to_do(self.handle, self.ci, idle, revision)]
        below_a_list = self.explanation.checks or any(job.findings for job in self.explanation.jobs)
        if statuses and below_a_list:  # Markdown would join the two lists.
            parts.insert(0, "In Jenkins now:")
        return "\n\n".join(filter(None, parts))

    def _counted(self, jobs: Sequence[JobFindings]) -> str:
        """How many are in each state. Only those that could not be read get a line."""
        unreadable = [replace(job.status, waiting_for="") for job in jobs if job.status.state is State.UNKNOWN]
        counts = Counter(self._state(job) for job in jobs if job.status.state is not State.UNKNOWN)
        said = f"Other jobs: {', '.join(f'{count} {state}' for state, count in counts.items())}." if counts else ""
        if self.unasked and any(job.status.live for job in jobs):  # Counts would cost an edit for each pass.
            said = "Other jobs are still to finish."
        return "\n".join(filter(None, [said, builds.table(unreadable, self.link, self.explanation.revision)]))

    def slower(self) -> str:
        found = [(job.status.job, one) for job in self.explanation.jobs for one in job.slower]
        found.sort(key=lambda pair: pair[1].base_seconds - pair[1].seconds)
        lines = [
            f"- {named_tests([one.test], logs=self.logs)} in {as_name(job)}: {_seconds(one.seconds)}, "
            f"against {_seconds(one.base_seconds)}"
            for job, one in found[:SLOWER]
        ]
        lines += [f"- and {len(found) - SLOWER} more"] * (len(found) > SLOWER)
        return "\n".join([f"🐢 **Much slower than on {self.base}**", *lines]) if lines else ""

    def _paragraph(self, lead: str, jobs: Sequence[JobFindings]) -> str:
        return "\n".join([lead, *self._findings(jobs, {}), *self._doubts(jobs)])

    def _advice(self, conclusion: Conclusion, jobs: Sequence[JobFindings], rebuilding: bool) -> str:
        rerun = rerun_command(self.handle, self.explanation, jobs)
        return advice(conclusion, self.base, rerun, self._who_reruns(jobs), rebuilding=rebuilding)

    def _who_reruns(self, jobs: Sequence[JobFindings]) -> str:
        return builds.who_repeats(self.handle, self.ci, [job.status for job in jobs])

    def _findings(self, jobs: Sequence[JobFindings], endings: Mapping[Conclusion, str]) -> list[str]:
        """A line for each verdict and set of tests, shared by the jobs that have it."""
        found = [(verdict, job, group) for job in jobs for verdict, group in by_verdict(job.findings).items()]
        found.sort(key=lambda one: list(Verdict).index(one[0]))
        few = len({(verdict, _test_names(group)) for verdict, _, group in found}) <= LINES
        lines: dict[tuple[object, ...], list[tuple[JobFindings, list[FailureFinding]]]] = {}
        for verdict, job, group in found:
            lines.setdefault((verdict, job.outdated, few and _test_names(group)), []).append((job, group))
        return [self._line(shared, endings) for shared in lines.values()]

    def _line(
        self, shared: Sequence[tuple[JobFindings, list[FailureFinding]]], endings: Mapping[Conclusion, str]
    ) -> str:
        jobs, findings = [job for job, _ in shared], [finding for _, group in shared for finding in group]
        names = _test_names(findings)
        count = f" ({len(names):,} tests)" if len(names) > 1 else ""
        what = f"{named_tests(names, logs=self.logs)} in " if names else ""
        if not names and all(one.failure.build.timed_out for one in findings):
            what = "a timeout in "
        if findings[0].verdict is Verdict.INFRASTRUCTURE:
            what = f"{first_few(list({why_evidence.machine_fault(one.failure.build): None for one in findings}))} in "
        old = f", {self._outdated_note(jobs[0])}" if jobs[0].outdated else ""
        ending = endings.get(min(map(conclusion_of, findings), key=lambda one: one.value), "")
        issues = [f"#{issue}" for issue in dict.fromkeys(map(self.explanation.issue_of, findings)) if issue]
        cited = f" (tracked in {first_few(issues)})" if issues else ""
        return f"- **{VERDICTS[findings[0].verdict]}**{count}: {what}{self._job_links(jobs)}{old}{ending}{cited}"

    def _doubts(self, jobs: Sequence[JobFindings]) -> list[str]:
        said: dict[str, list[str]] = {}
        for job in jobs:
            for sentence in dict.fromkeys(filter(None, [_doubt(job), *map(_persistence, job.findings)])):
                said.setdefault(sentence, []).append(job_title(job))
        return [f"- ⚠️ {f'{first_few(titles)}: ' * (len(jobs) > 1)}{sentence}" for sentence, titles in said.items()]

    def _job_links(self, jobs: Sequence[JobFindings]) -> str:
        if len(jobs) > JOBS_NAMED:
            return f"{len(jobs)} jobs"
        return first_few([self._job_link(job, job.build.number if job.build else job.status.number) for job in jobs])

    def _job_link(self, job: JobFindings, number: int | None) -> str:
        """Leads to the build's log, which has what a comment may not show."""
        return f"[{job_title(job)}]({self.link(job.status.path, number)}console)"

    def _outdated_note(self, job: JobFindings) -> str:
        if job.outdated is Outdated.FORMER_BASE:
            return "against a former base branch"
        return "on an older commit" + (f" ({as_text(job.build.commit[:7])})" if job.build and job.build.commit else "")

    def _counts(self, job: JobFindings) -> bool:
        return not job.status.outdated(self.explanation.revision)

    def _fails_while_running(self, job: JobFindings) -> bool:
        return job.status.state is State.RUNNING and job.status.failed_tests > 0 and self._counts(job)

    def _is_red(self, job: JobFindings) -> bool:
        return job.failing or self._fails_while_running(job) or (job.status.state in FAILURES and self._counts(job))

    def _state(self, job: JobFindings) -> str:
        if job.status.live:
            return "still to finish"
        return builds.WORDS[job.status.state] if self._counts(job) else "with a result that no longer counts"


def _test_names(findings: Sequence[FailureFinding]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for finding in findings if (name := finding.failure.test_name)))


def _doubt(job: JobFindings) -> str:
    if not (job.build and (doubt := job.doubt)):
        return ""
    stages = first_few([as_text(stage, 40) for stage in job.stray_stages])
    return _DOUBTS[doubt].format(unlisted=plural(job.build.tests.unlisted, "further failed test"), stages=stages)


def _persistence(finding: FailureFinding) -> str:
    return f"It has now happened {why_evidence.times(finding.in_a_row)} in a row here." if finding.persists else ""


def _seconds(seconds: float) -> str:
    """In seconds, as test runners print them, unless that would take four digits."""
    return duration(seconds) if seconds >= 1000 else f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.1f} s"
