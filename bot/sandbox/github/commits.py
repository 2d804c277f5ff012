"""Commit statuses."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from bot.sandbox.github import shapes
from bot.sandbox.github.clock import stamp
from bot.sandbox.github.shapes import Json, Site

if TYPE_CHECKING:
    from bot.sandbox.github.repos import Repo
    from bot.sandbox.github.webhooks import Delivery

STATES = ("pending", "success", "failure", "error")


@dataclass(frozen=True)
class Status:
    id: int
    sha: str
    context: str
    state: str
    target_url: str | None
    description: str | None
    at: int
    count: int  # Of the statuses that this commit has had in this context.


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
    if state not in STATES:
        raise ValueError(f"{state!r} is no state of a commit status.")
    gh = repo.gh
    with gh.webhooks.action(deliver):
        before = repo.statuses.get(sha, {}).get(context.lower())
        count = before.count + 1 if before else 1
        status = Status(gh.next_id("status"), sha, context, state, target_url, description, gh.clock.now(at), count)
        repo.statuses.setdefault(sha, {})[context.lower()] = status
        commit, sender = _commit(gh.site, repo, sha), gh.user(by)
        branches = [
            {"name": name, "commit": {"sha": sha, "url": commit["url"]}, "protected": False}
            for name, tip in repo.branches.items()
            if tip == sha
        ]
        fields = {key: value for key, value in status_shape(gh.site, repo, status).items() if key not in _REST_ONLY}
        return repo.emit("status", sender, **fields, sha=sha, name=repo.full_name, commit=commit, branches=branches)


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
