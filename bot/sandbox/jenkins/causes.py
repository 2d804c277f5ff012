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


def by_upstream(build: Build) -> Bean:
    name = build.job.full_name
    return Bean(
        "org.jenkinsci.plugins.workflow.support.steps.build.BuildUpstreamCause",
        {
            "shortDescription": f'Started by upstream project "{name}" build number {build.number}',
            "upstreamBuild": build.number,
            "upstreamProject": name,
            "upstreamUrl": build.job.path,
        },
    )
