"""What to do next about failed builds."""

from collections.abc import Sequence
from enum import Enum, auto

from bot.comments import Verb, listed_job
from bot.config import CI
from bot.replies.builds import who_reruns
from bot.replies.text import as_text, command, names
from bot.triage.verdicts import Finding, Reason, Verdict

NAMED = 4


class Step(Enum):
    """Of a job's several failures, the one whose step comes first here decides."""

    AWAIT = auto()
    BUILD_HEAD = auto()
    RESOLVE = auto()
    FIX = auto()
    READ = auto()
    AWAIT_BASE = auto()
    REBASE = auto()
    RERUN = auto()


_RERUNS = (Step.BUILD_HEAD, Step.READ, Step.RERUN)


def step_for(findings: Sequence[Finding], *, running: bool, stale: bool, unexplained: bool) -> Step:
    if running or stale:
        return Step.AWAIT if running else Step.BUILD_HEAD
    return min([*map(_step, findings), *[Step.READ] * unexplained], key=lambda step: step.value)


def advice(handle: str, ci: CI, branch: str, steps: Sequence[tuple[str, Step]]) -> str:
    """`steps` has a job's name and its step, for each failed build."""
    said = [
        _sentence(step, handle, as_text(branch), jobs) + who_reruns(ci) * (step in _RERUNS)
        for step in Step
        if (jobs := list(dict.fromkeys(job for job, its in steps if its is step)))
    ]
    return f"**Next:** {said[0]}" if len(said) == 1 else "\n".join(["**Next**", *(f"- {one}" for one in said)])


def _step(finding: Finding) -> Step:
    merged = finding.fault.build.merged
    if finding.reason is Reason.BASE_FIXED:
        return Step.RERUN if merged else Step.REBASE
    if finding.reason in (Reason.ABORTED, Reason.PASSED_ON_HEAD) and not finding.fault.build.timed_out:
        return Step.RERUN
    if finding.verdict is Verdict.UNKNOWN or finding.persists:
        return Step.READ
    steps = {Verdict.CONFLICT: Step.RESOLVE, Verdict.NEW: Step.FIX, Verdict.BROKEN: Step.AWAIT_BASE}
    return steps.get(finding.verdict, Step.RERUN)


def _sentence(step: Step, handle: str, base: str, jobs: list[str]) -> str:
    which = names(jobs) if len(jobs) <= NAMED else f"{len(jobs)} jobs"
    rerun = command(handle, Verb.RUN, map(listed_job, jobs))
    return {
        Step.AWAIT: f"Wait for the new build of {which}.",
        Step.BUILD_HEAD: f"The latest commit has not been built in {which}. To build it, comment {rerun}.",
        Step.RESOLVE: f"Merge or rebase on {base}, resolve the conflict and push. A rerun will not help.",
        Step.FIX: f"Fix what fails in {which}, and push.",
        Step.READ: f"Read the log of {which}. If this change is not the cause, comment {rerun}.",
        Step.AWAIT_BASE: f"A rerun will not help {which} until {base} is fixed.",
        Step.REBASE: f"Rebase on {base} and push. A rerun will not help {which}, which builds the branch alone.",
        Step.RERUN: f"To rerun, comment {rerun}.",
    }[step]
