"""Creates the GitHub App: a page on loopback hands GitHub the manifest, and takes the code that comes back."""

import hmac
import json
import secrets
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from flask import Flask, Response, make_response, render_template_string, request
from werkzeug.serving import WSGIRequestHandler, make_server

from bot.config import Settings
from bot.github.registration import NewApp, form_url, redeem
from bot.model import HOUR, SetupError
from bot.obstacles import ReadFailed
from bot.setup.needs import FeaturesInUse, events

MAX_NAME = 34
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>prbot: {{ title }}</title>
<style>body { font: 1rem/1.5 system-ui; max-width: 42rem; margin: 3rem auto; padding: 0 1rem }
button { font: inherit }</style>
<h1>{{ title }}</h1><p>{{ text }}</p>
{% if manifest %}<ul>{% for need in needs %}<li><b>{{ need }}</b>, {{ need.purpose }}</li>{% endfor %}</ul>
<form method="post" action="{{ action }}"><input type="hidden" name="manifest" value="{{ manifest }}">
<button>Continue to GitHub</button></form>{% endif %}
{% if link %}<p><a href="{{ link }}">Install the App</a></p>{% endif %}"""


class _Quiet(WSGIRequestHandler):
    def log(self, *_: Any) -> None:
        """A request's line would show the code."""


def manifest(settings: Settings, usage: FeaturesInUse, webhook_url: str, redirect_url: str) -> dict[str, Any]:
    key, used = usage.key, usage.needs
    return {
        "name": f"{key.replace('/', '-')[: MAX_NAME - len('-prbot')]}-prbot",
        "url": f"{settings.github.web_url}/{key}",
        "public": False,
        "hook_attributes": {"url": webhook_url},
        "redirect_url": redirect_url,
        "default_permissions": {need.permission: need.level for need in used},
        "default_events": list(events(used)),
    }


def create_app(
    settings: Settings,
    usage: FeaturesInUse,
    webhook_url: str,
    *,
    organization: bool,
    port: int,
    show: Callable[[str], None],
) -> NewApp:
    """Gives `show` the page's address, and waits until the App exists."""
    key = usage.key
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise SetupError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from None
    origin, state = f"http://127.0.0.1:{listener.getsockname()[1]}", secrets.token_urlsafe(24)
    created: Future[NewApp] = Future()
    answered, redeeming = threading.Event(), threading.Lock()
    site = Flask("prbot", static_folder=None)

    @site.before_request
    def only_this_run() -> Response | None:
        """Other sites and other users of the machine can reach this port, but do not know the state."""
        if hmac.compare_digest(request.args.get("state", "").encode(), state.encode()):
            return None
        return _page("This link is not from this run", "Open the address that `prbot init` printed.", 400)

    @site.get("/")
    def offer() -> Response:
        return _page(
            "Create the GitHub App",
            f"The App for {key} will send its webhooks to {webhook_url}, and asks for:",
            needs=usage.needs,
            action=form_url(settings.github, key.partition("/")[0] if organization else None, state),
            manifest=json.dumps(manifest(settings, usage, webhook_url, f"{origin}/created")),
        )

    @site.get("/created")
    def finish() -> Response:
        problem = "GitHub did not hand over the App's key"
        try:
            with redeeming:
                if not created.done() and (app := redeem(settings.github, request.args.get("code", ""))):
                    created.set_result(app)
        except ReadFailed as error:
            problem = str(error)
        if not created.done():
            advice = "Reload this page, or start again from the terminal's link."
            return _page("That did not work", f"{problem}. {advice}", 502)
        page = _page(
            "The App exists", f"Now install it on {key}. The terminal has the rest.", link=created.result().install_url
        )
        page.call_on_close(answered.set)
        return page

    with listener:
        server = make_server("127.0.0.1", 0, site, threaded=True, request_handler=_Quiet, fd=listener.fileno())
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        show(f"{origin}/?state={state}")
        app = created.result(HOUR)  # GitHub allows the flow no longer.
        answered.wait(2)
        return app
    except TimeoutError:
        raise SetupError("No App was created within an hour. Nothing was written.") from None
    finally:
        server.shutdown()


def _page(title: str, text: str, status: int = 200, **more: object) -> Response:
    return make_response(render_template_string(_PAGE, title=title, text=text, **more), status, _HEADERS)
