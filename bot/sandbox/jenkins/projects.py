"""Multibranch projects: how webhooks and scans create, build and orphan their jobs."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

from . import causes
from .items import Folder
from .jobs import Concurrency, Job, Strategy
from .parameters import Parameters
from .scm import Head, HeadKey, Repository, made_up_sha
from .tree import Bean

if TYPE_CHECKING:
    from .builds import Rule
    from .controller import Jenkins

Statuses = Literal["plugin", "jenkinsfile", "none"]
SCANS_AT_ONCE = 5


@dataclass(frozen=True)
class Scan:
    user: str
    at: float


def job_name(branch: str) -> str:
    return re.sub(r"[%/?#\[\]\\]", lambda match: f"%{ord(match[0]):02X}", branch)


class Project(Folder):
    kind = "org.jenkinsci.plugins.workflow.multibranch.WorkflowMultiBranchProject"

    def __init__(self, jenkins: Jenkins, parent: Folder, name: str, repo: Repository) -> None:
        super().__init__(jenkins, parent, name)
        self.repo = repo
        self.sources: Sequence[str | None] = (repo.name,)  # What the API shows. None is a source that is not GitHub.
        self.website: str | None = None  # The repository's "Website" setting, which Jenkins shows as `objectUrl`.
        self.strategies: Sequence[Strategy] = ("merge",)
        self.fork_strategies: Sequence[Strategy] | None = None  # None is the same as `strategies`.
        self.parameters: Parameters = {}  # In the Jenkinsfile: a job gains them once a build has read it.
        self.concurrency: Concurrency = "allow"
        self.auto_build = True
        self.auto_finish: Rule | None = None
        self.statuses: Statuses = "plugin"
        self.starts: Sequence[Project] = ()  # Each build triggers the job of the same name in these.
        self.keep_orphans = True
        self.scans: list[Scan] = []  # Those asked for over HTTP.
        repo.projects.append(self)

    @property
    def buildable(self) -> bool:
        return bool(self.sources) and not (self.disabled or self.in_disabled_folder)

    def find(self, name: str) -> Job | None:
        """By the job's name or its branch's."""
        with self.clock:
            job = self.children.get(name.lower()) or self.children.get(job_name(name).lower())
            return job if isinstance(job, Job) else None

    def job(self, name: str) -> Job:
        if job := self.find(name):
            return job
        raise KeyError(f"{self.full_name} has no job {name}")

    def add_job(self, name: str) -> Job:
        """The job of a branch or of `PR-N`, made if need be without a build. The repository gains a missing head."""
        with self.clock:
            if job := self.find(name):
                return job
            sha = made_up_sha(f"{self.repo.name} {name}")
            if match := re.fullmatch(r"PR-(\d+)(?:-(head|merge))?", name):
                head = self.repo.heads.setdefault(int(match[1]), Head(sha, "main", self.repo.tip("main")))
                strategy: Strategy = "head" if (match[2] or self._strategies(head)[0]) == "head" else "merge"
                job = self._create(name, int(match[1]), strategy)
            else:
                self.repo.heads.setdefault(name, Head(sha))
                job = self._create(job_name(name), name, None)
            job.last_built = job.revision()
            return job

    def scan(self, delay: float = 0) -> None:
        with self.clock:
            self.jenkins.scanner.request(self, delay)

    def delete(self) -> None:
        with self.clock:
            self.repo.projects.remove(self)
            super().delete()

    def observe(self, key: HeadKey, cause: Bean) -> list[Job]:
        """Brings one head's jobs in line with the repository, and returns those that are alive."""
        if not self.buildable:
            return []
        if not (head := self.repo.heads.get(key)):
            names = [job_name(key)] if isinstance(key, str) else [f"PR-{key}{end}" for end in ("", "-head", "-merge")]
            for orphan in filter(None, map(self.find, names)):
                orphan.orphaned = True
            return []
        jobs = []
        for name, strategy in self._job_names(key, head):
            job = self.find(name) or self._create(name, key, strategy)
            if job.orphaned:
                job.orphaned, job.disabled, job.last_built = False, False, None
            if head.title:
                job.display_name = f"{head.title} (#{key})"
            self.clock.after(self.jenkins.discovery_delay, partial(self._build_if_changed, job, cause))
            jobs.append(job)
        return jobs

    def index(self) -> None:
        """The work of a scan."""
        if not self.buildable:
            return
        alive = {job for key in self.repo.heads for job in self.observe(key, causes.SCAN)}
        for job in list(self.children.values()):
            if isinstance(job, Job) and job not in alive:
                job.orphaned = job.disabled = True
                for item in job.queued:
                    self.jenkins.queue.cancel(item)
                if not self.keep_orphans and not job.running:
                    job.delete()

    def _strategies(self, head: Head) -> Sequence[Strategy]:
        return self.fork_strategies if head.fork and self.fork_strategies is not None else self.strategies

    def _job_names(self, key: HeadKey, head: Head) -> list[tuple[str, Strategy | None]]:
        if isinstance(key, str):
            return [(job_name(key), None)]
        strategies = self._strategies(head)
        return [(f"PR-{key}-{each}" if len(strategies) > 1 else f"PR-{key}", each) for each in strategies]

    def _create(self, name: str, key: HeadKey, strategy: Strategy | None) -> Job:
        job = Job(self.jenkins, self, name)
        job.project, job.head, job.strategy, job.concurrency = self, key, strategy, self.concurrency
        if isinstance(key, str):
            job.display_name = key
        return job

    def _build_if_changed(self, job: Job, cause: Bean) -> None:
        revision = job.revision()
        if self.auto_build and job.buildable and not job.vetoed and revision and not revision.same_as(job.last_built):
            job.last_built = revision
            self.jenkins.queue.schedule(job, cause, job.defaults(), None)


class Scanner:
    """Runs one scan a project and five a controller. Requests that wait coalesce."""

    def __init__(self, jenkins: Jenkins) -> None:
        self._jenkins = jenkins
        self._asked: set[Project] = set()
        self._due: deque[Project] = deque()
        self._running: set[Project] = set()

    def request(self, project: Project, delay: float) -> None:
        self._asked.add(project)
        self._jenkins.clock.after(delay, partial(self._fall_due, project))

    def _fall_due(self, project: Project) -> None:
        if project in self._asked and project not in self._due:
            self._due.append(project)
            self._dispatch()

    def _dispatch(self) -> None:
        for project in list(self._due):
            if project not in self._running and len(self._running) < SCANS_AT_ONCE:
                self._due.remove(project)
                self._asked.remove(project)
                self._running.add(project)
                self._jenkins.clock.after(self._jenkins.scan_delay, partial(self._complete, project))

    def _complete(self, project: Project) -> None:
        project.index()
        self._running.remove(project)
        self._dispatch()
