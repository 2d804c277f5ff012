"""Builds that start other builds: a `build` step, a freestyle trigger, a MultiJob phase, or a matrix."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from .stages import Stage, Step
from .tree import Bean

if TYPE_CHECKING:
    from .builds import Build, Result
    from .queue import QueueItem

# What the parent logs when a child starts and when it ends, by the style of the parent's job.
_LINES = {
    "pipeline": ("Starting building: {title} #{number}", "Build {title} #{number} completed: {result}"),
    "freestyle": ("{title} #{number} started.", "{title} #{number} completed. Result was {result}"),
    "multijob": ("Starting build job {title}.", "Finished Build : #{number} of Job : {title} with status : {result}"),
    "matrix": ("Triggering {title}", "{title} completed with result {result}"),
}
_STAGE_STATUSES = {"FAILURE": "FAILED", "NOT_BUILT": "NOT_EXECUTED"}


@dataclass(eq=False)
class Child:
    """A build that `parent` has asked for and waits for."""

    parent: Build
    item: QueueItem
    propagate: bool = True  # The parent takes its result.
    stage: str | None = None  # The parent's stage that holds the `build` step,
    skips: Sequence[str] = ()  # and the stages that a declarative Pipeline skips if that fails.
    result: Result | None = None

    @property
    def fails_parent(self) -> bool:
        return self.propagate and self.result not in (None, "SUCCESS")

    def note_start(self) -> None:
        if self.parent.ended is None:
            self._log(_LINES[self.parent.job.style][0])

    def note_end(self, result: Result) -> None:
        """Once no child is left, a matrix parent ends, and so does any parent that a child has failed."""
        self.result, parent, build = result, self.parent, self.item.build
        if parent.ended is not None or parent.interrupted_by:
            return
        job = parent.job
        if build and (job.jenkins.version.logs_child_result or not job.pipeline):
            self._log(_LINES[job.style][1])
        if job.style == "matrix" and build and build.tests:
            parent.report(tests=[replace(case, axis=build.job.name) for case in build.tests.cases])
        if self.stage:
            parent.report(stages=[self._as_stage(self.stage)])
        failed = [child for child in parent.children if child.fails_parent]
        if any(child.result is None for child in parent.children) or not (failed or job.style == "matrix"):
            return
        for child in failed:
            parent.report(child.result, stages=[replace(child._as_stage(name), steps=()) for name in child.skips])
        if job.pipeline and failed[0].item.build:  # The first error is the one that ends the script.
            parent.failed_by = failed[0].describe_failure()
        parent.finish(log=parent.failed_by or "")

    def stop(self, user: str) -> None:
        if self.item.build:
            self.item.build.interrupt("stop", user)
        else:
            self.parent.job.jenkins.queue.cancel(self.item)

    def describe_failure(self) -> str:
        job, number = self.item.job, self.item.build and self.item.build.number
        name = job.full_name if job.jenkins.version.names_child_in_full else job.full_display_name
        return f"{name} #{number} completed with status {self.result} (propagate: false to ignore)"

    def _as_stage(self, name: str) -> Stage:
        status = _STAGE_STATUSES.get(self.result or "", self.result or "") if self.fails_parent else "SUCCESS"
        error, job = self.describe_failure(), self.item.job
        step = Step(job.full_name, status, error, name=f"Building {job.full_display_name}", interrupted=True)
        return Stage(name, status, [step], error, interrupted=True)

    def _log(self, line: str) -> None:
        number = self.item.build and self.item.build.number
        self.parent.log.write(line.format(title=self.item.job.full_display_name, number=number, result=self.result))


def sub_build(build: Build) -> Bean:
    """An entry of a MultiJob build's `subBuilds`, whose URL is relative."""
    fields = {"buildNumber": build.number, "jobName": build.job.name, "result": build.result, "url": build.path}
    return Bean("com.tikal.jenkins.plugins.multijob.MultiJobBuild$SubBuild", fields)
