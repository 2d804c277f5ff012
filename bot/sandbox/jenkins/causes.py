"""Why a build was queued."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .tree import Bean

if TYPE_CHECKING:
    from .builds import Build

WEBHOOK = Bean("jenkins.branch.BranchEventCause", {"shortDescription": "Branch event"})
SCAN = Bean("jenkins.branch.BranchIndexingCause", {"shortDescription": "Branch indexing"})


def by_user(name: str) -> Bean:
    fields = {"shortDescription": f"Started by user {name}", "userId": None if name == "anonymous" else name}
    return Bean("hudson.model.Cause$UserIdCause", fields | {"userName": name})


def by_rebuild(build: Build) -> Bean:
    """The Rebuild plugin's cause. It names the old build in the fields that otherwise name a parent."""
    description = {"shortDescription": f"Rebuilds build #{build.number}"}
    return Bean("com.sonyericsson.rebuild.RebuildCause", {**by_upstream(build).fields, **description})


def by_upstream(build: Build) -> Bean:
    """Jenkins does not export the parent's own causes, so a client must read the parent to learn them."""
    name, step = build.job.full_name, "org.jenkinsci.plugins.workflow.support.steps.build.BuildUpstreamCause"
    return Bean(
        step if build.job.pipeline else "hudson.model.Cause$UpstreamCause",
        {
            "shortDescription": f'Started by upstream project "{name}" build number {build.number}',
            "upstreamBuild": build.number,
            "upstreamProject": name,
            "upstreamUrl": build.job.path,
        },
    )
