"""Conversation comments, diff comments and reactions."""

from collections.abc import Iterable
from operator import attrgetter

from bot.sandbox.github import thread_shapes
from bot.sandbox.github.comments import Comment, DiffComment, Reactable
from bot.sandbox.github.errors import ApiError, invalid, not_found
from bot.sandbox.github.issues import Issue
from bot.sandbox.github.rest.call import Call
from bot.sandbox.github.rest.gateway import route
from bot.sandbox.github.rest.paging import page
from bot.sandbox.github.shapes import Json, Site
from bot.sandbox.server import Response

ONE = ("R/issues/comments/{id}", "R/pulls/comments/{id}")
REACTABLE = (*ONE, "R/issues/{number}")


@route("GET R/issues/comments")
def all_comments(call: Call) -> object:
    call.need("issues", "pull_requests")
    return _sorted_page(call, call.repo.comments.since(call.since()))


@route("GET R/pulls/comments")
def all_diff_comments(call: Call) -> object:
    call.need("pull_requests")
    return _sorted_page(call, call.repo.diff_comments.since(call.since()))


@route("GET R/issues/{number}/comments")
def thread_comments(call: Call) -> object:
    """Always oldest first: this list has no `sort`."""
    since = call.since()
    return page(call, [it for it in call.thread().conversation.values() if it.updated_at >= since], _shape)


@route("GET R/pulls/{number}/comments")
def thread_diff_comments(call: Call) -> object:
    since = call.since()
    return _sorted_page(call, (it for it in call.pull().diff_conversation.values() if it.updated_at >= since))


@route("POST R/issues/{number}/comments")
def create(call: Call) -> object:
    thread = _unlocked(call, call.thread(), "comment")
    if len(thread.conversation) >= 2500:
        raise ApiError(403, "Commenting is disabled on issues with more than 2500 comments")
    return _created(call, thread.comment(call.user.login, _body(call)))


@route("POST R/pulls/{number}/comments/{id}/replies")
def reply(call: Call) -> object:
    _unlocked(call, pr := call.pull(), "comment")
    if not (parent := pr.diff_conversation.get(int(call.params["id"]))):
        raise ApiError(404, "Parent comment not found")
    if parent.reply_to:
        raise invalid("PullRequestReviewComment", "in_reply_to", message="must be a top-level comment")
    return _created(call, pr.diff_comment(call.user.login, _body(call), reply_to=parent))


@route(*(f"PATCH {path}" for path in ONE))
def edit(call: Call) -> object:
    comment = _comment(call)
    if comment.user is not call.user and not call.has_role("write"):
        raise not_found()
    comment.edit(call.user.login, _body(call))
    return _shape(call.site, comment)


@route(*(f"POST {path}/reactions" for path in REACTABLE))
def react(call: Call) -> object:
    target = _target(call)
    if (content := call.text("content")) not in thread_shapes.REACTIONS:
        raise invalid("Reaction", "content")
    before = len(target.reaction_log)
    reaction = thread_shapes.reaction(call.site, target.react(call.user.login, content))
    return Response.json(reaction, 201 if len(target.reaction_log) > before else 200)


def _shape(site: Site, comment: Comment) -> Json:
    if isinstance(comment, DiffComment):
        return thread_shapes.diff_comment(site, comment)
    return thread_shapes.comment(site, comment)


def _created(call: Call, comment: Comment) -> Response:
    shape = _shape(call.site, comment)
    return Response.json(shape, 201, {"Location": shape["url"]})


def _sorted_page(call: Call, comments: Iterable[Comment]) -> Response:
    """Without `sort`, the order is by id and `direction` is ignored."""
    sort = call.choice("sort", "", "created", "updated")
    descending = bool(sort) and call.choice("direction", "desc", "asc") == "desc"
    key = attrgetter(f"{sort}_at", "id") if sort else attrgetter("id")
    return page(call, sorted((it for it in comments if not it.thread.deleted), key=key, reverse=descending), _shape)


def _comment(call: Call) -> Comment:
    in_diff = call.canonical_url.startswith(f"{call.site.api}/repositories/{call.repo.id}/pulls/")
    comment = (call.repo.diff_comments if in_diff else call.repo.comments).by_id.get(int(call.params["id"]))
    if not comment or comment.thread.deleted:
        raise not_found()
    call.reach(comment.thread)
    return comment


def _target(call: Call) -> Reactable:
    target = _comment(call) if "id" in call.params else call.thread()
    if not isinstance(target, DiffComment):
        call.need("issues")
    _unlocked(call, target.thread if isinstance(target, Comment) else target, "reaction")
    return target


def _unlocked(call: Call, thread: Issue, what: str) -> Issue:
    if thread.locked and (call.is_installation or not call.has_role("write")):
        raise ApiError(403, f"Unable to create {what} because issue is locked.")
    return thread


def _body(call: Call) -> str:
    """The limit is the one that GitHub's error states. It has been seen to take more, so the driver takes any."""
    if not (body := call.text("body")).strip():
        raise invalid("IssueComment", "body", "unprocessable", "Body cannot be blank")
    if len(body) > 65_536:
        raise invalid("IssueComment", "body", "unprocessable", "Body is too long (maximum is 65536 characters)")
    return body
