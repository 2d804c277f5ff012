"""A build's life: fetching its revision, reporting, being stopped, and ending."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal, get_args

from . import causes
from .checkouts import Fetched, fetch
from .downstream import Child
from .logs import Log, Text
from .reports import Report, Tests
from .scm import Revision, post_status
from .stages import Stage, Stages, as_stages, every_step
from .tree import Bean

if TYPE_CHECKING:
    from .jobs import Job
    from .parameters import Values
    from .queue import QueueItem

Result = Literal["SUCCESS", "UNSTABLE", "FAILURE", "NOT_BUILT", "ABORTED"]
BEST_TO_WORST: tuple[Result, ...] = get_args(Result)


@dataclass(frozen=True)
class Outcome:
    """How a build ends by itself, `after` seconds from its start."""

    result: Result = "SUCCESS"
    after: float = 0
    log: Text = b""
    tests: Tests = ()
    stages: Stages = ()


Rule = Outcome | Callable[["Build"], Outcome | None]  # None leaves the build running.


@dataclass(frozen=True)
class Stop:
    verb: str  # "stop", "term" or "kill".
    user: str
    at: float


class Build:
    def __init__(self, job: Job, queue_id: int, causes: list[Bean], parameters: Values, number: int = 0) -> None:
        self.job, self.queue_id, self.causes, self.parameters = job, queue_id, causes, parameters
        self.clock = job.clock
        self.number = number or job.next_number  # A matrix configuration's build takes its parent's number.
        self.declared = job.parameters  # The API shows only the parameters that the job had when the build started.
        self.path = f"{job.path}{self.number}/"
        self.display_name = f"#{self.number}"
        self.started = self.clock.now
        self.ended: float | None = None
        self.script_ended = False
        self.revision: Revision | None = None
        self.fetched: list[Fetched] = []
        self.children: list[Child] = []  # The builds that it waits for.
        self.awaited_as: list[Child] = []  # Its place among the children of other builds.
        self.failed_by: str | None = None  # How it describes the child build that ended it.
        self.has_jenkinsfile = False
        self.log = Log(*(f"{cause.fields['shortDescription']}\n" for cause in causes))
        self.tests: Report | None = None
        self.stages: list[Stage] = []
        self.stops: list[Stop] = []  # Every request to stop it, even after its end.
        self.on_stop: Result | None = "ABORTED"  # What `stop` makes of it. With None, the script catches it.
        self.interrupted_by: str | None = None
        self._result: Result | None = None
        self._placeholder: QueueItem | None = None
        job.next_number = max(job.next_number, self.number + 1)
        job.jenkins.queue.busy_executors += job.needs_executor
        job.history[self.number] = self
        job.active.append(self)

    def __repr__(self) -> str:
        return f"<Build {self.job.full_name} #{self.number} {self._result or 'running'}>"

    @property
    def url(self) -> str:
        return self.job.jenkins.public_url + self.path

    @property
    def building(self) -> bool:
        with self.clock:
            return self.ended is None

    @property
    def result(self) -> Result | None:
        with self.clock:
            return self._result

    @property
    def commit(self) -> str | None:
        with self.clock:
            return self.revision.commit if self.revision else None

    def report(self, result: Result | None = None, *, log: Text = b"", tests: Tests = (), stages: Stages = ()) -> None:
        """Adds to a build that goes on running. A result can only get worse."""
        with self.clock:
            if result:
                self._result = max(result, self._result or result, key=BEST_TO_WORST.index)
            self.stages += (added := as_stages(stages))
            for text in (*(step.log for step in every_step(added)), log):
                self.log.write(text)
            if tests:
                self.tests = self.tests or Report(self)
                self.tests.record(tests)

    def finish(self, result: Result = "SUCCESS", *, log: Text = b"", tests: Tests = (), stages: Stages = ()) -> None:
        """Jenkins' own first and last lines go around `log`, unless it already ends in a `Finished:` line."""
        with self.clock:
            if self.ended is not None:
                raise ValueError(f"{self} has already ended")
            self.report(log=log, tests=tests, stages=stages)
            self.close(result, self.clock.now)
            self.clock.after(self.job.jenkins.log_delay, self.close_log)
            if self.revision:
                post_status(self.job, self.revision.commit, self._result or result, self.url)

    def end_script(self, result: Result = "SUCCESS") -> None:
        """Enters a Pipeline's last moment: the API says that it is not building, and gives an early result.

        Its `duration` stays 0, and `finish` can still make the result worse. Leave out `finish` for a build that was
        lost in a crash.
        """
        with self.clock:
            self.report(result)
            self.script_ended = True

    def rebuild(self, user: str = "admin") -> QueueItem:
        """A person presses Rebuild, which queues the job again with this build's parameters."""
        with self.clock:
            item = self.job.trigger(user, parameters=self.parameters)
            item.causes.append(causes.by_rebuild(self))
            return item

    def start_child(
        self,
        job: Job,
        parameters: Values | None = None,
        *,
        wait: bool = True,
        propagate: bool = True,
        stage: str | None = None,
        skips: Sequence[str] = (),
    ) -> QueueItem:
        """Runs a `build` step, or its like in a freestyle or MultiJob job. `Child` describes the options."""
        with self.clock:
            if self.job.pipeline:
                self.log.write(f"[Pipeline] build\nScheduling project: {job.full_display_name}")
            item = job.trigger(upstream=self, parameters=parameters)
            if wait:
                self._wait_for(Child(self, item, propagate, stage, skips))
            return item

    def configuration(self, name: str) -> Build:
        """A matrix build's run of the configuration, such as `os=linux`. Raises KeyError until that has started."""
        with self.clock:
            return self.job.configurations[name].history[self.number]

    def wait_for_agent(self, why: str | None = "Waiting for next available executor") -> None:
        """Puts a placeholder task in the queue while the build runs. None gives it its agent."""
        with self.clock:
            queue = self.job.jenkins.queue
            if self._placeholder and self._placeholder.state != "left":
                queue.leave(self._placeholder)
            self._placeholder = queue.add_placeholder(self, why) if why else None

    def discard(self) -> None:
        with self.clock:
            if self.ended is None:
                self.close("ABORTED", self.clock.now)
            self.job.history.pop(self.number, None)

    def run(self) -> None:
        job, project = self.job, self.job.project
        if job.concurrency == "abort-previous":
            for older in job.active[:-1]:
                older.finish("NOT_BUILT", log=f"Superseded by #{self.number}")
        revision, error = job.revision(), ""
        if project and not revision:
            error = f"ERROR: Could not determine exact tip revision of {job.name}"
        elif project and revision and revision.merge and project.repo.heads[job.head].conflict:
            error = f"hudson.AbortException: Pull request {job.head} : Not mergeable at {revision.commit}"
            error += f"+{revision.base} (NOT_MERGEABLE)"
        self.clock.after(job.jenkins.revision_delay, partial(self._begin, revision, error))

    def read_jenkinsfile(self) -> None:
        self.has_jenkinsfile = True
        if project := self.job.project:
            self.job.parameters = project.parameters or self.job.parameters
        if self.job.pipeline:
            self.log.write("[Pipeline] Start of Pipeline")

    def interrupt(self, verb: str, user: str) -> None:
        self.stops.append(Stop(verb, user, self.clock.now))
        if self.ended is not None:
            return
        self.interrupted_by = user
        for child in self.children if verb != "kill" else ():
            if child.result is None:
                child.stop(user)
        if verb == "stop":
            self.log.write(f"Aborted by {user}")
            if self.on_stop:
                self.clock.after(self.job.jenkins.stop_delay, partial(self._end, Outcome(self.on_stop)))
        else:
            self.finish("ABORTED", log="Hard kill!" if verb == "kill" else "Terminating the running steps")

    def close(self, result: Result, at: float) -> None:
        self.report(result)
        self.ended = at
        self.job.active.remove(self)
        self.wait_for_agent(None)
        self.job.jenkins.queue.note_end(self.job)
        for child in self.awaited_as:
            child.note_end(self._result or result)

    def close_log(self) -> None:
        if self.has_jenkinsfile and self.job.pipeline:
            self.log.write("[Pipeline] End of Pipeline")
        self.log.write(f"Finished: {self._result}", own=True)
        self.log.complete = True

    def check_out(self) -> bool:
        """Runs the job's own git steps. False if one names a ref that does not exist."""
        if self.job.style == "configuration" and self.awaited_as:  # The git plugin gives it its parent's revision.
            parent = self.awaited_as[0].parent
            self.fetched, self.revision = list(parent.fetched), parent.revision
            return True
        for checkout in self.job.checkouts:
            if not (fetched := fetch(checkout, self)):
                self.revision = None
                return False
            self.fetched.append(fetched)
            self.revision = fetched.revision
        return True

    def _wait_for(self, child: Child) -> None:
        self.children.append(child)
        child.item.awaited_as.append(child)

    def _start_configurations(self) -> None:
        queue = self.job.jenkins.queue
        for job in self.job.configurations.values():
            if not job.disabled:
                job.parameters, job.checkouts = self.job.parameters, self.job.checkouts
                item, _ = queue.schedule(job, causes.by_upstream(self), self.parameters, 0, number=self.number)
                self._wait_for(Child(self, item))

    def _begin(self, revision: Revision | None, error: str) -> None:
        """Fetches the code and starts the script. A multibranch build chose its `revision` when it was started."""
        if self.ended is not None:
            return
        if error or not self.check_out():
            self.finish("FAILURE", log=error or "ERROR: Couldn't find any revision to build.")
            return
        self.read_jenkinsfile()
        if (project := self.job.project) and revision:
            self.revision = revision
            self.fetched.append(Fetched(project.repo.name, self.job.name, revision))
            post_status(self.job, revision.commit, "building", self.url)
        for sibling in project.starts if project else ():
            if (job := sibling.find(self.job.name)) and job.buildable:
                job.trigger(upstream=self)
        if self.job.configurations:  # A matrix build ends when they do.
            self._start_configurations()
            return
        rule = self.job.rule() or self.job.jenkins.auto_finish
        if outcome := rule(self) if callable(rule) else rule:
            self.clock.after(max(0, self.started + outcome.after - self.clock.now), partial(self._end, outcome))

    def _end(self, outcome: Outcome) -> None:
        if self.ended is None:
            self.finish(outcome.result, log=outcome.log, tests=outcome.tests, stages=outcome.stages)
