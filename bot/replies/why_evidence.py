"""The folded part of the answer to `why`: each failed build, what proves its verdicts, and its log's key lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from bot.ci.records import ChildLink
from bot.replies import builds, why_excerpt
from bot.replies.builds import Link
from bot.replies.text import as_text, series
from bot.replies.why_tests import first_few, named_tests, plural
from bot.replies.why_words import FAULTS
from bot.triage.explanation import JobFindings
from bot.triage.summaries import Seen, Summary
from bot.triage.verdicts import FailureFinding, Reason, Verdict

PARAGRAPHS = 12  # Builds past that many are only linked.
LINES = 4  # In one paragraph.
LINKS = 3  # In one sentence.
SHARERS = 30  # Jobs that are linked under another's paragraph.
STRIP = 10
LOG_ROOM = 18_000  # Characters, for all the excerpts of a comment.


def section(
    jobs: Sequence[JobFindings], base: str, link: Link, *, logs: bool, folded: bool, preface: Sequence[str] = ()
) -> str:
    """Jobs with the same findings share a paragraph, which tells of the first and links to the others."""
    groups: dict[object, list[tuple[JobFindings, Summary]]] = {}
    for job in jobs:
        if job.build:
            found = frozenset((one.failure.key, one.failure.signature, one.reason) for one in job.findings)
            # Failures without a signature are not known to be the same, unless their logs read the same.
            unsigned = job.build.excerpt if not all(one.failure.signature for one in job.findings) else None
            groups.setdefault((found, unsigned, job.outdated, job.rerun_passed), []).append((job, job.build))
    proofs, shown = _Proofs(base, link), list(groups.values())[:PARAGRAPHS]
    parts, excerpts = list(preface), []
    for (job, build), *sharers in shown:
        lines = [_heading(job, build, base, link, logs=logs), *_proof_lines(job, proofs, len(shown), logs=logs)]
        if sharers:
            lines.append(f"- The same in {_build_links(sharers, link)}.")
        parts.append("\n".join(lines))
        if logs and (excerpt := why_excerpt.lines_of(job.findings)) and excerpt not in excerpts:
            excerpts.append(excerpt)
            parts.append(why_excerpt.block(excerpt, LOG_ROOM // len(shown)))
    if rest := [pair for group in list(groups.values())[PARAGRAPHS:] for pair in group]:
        parts.append(f"There is no room here for {_build_links(rest, link)}.")
    if not parts:
        return ""
    title = "Evidence and log excerpts" if excerpts else "Evidence"
    return "\n\n".join(
        [f"<details><summary>{title}</summary>", *parts, "</details>"] if folded else [f"**{title}**", *parts]
    )


def by_verdict(findings: Sequence[FailureFinding]) -> dict[Verdict, list[FailureFinding]]:
    """In the order in which people should read them."""
    groups = {verdict: [one for one in findings if one.verdict is verdict] for verdict in Verdict}
    return {verdict: group for verdict, group in groups.items() if group}


def job_title(job: JobFindings) -> str:
    """Names the variant or the arguments that set this run apart. Their values may be secret, and are left out."""
    status = job.status
    arguments = f" with {first_few([as_text(name, 40) for name, _ in status.arguments])}" if status.arguments else ""
    return builds.job_title(status) + arguments


def machine_fault(build: Summary) -> str:
    return FAULTS[build.infrastructure].phrase if build.infrastructure else "a fault of the machine"


def times(count: int) -> str:
    return "twice" if count == 2 else f"{count} times"


def _heading(job: JobFindings, build: Summary, base: str, link: Link, *, logs: bool) -> str:
    ending = {"UNSTABLE": "was unstable", "ABORTED": "was aborted"}.get(build.result, "failed")
    text = f"**[{job_title(job)} build {build.number}]({link(build.path, build.number)})** {ending}"
    if build.stages:
        text += f" in {first_few([as_text(stage, 40) for stage in build.stages])}"
    if build.children:
        text += f", through {first_few([_child_link(child, link, logs=logs) for child in build.children])}"
    if recent := job.base[:STRIP]:
        strip = "".join("✅" if one.green else "❌" if one.red else "⚪" for one in reversed(recent))
        text += f" · lately on [{base}]({link(recent[0].path, None)}): {strip}"
    return text


def _child_link(child: ChildLink, link: Link, *, logs: bool) -> str:
    """Its name comes from the log, and so is shown only where log text is."""
    if child.configuration:
        name = as_text(child.configuration, 60) if logs else "a configuration"
        return f"[{name}]({link(child.path, None)}{quote(child.configuration, safe='=,')}/{child.number}/)"
    of_job = f" of {as_text(child.path, 60)}" if logs else ""
    return f"[downstream build {child.number}{of_job}]({link(child.path, child.number)})"


def _proof_lines(job: JobFindings, proofs: "_Proofs", paragraphs: int, *, logs: bool) -> list[str]:
    """Tests with the same proof share a line. Each verdict gets a line before any gets two."""
    groups: dict[tuple[Verdict, str], list[FailureFinding]] = {}
    for verdict, findings in by_verdict(job.findings).items():
        for finding in findings:
            groups.setdefault((verdict, proofs.of(finding)), []).append(finding)
    firsts = list({key[0]: key for key in reversed(groups)}.values())[::-1]
    room = min(LINES, max(1, PARAGRAPHS // paragraphs))
    chosen = [*firsts, *(key for key in groups if key not in firsts)][:room]
    lines, left_out = [], 0
    for key, group in groups.items():
        if key not in chosen:
            left_out += len(group)
            continue
        names = named_tests((name for one in group if (name := one.failure.test_name)), logs=logs)
        lines.append(f"- {names}: {key[1]}" if names and len(groups) > 1 else f"- {key[1]}")
    return lines + [f"- There is no room here for {plural(left_out, 'more test')}."] * bool(left_out)


def _build_links(pairs: Sequence[tuple[JobFindings, Summary]], link: Link) -> str:
    """Each job's build, with the other build that best backs its first finding."""
    links = []
    for job, build in pairs[:SHARERS]:
        text = f"[{job_title(job)} build {build.number}]({link(build.path, build.number)})"
        proof = next((one for one in job.findings[0].evidence if one is not build), None)
        links.append(text + (f" ([proof]({link(proof.path, proof.number)}))" if proof else ""))
    return series(links + [f"{len(pairs) - SHARERS} more"] * (len(pairs) > SHARERS))


