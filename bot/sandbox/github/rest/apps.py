"""What an App can ask about itself, and its installation tokens."""

import uuid

from bot.sandbox.github import shapes
from bot.sandbox.github.apps import App, Installation
from bot.sandbox.github.clock import stamp
from bot.sandbox.github.errors import ApiError, not_found
from bot.sandbox.github.rest.call import Call
from bot.sandbox.github.rest.gateway import route
from bot.sandbox.server import Response


@route("GET /app")
def app(call: Call) -> object:
    return shapes.app(call.site, _app(call))


@route("GET /app/hook/config")
def hook_config(call: Call) -> object:
    if not (hook := _app(call).hook):
        raise not_found()
    return shapes.hook_config(hook)


@route("GET /app/hook/deliveries")
def deliveries(call: Call) -> object:
    """Only the latest attempt is kept."""
    if not (hook := _app(call).hook) or not (last := hook.last):
        return []
    status = last.status or 502
    return [
        {
            "id": hook.id,
            "guid": str(uuid.UUID(int=hook.id)),
            "delivered_at": stamp(hook.created_at),
            "redelivery": False,
            "duration": 0,
            "status": "OK" if status < 400 else f"Invalid HTTP Response: {status}",
            "status_code": status,
            "event": "ping",
            **dict.fromkeys(("action", "installation_id", "repository_id")),
        }
    ]


@route("GET /app/installations")
def installations(call: Call) -> object:
    return call.page(list(_app(call).installations.values()), shapes.installation)


@route("GET /app/installations/{id}")
def installation(call: Call) -> object:
    return shapes.installation(call.site, _installation(call))


@route("GET R/installation")
def repository_installation(call: Call) -> object:
    if not (found := _app(call).installation_for(call.repo.owner, call.repo)):
        raise not_found()
    return shapes.installation(call.site, found)


@route("POST /app/installations/{id}/access_tokens")
def access_token(call: Call) -> object:
    found, data = _installation(call), call.json()
    if found.suspended:
        raise ApiError(403, "This installation has been suspended")
    asked = (data.get("permissions") if isinstance(data, dict) else None) or {}
    if not isinstance(asked, dict) or any(found.permissions.get(k) not in (v, "write") for k, v in asked.items()):
        raise ApiError(422, "The permissions requested are not granted to this installation.")
    token = found.mint(asked)
    shape = {"token": token.value, "expires_at": stamp(token.expires_at), "permissions": token.permissions}
    return Response.json(shape | {"repository_selection": "all" if found.repos is None else "selected"}, 201)


@route("GET /installation/repositories")
def repositories(call: Call) -> object:
    if not call.token or not (found := call.token.installation):
        raise ApiError(403, "You must authenticate with an installation access token.")
    return call.page([repo for repo in call.gh.repos_by_id.values() if found.covers(repo)], shapes.repo, "repositories")


def _app(call: Call) -> App:
    if not call.app:
        raise ApiError(401, "A JSON web token could not be decoded")
    return call.app


def _installation(call: Call) -> Installation:
    for found in _app(call).installations.values():
        if found.id == int(call.params["id"]):
            return found
    raise not_found()
