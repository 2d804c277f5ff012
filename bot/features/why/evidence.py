"""Gathers the builds that a pull request's verdicts need, and no others."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import dropwhile

from bot import parallel
from bot.cache import Once
from bot.ci import Build, BuildStatus, Cause, Job, JobState, Outdated, PullRef, Revision, State, latest
from bot.features.why.archive import BRANCH, EVERYTHING, PULL, Archive, EvidenceNeed
from bot.features.why.neighbours import Neighbours
from bot.features.why.running import failed_so_far
from bot.model import Refused, Thread
from bot.triage import trends
from bot.triage.explanation import Explanation, JobFindings
from bot.triage.summaries import BuildFailure, Summary, detail_needed, keys_of_failures
from bot.triage.verdicts import BuildHistory, FailureFinding, Reason, Verdict, judge, judge_alone, with_bases

BASE_LISTED = 50  # How far back the build that a pull request was based on is looked for.
BASE_READ = 20


def explain(
    archive: Archive,
    thread: Thread,
    get_revision: Callable[[], Revision],
    names: Sequence[str],
    known: Mapping[str, Sequence[JobState]] | None = None,
) -> Explanation:
    """Judges the named jobs. `known` has the jobs' states, if the watcher has just read them.

    Otherwise Jenkins is asked for them while `get_revision` asks GitHub.
    """
    revision = Once(get_revision)
    parallel.start(revision)
    gatherer, pull = _Gatherer(archive, thread, revision), PullRef(thread.number, time.time())

    def look(name: str) -> list[JobFindings]:
        job = archive.ci.jobs[name]
        try:
            states = known[name] if known and name in known else job.driver.read(pull, builds=PULL.slots)
            runs = [(state, status) for state in states for status in latest(name, state, revision())]
            found = [gatherer.findings(job, state, status) for state, status in runs]
        except Refused as error:
            return [JobFindings(BuildStatus(name, job.path, State.UNKNOWN, cause=Cause.REFUSED, detail=str(error)))]
        return found or [JobFindings(BuildStatus(name, job.path, State.NO_JOB))]

    jobs = [one for found in parallel.each(look, names) for one in found]
    return Explanation(revision(), jobs, gaps=len(archive.gaps), all_jobs=set(names) == set(archive.ci.jobs))


def branch_history(
    archive: Archive, job: Job, branch: str, count: int, commit: str | None = None, need: EvidenceNeed = EVERYTHING
) -> list[Summary]:
    """A branch's latest `count` builds, its builds of `commit`, and as many older ones as are stored."""
    depth = max(count, BASE_LISTED)
    if (state := job.driver.read_branch(branch, builds=depth)) is None:
        return archive.remembered(BRANCH, job.driver.branch_path(branch), need)[:depth]
    ended = [build for build in state.builds if build.result and build.state is not State.SKIPPED]
    based_on = [build for build in ended[1:] if commit and build.commit == commit]
    # The newest build and those of `commit` decide most verdicts, so they are read first.
    wanted = [*ended[:1], *based_on, *(build for build in ended[1:count] if build not in based_on)]
    return archive.history(BRANCH, job, state, wanted, depth, need)


