"""Issues, pull requests and reviews."""

from collections.abc import Iterable
from operator import attrgetter
from typing import TypeVar

from bot.sandbox.github import thread_shapes
from bot.sandbox.github.comments import Review
from bot.sandbox.github.errors import ApiError, invalid
from bot.sandbox.github.issues import Issue
from bot.sandbox.github.rest.call import Call
from bot.sandbox.github.rest.gateway import route
from bot.sandbox.github.rest.paging import page, page_by_cursor
from bot.sandbox.github.shapes import Json, Site
from bot.sandbox.server import Response

T = TypeVar("T", bound=Issue)


@route("GET R/issues/{number}")
def issue(call: Call) -> object:
    return thread_shapes.issue(call.site, call.thread())


@route("POST R/issues")
def create_issue(call: Call) -> object:
    call.need("issues")
    if not call.repo.has_issues:
        raise ApiError(410, "Issues has been disabled in this repository.")
    title, body = call.text("title"), call.json().get("body")
    if not title.strip() or len(title) > 256:
        raise invalid("Issue", "title")
    if len(body or "") > 65_536:
        raise invalid("Issue", "body", message="body is too long (maximum is 65536 characters)")
    shape = thread_shapes.issue(call.site, call.repo.open_issue(call.user.login, title=title, body=body))
    return Response.json(shape, 201)


@route("PATCH R/issues/{number}")
def change_state(call: Call) -> object:
    """Of all that this call can change, only the state is simulated."""
    thread, state = call.thread(), call.text("state")
    if state not in ("open", "closed"):
        raise invalid("Issue", "state")
    if thread.user is not call.user and not call.has_role("triage"):
        raise call.inaccessible()
    if state != thread.state:
        (thread.reopen if state == "open" else thread.close)(call.user.login)
    return thread_shapes.issue(call.site, thread)


@route("GET R/pulls/{number}")
def pull(call: Call) -> object:
    pr = call.pull()
    mergeable = pr.mergeable()
    state = {None: "unknown", True: "clean", False: "dirty"}[mergeable]
    return thread_shapes.full_pull(call.site, pr) | {"mergeable": mergeable, "mergeable_state": state}


@route("GET R/issues")
def issues(call: Call) -> object:
    """Pull requests are listed too."""
    call.need("issues")
    since, labels = call.since(), set(filter(None, call.request.arg("labels").casefold().split(",")))
    changed = [
        it
        for it in call.repo.threads.values()
        if it.updated_at >= since and labels <= set(map(str.casefold, it.labels))
    ]
    return page_by_cursor(call, _ordered(call, changed, "desc"), thread_shapes.issue)


@route("GET R/pulls")
def pulls(call: Call) -> object:
    call.need("pull_requests")
    found = [it for it in call.repo.pulls if call.request.arg("base") in ("", it.base)]
    direction = "asc" if call.request.arg("sort") == "updated" else "desc"
    return page(call, _ordered(call, found, direction), thread_shapes.pull)


def _ordered(call: Call, threads: Iterable[T], direction: str) -> list[T]:
    """`direction` is the list's default."""
    key = attrgetter(f"{call.choice('sort', 'created', 'updated')}_at", "number")
    state = call.choice("state", "open", "closed", "all")
    shown = (it for it in threads if state in ("all", it.state) and not it.deleted and not it.lagging)
    return sorted(shown, key=key, reverse=call.choice("direction", direction, "asc", "desc") == "desc")


@route("GET R/pulls/{number}/reviews")
def reviews(call: Call) -> object:
    return page(call, call.pull().reviews, _review)


def _review(site: Site, it: Review) -> Json:
    return thread_shapes.review(site, it) | {"state": it.state.upper(), "body": it.body or ""}
