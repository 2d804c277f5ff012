"""GitHub's REST conventions: credentials, statuses, conditional requests and pages."""

import re
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urlencode

from cachetools import LRUCache
from requests.utils import parse_header_links

from bot import parallel
from bot.config import GitHubSettings, Secrets
from bot.github.credentials import Token, credentials
from bot.github.library import Library
from bot.github.pacing import Pacer, Priority, SharedBudget
from bot.github.transport import Answer, GitHubTransport, understood
from bot.model import MINUTE, Later, Refused, Thread, Unavailable
from bot.network import reread

T = TypeVar("T")

PAGE = 100  # The most items that GitHub gives at once.
WHOLE_PAGES = {"per_page": PAGE}
MAX_PAGES = 100
MAX_AHEAD = 20  # The most pages that are asked for side by side.
_NUMBER = re.compile(r"(?<=[?&]page=)\d+")
# How GitHub refuses a write to a thread that was opened moments ago.
_NOT_THERE_YET = re.compile(r"Could not resolve to a node with the global id|Issue not found\.?$")
# What GitHub says in a refusal, and what the bot then tells people.
_REASONS = {
    "archived": "says that it is archived",
    r"\blocked": "does not let me comment on a locked thread",
    "more than 2500 comments": "allows no more than 2500 comments on a thread",
    "issues (has been|are) disabled": "says that issues are turned off in this repository",
    "was deleted": "says that the thread was deleted",
    "more than 100 labels": "allows no more than 100 labels on a thread",
    "not accessible": "says that my token lacks a permission (`prbot doctor` tells an operator which)",
}


@dataclass(frozen=True)
class _Page:
    etag: str | None
    value: Any
    next: str | None
    later: tuple[str, ...]  # Every further page, where GitHub numbers them.


