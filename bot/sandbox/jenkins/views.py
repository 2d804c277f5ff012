"""What folders, jobs, builds and queue items export through `api/json`."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any
from urllib.parse import quote

from .auth import User
from .builds import Build
from .checkouts import build_data
from .clock import millis
from .downstream import sub_build
from .flow import Graph
from .items import Folder, Item
from .jobs import Job
from .organizations import OrganizationFolder
from .parameters import Parameters, Values, definition_view, definitions, value_view
from .projects import Project
from .queue import QueueItem
from .scm import Revision
from .tree import Bean, Each

BUILDS_SHOWN = 100
_PADDING = Bean()
_WORKFLOW = "org.jenkinsci.plugins.workflow"
_BRANCH_SOURCE = "org.jenkinsci.plugins.github_branch_source"
_COLORS = {"SUCCESS": "blue", "UNSTABLE": "yellow", "FAILURE": "red", "ABORTED": "aborted"}
_LAST: dict[str, Callable[[Build], bool]] = {
    "lastBuild": lambda build: True,
    "lastCompletedBuild": lambda build: not build.building,
    "lastSuccessfulBuild": lambda build: not build.building and build.result in ("SUCCESS", "UNSTABLE"),
    "lastFailedBuild": lambda build: not build.building and build.result == "FAILURE",
}
_FOREMOST = ("blocked", "buildable", "pending", "waiting")  # A job shows one of its items, the first in this order.


def find_build(job: Job, name: str) -> Build | None:
    """By number, or by a permalink such as `lastBuild`."""
    if name in _LAST:
        return next(filter(_LAST[name], reversed(job.history.values())), None)
    return job.history.get(int(name)) if name.isdecimal() else None


def item_view(item: Item, user: User) -> Bean:
    if isinstance(item, Job):
        return job_view(item)
    assert isinstance(item, Folder)

    def jobs() -> Each:
        visible = [child for _, child in sorted(item.children.items()) if child.allows(user, "Read")]
        return Each(visible, lambda child: item_view(child, user))

    if not item.parent:
        quieting = item.jenkins.quieting_down
        fields = {"mode": "NORMAL", "quietingDown": quieting, "url": item.url, "useCrumbs": item.jenkins.csrf}
        return Bean(item.kind, fields | {"jobs": jobs, "useSecurity": True})
    fields = _names(item) | {"actions": [_PADDING], "jobs": jobs}
    if isinstance(item, Project | OrganizationFolder) and item.jenkins.version.exports_project_buildable:
        fields["buildable"] = item.buildable
    if isinstance(item, Project):
        fields["sources"] = Each(item.sources, _source)
        if any(item.sources):
            repo = Bean(f"{_BRANCH_SOURCE}.GitHubRepoMetadataAction")
            fields["actions"] = lambda: [_PADDING, repo, _metadata(item.website, None), _PADDING]
    return Bean(item.kind, fields, ("name", "url"))


def job_view(job: Job) -> Bean:
    version = job.jenkins.version
    shown = job.waiting if version.true_queue_item or not job.pipeline else []
    fields = _names(job) | {
        "actions": lambda: _job_actions(job),
        "buildable": job.buildable,
        "builds": lambda: Each(list(islice(reversed(job.history.values()), BUILDS_SHOWN)), build_view),
        "color": lambda: _color(job),
        **{name: lambda name=name: _maybe(find_build(job, name)) for name in _LAST},
        "inQueue": bool(shown),
        "nextBuildNumber": job.next_number,
        "property": lambda: _properties(job),
        "queueItem": lambda: (
            queue_item_view(min(shown, key=lambda item: _FOREMOST.index(item.state))) if shown else None
        ),
        "concurrentBuild": job.concurrency != "block",
    }
    if version.exports_disabled or not job.pipeline:
        fields["disabled"] = job.disabled
    if job.style == "matrix":
        fields["activeConfigurations"] = Each(
            [one for one in job.configurations.values() if not one.disabled], job_view
        )
    return Bean(job.kind, fields, ("name", "url", "color"))


def computers_view(root: Folder, user: User) -> Bean:
    """One node, with an executor for each running build. Pipelines and matrix parents have one-off executors."""

    def running(item: Item) -> list[Build]:
        if isinstance(item, Job):
            return item.running if item.allows(user, "Read") else []
        return [build for child in item.children.values() for build in running(child)]

    def executor(build: Build) -> Bean:
        return Bean("", {"currentExecutable": lambda: build_view(build)})

    builds = running(root)
    one_off = [build for build in builds if build.job.pipeline or build.job.style == "matrix"]
    node = {
        "executors": [
            *(executor(build) for build in builds if build not in one_off),
            Bean("", {"currentExecutable": None}),
        ],
        "oneOffExecutors": Each(one_off, executor),
    }
    return Bean("hudson.model.ComputerSet", {"computer": [Bean("hudson.model.Hudson$MasterComputer", node)]})


def build_view(build: Build) -> Bean:
    job, building = build.job, build.ended is None and not build.script_ended
    fields = {
        "actions": lambda: _build_actions(build),
        "building": building,
        "description": None,
        "displayName": build.display_name,
        "duration": 0 if build.ended is None else max(1, millis(build.ended - build.started)),
        "fullDisplayName": lambda: f"{job.full_display_name} {build.display_name}",
        "id": str(build.number),
        "number": build.number,
        "queueId": build.queue_id,
        "result": lambda: build.result,
        "timestamp": millis(build.started),
        "url": lambda: build.url,
    }
    if job.jenkins.version.exports_in_progress:
        fields["inProgress"] = building and build.has_jenkinsfile if job.pipeline else not build.log.complete
    if job.style == "matrix":
        fields["runs"] = lambda: Each(_runs(build), build_view)
    if job.style == "multijob":
        fields["subBuilds"] = lambda: [sub_build(child.item.build) for child in build.children if child.item.build]
    return Bean(job.build_kind, fields, ("number", "url"))


def _runs(build: Build) -> list[Build]:
    """Each configuration's build. An older one stands in for a configuration that has none of this number."""
    histories = (reversed(job.history.values()) for job in build.job.configurations.values())
    return list(filter(None, (next((run for run in runs if run.number <= build.number), None) for runs in histories)))


