"""Sends requests to Jenkins, and decides which answers to believe.

These calls go round python-jenkins. It reports an outage as a missing job, follows redirects after a POST, and has
no limit on the time that a whole answer takes.
"""

import base64
import io
import re
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

import requests
import urllib3
from pydantic_core import from_json

from bot import __version__
from bot.cache import Cache
from bot.config import JenkinsSettings, Secrets
from bot.model import Refused, Unavailable
from bot.network import HttpClient, reread

_PERMISSIONS = {"Build": "Job/Build", "Cancel": "Job/Cancel"}
_FORM = {"Content-Type": "application/x-www-form-urlencoded"}
_OWN_ARGUMENTS = ("delay", "id")  # Jenkins' own, which stay in the URL of a POST.
_BUILDS_OWN_404 = b"content='1;url=..'"  # In the page with which a build says that it has no test report or the like.
_PAGE_BYTES = 1 << 18
# An escape in a JSON string. The group holds it if it is half of a surrogate pair, without the other half.
_ESCAPE = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)", re.IGNORECASE)

_Answer = tuple[urllib3.BaseHTTPResponse, bytes | None]  # With its body, or None where that is left to be streamed.


class Transport:
    def __init__(self, settings: JenkinsSettings, secrets: Secrets) -> None:
        self._http = HttpClient("Jenkins", settings.url, settings.ca_file, width=64)
        user, token = secrets.jenkins_user, secrets.jenkins_token
        self._headers = urllib3.make_headers(accept_encoding="gzip", user_agent=f"prbot/{__version__}")
        if user and token:
            self._headers["Authorization"] = "Basic " + base64.b64encode(f"{user}:{token}".encode()).decode()
        self.wait: Callable[[], None] = lambda: None  # Called before each request.
        self._crumb: dict[str, str] = {}  # Headers for a POST. An API token needs none, except before Jenkins 2.96.
        self._crumb_lock = threading.Lock()
        self._root_checks: Cache[float] = Cache(1)  # Lets threads share a check that is under way.

    def send(
        self,
        verb: str,
        path: str,
        query: Mapping[str, object] | None = None,
        *,
        stream: bool = False,
    ) -> requests.Response:
        """Returns any answer that is Jenkins' own, 404 and 500 included, and otherwise raises `Unavailable`.

        A POST sends `query` as a form, which keeps a build's parameters out of access logs. With `stream`, close the
        response, and expect a `requests.RequestException` while reading if it breaks off or is too slow.
        """
        query = query or {}
        in_url = {name: value for name, value in query.items() if verb == "GET" or name in _OWN_ARGUMENTS}
        form = urlencode({name: value for name, value in query.items() if name not in in_url})
        answer, content = self._exchange(verb, f"/{path}{_query(*in_url.items())}", form, stream)
        return _as_response(verb, answer, content)

    def get(self, path: str, tree: str) -> Any:
        """The chosen fields of `path`'s API, or None if there is no such thing that the bot may see."""

        def read() -> Any:
            answer, content = self._exchange("GET", f"/{path}api/json{_query(('tree', tree))}")
            if answer.status not in (200, 404):
                raise trouble(_as_response("GET", answer, content))
            return parse(content or b"") if answer.status == 200 else None

        return reread(read)

    def _exchange(self, verb: str, url: str, form: str = "", stream: bool = False) -> _Answer:
        """Sends a request, and believes a 404 only from a Jenkins that is shown to be up.

        A proxy that has lost its route to Jenkins answers 404 too, and older versions do not mark their own. The
        outage may end just before the check, so the request is sent again after it. That is safe for a POST, since
        a 404 means that nothing was done.
        """
        answer, content = self._request_with_crumb(verb, url, form, stream)
        if answer.status == 404 and "X-Jenkins" not in answer.headers and _BUILDS_OWN_404 not in (content or b""):
            doubted_at = time.monotonic()
            while self._root_checks.get("root", self._check_root, fresh=True) < doubted_at:
                pass  # That was another thread's check, which began too early to say anything about this 404.
            return self._request_with_crumb(verb, url, form, stream)
        return answer, content

    def _check_root(self) -> float:
        """Raises `Unavailable` unless the root answers as Jenkins. Returns the time at which it was asked."""
        asked_at = time.monotonic()
        answer, content = self._request("GET", "/api/json?tree=mode")
        # Some proxies remove the header, so that nobody learns the version.
        if "X-Jenkins" in answer.headers or (answer.status == 200 and b'"hudson.model.Hudson"' in (content or b"")):
            return asked_at
        raise Unavailable("Jenkins", "is down, or has no API at this URL")

    def _request_with_crumb(self, verb: str, url: str, form: str, stream: bool) -> _Answer:
        """Sends a POST again if it was turned away for lack of a valid crumb, Jenkins' token against forged forms."""
        used = self._crumb
        answer, content = self._request(verb, url, form, stream)
        if verb == "GET" or answer.status != 403 or b"No valid crumb" not in (content or b""):
            return answer, content
        with self._crumb_lock:
            if self._crumb is used:  # Otherwise another thread has just renewed it.
                self._crumb = reread(self._fetch_crumb)
        return self._request(verb, url, form, stream)

    def _fetch_crumb(self) -> dict[str, str]:
        answer, content = self._exchange("GET", "/crumbIssuer/api/json")
        if answer.status == 404:
            return {}
        if answer.status != 200:
            raise trouble(_as_response("GET", answer, content))
        issued = parse(content or b"")
        session = "; ".join(cookie.partition(";")[0] for cookie in answer.headers.getlist("Set-Cookie"))
        return {issued["crumbRequestField"]: issued["crumb"], "Cookie": session}  # A crumb is bound to its session.

    def _request(self, verb: str, url: str, form: str = "", stream: bool = False) -> _Answer:
        self.wait()
        write = verb != "GET"
        headers = self._headers | _FORM | self._crumb if write else self._headers
        answer = self._http.request(verb, url, headers, form if write else None, write=write, stream=stream)
        if stream and answer.status == 200:
            return answer, None
        content = _read_page(answer, write) if stream else answer.data
        if answer.status > 500 or answer.status in (408, 429):
            raise Unavailable("Jenkins", f"answered with status {answer.status}", maybe_done=write)
        return answer, content


