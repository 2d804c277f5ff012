"""`GitHub`, through which the bot makes every call. It reads repositories and pull requests itself."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import chain
from typing import Any, TypeVar
from urllib.parse import quote
from weakref import WeakValueDictionary

from bot.cache import Cache
from bot.config import GitHubSettings, Secrets
from bot.github import values
from bot.github.checks import Checks
from bot.github.comments import Comments
from bot.github.graphql import GraphQL
from bot.github.issues import Issues
from bot.github.labels import Labels
from bot.github.pacing import Priority, SharedBudget
from bot.github.people import People
from bot.github.rest import WHOLE_PAGES, Rest, may_lag
from bot.github.values import Pull, Review
from bot.model import HOUR, MINUTE, Push, Refused, Repo, Thread

T = TypeVar("T")


class GitHub:
    def __init__(
        self, settings: GitHubSettings, secrets: Secrets, budget: SharedBudget | None, *, dry_run: bool = False
    ) -> None:
        self.rest = Rest(settings, secrets, budget, dry_run=dry_run)
        self.clock = self.rest.clock
        self.people = People(self.rest)
        self.labels = Labels(self.rest)
        self.checks = Checks(self.rest)
        self.comments = Comments(self.rest, self.people)
        self.issues = Issues(self.rest, self.people)
        self.graphql = GraphQL(self.rest)
        self._ids: Cache[int] = Cache(HOUR)
        self._pull_readers: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._repos: Cache[Repo] = Cache(10 * MINUTE)

    def now(self) -> float:
        """The time by GitHub's clock. Compare GitHub's times with this, never with `time.time()`. It asks nothing."""
        return self.clock.now()

    def local(self, github_time: float) -> float:
        """What our own clock showed, or will show, at one of GitHub's times."""
        return github_time - (self.now() - time.time())

    def from_local(self, our_time: float) -> float:
        """What GitHub's clock showed at one of our times, such as when a task was stored."""
        return our_time + (self.now() - time.time())

    def require_write_budget(self, repo: Repo, priority: Priority) -> None:
        """Raises `Later` if a write of this priority would have to wait. It spends nothing and makes no request.

        A task calls it before it reads what it needs for the write.
        """
        self.rest.require_write_budget(repo.name, priority)

    def quota_owner(self, key: str) -> str:
        """A name that is the same for all repositories whose requests share one quota. It asks nothing."""
        return self.rest.credentials.quota_owner(key)

    def repo(self, key: str, *, fresh: bool = True) -> Repo:
        """The repository that a name in the configuration leads to today."""

        def read(data: Any) -> Repo:
            return Repo(data["id"], data["full_name"], key, bool(data.get("private")))

        return self._repos.get(key, lambda: self.rest.get(key, f"/repos/{key}", read), fresh=fresh)

    def known_repo(self, key: str) -> Repo | None:
        """What `repo` last returned for this key, if that was lately. It makes no request."""
        return self._repos.peek(key)

    def leads_to(self, name: str, repo: Repo) -> bool:
        """Whether an owner/name leads to this repository, as its former names do."""

        def fetch() -> int:
            try:
                return self.rest.get(repo.name, f"/repos/{quote(name)}", lambda data: int(data["id"]), keep=False)
            except Refused:
                return 0

        return self._ids.get(name, fetch) == repo.id

    def pull(self, thread: Thread, priority: Priority = Priority.EFFECT) -> Pull:
        """Reads the pull request. Reads at `Priority.LOW` go one at a time.

        One event wakes several background tasks, and after the first has read, the others get a 304 that costs no
        quota.
        """
        repo = thread.repo.name
        turn = self._pull_readers.setdefault(thread.key, threading.Lock())
        with turn if priority is Priority.LOW else nullcontext(), may_lag(thread):
            return self.rest.get(repo, f"/repos/{repo}/pulls/{thread.number}", values.pull, priority)

    def pushes(self, repo: Repo, pull: Pull) -> tuple[Push, ...]:
        """The last hundred pushes to the pull request's branch, newest first.

        There are none if GitHub does not show them to the bot, or if its record does not reach the head yet.
        """
        path, query = f"/repos/{pull.source}/activity", WHOLE_PAGES | {"ref": f"refs/heads/{pull.info.branch}"}
        try:
            found = (
                next(self.rest.pages(repo.name, path, values.pushes, whole=False, query=query)) if pull.source else ()
            )
        except Refused:
            return ()
        return found if any(one.commit == pull.head for one in found) else ()

    def open_pulls(self, repo: Repo) -> list[Pull]:
        return self._all(repo, "pulls", values.pulls, state="open")

    def reviews(self, thread: Thread) -> list[Review]:
        """The reviews that approve, ask for changes or were dismissed, oldest first."""
        return self.reviews_as(thread, values.deciding_reviews)

    def reviews_as(self, thread: Thread, read: Callable[[Any], tuple[T, ...]]) -> list[T]:
        with may_lag(thread):
            return self._all(thread.repo, f"pulls/{thread.number}/reviews", read)

    def pulls_by_update(self, repo: Repo, priority: Priority, size: int) -> Iterator[tuple[Pull, ...]]:
        """Pages of all pull requests, open or not, from the last updated on. An unchanged first page is free."""
        query = {"state": "all", "sort": "updated", "direction": "desc", "per_page": size}
        return self.rest.pages(repo.name, f"/repos/{repo.name}/pulls", values.pulls, priority, whole=False, query=query)

    def default_branch(self, repo: Repo) -> str:
        return self.rest.get(repo.name, f"/repos/{repo.name}", values.default_branch)

    def changed_since(self, key: str, since: float) -> bool:
        """Whether any issue or pull request has changed since then. While none does, asking again costs no quota."""

        def latest(data: Any) -> float:
            return max((values.moment(one["updated_at"]) for one in data), default=0)

        query = {"state": "all", "sort": "updated", "since": values.timestamp(since - 1), "per_page": 1}
        return next(self.rest.pages(key, f"/repos/{key}/issues", latest, whole=False, query=query)) >= since

    def issue(self, repo: Repo, number: int, read: Callable[[Any], T]) -> T:
        return self.rest.get(repo.name, f"/repos/{repo.name}/issues/{number}", read, Priority.LOW, keep=False)

    def newest(self, repo: Repo, what: str, read: Callable[[Any], T], **query: object) -> Iterator[T]:
        """Pages of a list, from its newest end. The URL never changes, so asking is free while the list does not."""
        path, query = f"/repos/{repo.name}/{what}", query | {"direction": "desc", "per_page": 30}
        return self.rest.pages(repo.name, path, read, Priority.LOW, whole=False, query=query)

    def _all(self, repo: Repo, what: str, read: Callable[[Any], tuple[T, ...]], **query: Any) -> list[T]:
        path = f"/repos/{repo.name}/{what}"
        return list(chain(*self.rest.pages(repo.name, path, read, Priority.LOW, query=WHOLE_PAGES | query)))