def queue_item_view(item: QueueItem) -> Bean:
    fields: dict[str, Any] = {
        "actions": lambda: _origin(item.job.parameters, item.causes, item.parameters),
        "blocked": item.state == "blocked",
        "buildable": item.state in ("buildable", "pending"),
        "id": item.id,
        "inQueueSince": millis(item.since),
        "params": lambda: "".join(
            f"\n{k}={v if isinstance(v, str) else str(v).lower()}" for k, v in item.parameters.items()
        ),
        "stuck": False,
        "task": lambda: _placeholder(item.step_of) if item.step_of else job_view(item.job),
        "url": f"queue/item/{item.id}/",
        "why": item.why,
    }
    if item.state == "waiting":
        why = f"In the quiet period. Expires in {item.due - item.job.clock.now:.1f} sec"
        kind, fields = "Waiting", fields | {"why": why, "timestamp": millis(item.due)}
    elif item.state == "left":
        kind, fields = "Left", fields | {"cancelled": item.cancelled, "executable": lambda: _maybe(item.build)}
    else:
        kind, fields["buildableStartMilliseconds"] = "Blocked", millis(item.due)
        if item.state != "blocked":
            kind, fields["pending"] = "Buildable", item.state == "pending"
    return Bean(f"hudson.model.Queue${kind}Item", fields)


def _names(item: Item) -> dict[str, Any]:
    return {
        "description": None,
        "displayName": item.display_name,
        "fullDisplayName": lambda: item.full_display_name,
        "fullName": item.full_name,
        "name": item.name,
        "url": lambda: item.url,
    }


def _maybe(build: Build | None) -> Bean | None:
    return build_view(build) if build else None


def _color(job: Job) -> str:
    last = find_build(job, "lastCompletedBuild")
    color = "disabled" if job.disabled else _COLORS.get((last and last.result) or "", "notbuilt")
    return color + ("_anime" if job.active else "")


def _source(repo: str | None) -> Bean:
    if repo is None:
        return Bean("", {"source": Bean("jenkins.plugins.git.GitSCMSource")})
    owner, _, name = repo.partition("/")
    return Bean("", {"source": Bean(f"{_BRANCH_SOURCE}.GitHubSCMSource", {"repoOwner": owner, "repository": name})})