@dataclass(frozen=True)
class _Proofs:
    """Writes the sentences that back a finding."""

    base: str  # The base branch's name, ready to post.
    link: Link

    def of(self, finding: FailureFinding) -> str:
        return " ".join(filter(None, (self._proof(finding), self._record(finding))))

    def _proof(self, finding: FailureFinding) -> str:
        base, build = self.base, finding.failure.build
        failed, passed = self._builds(finding.failed), self._builds(finding.passed)
        match finding.reason:
            case Reason.CONFLICT:
                return f"Jenkins could not merge this pull request into {base}."
            case Reason.MACHINE:
                before = finding.unresolved and f" It failed otherwise in {self._builds([finding.unresolved])}."
                return f"The log ends in {machine_fault(build)}.{before or ''}"
            case Reason.BASE_FAILS:
                return f"{base} has the same failure in {failed}."
            case Reason.BASE_FIXED:
                return f"{base} had the same failure in {failed}, which this was based on. It is fixed in {passed}."
            case Reason.OTHERS_FAIL:
                return (
                    f"Every recent build by {len(finding.failed)} other authors has the same failure: {failed}. "
                    f"{base} has not been built since."
                )
            case Reason.COMES_AND_GOES:
                return f"The same failure has come and gone {times(len(finding.failed))} on {base}, in {failed}."
            case Reason.FLIPPED_ON_BASE:
                return f"On one commit of {base}, it failed in {failed} and passed in {passed}."
            case Reason.FLIPPED_HERE | Reason.FLIPPED_ELSEWHERE:
                return " ".join(self._flip(build, *pair) for pair in zip(finding.failed, finding.passed, strict=True))
            case Reason.BASE_PASSES:
                named = finding.failure.test and finding.passed[0].tests.passed
                return (
                    f"{base} {'passes it' if named else 'is green'} in {passed}, and I see this failure nowhere else."
                )
            case Reason.UNREAD:
                return _unread(build)
            case Reason.ABORTED:
                return "It ran out of time." if build.timed_out else "It was stopped before any test had failed."
            case Reason.BASE_UNREAD:
                return f"I could not read the build of {base} to compare it with."
            case Reason.BASE_DIFFERS:
                it = " it" if finding.failure.test else ""
                return f"{base} fails{it} too, in {failed}, but not with the same error."
            case Reason.NOT_COMPARABLE:
                return f"{base} failed too, in {failed}, but there is no error message to tell whether it is the same."
            case Reason.BASE_HAD_IT:
                since = f", but passes it in {passed}" if passed else ", but I do not see it in its latest build"
                guess = "This change may have brought it back" if build.merged else "This branch may lack the fix"
                return f"{base} had the same failure in {failed}{since}." + f" {guess}." * bool(passed)
            case Reason.SEEN_ELSEWHERE:
                return (
                    f"{plural(finding.pulls, 'other pull request')} had the same failure in the last 30 days, as in "
                    f"{self._builds(finding.failed[:LINKS])}. That does not prove it flaky, or {base} broken: "
                    "different changes can break one test alike."
                )
            case Reason.FAILED_AGAIN:
                return (
                    f"It has failed {times(len(finding.failed))} on this commit, in {failed}, and never passed. "
                    f"{base} does not have it in {passed}, nor in any other build that I know."
                ) + f" {plural(finding.pulls, 'other pull request')} had it too." * bool(finding.pulls)
            case Reason.SPREADING:
                return (
                    f"It has failed again on a rerun, and {base} does not have it in {passed}. But since then "
                    f"{plural(finding.pulls, 'other pull request')} had it too, in {failed}. "
                    "A dependency may have changed."
                )
            case Reason.BASE_UNTRIED:
                return (
                    f"{base} does not have it in {passed}, but has no result for the commit that this was based on. "
                    f"The same failure is in {failed}, so {base} may be broken."
                )
            case Reason.FLAKE_REPEATS:
                *here, known = finding.failed
                return (
                    f"It has been flaky before, as in {self._builds([known])}. But it has failed {times(len(here))} on "
                    f"this commit, in {self._builds(here)}, and never passed, so this change may have broken it."
                )
            case Reason.PASSED_ON_HEAD:
                return f"This commit passed it in {passed}, but {base} has moved between the two builds."
            case Reason.NOT_RUN_ON_BASE if finding.failure.test:
                return f"I see no sign that {base} runs it. It may be a test that this pull request adds."
            case Reason.NOT_RUN_ON_BASE:
                return f"No recent build of {base} ran to its end, so I have nothing to compare it with."
            case Reason.NO_BASE:
                return f"Jenkins has no finished build of {base} to compare it with."
            case Reason.DOWNSTREAM:
                return "A build that it started has failed, and I could not read that one. Its log has the cause."
            case Reason.FORMER_BASE:
                return f"It was not built for {base}, so I have nothing to compare it with."
            case Reason.OTHER_PARAMETERS:
                return f"No build of {base} had the same parameters, so none proves anything about it."
            case Reason.ONLY_ALIKE:
                return f"{base} had a failure like it in {failed}, but not at the same place or of the same size."
            case Reason.OTHER_PLACE:
                return (
                    f"The same failure is in {failed}. But here it is in a configuration, stage or downstream job that "
                    "did not have it there, so this change may have spread it."
                )
            case Reason.NO_ERROR:
                ended = "ran out of time" if build.timed_out else "ended with no error that I can point at"
                return f"{base} is green in {passed}, but this build {ended}."
            case Reason.MACHINE_SUSPECTED:
                return f"{base} passes in {passed}, but this build shows signs of a machine's fault."

    def _flip(self, build: Summary, failed: Summary, passed: Summary) -> str:
        where = "the same commit" if failed.revision == build.revision else "one earlier commit"
        if failed.pull != build.pull:
            where = f"one commit of {_pull(failed)}"
        return f"On {where}, it failed in {self._link(failed, 'build')} and passed in {self._link(passed, 'build')}."

    def _record(self, finding: FailureFinding) -> str:
        """How a failure that is put down to chance has fared on the base branch."""
        if finding.verdict is not Verdict.FLAKY or not (record := finding.on_base):
            return ""
        base, runs = self.base, plural(record.runs, "run")
        if finding.reason in (Reason.COMES_AND_GOES, Reason.FLIPPED_ON_BASE):
            return f"That makes {plural(len(record.failures), 'failure')} in {runs} there."
        if record.failures:
            return f"{base} has shown it in {len(record.failures)} of {runs}: {self._builds(record.failures)}."
        said = f"{base} has never shown it in {runs}" if record.runs else f"I know of no run of it on {base}"
        if other := record.where(Seen.OTHER):
            said += f" ({len(other)} failed otherwise)"
        return (
            f"{said}, so it may be this pull request's doing." if finding.reason is Reason.FLIPPED_HERE else f"{said}."
        )

    def _builds(self, builds: Sequence[Summary]) -> str:
        more = [f"{len(builds) - LINKS} more"] if len(builds) > LINKS else []
        if any(_pull(one) for one in builds) and not all(one.pull == builds[0].pull for one in builds):
            return series([f"[{_pull(one)}]({self.link(one.path, one.number)})" for one in builds[:LINKS]] + more)
        if len(builds) == 1:
            return self._link(builds[0], f"{_pull(builds[0])} build".lstrip())
        return f"builds {series([self._link(one) for one in builds[:LINKS]] + more)}" if builds else ""

    def _link(self, build: Summary, noun: str = "") -> str:
        return f"[{f'{noun} {build.number}'.lstrip()}]({self.link(build.path, build.number)})"


def _unread(build: Summary) -> str:
    if build.too_large:
        return "Its log is too large to read."
    return (
        "I could not read its test report, and its log names no error." if build.read else "I could not read its log."
    )


def _pull(build: Summary) -> str:
    """Names a build's pull request. It is never `#12`, which would leave a note in that thread."""
    return f"PR {build.pull}" if build.pull else ""
