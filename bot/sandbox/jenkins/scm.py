"""What GitHub holds, as far as Jenkins can see it, and the commit statuses that Jenkins sends back."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .jobs import Job
    from .projects import Project

HeadKey = int | str  # A pull request's number, or a branch's name.


def made_up_sha(seed: str) -> str:
    return hashlib.sha256(seed.encode()).hexdigest()[:40]


@dataclass
class Head:
    sha: str
    base: str = ""  # The rest is for pull requests only.
    base_sha: str = ""
    title: str = ""
    fork: bool = False
    conflict: bool = False


@dataclass(frozen=True)
class Revision:
    commit: str
    base: str | None = None  # None on a branch.
    merge: bool = False
    branch: str = ""  # The branch that was built, or the pull request's base branch.

    def same_as(self, other: Revision | None) -> bool:
        """A moved base is a change only under the merge strategy."""
        return other is not None and self.commit == other.commit and (not self.merge or self.base == other.base)


@dataclass
class Repository:
    name: str
    heads: dict[HeadKey, Head] = field(default_factory=dict)
    closed: dict[int, Head] = field(default_factory=dict)  # Their refs can still be fetched.
    projects: list[Project] = field(default_factory=list)

    def tip(self, branch: str) -> str:
        return self.heads[branch].sha if branch in self.heads else made_up_sha(f"{self.name} {branch}")


_PLUGIN_STATUSES = {
    "queued": ("pending", "This commit is scheduled to be built"),
    "building": ("pending", "This commit is being built"),
    "SUCCESS": ("success", "This commit looks good"),
    "UNSTABLE": ("failure", "This commit failed tests or other validations"),
    "FAILURE": ("error", "This commit cannot be built"),
    "ABORTED": ("error", "The build of this commit was aborted"),
    "NOT_BUILT": ("error", "Something is wrong with the build of this commit"),
}
_JENKINSFILE_STATUSES = {"building": ("pending", "Job has been enqueued"), "SUCCESS": ("success", "Job succeeded")}


def post_status(job: Job, commit: str, event: str, url: str) -> None:
    """`event` is "queued", "building" or a result, and `url` is the job's or the build's."""
    project, send = job.project, job.jenkins.on_status
    if not project or not send:
        return
    if project.statuses == "plugin":
        context = "continuous-integration/jenkins/" + (f"pr-{job.strategy}" if job.strategy else "branch")
        state, description = _PLUGIN_STATUSES[event]
        if event == "UNSTABLE" and not job.jenkins.version.mentions_validations:
            description = "This commit has test failures"
    elif project.statuses == "jenkinsfile" and event != "queued":
        context = f"ci/jenkins/{project.full_name}"
        state, description = _JENKINSFILE_STATUSES.get(event, ("failure", "Job failed"))
    else:
        return
    target = f"{url}display/redirect"
    job.clock.when_unlocked(partial(send, project.repo.name, commit, context, state, description, target))
