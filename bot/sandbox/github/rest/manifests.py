"""Registering an App from a manifest: two web pages, and the exchange of their code."""

from __future__ import annotations

import json
import re
import secrets
import time
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, urlencode

from bot.sandbox.github import apps, shapes
from bot.sandbox.github.errors import not_found
from bot.sandbox.github.rest.call import Call
from bot.sandbox.github.rest.gateway import route
from bot.sandbox.github.webhooks import Hook
from bot.sandbox.server import Request, Response

if TYPE_CHECKING:
    from bot.sandbox.github.service import GitHub

_NEW = re.compile(r"(?:/organizations/([^/]+))?/settings/apps/new")
_CONFIRM = "/settings/apps/manifest"
_HOUR = 3600


@dataclass
class _Draft:
    manifest: dict[str, Any]
    owner: str | None
    state: str
    expires_at: float


class Manifests:
    def __init__(self, gh: GitHub) -> None:
        self.gh = gh
        self.codes: dict[str, tuple[apps.App, float]] = {}
        self._drafts: dict[str, _Draft] = {}

    def page(self, request: Request) -> Response | None:
        """Answers the flow's web pages, and gives None for any other request."""
        new = _NEW.fullmatch(request.path)
        if request.method != "POST" or not (new or request.path == _CONFIRM):
            return None
        form = {name: values[0] for name, values in parse_qs(request.body.decode(errors="replace")).items()}
        return self._offer(form, new[1], request.arg("state")) if new else self._confirm(form)

    def _offer(self, form: dict[str, str], owner: str | None, state: str) -> Response:
        try:
            manifest = json.loads(form.get("manifest", ""))
        except ValueError:
            manifest = None
        if owner and owner.lower() not in self.gh.users:
            return _html(404, "Page not found")
        if problem := _problem(manifest):
            return _html(422, f"Invalid GitHub App configuration: {problem}")
        self._drafts[key := secrets.token_hex(10)] = _Draft(manifest, owner, state, time.time() + _HOUR)
        return self._form(200, "Create GitHub App", key, str(manifest.get("name", "")))

    def _confirm(self, form: dict[str, str]) -> Response:
        key, name = form.get("draft", ""), form.get("name", "")
        if not (draft := self._drafts.get(key)) or draft.expires_at < time.time():
            return _html(404, "Page not found")
        if not (slug := apps.slug_of(name)) or len(name) > 34:
            return self._form(422, "The name must have from 1 to 34 characters", key, name)
        if slug in self.gh.apps or slug in self.gh.users:
            return self._form(422, "The name is already taken", key, name)
        manifest = self._drafts.pop(key).manifest
        permissions, events = manifest.get("default_permissions", {}), manifest.get("default_events", [])
        app = self.gh.add_app(name, owner=draft.owner, permissions=permissions, events=events)
        if hook := manifest.get("hook_attributes"):
            app.hook = Hook(self.gh.next_id("hook"), hook["url"], secrets.token_hex(20), scope="integration", app=app)
            app.hook.active = hook.get("active", True)
        self.codes[code := secrets.token_hex(20)] = app, draft.expires_at
        if not (target := manifest.get("redirect_url")):
            return _html(200, f"{name} is registered")
        query = urlencode({"code": code} | ({"state": draft.state} if draft.state else {}))
        return Response(302, headers={"Location": f"{target}{'&' if '?' in target else '?'}{query}"})

    def _form(self, status: int, heading: str, key: str, name: str) -> Response:
        owner = escape(self._drafts[key].owner or self.gh.operator.login)
        return _html(
            status,
            heading,
            f'<form method="post" action="{_CONFIRM}"><input type="hidden" name="draft" value="{key}">'
            f'<label>GitHub App name <input name="name" value="{escape(name)}"></label>'
            f'<button type="submit">Create GitHub App for {owner}</button></form>',
        )


@route("POST /app-manifests/{code}/conversions")
def convert(call: Call) -> object:
    app, expires_at = call.gh.manifests.codes.pop(call.params["code"], (None, 0))
    if not app or expires_at < time.time():
        raise not_found()
    keys = {"pem": app.pem, "webhook_secret": app.hook and app.hook.secret, "client_secret": secrets.token_hex(20)}
    return Response.json(shapes.app(call.site, app) | keys, 201)


def _problem(manifest: Any) -> str | None:
    if not isinstance(manifest, dict) or not manifest.get("url"):
        return "the manifest must be a JSON object with a url"
    hook, events = manifest.get("hook_attributes"), manifest.get("default_events", [])
    permissions = manifest.get("default_permissions", {})
    if not isinstance(events, list) or not isinstance(permissions, dict):
        return "default_events must be a list, and default_permissions an object"
    if (hook is not None or events) and not (isinstance(hook, dict) and hook.get("url")):
        return "hook_attributes needs a url"
    if unheard := [event for event in map(str, events) if apps.EVENTS.get(event) not in {"metadata", *permissions}]:
        return f"default_permissions does not cover the events {', '.join(unheard)}"
    return None


def _html(status: int, heading: str, content: str = "") -> Response:
    page = f"<!doctype html><title>{escape(heading)}</title><h1>{escape(heading)}</h1>{content}"
    return Response(status, page.encode(), {"Content-Type": "text/html; charset=utf-8"})
