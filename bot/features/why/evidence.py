"""Gathers the builds that a pull request's verdicts need. What the memory lacks of them is read first."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import dropwhile

from bot import parallel
from bot.cache import Once
from bot.ci import Build, BuildStatus, Cause, Job, JobState, Outdated, Revision, State, counted
from bot.context.turn import pull_ref, stored_snapshot
from bot.features.why.archive import Archive
from bot.features.why.history import BASE, Elsewhere, base_rows, find_elsewhere, load_history, own_rows
from bot.features.why.noting import Whose, note
from bot.features.why.reader import PATIENCE, RecentBuilds
from bot.features.why.running import failed_so_far
from bot.model import Refused, Thread
from bot.store.builds import BuildRow
from bot.triage import trends
from bot.triage.explanation import Explanation, JobFindings
from bot.triage.summaries import BuildFailure, Detail, Summary, detail_needed, keys_of_failures
from bot.triage.verdicts import FailureFinding, Reason, Verdict, judge, judge_alone

OWN_LISTED = 10
BASE_READ = 20


def explain(
    archive: Archive,
    thread: Thread,
    get_revision: Callable[[], Revision],
    names: Sequence[str],
    known: Mapping[str, Sequence[JobState]] | None = None,
) -> Explanation:
    """Judges the named jobs, less any for another base branch. `known` has their states, if the watcher just read them.

    Otherwise Jenkins is asked for them while `get_revision` asks GitHub.
    """
    revision = Once(get_revision)
    parallel.start(revision)
    gatherer = _Gatherer(archive, thread, revision, RecentBuilds(archive, thread))
    snapshot = stored_snapshot(archive.services, thread)
    pull = pull_ref(archive.services, thread, time.time(), head=lambda: revision().commit, stored=snapshot)

    def look(name: str) -> list[JobFindings]:
        job = archive.ci.jobs[name]
        try:
            states = known[name] if known and name in known else job.driver.read(pull, builds=OWN_LISTED)
            gatherer.prefetch(job, states)
            if not job.options.is_for(revision().branch or ""):
                return []
            by_path = {state.path: state for state in states}
            statuses = [status for state in states for status in snapshot().latest(name, state, revision())]
            counting = counted(job.options, statuses or [BuildStatus(name, job.path, State.NO_JOB)], revision(), None)
            return [gatherer.findings(job, by_path.get(status.path), status) for status in counting]
        except Refused as error:
            return [JobFindings(BuildStatus(name, job.path, State.UNKNOWN, cause=Cause.REFUSED, detail=str(error)))]

    jobs = [one for found in parallel.each(look, names) for one in found]
    left_out = (job for name, job in archive.ci.jobs.items() if name not in names)
    all_jobs = not any(job.options.is_for(revision().branch or "") for job in left_out)
    return Explanation(revision(), jobs, gaps=len(archive.gaps), all_jobs=all_jobs)


def read_branch(
    archive: Archive,
    job: Job,
    branch: str,
    state: JobState | None,
    count: int,
    detail: Detail,
    commit: str | None = None,
) -> None:
    """Brings into the memory the latest `count` builds that a branch's state shows, and its builds of `commit`."""
    rows = note(archive.memory, job.name, state.path, state.builds, Whose(None, branch)) if state else []
    based_on = [row for row in rows[1:] if commit and row.commit == commit]
    # The newest build and those of `commit` decide most verdicts, so they are read first.
    archive.read([*rows[:1], *based_on, *(row for row in rows[1:count] if row not in based_on)], detail)


@dataclass(frozen=True)
class _OwnBuilds:
    """A pull request's builds of one job with one set of arguments, newest first."""

    rows: Sequence[BuildRow]
    summaries: Sequence[Summary]

    def since(self, build: Summary) -> list[BuildRow]:
        """The rows from that build back."""
        return [row for row in self.rows if row.number <= build.number]


