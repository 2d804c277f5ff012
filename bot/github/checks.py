"""Reads a commit's statuses, check runs and workflow runs, and posts statuses."""

from collections.abc import Callable
from itertools import chain
from typing import Any, Literal, TypeVar

from bot import parallel
from bot.cache import Cache
from bot.ci.checks import CommitCheck
from bot.github import check_values
from bot.github.pacing import Priority
from bot.github.rest import WHOLE_PAGES, Rest
from bot.model import MINUTE, Refused, Repo

T = TypeVar("T")

MAX_DESCRIPTION = 140


class Checks:
    def __init__(self, rest: Rest) -> None:
        self._rest = rest
        self._refused: Cache[bool] = Cache(10 * MINUTE)  # Each refusal costs quota, so it is remembered.

    def on(self, repo: Repo, commit: str, priority: Priority) -> list[CommitCheck]:
        """Every check that stands on the commit, as far as the token may read them."""
        path = f"commits/{commit}"
        statuses = parallel.start(self._list, repo, priority, f"{path}/status", check_values.statuses)
        runs = parallel.start(self._if_allowed, repo, priority, f"{path}/check-runs", check_values.check_runs)
        suites = self._if_allowed(repo, priority, f"{path}/check-suites", check_values.check_suites)
        workflows = None
        if suites is None or any(suite.of_actions for suite in suites):
            # Only this list names a suite's workflow. It can be stale, so a suite's own state is preferred.
            query = {"head_sha": commit, "exclude_pull_requests": "true"}
            workflows = self._if_allowed(repo, priority, "actions/runs", check_values.workflow_runs, **query)
        return statuses() + check_values.standing(runs() or [], suites or [], workflows or [])

    def post_status(
        self,
        repo: Repo,
        commit: str,
        context: str,
        state: Literal["pending", "success", "failure", "error"],
        description: str = "",
        url: str | None = None,
    ) -> None:
        """Safe to repeat. The description is cut to what GitHub accepts: 140 characters, and none of four bytes."""
        text = "".join(character for character in description if character <= "\uffff").strip()
        if len(text) > MAX_DESCRIPTION:
            text = text[: MAX_DESCRIPTION - 1] + "…"
        body = {"state": state, "context": context, "description": text, "target_url": url}
        self._rest.write(repo.name, "POST", f"/repos/{repo.name}/statuses/{commit}", Priority.STATUS, body)

    def _list(
        self, repo: Repo, priority: Priority, what: str, read: Callable[[Any], tuple[T, ...]], **query: Any
    ) -> list[T]:
        path = f"/repos/{repo.name}/{what}"
        return list(chain(*self._rest.pages(repo.name, path, read, priority, query=WHOLE_PAGES | query)))

    def _if_allowed(
        self, repo: Repo, priority: Priority, what: str, read: Callable[[Any], tuple[T, ...]], **query: Any
    ) -> list[T] | None:
        """None where the token lacks the permission, or the server has no such list."""
        if self._refused.peek((repo.id, read)):
            return None
        try:
            return self._list(repo, priority, what, read, **query)
        except Refused as error:
            if error.status == 403:  # Any other refusal may be about this commit alone.
                self._refused.get((repo.id, read), lambda: True)
            return None
