"""What an App can ask about itself, and its installation tokens."""

import uuid

from bot.sandbox.github import shapes
from bot.sandbox.github.apps import App
from bot.sandbox.github.clock import stamp
from bot.sandbox.github.errors import ApiError, not_found, suspended
from bot.sandbox.github.rest.call import Call
from bot.sandbox.github.rest.gateway import route
from bot.sandbox.github.rest.paging import page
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
    """Only the latest attempt is kept, and it shows as a ping."""
    if not (hook := _app(call).hook) or not (last := hook.last):
        return []
    outcome = shapes.outcome(call.gh, last)
    return [
        {
            "id": hook.id,
            "guid": str(uuid.UUID(int=hook.id)),
            "delivered_at": stamp(last.at),
            "redelivery": False,
            "duration": round(last.seconds, 2),
            "status": outcome["message"],
            "status_code": outcome["code"] or 0,
            "event": "ping",
            **dict.fromkeys(("action", "installation_id", "repository_id")),
        }
    ]


@route("GET /app/installations")
def installations(call: Call) -> object:
    return page(call, list(_app(call).installations.values()), shapes.installation)


@route("GET R/installation")
def repository_installation(call: Call) -> object:
    if not (found := _app(call).installation_for(call.repo.owner, call.repo)):
        raise not_found()
    return shapes.installation(call.site, found)


@route("POST /app/installations/{id}/access_tokens")
def access_token(call: Call) -> object:
    if not (found := next((it for it in _app(call).installations.values() if it.id == int(call.params["id"])), None)):
        raise not_found()
    if found.suspended:
        raise suspended()
    token = found.mint()
    shape = {"token": token.value, "expires_at": stamp(token.expires_at), "permissions": token.permissions}
    return Response.json(shape | {"repository_selection": found.selection}, 201)


def _app(call: Call) -> App:
    if not call.app:
        raise ApiError(401, "A JSON web token could not be decoded")
    return call.app