@dataclass(frozen=True)
class _Gatherer:
    archive: Archive
    thread: Thread
    revision: Once[Revision]
    recent: RecentBuilds
    _bases: dict[tuple[str, str], Once[JobState | None]] = field(default_factory=dict)  # By job and branch.

    def prefetch(self, job: Job, states: Sequence[JobState]) -> None:
        """Asks for what a failed build will be compared with, while GitHub has yet to tell of the pull request."""
        for build in (build for state in states for build in state.builds[:1] if build.failed and not build.cancelled):
            self.recent.prefetch()
            if build.branch:
                parallel.start(self._base(job, build.branch))

    def _base(self, job: Job, branch: str) -> Once[JobState | None]:
        return self._bases.setdefault((job.name, branch), Once(lambda: job.driver.read_branch(branch, builds=BASE)))

    def _read_base(self, job: Job, count: int, detail: Detail, commit: str | None = None) -> None:
        read_branch(self.archive, job, self._branch, self._base(job, self._branch)(), count, detail, commit)

    def findings(self, job: Job, state: JobState | None, status: BuildStatus) -> JobFindings:
        """What there is to say of the job's runs that have the same arguments as `status`."""
        found = JobFindings(status)
        if state is None:
            return found
        if status.state is State.RUNNING and status.failed_tests and status.number:
            records = self.archive.ci.server.records(status.path, status.number)
            found = replace(found, failed_so_far=failed_so_far(records, self.archive.services.secrets))
        builds = [build for build in state.builds if build.arguments == status.arguments]
        current = [build for build in builds if not self._outdated(status, build)]
        last = _last_result(current, status) or _last_result(builds, status)
        if last is None or (self._outdated(status, last) and not last.failed):
            return found
        own = self._own_history(job, state, builds, last)
        if not last.failed:
            return self._after_a_pass(job, found, own)
        return self._after_a_failure(job, found, own, builds, last)

    def _after_a_failure(
        self, job: Job, found: JobFindings, own: _OwnBuilds, builds: Sequence[Build], last: Build
    ) -> JobFindings:
        """Judges `last`, which is the newest of `builds` with a result."""
        status = found.status
        # A cancelled build is no failure, but neither does it undo a failure of the same commit before it.
        build = next(dropwhile(lambda one: one.cancelled and not one.tests.failed, own.summaries), None)
        if not build or build.green or build.commit not in (None, last.commit):
            return replace(found, cancelled=not self._outdated(status, last) and not status.live)
        outdated = self._outdated(status, next((one for one in builds if one.number == build.number), last))
        found = replace(found, build=build, outdated=outdated)
        if finding := judge_alone(build, own.summaries):
            return replace(found, findings=[finding])
        if outdated is Outdated.FORMER_BASE:
            return replace(found, findings=[FailureFinding(BuildFailure(build), Reason.FORMER_BASE)])
        found = self._compared(job, found, own.since(build), build, build)
        return replace(found, slower=()) if outdated else found

    def _after_a_pass(self, job: Job, found: JobFindings, own: _OwnBuilds) -> JobFindings:
        """Looks for slower tests, and for a flake that failed on this commit before."""
        passed = own.summaries[0]
        failed = next((one for one in own.summaries if one.red and one.commit == passed.commit), None)
        if failed and not judge_alone(failed, own.summaries):
            found = self._compared(job, found, own.rows, failed, passed)
            flakes = [finding for finding in found.findings if finding.verdict is Verdict.FLAKY]
            return replace(found, build=found.build if flakes else None, findings=flakes, rerun_passed=True)
        if passed.log.slow or passed.tests.slow:
            self._read_base(job, trends.SAMPLES, detail_needed([passed]))
        return replace(found, slower=self._slower(passed))

    def _compared(
        self, job: Job, found: JobFindings, own: Sequence[BuildRow], failed: Summary, newest: Summary
    ) -> JobFindings:
        """Judges a failed build by the base branch's builds and, if they leave it open, by other pull requests'."""
        memory, keys, detail = self.archive.memory, keys_of_failures([failed]), detail_needed([failed, newest])
        self.recent.prefetch()
        self._read_base(job, BASE_READ, detail, failed.base)

        def judged(elsewhere: Elsewhere) -> JobFindings:
            rows = self._reloaded(own)
            row = next(one for one in rows if one.number == failed.number)
            history = load_history(memory, rows, base_rows(memory, replace(row, branch=self._branch)), elsewhere, keys)
            build = history.own[rows.index(row)]
            return replace(found, build=build, findings=judge(build, history), base=history.base)

        found = judged(Elsewhere())
        if failures := [finding.failure for finding in found.findings if finding.depends_on_neighbours]:
            self.recent.read(job, failed)
            elsewhere = find_elsewhere(memory, memory.load(self._reloaded(_of(own, failed)))[0], failures)
            hit = {(row.pull, row.commit) for row in elsewhere.rows if row.result != "SUCCESS"}
            reruns = [row for row in elsewhere.rows if (row.pull, row.commit) in hit and _may_be_read(row)]
            if self.archive.read(reruns, detail_needed([failed]), PATIENCE):
                elsewhere = replace(elsewhere, rows=self._reloaded(elsewhere.rows))
            found = judged(elsewhere) if elsewhere.rows else found
        return replace(found, slower=self._slower(newest))

    def _slower(self, build: Summary) -> list[trends.Slower]:
        if not (build.log.slow or build.tests.slow):
            return []
        memory = self.archive.memory
        rows = memory.find(pull=None, job=build.job, branch=self._branch, former=False, limit=BASE_READ)
        return trends.slower(build, memory.load(rows, timed=True))

    def _own_history(self, job: Job, state: JobState, builds: Sequence[Build], last: Build) -> _OwnBuilds:
        """From `last` back. Of the green builds, only `last` and the reruns of a failed one are read."""
        memory, thread, revision = self.archive.memory, self.thread, self.revision()
        whose = Whose(thread.number, revision.branch, revision.retargeted, thread.author.id if thread.author else None)
        listed = [row for row in note(memory, job.name, state.path, builds, whose) if row.number <= last.number]
        failing = {row.commit for row in listed if row.wanted and row.result != "SUCCESS"}
        earlier = [row for row in listed[1:] if row.commit in failing and (row.wanted or row.result == "SUCCESS")]
        self.archive.read(
            [listed[0], *(row for row in earlier if last.failed or row.commit == last.commit)], Detail.LOG
        )
        rows = [row for row in own_rows(memory, listed[0]) if row.number <= last.number]
        return _OwnBuilds(rows, memory.load(rows))

    def _reloaded(self, rows: Sequence[BuildRow]) -> list[BuildRow]:
        """The same builds, with what has been learnt of them since."""
        return self.archive.memory.find(id=[row.id for row in rows])

    @property
    def _branch(self) -> str:
        return self.revision().branch or ""

    def _outdated(self, status: BuildStatus, build: Build) -> Outdated | None:
        return status.showing(build).outdated(self.revision())


def _of(rows: Sequence[BuildRow], build: Summary) -> list[BuildRow]:
    return [row for row in rows if row.number == build.number]


def _may_be_read(row: BuildRow) -> bool:
    """Another pull request's build is not fetched again just because somebody asks."""
    return not row.former and (not row.problem or (row.to_read is not None and row.to_read <= time.time()))


def _last_result(builds: Sequence[Build], status: BuildStatus) -> Build | None:
    """The newest build that has ended, unless it was skipped, or stopped to make way for another."""
    for build in builds:
        replaced = build.state is State.ABORTED and build.number != status.number
        if build.result and build.state is not State.SKIPPED and not replaced:
            return build
    return None
