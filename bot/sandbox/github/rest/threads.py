"""Issues, pull requests and reviews."""

import time
from collections.abc import Iterable
from typing import TypeVar

from bot.sandbox.github import thread_shapes
from bot.sandbox.github.comments import Review
from bot.sandbox.github.errors import ApiError
from bot.sandbox.github.issues import Issue
from bot.sandbox.github.pulls import PullRequest
from bot.sandbox.github.rest.call import Call
from bot.sandbox.github.rest.gateway import route
from bot.sandbox.github.shapes import Json, Site

T = TypeVar("T", bound=Issue)


@route("GET R/issues/{number}")
def issue(call: Call) -> object:
    return thread_shapes.issue(call.site, call.thread())


@route("GET R/pulls/{number}")
def pull(call: Call) -> object:
    return thread_shapes.full_pull(call.site, call.pull())


@route("GET R/issues")
def issues(call: Call) -> object:
    """Pull requests are listed too."""
    call.need("issues")
    number, size = call.paging()
    if number * size > 10_000:
        raise ApiError(422, "Pagination with the page parameter is not supported for large datasets.")
    since, creator = call.since(), call.request.arg("creator").lower()
    labels = [call.repo.find_label(name.strip()) for name in call.request.arg("labels").split(",") if name]
    found = (
        it
        for it in call.repo.threads.values()
        if it.updated_at >= since and creator in ("", it.author.lower()) and all(x in it.applied for x in labels)
    )
    return call.page(_ordered(call, found, call.choice("sort", "created", "updated", "comments")), thread_shapes.issue)


@route("GET R/pulls")
def pulls(call: Call) -> object:
    """It has no `since` or `creator`, and ignores a `head` that is not `owner:branch`."""
    call.need("pull_requests")
    base, (owner, _, branch) = call.request.arg("base"), call.request.arg("head").partition(":")
    found = [it for it in call.repo.threads.values() if isinstance(it, PullRequest) and base in ("", it.base)]
    if branch:
        found = [it for it in found if (it.branch, it.author if it.fork else it.repo.owner.login) == (branch, owner)]
    sort = call.choice("sort", "created", "updated", "popularity", "long-running")
    return call.page(_ordered(call, found, sort, "desc" if sort == "created" else "asc"), thread_shapes.pull)


def _ordered(call: Call, threads: Iterable[T], sort: str, direction: str = "desc") -> list[T]:
    def key(it: Issue) -> tuple[int, int]:
        if sort in ("comments", "popularity"):
            return len(it.conversation), it.number
        return it.updated_at if sort == "updated" else it.created_at, it.number

    state, moment = call.choice("state", "open", "closed", "all"), time.time()
    shown = (it for it in threads if state in ("all", it.state) and not it.deleted and it.visible_at <= moment)
    return sorted(shown, key=key, reverse=call.choice("direction", direction, "asc", "desc") == "desc")


@route("GET R/pulls/{number}/reviews")
def reviews(call: Call) -> object:
    return call.page(call.pull().reviews, _review)


@route("GET R/pulls/{number}/reviews/{id}")
def review(call: Call) -> object:
    for it in call.pull().reviews:
        if it.id == int(call.params["id"]):
            return _review(call.site, it)
    raise ApiError(404, "Not Found")


def _review(site: Site, it: Review) -> Json:
    return thread_shapes.review(site, it) | {"state": it.state.upper(), "body": it.body or ""}