class Rest:
    def __init__(
        self, settings: GitHubSettings, secrets: Secrets, budget: SharedBudget | None, *, dry_run: bool
    ) -> None:
        self._transport = GitHubTransport(settings)
        self.clock = self._transport.clock
        self._library = Library(settings, self.clock)
        self._pacer = Pacer(settings.pace, budget, self.clock)
        self.credentials = credentials(self._transport, self._pacer, self._library, secrets)
        self._dry_run = dry_run
        self._pages: LRUCache[tuple[str, str], _Page] = LRUCache(4096)
        self._lock = threading.Lock()

    def ask(
        self,
        repo: str,
        verb: str,
        path: str,
        priority: Priority = Priority.EFFECT,
        *,
        query: Mapping[str, object] | None = None,
        body: object = None,
        etag: str | None = None,
    ) -> Answer:
        """One request with the credentials for `repo`. Returns a success or a refusal, or raises on an outage."""
        write = verb != "GET"
        if write and self._dry_run:
            return Answer(204, {}, None)

        def send(token: Token) -> Answer:
            request = partial(self._transport.send, verb, path, token.header, query=query, body=body, etag=etag)
            return self._pacer.send(token.account, request, priority, write=write)

        return self._with_token(repo, send) if write else reread(partial(self._with_token, repo, send))

    def graphql(self, repo: str, query: str, variables: dict[str, Any]) -> Answer:
        """Like `ask`, for a query that changes nothing."""

        def send(token: Token) -> Answer:
            request = partial(self._library.graphql, token.value, query, variables)
            return self._pacer.send(f"{token.account}:graphql", request, Priority.LOW)

        return self._with_token(repo, send)

    def _with_token(self, repo: str, send: Callable[[Token], Answer]) -> Answer:
        """Sends, and sends again with a new token if that may help."""
        answer = send(token := self.credentials.token(repo))
        if self.credentials.renew(repo, token, answer):
            answer = send(self.credentials.token(repo))
        if answer.status == 401:  # An operator can mend this, and no command should be lost meanwhile.
            raise Unavailable("GitHub", "did not accept my credentials", retry_after=1)
        return answer

    def require_write_budget(self, repo: str, priority: Priority) -> None:
        if not self._dry_run and (account := self.credentials.account(repo)):
            try:
                self._pacer.admit(account, priority, write=True, spend=False)
            except Unavailable as limit:
                raise Later(limit.retry_after, hold=priority is Priority.EFFECT) from None

    def write(self, repo: str, verb: str, path: str, priority: Priority, body: object = None) -> Any:
        return accepted(self.ask(repo, verb, path, priority, body=body)).data

    def get(
        self, repo: str, path: str, read: Callable[[Any], T], priority: Priority = Priority.EFFECT, *, keep: bool = True
    ) -> T:
        return next(self.pages(repo, path, read, priority, keep=keep))

    def pages(
        self,
        repo: str,
        path: str,
        read: Callable[[Any], T],
        priority: Priority = Priority.EFFECT,
        *,
        keep: bool = True,
        whole: bool = True,
        query: Mapping[str, object] | None = None,
    ) -> Iterator[T]:
        """Each page as `read` makes it. With `keep`, a page that has not changed costs no quota.

        With `whole`, numbered pages are asked for side by side. Without it, the caller may stop early, and only the
        first page is kept, since the others shift whenever it changes.
        """
        fetch = partial(self._page, repo, read, priority, keep and whole)
        coming: dict[int, Callable[[], _Page]] = {}  # By page number: what waits for a request that is under way.

        def ask_ahead(first: _Page) -> None:
            for number, later in enumerate(first.later[:MAX_AHEAD], 2):
                if number not in coming:
                    coming[number] = parallel.start(fetch, later)

        if query:
            path += f"?{urlencode(query)}"
        if whole and (kept := self._kept(path, read)):  # There are probably as many pages as last time.
            ask_ahead(kept)
        page = self._page(repo, read, priority, keep, path)
        if whole:
            ask_ahead(page)
        for number in range(2, MAX_PAGES + 2):
            yield page.value
            if page.next is None:
                return
            page = coming.pop(number, partial(fetch, page.next))()

    def _kept(self, path: str, read: Callable[[Any], object]) -> _Page | None:
        with self._lock:
            return self._pages.get((path, read.__qualname__))

    def _page(self, repo: str, read: Callable[[Any], object], priority: Priority, keep: bool, path: str) -> _Page:
        page = self._kept(path, read)
        answer = accepted(self.ask(repo, "GET", path, priority, etag=page.etag if page else None))
        if page and answer.status == 304:
            return page
        links = parse_header_links(answer.headers.get("link", ""))
        linked = {link.get("rel"): self._transport.path_of(link["url"]) for link in links}
        later = _pages_up_to(linked.get("last", ""))
        page = _Page(answer.headers.get("etag"), understood(answer, read), linked.get("next"), later)
        # A page that is full may gain a next one while its own content, and so its ETag, stays the same.
        full = isinstance(answer.data, list) and len(answer.data) == PAGE
        with self._lock:
            if keep and page.etag and (page.next or not full):
                self._pages[path, read.__qualname__] = page
        return page


def _pages_up_to(last: str) -> tuple[str, ...]:
    """The paths of the pages from the second to this one. Empty if they are not numbered."""
    if not (count := _NUMBER.search(last)):
        return ()
    return tuple(_NUMBER.sub(str(number), last) for number in range(2, min(int(count[0]), MAX_PAGES) + 1))


class _NotFound(Refused):
    def __init__(self, at: float) -> None:
        super().__init__("GitHub", "refused the request with status 404", 404)
        self.at = at  # By GitHub's clock.


@contextmanager
def may_lag(thread: Thread) -> Iterator[None]:
    """Turns a 404 about a thread that is under a minute old into `Unavailable`: the API can lag behind the webhook."""
    try:
        yield
    except _NotFound as error:
        if error.at < thread.created + MINUTE:
            raise Unavailable("GitHub", "did not show this thread yet") from None
        raise


def accepted(answer: Answer) -> Answer:
    """Returns a success. For anything else it raises `Refused`, with a reason in our own words."""
    if answer.status < 400:
        return answer
    if answer.status == 404:
        raise _NotFound(answer.at)
    if answer.status == 422 and any(map(_NOT_THERE_YET.match, answer.errors)):
        raise Unavailable("GitHub", "did not show this thread yet")
    said = str(answer.data).lower()
    reason = next((ours for theirs, ours in _REASONS.items() if re.search(theirs, said)), None)
    raise Refused("GitHub", reason or f"refused the request with status {answer.status}", answer.status)