def _metadata(url: str | None, title: str | None) -> Bean:
    fields = {"objectDescription": None, "objectDisplayName": title, "objectUrl": url}
    return Bean("jenkins.scm.api.metadata.ObjectMetadataAction", fields, ())


def _job_actions(job: Job) -> list[Bean]:
    if not job.project:
        return [_PADDING]
    head = job.project.repo.heads.get(job.head)
    page = f"/pull/{job.head}" if job.strategy else f"/tree/{quote(str(job.head))}"
    return [
        _PADDING,
        _metadata(f"{job.jenkins.github_url}/{job.project.repo.name}{page}", (head and head.title) or None),
        _PADDING,
    ]


def _properties(job: Job) -> list[Bean]:
    found = [Bean(f"{_WORKFLOW}.multibranch.BranchJobProperty")] if job.project else []
    if job.concurrency != "allow" and job.pipeline:
        found.append(Bean(f"{_WORKFLOW}.job.properties.DisableConcurrentBuildsJobProperty"))
    if job.parameters:
        defined = [definition_view(*pair) for pair in definitions(job.parameters).items()]
        found.append(Bean("hudson.model.ParametersDefinitionProperty", {"parameterDefinitions": defined}))
    return found


def _origin(declared: Parameters, causes: list[Bean], parameters: Values) -> list[Bean]:
    actions = [Bean("hudson.model.CauseAction", {"causes": causes})] if causes else []
    if parameters:
        values = [value_view(name, value, declared.get(name)) for name, value in parameters.items()]
        actions.insert(0, Bean("hudson.model.ParametersAction", {"parameters": values}))
    return actions


def _build_actions(build: Build) -> list[Bean]:
    job = build.job
    shown = {name: value for name, value in build.parameters.items() if name in build.declared}
    actions = [*_origin(build.declared, build.causes, shown), _PADDING]
    if build.revision and job.project:
        actions.append(Bean("jenkins.scm.api.SCMRevisionAction", {"revision": partial(_revision, build.revision)}, ()))
    actions += [build_data(fetched, job.jenkins.github_url) for fetched in build.fetched]
    if build.tests:
        actions.append(build.tests.action())
    if build.interrupted_by or build.failed_by:  # It has `causes` too, and they are not why the build started.
        actions.append(Bean("jenkins.model.InterruptedBuildAction", {"causes": [_interruption(build)]}, ()))
    if job.pipeline:
        actions.append(Bean(f"{_WORKFLOW}.job.views.FlowGraphAction", {"nodes": lambda: Graph(build).view()}, ()))
    elif job.style == "freestyle" and build.children:
        triggered = {"triggeredBuilds": lambda: [_maybe(child.item.build) for child in build.children]}
        actions.append(Bean("hudson.plugins.parameterizedtrigger.BuildInfoExporterAction", triggered))
    actions.append(_PADDING)
    return actions if build.number % 2 else actions[::-1]  # Jenkins promises no order.


def _interruption(build: Build) -> Bean:
    if build.failed_by:
        return Bean(f"{_WORKFLOW}.support.steps.build.DownstreamFailureCause", {"shortDescription": build.failed_by})
    description = {"shortDescription": f"Aborted by {build.interrupted_by}"}
    return Bean("jenkins.model.CauseOfInterruption$UserInterruption", description)


def _revision(revision: Revision) -> Bean:
    head = Bean(f"{_BRANCH_SOURCE}.BranchSCMHead", {"name": revision.branch})
    tip = {"head": head, "hash": revision.base or revision.commit}
    commit = Bean("jenkins.plugins.git.AbstractGitSCMSource$SCMRevisionImpl", tip)
    if not revision.base:
        return commit
    fields = {"merge": revision.merge, "pullHash": revision.commit, "target": commit}
    return Bean(f"{_BRANCH_SOURCE}.PullRequestSCMRevision", fields)


def _placeholder(build: Build) -> Bean:
    named = build.job.jenkins.version.placeholder_has_url
    fields = {"name": f"part of {build.job.full_display_name} {build.display_name}", "url": build.path}
    return Bean(f"{_WORKFLOW}.support.steps.ExecutorStepExecution$PlaceholderTask", fields if named else {})
