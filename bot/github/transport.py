"""One request to GitHub, through PyGithub's requester and a connection pool that all threads share."""

import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

from github import Github
from pydantic_core import from_json

from bot import __version__
from bot.config import GitHubSettings
from bot.github.clock import Clock
from bot.model import Refused, Unavailable
from bot.network import HttpClient

# No API version is named. The oldest live one then applies, whereas a named one is refused once it is retired.
_HEADERS = {"Accept": "application/vnd.github+json", "Accept-Encoding": "gzip"}
_REPOSITORY = re.compile(r"/(?:repos/[^/?]+|repositories)/[^/?]+([^?]*)")


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]  # Names in lower case.
    data: Any

    @property
    def message(self) -> str:
        return str(self.data.get("message", "")) if isinstance(self.data, dict) else ""


class Transport:
    """Sends only to `api_url`: of any URL that GitHub hands back, it keeps the path and the query."""

    def __init__(self, settings: GitHubSettings) -> None:
        self.clock = Clock()
        self._url = settings.api_url
        self._prefix = urlsplit(self._url).path
        origin = self._url.removesuffix(self._prefix)
        self._http = HttpClient("GitHub", origin, settings.ca_file, width=90)  # GitHub allows 100 requests at once.
        self._local = threading.local()

    def send(
        self,
        verb: str,
        path: str,
        authorization: str | None,
        *,
        query: Mapping[str, object] | None = None,
        body: object = None,
        etag: str | None = None,
    ) -> Answer:
        headers = _HEADERS | {k: v for k, v in (("Authorization", authorization), ("If-None-Match", etag)) if v}
        for _ in range(3):
            answer = self._send(verb, path, dict(query or {}), dict(headers), body)
            if answer.status not in (301, 302, 307, 308):
                return answer
            old, path = path, self.own(answer.headers.get("location", ""))
            if answer.status == 302 or not _is_rename(old, path):
                break
        raise Refused("GitHub", "redirected the request somewhere that I do not follow", answer.status)

    def own(self, url: str) -> str:
        parts = urlsplit(url)
        return "/" + parts.path.removeprefix(self._prefix).lstrip("/") + (f"?{parts.query}" if parts.query else "")

    def _send(self, verb: str, path: str, query: dict[str, Any], headers: dict[str, str], body: object) -> Answer:
        if not hasattr(self._local, "requester"):  # One is not safe to share, and its defaults sleep and repeat POSTs.
            self._local.requester = Github(
                base_url=self._url,
                user_agent=f"prbot/{__version__}",
                retry=None,
                seconds_between_requests=None,
                seconds_between_writes=None,
            ).requester
        exchange = _Exchange(self._http)
        with self.clock.timing() as learn:
            _, got, _ = self._local.requester.requestJson(verb, path, query, headers, body, cnx=exchange)
        status, content = exchange.response.status, exchange.response.data
        if status < 500:  # Any other may be a proxy's page, with the proxy's time.
            learn(got.get("date", ""))
        try:
            return Answer(status, got, from_json(content, cache_strings="keys") if content else None)
        except ValueError:
            if status < 300:
                raise Unavailable("GitHub", "sent an answer that is not JSON", maybe_done=verb != "GET") from None
            return Answer(status, got, None)


def _is_rename(old: str, new: str) -> bool:
    """A renamed repository is named by its id. A moved issue is named by its new repository, which may not be ours."""
    before, after = _REPOSITORY.match(old), _REPOSITORY.match(new)
    if not (before and after and unquote(before[1]) == unquote(after[1])):
        return False
    return new.startswith("/repositories/") or not after[1]


class _Exchange:
    """The connection that PyGithub uses for one request."""

    status = 200  # PyGithub would follow a 301 and repeat a 202 without end. `Transport` reads the true status.

    def __init__(self, http: HttpClient) -> None:
        self._http = http

    def request(self, verb: str, url: str, body: str | None, headers: dict[str, str], stream: bool) -> None:
        self.response = self._http.request(verb, url, headers, body, write=verb != "GET")

    def getresponse(self) -> "_Exchange":
        return self

    def getheaders(self) -> Any:
        return self.response.headers.items()

    def read(self) -> str:
        return ""