@lru_cache(256)
def _query(*pairs: tuple[str, object]) -> str:
    return "?" + urlencode(pairs, safe=",") if pairs else ""


def _read_page(answer: urllib3.BaseHTTPResponse, write: bool) -> bytes:
    """Reads and closes the error page that came in place of a download."""
    try:
        return answer.read(_PAGE_BYTES)
    except urllib3.exceptions.HTTPError:
        raise Unavailable("Jenkins", "broke off its answer", maybe_done=write) from None
    finally:
        answer.close()
        answer.release_conn()


def _as_response(verb: str, answer: urllib3.BaseHTTPResponse, content: bytes | None) -> requests.Response:
    response = requests.Response()
    response.request = requests.PreparedRequest()
    response.request.method, response.status_code, response.encoding = verb, answer.status, "utf-8"
    response.headers.update(answer.headers)
    response.raw = answer if content is None else io.BytesIO(content)
    return response


def parse(content: bytes) -> Any:
    """Reads Jenkins' JSON. Text that is not valid Unicode, as a test's message may be, becomes U+FFFD."""
    with suppress(ValueError):
        return from_json(content, cache_strings="keys")
    mended = _ESCAPE.sub(lambda escape: "\ufffd" if escape[1] else escape[0], content.decode(errors="replace"))
    try:
        return from_json(mended, cache_strings="keys")
    except ValueError:
        raise Unavailable("Jenkins", "sent an answer that is not JSON") from None


def trouble(response: requests.Response) -> Exception:
    """The error to raise for an unwanted status. It never quotes the body, since the message may be posted."""
    status = response.status_code
    if status >= 500:
        return Unavailable("Jenkins", f"answered with status {status}", maybe_done=response.request.method != "GET")
    if status == 401:
        return Refused("Jenkins", "did not accept my credentials", status)
    if status == 403:
        needed = _PERMISSIONS.get(response.headers.get("X-Required-Permission", "").rpartition(".")[2])
        return Refused("Jenkins", f"says that I lack {f'the {needed}' if needed else 'a'} permission", status)
    if response.is_redirect:
        return Refused("Jenkins", "redirected the request, as a login page or a plugin's veto would", status)
    return Refused("Jenkins", f"refused the request with status {status}", status)
