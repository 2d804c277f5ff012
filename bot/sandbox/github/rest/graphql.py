"""A small part of GitHub's GraphQL API: who edited a text, and a repository's latest threads.

Objects are dictionaries. A value that is a function takes the resolver's `info` and the field's arguments.
"""

from functools import cache
from typing import Any

from graphql import GraphQLError, GraphQLSchema, build_schema, graphql_sync

from bot.sandbox.github import shapes
from bot.sandbox.github.accounts import User
from bot.sandbox.github.clock import stamp
from bot.sandbox.github.comments import Comment, DiffComment, Review
from bot.sandbox.github.errors import ApiError
from bot.sandbox.github.issues import Issue
from bot.sandbox.github.repos import Repo
from bot.sandbox.github.rest.call import Call
from bot.sandbox.github.shapes import Json

_TEXT_TYPES = {
    "IC": "IssueComment",
    "PRRC": "PullRequestReviewComment",
    "PRR": "PullRequestReview",
    "I": "Issue",
    "PR": "PullRequest",
}
_TEXT_FIELDS = """{
    id: ID!, body: String!, author: Actor, editor: Actor, lastEditedAt: DateTime, updatedAt: DateTime!
    userContentEdits(first: Int): UserContentEditConnection
}"""
_SCHEMA = """
    scalar DateTime
    type Query { nodes(ids: [ID!]!): [Node]!, repository(owner: String!, name: String!): Repository }
    interface Node { id: ID! }
    type Actor { login: String! }
    type UserContentEdit { editor: Actor, editedAt: DateTime! }
    type UserContentEditConnection { totalCount: Int!, nodes: [UserContentEdit] }
    enum IssueOrderField { CREATED_AT, UPDATED_AT }
    enum OrderDirection { ASC, DESC }
    input IssueOrder { field: IssueOrderField!, direction: OrderDirection! }
    type IssueConnection { nodes: [Issue] }
    type PullRequestConnection { nodes: [PullRequest] }
    type Repository {
        issues(first: Int!, orderBy: IssueOrder!): IssueConnection!
        pullRequests(first: Int!, orderBy: IssueOrder!): PullRequestConnection!
    }
"""


@cache
def _schema() -> GraphQLSchema:
    review = "extend type PullRequestReviewComment { pullRequestReview: PullRequestReview }"
    submitted = "extend type PullRequestReview { submittedAt: DateTime }"
    texts = [f"type {name} implements Node & Comment {_TEXT_FIELDS}" for name in _TEXT_TYPES.values()]
    return build_schema("\n".join([_SCHEMA, f"interface Comment {_TEXT_FIELDS}", *texts, review, submitted]))


def answer(call: Call) -> Json:
    """As on GitHub, the status is 200 even with errors, and what cannot be found is null beside the rest."""
    if not call.token:
        raise ApiError(401, "This endpoint requires you to be authenticated.")
    root = {
        "nodes": lambda _, ids: [_node(call, one) for one in ids],
        "repository": lambda _, owner, name: _repository(call, f"{owner}/{name}"),
    }
    result = graphql_sync(_schema(), call.text("query"), root, variable_values=call.json().get("variables"))
    errors = [{"message": one.message, "path": one.path, **(one.extensions or {})} for one in result.errors or ()]
    return ({"data": result.data} if result.data else {}) | ({"errors": errors} if errors else {})


def _not_found(what: str) -> GraphQLError:
    return GraphQLError(f"Could not resolve to {what}.", extensions={"type": "NOT_FOUND"})


def _visible(call: Call, repo: Repo) -> bool:
    call.repo = repo
    return not repo.private or call.has_role("read")


def _node(call: Call, node_id: str) -> Json | GraphQLError:
    text = call.gh.texts.get(node_id)
    if text and not (thread := _thread_of(text)).deleted and not thread.lagging and _visible(call, thread.repo):
        return _text(node_id, text)
    return _not_found(f"a node with the global id of '{node_id}'")


def _thread_of(text: Comment | Review | Issue) -> Issue:
    return text.thread if isinstance(text, Comment) else text.pr if isinstance(text, Review) else text


def _text(node_id: str, it: Comment | Review | Issue) -> Json:
    """Once a text has been edited, its history begins with its writing. The newest entry comes first."""
    written = it.submitted_at if isinstance(it, Review) else it.created_at
    history = [{"editor": _actor(edit.user), "editedAt": stamp(edit.at)} for edit in reversed(it.edits)]
    latest = history[0] if history else {}
    history += [{"editor": _actor(it.user), "editedAt": stamp(written)}] if history else []
    return {
        "__typename": "PullRequest" if isinstance(it, Issue) and it.is_pull else _TEXT_TYPES[node_id.split("_")[0]],
        "id": node_id,
        "pullRequestReview": {"submittedAt": stamp(it.review.submitted_at)} if isinstance(it, DiffComment) else None,
        "submittedAt": stamp(written),
        "body": it.body or "",
        "author": _actor(it.user),
        "editor": latest.get("editor"),
        "lastEditedAt": latest.get("editedAt"),
        "updatedAt": stamp(written if isinstance(it, Review) else it.updated_at),
        "userContentEdits": lambda _, first: {"totalCount": len(history), "nodes": history[:first]},
    }


def _actor(user: User) -> Json | None:
    """GraphQL leaves `[bot]` off an App's login."""
    return None if user.deleted else {"login": user.login.removesuffix("[bot]")}


def _repository(call: Call, name: str) -> Json | GraphQLError:
    repo = call.gh.repos.get(name.lower())
    if not repo or not _visible(call, repo):
        return _not_found(f"a Repository with the name '{name}'")

    def threads(pulls: bool, first: int, order: Json) -> Json:
        shown = [it for it in repo.threads.values() if it.is_pull == pulls and not it.deleted and not it.lagging]
        shown.sort(key=lambda it: getattr(it, order["field"].lower()), reverse=order["direction"] == "DESC")
        ids: list[Any] = [shapes.identity("PR" if pulls else "I", it.id)["node_id"] for it in shown[:first]]
        return {"nodes": list(map(_text, ids, shown))}

    return {
        "issues": lambda _, **given: threads(False, given["first"], given["orderBy"]),
        "pullRequests": lambda _, **given: threads(True, given["first"], given["orderBy"]),
    }
