"""Reads a commit's statuses, check runs and workflow runs, and posts statuses."""

from collections.abc import Callable
from itertools import chain
from typing import Any, Literal, TypeVar

from bot import parallel
from bot.cache import Cache
from bot.ci.checks import CommitCheck
from bot.github import check_values
from bot.github.check_values import ListedSuite
from bot.github.pacing import Priority
from bot.github.rest import WHOLE_PAGES, Rest
from bot.model import DAY, MINUTE, Refused, Repo

T = TypeVar("T")

MAX_DESCRIPTION = 140


class Checks:
    def __init__(self, rest: Rest) -> None:
        self._rest = rest
        self._refused: Cache[bool] = Cache(10 * MINUTE)  # Each refusal costs quota, so it is remembered.
        self._workflow_runs: Cache[list[ListedSuite]] = Cache(DAY, size=512)

    def on(self, repo: Repo, commit: str, priority: Priority) -> list[CommitCheck]:
        """Every check that stands on the commit, as far as the token may read them."""
        path = f"commits/{commit}"
        statuses = parallel.start(self._list, repo, priority, f"{path}/status", check_values.statuses)
        runs = parallel.start(self._if_allowed, repo, priority, f"{path}/check-runs", check_values.check_runs)
        suites = self._if_allowed(repo, priority, f"{path}/check-suites", check_values.check_suites)
        workflows = self._workflows(repo, commit, priority, suites)
        return statuses() + check_values.standing(runs() or [], suites or [], workflows)

    def _workflows(
        self, repo: Repo, commit: str, priority: Priority, suites: list[ListedSuite] | None
    ) -> list[ListedSuite]:
        """The commit's workflow runs. Beside the suites they only add each workflow's name, which never changes."""

        def read() -> list[ListedSuite]:
            query = {"head_sha": commit, "exclude_pull_requests": "true"}
            return self._if_allowed(repo, priority, "actions/runs", check_values.workflow_runs, **query) or []

        if suites is None:
            return read()
        known = self._workflow_runs.peek((repo.id, commit)) or []
        if {suite.id for suite in suites if suite.of_actions} <= {run.id for run in known}:
            return known
        return self._workflow_runs.get((repo.id, commit), read, fresh=True)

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
