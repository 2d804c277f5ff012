"""The two questions that only GraphQL answers cheaply. It has an hourly quota of its own, and Gitea lacks it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from bot.cache import Cache
from bot.github.rest import Rest
from bot.github.transport import understood
from bot.github.values import moment
from bot.model import HOUR, Repo, Unavailable

T = TypeVar("T")

REPOSITORIES_PER_QUERY = 50  # GitHub charges one point for up to 100 lists, and each repository needs two.

_HISTORY = """query($ids: [ID!]!) { nodes(ids: $ids) {
    ... on Comment {
        body author { login } editor { login } lastEditedAt
        userContentEdits(first: 100) { totalCount nodes { editor { login } } }
    }
    ... on PullRequestReviewComment { pullRequestReview { submittedAt } }
} }"""
_LATEST = """fragment latest on Repository {
    issues(first: 1, orderBy: {field: UPDATED_AT, direction: DESC}) { nodes { updatedAt } }
    pullRequests(first: 1, orderBy: {field: UPDATED_AT, direction: DESC}) { nodes { updatedAt } }
}"""


@dataclass(frozen=True)
class EditHistory:
    """A comment, review or description as it is now, and who has changed it."""

    body: str
    last_edited: float | None  # None if it never was.
    only_by_writer: bool  # Nobody else has ever edited it.
    submitted: float | None  # For a diff comment, when its review made it visible.


class GraphQL:
    def __init__(self, rest: Rest) -> None:
        self._rest = rest
        self._not_offered: Cache[bool] = Cache(HOUR)

    def edit_history(self, repo: Repo, node_id: str) -> EditHistory | None:
        """None if GitHub does not tell, or the text has been deleted."""
        return self._ask("history", repo.name, _HISTORY, {"ids": [node_id]}, lambda data: _history(data["nodes"][0]))

    def last_activity(self, repos: Sequence[str]) -> dict[str, float]:
        """When any issue or pull request of each repository last changed, or 0 if it has none.

        The repositories must share a `quota_owner`. Those that GitHub does not tell about are left out.
        """
        numbers = range(len(repos))
        declared = ", ".join(f"$owner{n}: String!, $name{n}: String!" for n in numbers)
        fields = " ".join(f"r{n}: repository(owner: $owner{n}, name: $name{n}) {{ ...latest }}" for n in numbers)
        variables = {}
        for n, repo in enumerate(repos):
            variables[f"owner{n}"], _, variables[f"name{n}"] = repo.partition("/")

        def read(data: Any) -> dict[str, float]:
            return {repo: _latest(data[f"r{n}"]) for n, repo in enumerate(repos) if data.get(f"r{n}")}

        return self._ask("activity", repos[0], f"query({declared}) {{ {fields} }} {_LATEST}", variables, read) or {}

    def _ask(self, name: str, repo: str, query: str, variables: dict[str, Any], read: Callable[[Any], T]) -> T | None:
        """None where the server has no GraphQL, or does not know this query. It is then not asked for an hour."""
        if self._not_offered.peek(name):
            return None
        answer = self._rest.graphql(repo, query, variables)
        if isinstance(answer.data, dict) and isinstance(answer.data.get("data"), dict):
            return understood(answer, lambda whole: read(whole["data"]))
        if any(one.startswith("Something went wrong") for one in answer.errors):  # How it reports its own timeout.
            raise Unavailable("GitHub", "failed to run a query")
        self._not_offered.get(name, lambda: True)
        return None


def _history(node: Any) -> EditHistory | None:
    if not node:
        return None
    edited, edits = node["lastEditedAt"], node.get("userContentEdits")
    submitted = (node.get("pullRequestReview") or {}).get("submittedAt")
    only_by_writer = not edited
    if edited and edits and node["author"] and len(edits["nodes"]) == edits["totalCount"]:
        # `editor` is only the last one, who may not have noticed what an earlier one slipped in.
        only_by_writer = all(one and one["editor"] == node["author"] for one in (node, *edits["nodes"]))
    return EditHistory(node["body"], edited and moment(edited), only_by_writer, submitted and moment(submitted))


def _latest(repository: Any) -> float:
    threads = [*repository["issues"]["nodes"], *repository["pullRequests"]["nodes"]]
    return max((moment(one["updatedAt"]) for one in threads if one), default=0)
