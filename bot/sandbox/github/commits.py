"""What CI reports about a commit: statuses and check runs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from bot.sandbox.github import shapes
from bot.sandbox.github.clock import now, stamp
from bot.sandbox.github.shapes import Json, Site

if TYPE_CHECKING:
    from bot.sandbox.github.accounts import User
    from bot.sandbox.github.repos import Repo
    from bot.sandbox.github.webhooks import Delivery

CHECKS_APP_ID = 15368


@dataclass(frozen=True)
class Status:
    id: int
    sha: str
    context: str
    state: str
    target_url: str | None
    description: str | None
    at: int


@dataclass
class CheckRun:
    id: int
    sha: str
    name: str
    started_at: int
    status: str = "queued"
    conclusion: str | None = None
    completed_at: int | None = None


def set_status(
    repo: Repo,
    sha: str,
    context: str,
    state: str,
    target_url: str | None = None,
    description: str | None = None,
    *,
    by: str = "jenkins",
    at: float | None = None,
    deliver: bool = True,
) -> Delivery:
    if state not in ("pending", "success", "failure", "error"):
        raise ValueError(f"{state!r} is no state of a commit status.")
    gh = repo.gh
    with gh.webhooks.action(deliver):
        status = Status(gh.next_id("status"), sha, context, state, target_url, description, now(at))
        repo.statuses.setdefault(sha, {})[context.lower()] = status
        commit, sender = _commit(gh.site, repo, sha), gh.user(by)
        branches = [
            {"name": name, "commit": {"sha": sha, "url": commit["url"]}, "protected": False}
            for name, tip in repo.branches.items()
            if tip == sha
        ]
        fields = {key: value for key, value in status_shape(gh.site, repo, status).items() if key not in _REST_ONLY}
        return repo.emit("status", sender, **fields, sha=sha, name=repo.full_name, commit=commit, branches=branches)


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
    """Moves the unfinished run of this name on, or starts another. A conclusion completes it."""
    gh = repo.gh
    with gh.webhooks.action(deliver):
        runs = repo.check_runs.setdefault(sha, [])
        run = next((run for run in runs if run.name == name and not run.conclusion), None)
        if not run:
            runs.append(run := CheckRun(gh.next_id("check_run"), sha, name, now(at)))
        run.status, run.conclusion = "completed" if conclusion else status, conclusion
        run.completed_at = now(at) if conclusion else None
        action, shape = "completed" if conclusion else "created", check_run_shape(gh.site, repo, run)
        return repo.emit("check_run", gh.user("github-actions[bot]"), action=action, check_run=shape)


_REST_ONLY = ("node_id", "url")


def status_shape(site: Site, repo: Repo, status: Status) -> Json:
    return {
        **shapes.identity("SC", status.id),
        "url": f"{site.of(repo)}/statuses/{status.sha}",
        "avatar_url": None,
        "state": status.state,
        "context": status.context,
        "description": status.description,
        "target_url": status.target_url,
        "created_at": stamp(status.at),
        "updated_at": stamp(status.at),
    }


def check_run_shape(site: Site, repo: Repo, run: CheckRun) -> Json:
    url, page = f"{site.of(repo)}/check-runs/{run.id}", f"{site.web}/{repo.full_name}/runs/{run.id}"
    end = {"id": repo.id, "url": site.of(repo), "name": repo.name}
    pulls = [
        {
            "id": pr.id,
            "number": pr.number,
            "url": f"{end['url']}/pulls/{pr.number}",
            "head": {"ref": pr.branch, "sha": pr.sha, "repo": end},
            "base": {"ref": pr.base, "sha": pr.base_sha, "repo": end},
        }
        for pr in repo.pulls_at.get(run.sha, ())
        if pr.sha == run.sha and not pr.fork and pr.state == "open"
    ]
    return {
        **shapes.identity("CR", run.id),
        "name": run.name,
        "head_sha": run.sha,
        "external_id": "",
        "url": url,
        "html_url": page,
        "details_url": page,
        "status": run.status,
        "conclusion": run.conclusion,
        "started_at": stamp(run.started_at),
        "completed_at": stamp(run.completed_at),
        "output": dict.fromkeys(("title", "summary", "text"))
        | {"annotations_count": 0, "annotations_url": f"{url}/annotations"},
        "check_suite": {"id": repo.check_runs[run.sha][0].id, "head_sha": run.sha, "pull_requests": pulls},
        "app": _checks_app(site, repo.gh.user("github", "Organization")),
        "pull_requests": pulls,
    }


def _checks_app(site: Site, owner: User) -> Json:
    fields = shapes.listing(site, CHECKS_APP_ID, "GitHub Actions", "github-actions", owner, owner.created_at)
    return fields | {"permissions": {"checks": "write"}, "events": []}


def _commit(site: Site, repo: Repo, sha: str) -> Json:
    url = site.of(repo)
    signature = {"name": "A. Developer", "email": "developer@example.org", "date": stamp(repo.pushed_at)}
    verification = {"verified": False, "reason": "unsigned", "signature": None, "payload": None, "verified_at": None}
    return {
        "sha": sha,
        "node_id": f"C_{sha}",
        "url": f"{url}/commits/{sha}",
        "html_url": f"{site.web}/{repo.full_name}/commit/{sha}",
        "comments_url": f"{url}/commits/{sha}/comments",
        "author": None,
        "committer": None,
        "parents": [],
        "commit": {
            "author": signature,
            "committer": signature,
            "message": "Improve something",
            "tree": {"sha": sha[::-1], "url": f"{url}/git/trees/{sha[::-1]}"},
            "url": f"{url}/git/commits/{sha}",
            "comment_count": 0,
            "verification": verification,
        },
    }
