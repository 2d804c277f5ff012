"""Decides what follows from a pull request's verdicts: a rerun, a notice that the base is mended, or more waiting."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from bot.triage.explanation import Conclusion, JobFindings
from bot.triage.identity import FailureIdentity
from bot.triage.summaries import Summary
from bot.triage.verdicts import Reason, Verdict


@dataclass(frozen=True)
class Breakage:
    """One job of a pull request that fails because of its base. It is stored."""

    failures: tuple[str, ...]  # Each one's `FailureIdentity.key`.
    base_started: float  # When the base's newest build at the time had begun. Only a later one can mend it.
    told: bool = False  # A comment has said so.


@dataclass(frozen=True)
class Retried:
    """A failed build that the bot tried to rerun. It is stored."""

    commit: str
    job: str
    builds: tuple[int, ...]  # One for each of the job's failed runs.
    started: bool = False  # False if the author could not have asked for it, or Jenkins refused.


@dataclass
class NextSteps:
    retry: list[Retried] = field(default_factory=list)
    notify: list[JobFindings] = field(default_factory=list)
    waiting: dict[str, Breakage] = field(default_factory=dict)  # By job.


class _Step(Enum):
    """What follows for one job."""

    NOTHING = auto()
    AWAIT_BUILD = auto()
    RETRY = auto()
    AWAIT_BASE = auto()
    NOTIFY = auto()


def breakages(jobs: Sequence[JobFindings], *, told: bool) -> dict[str, Breakage]:
    """By job. Whoever is told that the base has been fixed already has nothing more to wait for."""
    found: dict[str, Breakage] = {}
    for job in (job for job in jobs if job.failing):
        broken = [one for one in job.findings if one.verdict is Verdict.BROKEN]
        if keys := [
            FailureIdentity.of(one.failure).key for one in broken if not told or one.reason is not Reason.BASE_FIXED
        ]:
            others = found[job.status.job].failures if job.status.job in found else ()
            newest = max((one.started for one in job.base), default=0)
            found[job.status.job] = Breakage((*others, *keys), newest, told)
    return found


def next_steps(
    jobs: Sequence[JobFindings],
    commit: str,
    waiting: Mapping[str, Breakage],
    retried: Sequence[Retried],
    retry_on: Collection[Verdict],
) -> NextSteps:
    """`jobs` are those that are red or building on the head `commit`.

    There is only one notice. So it waits until the base passes every job that it is for, and for the outcome of reruns.
    """
    steps, hold_notice = NextSteps(), False
    known = (breakages(jobs, told=False) if Verdict.BROKEN in retry_on else {}) | dict(waiting)
    for name in dict.fromkeys(job.status.job for job in jobs):
        runs, breakage = [job for job in jobs if job.status.job == name], known.get(name)
        earlier = [one for one in retried if (one.commit, one.job) == (commit, name)]
        step = _next_step(runs, breakage, earlier, retry_on)
        if step is _Step.RETRY:
            steps.retry.append(Retried(commit, name, _failed_builds(runs)))
        if not breakage or step is _Step.NOTHING:
            continue
        if step is _Step.NOTIFY:
            steps.notify += [job for job in _red_from(breakage, runs) if not _has_the_fix(job)]
        else:
            steps.waiting[name] = breakage
            hold_notice |= step is _Step.AWAIT_BASE and breakage.told
    if hold_notice or steps.retry:
        steps.waiting |= {job.status.job: known[job.status.job] for job in steps.notify}
        steps.notify = []
    return steps


def _next_step(
    runs: Sequence[JobFindings], breakage: Breakage | None, earlier: Sequence[Retried], retry_on: Collection[Verdict]
) -> _Step:
    """`runs` are one job's, one for each set of arguments. `earlier` are the tries to rerun it on this commit."""
    if any(job.status.live for job in runs):
        return _Step.AWAIT_BUILD
    tried_these = [one for one in earlier if one.builds == _failed_builds(runs)]
    if any(one.started for one in tried_these):  # Jenkins does not show the rerun yet.
        return _Step.NOTHING
    verdicts = {_verdict_to_retry(job, breakage) for job in runs if job.failing}
    may_retry = not tried_these and not any(one.started for one in earlier)
    if may_retry and verdicts and verdicts.issubset(retry_on):
        return _Step.RETRY
    if breakage and not all(mending_build(job, breakage) for job in _red_from(breakage, runs)):
        return _Step.AWAIT_BASE
    return _Step.NOTIFY if breakage and breakage.told else _Step.NOTHING


def _failed_builds(runs: Sequence[JobFindings]) -> tuple[int, ...]:
    return tuple(sorted(job.build.number for job in runs if job.failing and job.build))


def _red_from(breakage: Breakage, runs: Sequence[JobFindings]) -> list[JobFindings]:
    return [job for job in runs if job.failing and _still_has(job, breakage)]


def mending_build(job: JobFindings, breakage: Breakage | None = None) -> Summary | None:
    """The base's newest result, if it is a pass that came after the breakage."""
    newest = next((one for one in job.base if one.conclusive), None)
    if not (newest and newest.green):
        return None
    proven = any(finding.reason is Reason.BASE_FIXED for finding in job.findings)
    return newest if proven or not breakage or newest.started > breakage.base_started else None


def fails_otherwise(job: JobFindings, breakage: Breakage) -> bool:
    """Whether it also has a failure that the base's fix will not take away, and that is no flake."""
    own = [one for one in job.findings if one.verdict not in (Verdict.BROKEN, Verdict.FLAKY)]
    return bool(job.doubt) or any(FailureIdentity.of(one.failure).key not in breakage.failures for one in own)


def _still_has(job: JobFindings, breakage: Breakage) -> bool:
    return any(FailureIdentity.of(one.failure).key in breakage.failures for one in job.findings)


def _has_the_fix(job: JobFindings) -> bool:
    """Whether the failed build was already merged with a base that passes, so that the verdict was wrong."""
    build, green = job.build, mending_build(job)
    if not (build and green and build.merged) or any(one.reason is Reason.BASE_FIXED for one in job.findings):
        return False
    return build.base == green.commit or build.started > green.started


def _verdict_to_retry(job: JobFindings, breakage: Breakage | None) -> Verdict | None:
    """The verdict, if it is firm and a rerun can help. A build of the branch alone would not get the base's fix."""
    if job.conclusion in (Conclusion.MACHINE, Conclusion.MACHINE_AFTER_FAILURE) and not job.findings[0].tentative:
        return Verdict.INFRASTRUCTURE
    if not (breakage and job.build and job.build.merged and _still_has(job, breakage)):
        return None
    helps = mending_build(job, breakage) and not _has_the_fix(job) and not fails_otherwise(job, breakage)
    return Verdict.BROKEN if helps else None
