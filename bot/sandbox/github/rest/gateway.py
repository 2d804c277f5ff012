"""What every REST request goes through: credentials, limits, routing, redirects and ETags."""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlencode

from bot.sandbox.github.errors import DOCUMENTATION, ApiError, not_found
from bot.sandbox.github.rest import graphql
from bot.sandbox.github.rest.call import Call
from bot.sandbox.github.rest.credentials import authenticate
from bot.sandbox.server import Request, Response

if TYPE_CHECKING:
    from bot.sandbox.github.service import GitHub

Handler = Callable[[Call], object]  # Gives a Response, or the JSON of a 200.

VERSIONS = ("2022-11-28", "2026-03-10")
_ROUTES: defaultdict[str, list[tuple[re.Pattern[str], Handler]]] = defaultdict(list)
_REPO = re.compile(r"/(?:repos/([^/]+/[^/]+)|repositories/(\d{1,18}))(/.*)?")


def route(*lines: str) -> Callable[[Handler], Handler]:
    """Serves each "METHOD path". `R` is a repository by name or id; `{id}` and `{number}` match only digits."""

    def register(handler: Handler) -> Handler:
        for line in lines:
            method, path = line.split()
            pattern = re.sub(r"\{(id|number)\}|\{(\w+)\}", _group, path)
            _ROUTES[method].append((re.compile(pattern), handler))
        return handler

    return register


def _group(match: re.Match[str]) -> str:
    return rf"(?P<{match[1]}>\d{{1,18}})" if match[1] else f"(?P<{match[2]}>[^/]+)"


def answer(gh: GitHub, request: Request) -> Response:
    call, admitted = Call(gh, request), False
    limits, resource = (gh.graphql_limits, "graphql") if call.is_graphql else (gh.limits, "core")
    try:
        _check_headers(request)
        if not call.is_graphql and not request.path.startswith(f"{gh.prefix}/"):
            raise not_found()
        authenticate(call)
        limits.admit(call.quota_key, write=call.writes)
        admitted = True
        result = graphql.answer(call) if call.is_graphql else _dispatch(call)
        response = _conditional(call, result if isinstance(result, Response) else Response.json(result))
    except ApiError as error:
        response = error.response()
        if call.is_graphql and error.message.startswith("API rate limit exceeded"):
            response = Response.json({"errors": [{"type": "RATE_LIMITED", "message": error.message}]})
    if limits.on and (key := call.quota_key):
        if admitted and response.status != 304:
            limits.charge(key)
        report = {**limits.report(key), "resource": resource}
        response.headers |= {f"X-RateLimit-{name.title()}": str(value) for name, value in report.items()}
    if gh.version:
        response.headers["X-GitHub-Enterprise-Version"] = gh.version
    if call.token and call.token.permissions is None:
        response.headers["X-OAuth-Scopes"] = ", ".join(call.token.scopes)
    return response


def _check_headers(request: Request) -> None:
    if not request.headers.get("User-Agent"):
        raise ApiError(403, "Request forbidden by administrative rules. A User-Agent header is required.")
    if (version := request.headers.get("X-GitHub-Api-Version", VERSIONS[0])) not in VERSIONS:
        raise ApiError(400, f"The API version {version} is not supported.")


def _dispatch(call: Call) -> object:
    path, typed = call.path, None
    if match := _REPO.fullmatch(path):
        typed, path = match[1] and unquote(match[1]).lower(), f"R{match[3] or ''}"
        call.enter(call.gh.repos.get(typed) if typed else call.gh.repos_by_id.get(int(match[2])), match[3] or "")
    for pattern, handler in _ROUTES[call.request.method]:
        if found := pattern.fullmatch(path):
            if typed and typed != call.repo.full_name.lower():
                return _redirect(call)
            call.params = {name: unquote(value) for name, value in found.groupdict().items()}
            return handler(call)
    raise not_found()


def _redirect(call: Call) -> Response:
    query = urlencode(call.request.query, doseq=True)
    url = call.canonical_url + (f"?{query}" if query else "")
    body = {"message": "Moved Permanently", "url": url, "documentation_url": DOCUMENTATION}
    return Response.json(body, 307 if call.writes else 301, {"Location": url})


def _conditional(call: Call, response: Response) -> Response:
    """An ETag covers the body and the token, and not the `Link` header."""
    if call.request.method != "GET" or response.status != 200 or not isinstance(response.body, bytes):
        return response
    digest = hashlib.sha256((call.token.value if call.token else "").encode() + response.body).hexdigest()
    response.headers["ETag"] = f'W/"{digest}"'
    if f'"{digest}"' in call.request.headers.get("If-None-Match", ""):
        return Response(304, headers={"ETag": f'"{digest}"'})
    return response
