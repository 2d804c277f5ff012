"""One request to Jenkins, through python-jenkins. Its own getters are of no use: they report an outage as a 404."""

import threading
from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any
from urllib.parse import urlencode

import jenkins
import requests
from pydantic_core import from_json

from bot.config import JenkinsSettings, Secrets
from bot.model import Refused, Unavailable
from bot.network import CONNECT_TIMEOUT, READ_TIMEOUT, Line, reread, trusted

_PERMISSIONS = {"Build": "Job/Build", "Cancel": "Job/Cancel"}


class _Server(jenkins.Jenkins):  # type: ignore[misc]
    """Hands back every response as it came: no redirect is followed, and no status raises."""

    def __init__(self, settings: JenkinsSettings, secrets: Secrets, width: int) -> None:
        super().__init__(settings.url, secrets.jenkins_user, secrets.jenkins_token, (CONNECT_TIMEOUT, READ_TIMEOUT))
        self.crumb = False  # An API token needs none, except before Jenkins 2.96.
        self._maybe_add_auth()
        self._session.trust_env = False
        self._plain = self._session.prepare_request(requests.Request("GET", f"{settings.url}/"))
        self.server: str = self._plain.url
        self._send = partial(
            requests.adapters.HTTPAdapter(pool_maxsize=width).send,
            timeout=self.timeout,
            verify=trusted(settings.ca_file),
            proxies=requests.utils.get_environ_proxies(self.server),
        )

    def _response_handler(self, response: requests.Response) -> requests.Response:
        return response

    def _request(self, request: requests.Request, stream: bool | None = None) -> requests.Response:
        """Goes straight to the adapter: merging the session's settings anew was a third of each request's time."""
        prepared = self._plain.copy()
        prepared.method, prepared.url = request.method, request.url
        prepared.headers.update(request.headers)
        if self.crumb:  # It is bound to a web session.
            prepared.prepare_cookies(self._session.cookies)
        try:
            response = self._send(prepared, stream=bool(stream))
            if not stream:
                _ = response.content
        except requests.Timeout as error:  # python-jenkins would turn it into an error that hides its kind.
            raise requests.ConnectionError from error
        if "/crumbIssuer/" in request.url:
            self._session.cookies.update(response.cookies)
        return response


class Transport:
    def __init__(self, settings: JenkinsSettings, secrets: Secrets) -> None:
        self.line = Line("Jenkins", width=64)
        self._server = _Server(settings, secrets, self.line.width)
        self._crumb_lock = threading.Lock()

    def send(
        self,
        verb: str,
        path: str,
        query: Mapping[str, object] | None = None,
        *,
        stream: bool = False,
    ) -> requests.Response:
        """Returns any answer that is Jenkins' own, 500 included."""
        write = verb != "GET"
        url = self._server.server + path + (_query(*query.items()) if query else "")
        for may_renew in (write, False):
            crumb = self._server.crumb
            request = requests.Request(verb, url)
            with self.line.call(write=write):
                response: requests.Response = self._server.jenkins_request(request, add_crumb=write, stream=stream)
            self.line.note(response.status_code)
            if not (may_renew and response.status_code == 403 and "No valid crumb" in response.text):
                break
            with self._crumb_lock:
                if self._server.crumb is crumb:
                    self._server.crumb = self.get("crumbIssuer/", "crumb,crumbRequestField") or False
        if response.status_code > 500 or response.status_code in (408, 429):
            response.close()
            raise Unavailable("Jenkins", f"answered with status {response.status_code}", maybe_done=write)
        return response

    def get(self, path: str, tree: str) -> Any:
        """The chosen fields of `path`'s API, or None if there is no such thing that the bot may see."""
        return reread(lambda: json_of(self.send("GET", f"{path}api/json", {"tree": tree})))


@lru_cache(256)
def _query(*pairs: tuple[str, object]) -> str:
    return "?" + urlencode(pairs, safe=",")


def json_of(response: requests.Response) -> Any:
    if response.status_code == 404:
        return None
    if response.status_code != 200:
        raise trouble(response)
    return parse(response.content)


def parse(content: bytes) -> Any:
    try:
        return from_json(content, cache_strings="keys")
    except ValueError:
        raise Unavailable("Jenkins", "sent an answer that is not JSON") from None


def trouble(response: requests.Response) -> Exception:
    """What an unwanted status means. The body is never passed on."""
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
