"""Workflow runs, check suites and check runs, as GitHub's JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bot.sandbox.github import shapes
from bot.sandbox.github.clock import stamp
from bot.sandbox.github.shapes import Json, Site

if TYPE_CHECKING:
    from bot.sandbox.github.actions import CheckRun, WorkflowRun

ACTIONS_APP_ID = 15368


def check_run(site: Site, run: WorkflowRun, job: CheckRun) -> Json:
    url, page = f"{site.of(run.repo)}/check-runs/{job.id}", f"{_page(site, run)}/job/{job.id}"
    pulls = _pulls(site, run)
    return {
        **shapes.identity("CR", job.id),
        "name": job.name,
        "head_sha": run.sha,
        "external_id": "",
        "url": url,
        "html_url": page,
        "details_url": page,
        "status": job.status,
        "conclusion": job.conclusion,
        "started_at": stamp(job.started_at),
        "completed_at": stamp(job.completed_at),
        "output": dict.fromkeys(("title", "summary", "text"))
        | {"annotations_count": 0, "annotations_url": f"{url}/annotations"},
        "check_suite": {"id": run.suite_id, "head_sha": run.sha, "pull_requests": pulls},
        "app": _app(site, run),
        "pull_requests": pulls,
    }


def check_suite(site: Site, run: WorkflowRun) -> Json:
    """As a webhook shows it. It does not name its workflow."""
    url = f"{site.of(run.repo)}/check-suites/{run.suite_id}"
    return {
        **shapes.identity("CS", run.suite_id),
        **_shared(site, run),
        "url": url,
        "before": None,
        "after": run.sha,
        "app": _app(site, run),
        "latest_check_runs_count": len(run.check_runs),
        "check_runs_url": f"{url}/check-runs",
    }


def workflow_run(site: Site, run: WorkflowRun) -> Json:
    api, repo = site.of(run.repo), shapes.repo(site, run.repo)
    url = f"{api}/actions/runs/{run.id}"
    return {
        **shapes.identity("WFR", run.id),
        **_shared(site, run),
        **{f"{part}_url": f"{url}/{part}" for part in ("jobs", "logs", "artifacts", "cancel", "rerun")},
        "name": run.name,
        "display_title": run.name,
        "path": f".github/workflows/{run.workflow_id}.yml",
        "event": run.event,
        "workflow_id": run.workflow_id,
        "workflow_url": f"{api}/actions/workflows/{run.workflow_id}",
        "check_suite_id": run.suite_id,
        "check_suite_url": f"{api}/check-suites/{run.suite_id}",
        "run_number": run.id,
        "run_attempt": run.attempt,
        "url": url,
        "html_url": _page(site, run),
        "repository": repo,
        "head_repository": repo,
    }


def _shared(site: Site, run: WorkflowRun) -> Json:
    person, created = {"name": "A. Developer", "email": "developer@example.org"}, stamp(run.created_at)
    commit = {"id": run.sha, "tree_id": run.sha[::-1], "message": "Improve something", "timestamp": created}
    return {
        "head_sha": run.sha,
        "head_branch": next((pr.branch for pr in run.repo.pulls_at.get(run.sha, ())), None),
        "head_commit": commit | {"author": person, "committer": person},
        "status": run.status,
        "conclusion": run.conclusion,
        "pull_requests": _pulls(site, run),
        "created_at": created,
        "updated_at": stamp(max([run.created_at, *(job.completed_at or 0 for job in run.check_runs.values())])),
    }


def _pulls(site: Site, run: WorkflowRun) -> list[Json]:
    """Pull requests from forks are never listed."""
    end = {"id": run.repo.id, "url": site.of(run.repo), "name": run.repo.name}
    return [
        {
            "id": pr.id,
            "number": pr.number,
            "url": f"{end['url']}/pulls/{pr.number}",
            "head": {"ref": pr.branch, "sha": pr.sha, "repo": end},
            "base": {"ref": pr.base, "sha": pr.base_sha, "repo": end},
        }
        for pr in run.repo.pulls_at.get(run.sha, ())
        if pr.sha == run.sha and not pr.fork and pr.state == "open"
    ]


def _page(site: Site, run: WorkflowRun) -> str:
    return f"{site.web}/{run.repo.full_name}/actions/runs/{run.id}"


def _app(site: Site, run: WorkflowRun) -> Json:
    owner = run.repo.gh.user("github", "Organization")
    fields = shapes.listing(site, ACTIONS_APP_ID, "GitHub Actions", "github-actions", owner, owner.created_at)
    return fields | {"permissions": {"checks": "write"}, "events": []}