class _Gatherer:
    def __init__(self, archive: Archive, thread: Thread, revision: Once[Revision]) -> None:
        self._archive, self._revision = archive, revision
        self._neighbours = Neighbours(archive, thread, lambda: revision().branch or "")

    def findings(self, job: Job, state: JobState, status: BuildStatus) -> JobFindings:
        """What there is to say of the job's runs that have the same arguments as `status`."""
        found = JobFindings(status)
        if status.state is State.RUNNING and status.failed_tests and status.number:
            records = self._archive.ci.server.records(status.path, status.number)
            found = replace(found, failed_so_far=failed_so_far(records, self._archive.services.secrets))
        builds = [build for build in state.builds if build.arguments == status.arguments]
        current = [build for build in builds if not self._outdated(status, build)]
        last = _last_result(current, status) or _last_result(builds, status)
        if last is None:
            return found
        outdated = self._outdated(status, last)
        if not last.failed:
            return found if outdated else self._after_a_pass(job, state, found, last, builds)
        ended = [build for build in builds if build.result and build.number <= last.number]
        own = self._own_history(job, state, ended, last)
        # A cancelled build is no failure, but neither does it undo a failure of the same commit before it.
        own = list(dropwhile(lambda one: one.cancelled and not one.tests.failed, own))
        if not own or own[0].green or own[0].commit != last.commit:
            return replace(found, cancelled=not outdated and not status.live)
        build = own[0]
        outdated = self._outdated(status, next((one for one in ended if one.number == build.number), last))
        found = replace(found, build=build, outdated=outdated)
        if finding := judge_alone(build, own):
            return replace(found, findings=[finding])
        if outdated is Outdated.FORMER_BASE:
            return replace(found, findings=[FailureFinding(BuildFailure(build), Reason.FORMER_BASE)])
        found = self._compared(job, found, own, build)
        return replace(found, slower=()) if outdated else found

    def _after_a_pass(
        self, job: Job, state: JobState, found: JobFindings, last: Build, builds: Sequence[Build]
    ) -> JobFindings:
        """Looks for slower tests, and for a flake that failed on this commit before."""
        before = [one for one in builds if one.failed and one.commit == last.commit and one.number < last.number]
        own = self._own_history(job, state, [last, *before], last)
        failed = next((one for one in own if one.red and one.commit == last.commit), None)
        if failed and not judge_alone(failed, own):
            found = self._compared(job, found, own, failed)
            flakes = [finding for finding in found.findings if finding.verdict is Verdict.FLAKY]
            return replace(found, build=found.build if flakes else None, findings=flakes, rerun_passed=True)
        if not (own[0].log.slow or own[0].tests.slow):
            return found
        need = EvidenceNeed(detail_needed(own[:1]), keys=())
        base = branch_history(self._archive, job, self._revision().branch or "", trends.SAMPLES, need=need)
        return replace(found, slower=trends.slower(own[0], base))

    def _compared(self, job: Job, found: JobFindings, own: Sequence[Summary], failed: Summary) -> JobFindings:
        """Judges a failed build by the base branch's builds and, if they leave it open, by other pull requests'."""
        self._neighbours.prefetch()
        need = EvidenceNeed(detail_needed([failed, own[0]]), keys_of_failures([failed]))
        base = branch_history(self._archive, job, self._revision().branch or "", BASE_READ, failed.base, need)
        history = BuildHistory(with_bases(own, base), base)
        failed = next(one for one in history.own if one.number == failed.number)
        findings = judge(failed, history)
        if failures := [finding.failure for finding in findings if finding.depends_on_neighbours]:
            around = self._neighbours.around(job, failed, failures, need)
            others = [replace(one, builds=with_bases(one.builds, base)) for one in around]
            findings = judge(failed, replace(history, neighbours=others))
        self._neighbours.note(job, failed.path)
        return replace(found, build=failed, findings=findings, base=base, slower=trends.slower(own[0], base))

    def _own_history(self, job: Job, state: JobState, wanted: Sequence[Build], last: Build) -> list[Summary]:
        """The summaries of `last` and of the earlier builds with its arguments, newest first.

        An earlier build that was cancelled before any test had failed tells nothing, so it is not read.
        """
        wanted = [one for one in wanted if one is last or one.failed_tests or not one.cancelled]
        own = [one for one in self._archive.history(PULL, job, state, wanted, PULL.slots) if one.number <= last.number]
        return [one for one in own if one.arguments == own[0].arguments]

    def _outdated(self, status: BuildStatus, build: Build) -> Outdated | None:
        return status.showing(build).outdated(self._revision())


def _last_result(builds: Sequence[Build], status: BuildStatus) -> Build | None:
    """The newest build that has ended, unless it was skipped, or stopped to make way for another."""
    for build in builds:
        replaced = build.state is State.ABORTED and build.number != status.number
        if build.result and build.state is not State.SKIPPED and not replaced:
            return build
    return None
