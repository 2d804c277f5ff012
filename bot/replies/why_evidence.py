"""The sentences that back a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.replies.builds import Link
from bot.replies.text import as_text, series
from bot.triage.summaries import Seen, Summary, pull_number
from bot.triage.verdicts import Finding, Reason, Verdict

LINKS = 3

_MACHINE = {
    "agent lost": "Jenkins losing its agent",
    "shell step lost": "Jenkins losing track of a shell step",
    "disk full or broken": "a full or broken disk",
    "out of memory": "the machine running out of memory",
    "stale workspace": "a workspace that an earlier build left unusable",
    "checkout failed": "a failed checkout",
    "network": "a network error",
    "registry or mirror": "a failed download from a registry or mirror",
}


@dataclass(frozen=True)
class Evidence:
    branch: str
    link: Link

    def of(self, finding: Finding) -> str:
        return " ".join(filter(None, (self._proof(finding), self._record(finding), _warning(finding))))

    def _proof(self, finding: Finding) -> str:
        base, build = as_text(self.branch), finding.fault.build
        failed, passed = self._builds(finding.failed), self._builds(finding.passed)
        match finding.reason:
            case Reason.CONFLICT:
                return f"Jenkins could not merge this pull request into {base}."
            case Reason.MACHINE:
                return f"The log ends in {_MACHINE.get(build.infrastructure or '', 'a fault of the machine')}."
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
                return f"The same failure has come and gone {_times(len(finding.failed))} on {base}, in {failed}."
            case Reason.FLIPPED_ON_BASE:
                return f"On one commit of {base}, it failed in {failed} and passed in {passed}."
            case Reason.FLIPPED_HERE | Reason.FLIPPED_ELSEWHERE:
                return " ".join(self._flip(build, *pair) for pair in zip(finding.failed, finding.passed, strict=True))
            case Reason.BASE_PASSES:
                named = finding.fault.test and finding.passed[0].tests.passed
                return (
                    f"{base} {'passes it' if named else 'is green'} in {passed}, and I see this failure nowhere else."
                )
            case Reason.UNREAD:
                return "Its log or its test report is too large to read." if build.read else "I could not read its log."
            case Reason.ABORTED:
                return "It ran out of time." if build.timed_out else "It was stopped before any test had failed."
            case Reason.BASE_UNREAD:
                return f"I could not read the build of {base} to compare it with."
            case Reason.BASE_DIFFERS:
                return (
                    f"{base} fails{' it' if finding.fault.test else ''} too, in {failed}, but not with the same error."
                )
            case Reason.NOT_COMPARABLE:
                return f"{base} failed too, in {failed}, but there is no error message to tell whether it is the same."
            case Reason.BASE_HAD_IT:
                since = f", but passes it in {passed}" if passed else ", but I do not see it in its latest build"
                guess = "This change may have brought it back" if build.merged else "This branch may lack the fix"
                return f"{base} had the same failure in {failed}{since}." + f" {guess}." * bool(passed)
            case Reason.SEEN_ELSEWHERE:
                return f"The same failure is in {failed}, but that is too little to blame {base}."
            case Reason.PASSED_ON_HEAD:
                return f"This commit passed it in {passed}, but {base} has moved between the two builds."
            case Reason.NOT_RUN_ON_BASE if finding.fault.test:
                return f"I see no sign that {base} runs it. It may be a test that this pull request adds."
            case Reason.NOT_RUN_ON_BASE:
                return f"No recent build of {base} ran to its end, so I have nothing to compare it with."
            case Reason.NO_BASE:
                return f"Jenkins has no finished build of {base} to compare it with."

    def _flip(self, build: Summary, failed: Summary, passed: Summary) -> str:
        where = "the same commit" if failed.revision == build.revision else "one earlier commit"
        if failed.path != build.path:
            where = f"one commit of {_pull(failed)}"
        return f"On {where}, it failed in {self._link(failed, 'build')} and passed in {self._link(passed, 'build')}."

    def _record(self, finding: Finding) -> str:
        """How a failure that is put down to chance has fared on the base branch."""
        if finding.verdict is not Verdict.FLAKY or not (record := finding.on_base):
            return ""
        base, runs = as_text(self.branch), plural(record.runs, "run")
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
        if any(_pull(one) for one in builds) and not all(one.path == builds[0].path for one in builds):
            return series([f"[{_pull(one)}]({self.link(one.path, one.number)})" for one in builds[:LINKS]] + more)
        if len(builds) == 1:
            return self._link(builds[0], f"{_pull(builds[0])} build".lstrip())
        return f"builds {series([self._link(one) for one in builds[:LINKS]] + more)}" if builds else ""

    def _link(self, build: Summary, noun: str = "") -> str:
        return f"[{f'{noun} {build.number}'.lstrip()}]({self.link(build.path, build.number)})"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _times(count: int) -> str:
    return "twice" if count == 2 else f"{count} times"


def _warning(finding: Finding) -> str:
    if finding.persists:
        times = _times(finding.in_a_row)
        return f"But it has now happened {times} in a row here, so this change may have a part in it."
    if finding.on_hearsay:
        return "This change could cause that too, or print the same error. Suspect it if a rerun ends the same way."
    return ""


def _pull(build: Summary) -> str:
    """Never `#12`, which would leave a note on that pull request."""
    return f"PR {number}" if (number := pull_number(build.path)) else ""
