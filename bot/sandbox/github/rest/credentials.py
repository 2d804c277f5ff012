"""Finds out whose token, or which App's JWT, a request bears."""

from __future__ import annotations

from typing import TYPE_CHECKING

import jwt

from bot.sandbox.github.errors import ApiError, suspended
from bot.sandbox.github.rest.call import Call

if TYPE_CHECKING:
    from bot.sandbox.github.apps import App
    from bot.sandbox.github.service import GitHub


def authenticate(call: Call) -> None:
    if not (header := call.request.headers.get("Authorization")):
        return
    scheme, _, value = header.partition(" ")
    token = call.gh.tokens.get(value) if scheme.lower() in ("token", "bearer") else None
    if token and token.expires_at > call.gh.clock.exact():
        call.token = token
        if token.installation and token.installation.suspended:
            raise suspended()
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
    issued, expires, moment = claims.get("iat"), claims.get("exp"), gh.clock.exact()
    if not isinstance(issued, int) or issued > moment:
        raise ApiError(401, "'Issued at' claim ('iat') must be an Integer in the past")
    if not isinstance(expires, int) or not moment < expires <= moment + 600:
        raise ApiError(401, "'Expiration time' claim ('exp') must be within the next ten minutes")
    return app
