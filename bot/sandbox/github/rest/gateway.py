"""What every REST request goes through: credentials, limits, routing, redirects and ETags."""

from __future__ import annotations

import hashlib
import re
import time
from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlencode

import jwt

from bot.sandbox.github.errors import ApiError, not_found
from bot.sandbox.github.rest.call import Call
from bot.sandbox.server import Request, Response

if TYPE_CHECKING:
    from bot.sandbox.github.apps import App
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
    call, charged = Call(gh, request), False
    try:
        _check_headers(request)
        if not request.path.startswith(f"{gh.prefix}/"):
            raise not_found()
        _authenticate(call)
        if not gh.enterprise and not call.app and call.path != "/rate_limit":
            gh.limits.admit(call.quota_key, write=call.writes)
            charged = True
        result = _dispatch(call)
        response = _conditional(call, result if isinstance(result, Response) else Response.json(result))
    except ApiError as error:
        response = error.response()
    if charged and response.status != 304:
        gh.limits.charge(call.quota_key)
    if gh.enterprise:
        response.headers["X-GitHub-Enterprise-Version"] = "3.21.0"
    elif not call.app:
        report = {**gh.limits.report(call.quota_key), "resource": "core"}
        response.headers |= {f"X-RateLimit-{name.title()}": str(value) for name, value in report.items()}
    if call.token and call.token.permissions is None:
        response.headers["X-OAuth-Scopes"] = ", ".join(call.token.scopes)
    return response


def _check_headers(request: Request) -> None:
    if not request.headers.get("User-Agent"):
        raise ApiError(403, "Request forbidden by administrative rules. A User-Agent header is required.")
    if (version := request.headers.get("X-GitHub-Api-Version", VERSIONS[0])) not in VERSIONS:
        raise ApiError(400, f"The API version {version} is not supported.")


def _authenticate(call: Call) -> None:
    if not (header := call.request.headers.get("Authorization")):
        return
    scheme, _, value = header.partition(" ")
    token = call.gh.tokens.get(value) if scheme.lower() in ("token", "bearer") else None
    if token and token.expires_at > time.time():
        call.token = token
        if token.installation and token.installation.suspended:
            raise ApiError(403, "This installation has been suspended")
    elif scheme.lower() == "bearer" and value.startswith("eyJ"):
        call.app = _signer(call.gh, value)
    else:
        raise ApiError(401, "Bad credentials")


def _signer(gh: GitHub, value: str) -> App:
    try:
        claims = jwt.decode(value, options={"verify_signature": False})
        app = next((app for app in gh.apps.values() if str(claims.get("iss")) in (str(app.id), app.client_id)), None)
        if not app:
            raise ApiError(404, "Integration not found")
        jwt.PyJWS().decode(value, app.public_key, algorithms=["RS256"])
    except jwt.InvalidTokenError:
        raise ApiError(401, "A JSON web token could not be decoded") from None
    issued, expires, moment = claims.get("iat"), claims.get("exp"), time.time()
    if not isinstance(issued, int) or issued > moment:
        raise ApiError(401, "'Issued at' claim ('iat') must be an Integer in the past")
    if not isinstance(expires, int) or not moment < expires <= moment + 600:
        raise ApiError(401, "'Expiration time' claim ('exp') must be within the next ten minutes")
    return app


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
    body = {"message": "Moved Permanently", "url": url, "documentation_url": "https://docs.github.com/rest"}
    return Response.json(body, 307 if call.writes else 301, {"Location": url})


def _conditional(call: Call, response: Response) -> Response:
    """An ETag covers the body and the token, and not the `Link` header."""
    if call.writes or response.status != 200 or not isinstance(response.body, bytes):
        return response
    digest = hashlib.sha256((call.token.value if call.token else "").encode() + response.body).hexdigest()
    response.headers["ETag"] = f'W/"{digest}"'
    if f'"{digest}"' in call.request.headers.get("If-None-Match", ""):
        return Response(304, headers={"ETag": f'"{digest}"'})
    return response
