"""GitHub Actions. Each run of a workflow is one check suite, and each of its jobs is a check run."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bot.sandbox.github import action_shapes

if TYPE_CHECKING:
    from bot.sandbox.github.repos import Repo
    from bot.sandbox.github.webhooks import Delivery


@dataclass
class CheckRun:
    id: int
    name: str
    started_at: int
    status: str = "queued"
    conclusion: str | None = None
    completed_at: int | None = None


class WorkflowRun:
    """It ends when all of its jobs have. A job has no check run until it is started."""

    def __init__(self, repo: Repo, sha: str, name: str, jobs: Iterable[str], event: str, at: int) -> None:
        self.repo, self.sha, self.name, self.event, self.created_at = repo, sha, name, event, at
        self.id, self.suite_id = repo.gh.next_id("workflow_run"), repo.gh.next_id("check_suite")
        self.workflow_id = zlib.crc32(name.encode())
        self.jobs = list(jobs)
        self.check_runs: dict[str, CheckRun] = {}  # The latest of each job.
        self.attempt = 1
        self.needs_approval = False
        repo.workflow_runs.setdefault(sha, []).append(self)

    @property
    def conclusion(self) -> str | None:
        if self.needs_approval:
            return "action_required"
        results = [run.conclusion if (run := self.check_runs.get(job)) else None for job in self.jobs]
        if None in results:
            return None
        if not results:
            return "startup_failure"
        return next((bad for bad in ("failure", "timed_out", "cancelled") if bad in results), "success")

    @property
    def status(self) -> str:
        return "completed" if self.conclusion else "in_progress" if self.check_runs else "queued"

    def report(
        self,
        job: str,
        conclusion: str | None = None,
        *,
        status: str = "in_progress",
        at: float | None = None,
        deliver: bool = True,
    ) -> Delivery:
        """Starts a job, or ends it with a conclusion. For a job that has ended, this is a re-run."""
        gh = self.repo.gh
        with gh.webhooks.action(deliver):
            self.attempt += self.status == "completed"
            self.needs_approval = False
            if not (run := self.check_runs.get(job)) or run.conclusion:
                run = self.check_runs[job] = CheckRun(gh.next_id("check_run"), job, gh.clock.now(at))
            run.status, run.conclusion = "completed" if conclusion else status, conclusion
            run.completed_at = gh.clock.now(at) if conclusion else None
            sender, shape = gh.user("github-actions[bot]"), action_shapes.check_run(gh.site, self, run)
            action = "completed" if conclusion else "created"
            delivery = self.repo.emit("check_run", sender, action=action, check_run=shape)
            if self.conclusion:
                suite = action_shapes.check_suite(gh.site, self)
                self.repo.emit("check_suite", sender, action="completed", check_suite=suite)
            return delivery

    def start(self, *, deliver: bool = True) -> None:
        """Starts every job. For a run that waits for approval, this is the approval."""
        for job in self.jobs:
            self.report(job, deliver=deliver)

    def finish(self, conclusion: str = "success", *, deliver: bool = True) -> None:
        """Ends every job that has not ended."""
        for job in self.jobs:
            if job not in self.check_runs or not self.check_runs[job].conclusion:
                self.report(job, conclusion, deliver=deliver)


def workflow_run(
    repo: Repo,
    sha: str,
    name: str,
    jobs: Iterable[str] = ("build",),
    *,
    event: str = "pull_request",
    needs_approval: bool = False,
    at: float | None = None,
) -> WorkflowRun:
    """A queued run, of which no webhook tells yet. With no jobs, its workflow file is broken."""
    with repo.gh.lock:
        run = WorkflowRun(repo, sha, name, jobs, event, repo.gh.clock.now(at))
        run.needs_approval = needs_approval
        return run


def check_run(
    repo: Repo,
    sha: str,
    name: str,
    conclusion: str | None = None,
    *,
    status: str = "in_progress",
    at: float | None = None,
    deliver: bool = True,
) -> Delivery:
    """Reports on a workflow with one job of its own name: on its unfinished run, or else on a new one."""
    with repo.gh.webhooks.action(deliver):
        run = next((run for run in repo.workflow_runs.get(sha, ()) if run.name == name and not run.conclusion), None)
        return (run or workflow_run(repo, sha, name, [name], at=at)).report(name, conclusion, status=status, at=at)
