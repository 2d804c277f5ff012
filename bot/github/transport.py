"""Sends one REST request to GitHub, and says whether the answer is GitHub's own or a passing failure."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import unquote, urlencode, urlsplit

from pydantic_core import from_json

from bot import __version__
from bot.config import GitHubSettings
from bot.github.clock import Clock
from bot.model import HOUR, Refused, Unavailable
from bot.network import HttpClient

T = TypeVar("T")

USER_AGENT = f"prbot/{__version__}"
# No API version is named. The oldest live one then applies, whereas a named one is refused once it is retired.
_HEADERS = {"Accept": "application/vnd.github+json", "Accept-Encoding": "gzip", "User-Agent": USER_AGENT}
_REPOSITORY = re.compile(r"/(?:repos/[^/?]+|repositories)/[^/?]+([^?]*)")


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]  # Names in lower case.
    data: Any
    at: float = 0  # When it came, by GitHub's clock.

    @property
    def message(self) -> str:
        return str(self.data.get("message", "")) if isinstance(self.data, dict) else ""

    @property
    def errors(self) -> list[str]:
        """The message of a refusal, and that of each of its details."""
        details = self.data.get("errors") if isinstance(self.data, dict) else None
        listed = details if isinstance(details, list) else []
        return [self.message, *(str(one.get("message") if isinstance(one, dict) else one) for one in listed)]

    @property
    def retry_after(self) -> float | None:
        seconds = self.headers.get("retry-after", "")
        return min(float(seconds), HOUR) if seconds.isdecimal() else None


class GitHubTransport:
    """Sends only to `api_url`: of any URL that GitHub hands back, it keeps the path and the query."""

    def __init__(self, settings: GitHubSettings) -> None:
        self.clock = Clock()
        self._prefix = urlsplit(settings.api_url).path
        # GitHub allows 100 requests at once.
        self._http = HttpClient("GitHub", settings.api_url, settings.ca_file, width=90)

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
        """Follows a redirect only to the same thing in a renamed repository."""
        optional = {
            "Authorization": authorization,
            "If-None-Match": etag,
            "Content-Type": None if body is None else "application/json",
        }
        headers = _HEADERS | {name: value for name, value in optional.items() if value}
        if query:
            path += ("&" if "?" in path else "?") + urlencode(query)
        for _ in range(3):
            answer = self._send(verb, path, headers, None if body is None else json.dumps(body).encode())
            if answer.status not in (301, 302, 307, 308):
                return answer
            old, path = path, self.path_of(answer.headers.get("location", ""))
            if answer.status == 302 or not _is_rename(old, path):
                break
        raise Refused("GitHub", "redirected the request somewhere that I do not follow", answer.status)

    def path_of(self, url: str) -> str:
        """The path and query of a URL that GitHub gave, in the form that `send` takes."""
        parts = urlsplit(url)
        return "/" + parts.path.removeprefix(self._prefix).lstrip("/") + (f"?{parts.query}" if parts.query else "")

    def _send(self, verb: str, path: str, headers: Mapping[str, str], body: bytes | None) -> Answer:
        with self.clock.timing() as learn:
            response = self._http.request(verb, path, headers, body, write=verb != "GET")
            if response.status < 500:  # Any other may be a proxy's page, with the proxy's time.
                learn(response.headers.get("date", ""))
        try:
            data = from_json(response.data, cache_strings="keys") if response.data else None
        except ValueError:
            if response.status < 300:
                raise Unavailable("GitHub", "sent an answer that is not JSON", maybe_done=verb != "GET") from None
            data = None
        received = {name.lower(): value for name, value in response.headers.items()}
        return Answer(response.status, received, data, self.clock.now())


def check_outage(answer: Answer, *, write: bool = False) -> None:
    """Raises `Unavailable` if the status says that GitHub failed, or has no result yet."""
    if answer.status >= 500 or answer.status in (202, 408):
        reason = f"answered with status {answer.status}"
        raise Unavailable("GitHub", reason, maybe_done=write, retry_after=answer.retry_after or 0)


def understood(answer: Answer, read: Callable[[Any], T]) -> T:
    """What `read` makes of the answer's JSON. Raises `Unavailable` if that has an unexpected shape."""
    try:
        return read(answer.data)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise Unavailable("GitHub", "sent an answer that I cannot read") from None


def _is_rename(old: str, new: str) -> bool:
    """A renamed repository is named by its id. A moved issue is named by its new repository, which may not be ours."""
    before, after = _REPOSITORY.match(old), _REPOSITORY.match(new)
    if not (before and after and unquote(before[1]) == unquote(after[1])):
        return False
    return new.startswith("/repositories/") or not after[1]
