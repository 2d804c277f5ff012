"""Jobs: of a branch, of a pull request, or standing alone."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Literal
from urllib.parse import quote

from . import causes
from .builds import Build, Result, Rule
from .checkouts import Checkout, Fetched
from .items import Item
from .parameters import Parameters, Values, defaults
from .scm import HeadKey, Revision, made_up_sha

if TYPE_CHECKING:
    from .controller import Jenkins
    from .logs import Text
    from .projects import Project
    from .queue import Hold, QueueItem
    from .reports import Tests
    from .stages import Stages

Strategy = Literal["head", "merge"]
Concurrency = Literal["allow", "block", "abort-previous"]
Style = Literal["pipeline", "freestyle", "multijob", "matrix", "configuration"]

_CLASSES: dict[Style, tuple[str, str]] = {  # Of the job, and of its builds.
    "pipeline": ("org.jenkinsci.plugins.workflow.job.WorkflowJob", "org.jenkinsci.plugins.workflow.job.WorkflowRun"),
    "freestyle": ("hudson.model.FreeStyleProject", "hudson.model.FreeStyleBuild"),
    "multijob": (
        "com.tikal.jenkins.plugins.multijob.MultiJobProject",
        "com.tikal.jenkins.plugins.multijob.MultiJobBuild",
    ),
    "matrix": ("hudson.matrix.MatrixProject", "hudson.matrix.MatrixBuild"),
    "configuration": ("hudson.matrix.MatrixConfiguration", "hudson.matrix.MatrixRun"),
}


@dataclass(frozen=True)
class Trigger:
    user: str
    at: float
    parameters: Values
    queue_id: int
    coalesced: bool


class Job(Item):
    def __init__(self, jenkins: Jenkins, parent: Item, name: str, *, style: Style = "pipeline") -> None:
        super().__init__(jenkins, parent, name)
        self.style, self.pipeline = style, style == "pipeline"
        self.needs_executor = style not in ("pipeline", "matrix")  # Those two start at once, and their parts wait.
        self.kind, self.build_kind = _CLASSES[style]
        self.parameters: Parameters = {}
        self.concurrency: Concurrency = "allow" if self.pipeline else "block"
        self.checkouts: Sequence[Checkout] = ()  # Shared libraries first, and the code under test last.
        self.configurations: dict[str, Job] = {}  # A matrix job's. One that is `disabled` is left out of its builds.
        self.auto_finish: Rule | None = None
        self.quiet_period: float | None = None
        self.veto = False  # A plugin turns every trigger away.
        self.triggers: list[Trigger] = []  # Those accepted over HTTP, oldest first.
        self.next_number = 1

        self.project: Project | None = None
        self.head: HeadKey = ""
        self.strategy: Strategy | None = None  # None unless this is a pull request's job.
        self.orphaned = False
        self.last_built: Revision | None = None  # Only webhooks and scans set it.

        self.held: Hold | None = None
        self.history: dict[int, Build] = {}
        self.active: list[Build] = []
        self.waiting: list[QueueItem] = []
        self.starting = 0  # Items that an executor has taken, and whose builds do not exist yet.

    @property
    def builds(self) -> list[Build]:
        """Oldest first."""
        with self.clock:
            return list(self.history.values())

    @property
    def running(self) -> list[Build]:
        with self.clock:
            return list(self.active)

    @property
    def queued(self) -> list[QueueItem]:
        with self.clock:
            return list(self.waiting)

    @property
    def buildable(self) -> bool:
        return not (self.disabled or self.orphaned)

    @property
    def vetoed(self) -> bool:
        """Whether the queue turns its builds away. A disabled folder does that, and leaves `buildable` true."""
        return self.veto or self.in_disabled_folder

    def set_axes(self, axes: Mapping[str, Sequence[str]]) -> None:
        """Gives a matrix job a configuration, such as `arch=arm,os=linux`, for each combination of values."""
        for values in product(*([f"{axis}={value}" for value in axes[axis]] for axis in sorted(axes))):
            job = Job(self.jenkins, self, ",".join(values), style="configuration")
            job.path, job.concurrency = f"{self.path}{quote(job.name, safe='=,')}/", "allow"
            self.configurations[job.name] = job

    def trigger(
        self, user: str = "admin", *, upstream: Build | None = None, parameters: Values | None = None, delay: float = 0
    ) -> QueueItem:
        """Queues a build as a person or another build would. It is not counted in `triggers`."""
        with self.clock:
            cause = causes.by_upstream(upstream) if upstream else causes.by_user(user)
            return self.jenkins.queue.schedule(self, cause, self.defaults() | (parameters or {}), delay)[0]

    def add_build(
        self,
        result: Result | None = "SUCCESS",
        *,
        commit: str | None = None,
        base: str | None = None,
        log: Text = b"",
        tests: Tests = (),
        stages: Stages = (),
        duration: float = 60,
        ago: float = 0,
        user: str | None = None,
        parameters: Values | None = None,
    ) -> Build:
        """Stages a build that ran for `duration` until `ago` seconds ago, or still runs if `result` is None.

        It posts no status and starts nothing. `commit` and `base` default to what the job would fetch now.
        """
        with self.clock:
            cause = causes.by_user(user or "admin") if user or not self.project else causes.WEBHOOK
            build = Build(self, self.jenkins.queue.take_id(), [cause], self.defaults() | (parameters or {}))
            build.started = self.clock.now - ago - duration
            if self.project:
                now = self.revision() or Revision(made_up_sha(self.full_name), made_up_sha(self.project.repo.name))
                base = (base or now.base) if self.strategy else None
                build.revision = Revision(commit or now.commit, base, self.strategy == "merge", now.branch)
                build.fetched = [Fetched(self.project.repo.name, self.name, build.revision)]
            else:
                build.check_out()
                if commit and build.fetched:
                    build.revision = Revision(commit)
                    last = build.fetched[-1]
                    ref = commit if last.ref == last.revision.commit else last.ref
                    build.fetched[-1] = Fetched(last.repo, ref, build.revision)
            build.declared = {**build.parameters, **build.declared}  # The job is taken to have declared them then.
            build.read_jenkinsfile()
            build.report(log=log, tests=tests, stages=stages)
            if result:
                build.close(result, build.started + duration)
                build.close_log()
            return build

    def hold(self, why: str = "Waiting for a lock", *, blocked: bool = True) -> None:
        """Keeps this job's items in the queue, as blocked or as buildable, until `release`."""
        with self.clock:
            self.held = (why, blocked)

    def release(self) -> None:
        with self.clock:
            self.held = None
            self.jenkins.queue.reconsider(self.waiting)

    def delete(self) -> None:
        with self.clock:
            for item in list(self.waiting):
                self.jenkins.queue.cancel(item)
            for build in list(self.active):
                build.finish("ABORTED")
            super().delete()

    def rule(self) -> Rule | None:
        """Its own `auto_finish`, or else that of its project or matrix job."""
        above = self.parent if isinstance(self.parent, Job) else self.project
        return self.auto_finish or (above.auto_finish if above else None)

    def defaults(self) -> Values:
        return defaults(self.parameters)

    def revision(self) -> Revision | None:
        """What a build that started now would fetch."""
        if not self.project or not (head := self.project.repo.heads.get(self.head)):
            return None
        base = head.base_sha if self.strategy else None
        return Revision(head.sha, base, self.strategy == "merge", head.base or str(self.head))
