"""One job of a `run ci`: whether to wait for it, adopt a build, or start one."""

import threading
import time

from bot import parallel
from bot.ci import BuildStatus, State
from bot.context.request import Request
from bot.features.builds import starting
from bot.features.builds.running import already_running
from bot.jenkins import JobState
from bot.model import MINUTE, Later, Refused, Role, Unavailable
from bot.replies import builds, refusals
from bot.state.progress import JobRun, Start
from bot.state.thread import EVERY

WAIT_FOR_JOB = 10 * MINUTE
WAIT_FOR_SCAN = MINUTE  # For a disabled job, in case the bot has missed a reopening.
SETTLE = 7  # A new job shows before Jenkins queues its first build, and that has a quiet period of five seconds.
COMMIT_PARAMETER = "PRBOT_COMMIT"


class Runner:
    def __init__(self, request: Request, *, moved: bool) -> None:
        self._request = request
        self._moved = moved  # The head is no longer the approved one, so nothing new may start.
        self._ci = request.ci
        self._jenkins = self._ci.jenkins
        self._queue = self._jenkins.queue()
        self._lock = threading.Lock()
        self._trusted: bool | None = None
        self._parameters = {COMMIT_PARAMETER: request.step.approved} if request.step.approved else {}

    def advance(self, name: str) -> Later | Unavailable | None:
        """Takes a job as far as it goes now, and returns what it waits for. One job's trouble stops no other."""
        run = (self._request.step.runs or {})[name]
        try:
            self._advance(name, run)
        except (Later, Unavailable) as wait:
            if not run.lines and not run.only_if_failed:
                self._say(name, run, State.WAITING)
            return wait
        except Refused as error:
            self._say(name, run, State.NOT_STARTED, str(error))
        run.done = True
        return None

    def _project(self, name: str) -> str:
        if (project := self._ci.projects.get(name)) is None:
            raise Refused("Jenkins", "no longer has this job")
        return project

    def _say(self, name: str, run: JobRun, state: State, note: str = "") -> None:
        """For whatever of the job has not been queued."""
        waiting = [line for line in run.lines.values() if line.state is State.WAITING]
        if not run.lines:
            path = self._ci.catalogue.at_hand(self._ci.settings).get(name, name)
            waiting = [run.lines.setdefault(path, BuildStatus(name, path, state))]
        for line in waiting:
            line.state, line.note = state, note

    def _advance(self, name: str, run: JobRun) -> None:
        request = self._request
        if any(request.stamp.older_than(request.memory.cancelled.get(key)) for key in (name, EVERY)):
            if run.lines or not run.only_if_failed:
                self._say(name, run, State.CANCELLED, builds.WITHDRAWN)
            return
        # A build that was certainly not queued is planned again from what Jenkins shows now.
        run.starts = {
            path: one for path, one in run.starts.items() if one.queued_at or request.task.in_doubt(one.attempts)
        }
        found: dict[str, JobState] = {}
        if self._moved:
            self._drop_unsent(run)
        elif not run.starts or any(path not in run.starts for path in run.lines):
            found = {job.path: job for job in self._find(name, run) if job.path not in run.starts}
            plans = [self._plan(name, run, job) for job in found.values()]
            run.lines = {path: start.line for path, start in run.starts.items()}
            for plan in filter(None, plans):
                line = plan if isinstance(plan, BuildStatus) else run.starts.setdefault(plan.line.path, plan).line
                run.lines[line.path] = line
            if any(not start.queued_at or start.stop for start in run.starts.values()):
                request.task.save()
        parallel.each(lambda start: self._carry_out(run, start, found.get(start.line.path)), list(run.starts.values()))

    def _drop_unsent(self, run: JobRun) -> None:
        """A build that may have been queued is still followed, so that it is stopped if it fetches the new head."""
        for start in run.starts.values():
            if not start.queued_at:
                starting.adopt(start, None)
        run.lines = {path: start.line for path, start in run.starts.items()}

    def _carry_out(self, run: JobRun, start: Start, job: JobState | None) -> None:
        run.lines[start.line.path] = start.line
        try:
            starting.carry_out(self._request.task, self._jenkins, start, job, self._parameters)
        except Refused as error:
            start.line.state, start.line.note = State.NOT_STARTED, builds.not_started(str(error), start.stopped)

    def _find(self, name: str, run: JobRun) -> list[JobState]:
        found = self._jenkins.pull_jobs(self._project(name), self._request.thread.number, self._queue)
        now = time.time()
        if run.only_if_failed:
            return [job for job in found if job.builds and job.builds[0].failed and not job.queued]
        if any(job.buildable for job in found) or (found and not self._may_revive(run, now)):
            run.appeared = run.appeared or now
            if run.missing_since and now < run.appeared + SETTLE and not all(job.ever_queued for job in found):
                raise Later(1)
            return found
        run.missing_since = run.missing_since or now
        if now > run.missing_since + WAIT_FOR_JOB:
            raise Refused("Jenkins", builds.NO_JOB_CAME)
        run.was_disabled = bool(found)
        self._say(name, run, State.WAITING, builds.AWAITING_REVIVAL if found else builds.AWAITING_JOB)
        if self._ci.settings.start == "command" and not run.scanned:
            self._scan(name, run)
        raise Later(min(10, 1 + (now - run.missing_since) / 10))

    def _may_revive(self, run: JobRun, now: float) -> bool:
        """Closing a pull request disables its job, until Jenkins hears of the reopening or scans."""
        since = run.missing_since or now
        if since < self._request.memory.reopened + WAIT_FOR_JOB:
            return now <= since + WAIT_FOR_JOB
        return self._ci.settings.start == "command" and now <= since + WAIT_FOR_SCAN

    def _scan(self, name: str, run: JobRun) -> None:
        project = self._project(name)
        if not self._request.services.store.budget.take(f"scan:{project}", {30: 1}):  # A scan is heavy work.
            self._jenkins.scan(project)
            run.scanned = True

    def _plan(self, name: str, run: JobRun, job: JobState) -> Start | BuildStatus | None:
        request = self._request
        if not job.buildable:
            return BuildStatus(name, job.path, State.NOT_STARTED, note=builds.DISABLED)
        if not job.ever_queued and not self._may_be_first():
            request.step.complain(refusals.NOT_BUILT_YET)
            return None
        if line := already_running(request, name, job):
            return line
        start = starting.intend(request.task, name, job)
        start.hurry = not run.missing_since
        if run.only_if_failed:
            run.failed_on += filter(None, [job.builds[0].commit])
        elif run.missing_since and not run.was_disabled and job.builds and job.next_number == 2:
            # Jenkins built the new job by itself.
            starting.adopt(start, job.builds[0].queue_id, job.builds[0].number)
        else:
            start.stop = [build.number for build in job.running]
            if job.queued and self._parameters and COMMIT_PARAMETER in job.parameters:
                start.unqueue = [item.id for item in job.queued]  # They do not carry the approved commit.
            elif job.queued:
                starting.adopt(start, job.queued[0].id, note="" if run.missing_since else builds.ALREADY_QUEUED)
        return start

    def _may_be_first(self) -> bool:
        """Jenkins may have its own rule against building strangers' code, which the bot's trigger would bypass."""
        if self._ci.settings.start == "command" or self._ci.settings.allow == "committer":
            return True

        def built(project: str) -> bool:
            found = self._jenkins.pull_jobs(project, self._request.thread.number, self._queue, builds=0)
            return any(job.ever_queued for job in found)

        with self._lock:
            if self._trusted is None:
                is_author = self._request.thread.author == self._request.said.user
                some = is_author and any(parallel.each(built, self._ci.projects.values()))
                self._trusted = some or self._request.has(Role.COMMITTER)
            return self._trusted
