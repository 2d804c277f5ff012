"""Issues, pull requests and what is written on them, as GitHub's JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from bot.sandbox.github import shapes
from bot.sandbox.github.clock import stamp
from bot.sandbox.github.shapes import Json, Site

if TYPE_CHECKING:
    from bot.sandbox.github.comments import Comment, DiffComment, Reactable, Reaction, Review
    from bot.sandbox.github.issues import Issue, ThreadEvent
    from bot.sandbox.github.pulls import PullRequest
    from bot.sandbox.github.repos import Repo

REACTIONS = ("+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes")


def _url(site: Site, thread: Issue, kind: str) -> str:
    return f"{site.of(thread.repo)}/{kind}/{thread.number}"


def _page(site: Site, thread: Issue) -> str:
    return f"{site.web}/{thread.repo.full_name}/{'pull' if thread.is_pull else 'issues'}/{thread.number}"


def _hrefs(**links: str) -> Json:
    return {name: {"href": url} for name, url in links.items()}


def _tally(url: str, target: Reactable) -> Json:
    given = target.reactions
    return {"url": f"{url}/reactions", "total_count": len(given), **{name: given.count(name) for name in REACTIONS}}


def _written(site: Site, it: Reactable, repo: Repo, stranger: str = "NONE") -> Json:
    return {
        "user": shapes.author(site, it.gh, it.user),
        "author_association": repo.association(it.user, stranger),
        "created_at": stamp(it.created_at),
        "updated_at": stamp(it.updated_at),
    }


def labels(site: Site, thread: Issue) -> list[Json]:
    return [shapes.label(site, thread.repo, label) for label in thread.applied]


def _thread(site: Site, it: Issue) -> Json:
    return {
        "number": it.number,
        "title": it.title,
        "body": it.body,
        "state": it.state,
        "locked": it.locked,
        "labels": labels(site, it),
        "closed_at": stamp(it.closed_at),
        "html_url": _page(site, it),
        "comments_url": f"{_url(site, it, 'issues')}/comments",
        "assignees": [],
        **dict.fromkeys(("assignee", "milestone", "active_lock_reason")),
        **_written(site, it, it.repo, "FIRST_TIME_CONTRIBUTOR" if it.is_pull else "NONE"),
    }


def _pull_summary(site: Site, pr: PullRequest) -> Json:
    page = _page(site, pr)
    return {
        "url": _url(site, pr, "pulls"),
        "html_url": page,
        "diff_url": f"{page}.diff",
        "patch_url": f"{page}.patch",
        "merged_at": stamp(pr.closed_at) if pr.merged else None,
    }


def issue(site: Site, it: Issue) -> Json:
    url = _url(site, it, "issues")
    shape = {
        **shapes.identity("I", it.issue_id),
        **_thread(site, it),
        "url": url,
        "repository_url": site.of(it.repo),
        "labels_url": f"{url}/labels{{/name}}",
        "events_url": f"{url}/events",
        "comments": len(it.conversation),
        "reactions": _tally(url, it),
    }
    if it.is_pull:
        pr = cast("PullRequest", it)
        shape |= {"draft": pr.draft, "pull_request": _pull_summary(site, pr)}
    return shape


def _end(site: Site, pr: PullRequest, repo: Repo | None, ref: str, sha: str) -> Json:
    owner = repo.owner if repo else pr.user
    user, shape = shapes.author(site, pr.gh, owner), repo and shapes.repo(site, repo)
    return {"label": f"{owner.login}:{ref}", "ref": ref, "sha": sha, "user": user, "repo": shape}


def pull(site: Site, pr: PullRequest) -> Json:
    """As lists and review events show it: without `merged` or any count."""
    url, issue_url = _url(site, pr, "pulls"), _url(site, pr, "issues")
    repo_url, awaited = site.of(pr.repo), [requested(site, pr.repo, name) for name in pr.requested]
    links = {
        "issue": issue_url,
        "comments": f"{issue_url}/comments",
        "commits": f"{url}/commits",
        "review_comments": f"{url}/comments",
        "review_comment": f"{repo_url}/pulls/comments{{/number}}",
        "statuses": f"{repo_url}/statuses/{pr.sha}",
    }
    return {
        **shapes.identity("PR", pr.id),
        **_thread(site, pr),
        **_pull_summary(site, pr),
        **{f"{name}_url": link for name, link in links.items()},
        "draft": pr.draft,
        "head": _end(site, pr, pr.head_repo, pr.branch, pr.sha),
        "base": _end(site, pr, pr.repo, pr.base, pr.base_sha),
        "merge_commit_sha": pr.merge_sha,
        "auto_merge": None,
        "requested_reviewers": [one["requested_reviewer"] for one in awaited if "requested_reviewer" in one],
        "requested_teams": [one["requested_team"] for one in awaited if "requested_team" in one],
        "_links": _hrefs(self=url, html=_page(site, pr), **links),
    }


def full_pull(site: Site, pr: PullRequest) -> Json:
    return {
        **pull(site, pr),
        "merged": pr.merged,
        "merged_by": pr.merged_by and shapes.author(site, pr.gh, pr.merged_by),
        "mergeable": None,
        "mergeable_state": "unknown",
        "maintainer_can_modify": pr.fork,
        "comments": len(pr.conversation),
        "review_comments": len(pr.diff_conversation),
        "commits": len(pr.shas),
        **dict.fromkeys(("additions", "deletions", "changed_files"), 1),
    }


def comment(site: Site, it: Comment) -> Json:
    url = f"{site.of(it.thread.repo)}/issues/comments/{it.id}"
    app = it.gh.apps.get(it.user.login.removesuffix("[bot]")) if it.user.type == "Bot" else None
    return {
        **shapes.identity("IC", it.id),
        **_written(site, it, it.thread.repo),
        "body": it.body,
        "url": url,
        "html_url": f"{_page(site, it.thread)}#issuecomment-{it.id}",
        "issue_url": _url(site, it.thread, "issues"),
        "reactions": _tally(url, it),
        "performed_via_github_app": app and shapes.app(site, app),
    }


def diff_comment(site: Site, it: DiffComment) -> Json:
    url = f"{site.of(it.thread.repo)}/pulls/comments/{it.id}"
    page, pull_url = f"{_page(site, it.thread)}#discussion_r{it.id}", _url(site, it.thread, "pulls")
    return {
        **shapes.identity("PRRC", it.id),
        **_written(site, it, it.thread.repo),
        **({"in_reply_to_id": it.reply_to.id} if it.reply_to else {}),
        "body": it.body,
        "url": url,
        "html_url": page,
        "pull_request_url": pull_url,
        "pull_request_review_id": it.review.id,
        "path": "src/main.py",
        "diff_hunk": "@@ -1,1 +1,1 @@\n-old\n+new",
        "side": "RIGHT",
        **dict.fromkeys(("commit_id", "original_commit_id"), it.review.sha),
        **dict.fromkeys(("line", "original_line", "position", "original_position"), 1),
        **dict.fromkeys(("start_line", "original_start_line", "start_side")),
        "reactions": _tally(url, it),
        "_links": _hrefs(self=url, html=page, pull_request=pull_url),
    }


def review(site: Site, it: Review) -> Json:
    """As a webhook shows it. REST differs in `state` and `body`."""
    page, pull_url = f"{_page(site, it.pr)}#pullrequestreview-{it.id}", _url(site, it.pr, "pulls")
    return {
        **shapes.identity("PRR", it.id),
        **({"submitted_at": stamp(it.submitted_at)} if it.submitted_at else {}),
        "user": shapes.author(site, it.gh, it.user),
        "author_association": it.pr.repo.association(it.user),
        "body": it.body,
        "state": it.state,
        "commit_id": it.sha,
        "html_url": page,
        "pull_request_url": pull_url,
        "_links": _hrefs(html=page, pull_request=pull_url),
    }


def requested(site: Site, repo: Repo, reviewer: str) -> Json:
    """The field that names a person or a team in an event about a request for a review."""
    if "/" not in reviewer:
        return {"requested_reviewer": shapes.user(site, repo.gh.user(reviewer))}
    return {"requested_team": shapes.team(site, repo.gh.teams[reviewer.lower()]) | {"parent": None}}


def thread_event(site: Site, repo: Repo, it: ThreadEvent) -> Json:
    if isinstance(it.subject, str):
        subject = requested(site, repo, it.subject) | {"review_requester": shapes.user(site, it.user)}
    else:
        subject = {"label": {"name": it.subject.name, "color": it.subject.color}}
    return {
        **shapes.identity("LE", it.id),
        "url": f"{site.of(repo)}/issues/events/{it.id}",
        "actor": shapes.author(site, repo.gh, it.user),
        "event": it.what,
        **subject,
        "created_at": stamp(it.at),
        **dict.fromkeys(("commit_id", "commit_url", "performed_via_github_app")),
    }


def reaction(site: Site, it: Reaction) -> Json:
    fields = {"user": shapes.user(site, it.user), "content": it.content, "created_at": stamp(it.at)}
    return shapes.identity("REA", it.id) | fields
