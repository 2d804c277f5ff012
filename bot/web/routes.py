"""The Flask application."""

import hmac
from typing import Protocol
from urllib.parse import parse_qs

import prometheus_client
import structlog
from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from bot import metrics
from bot.events import Malformed
from bot.store import StoreDown

MAX_BODY = 25 * 1024 * 1024  # The most that GitHub sends.

log = structlog.get_logger()


class Receiver(Protocol):
    def accept(self, name: str, body: bytes | str, delivery: str) -> bool: ...
    def ready(self) -> bool: ...


def create_app(bot: Receiver, secret: str) -> Flask:
    app = Flask("prbot", static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY + 1  # A body with no stated length is cut there, and refused below.

    @app.post("/webhook")
    def webhook() -> Response:
        outcome, status, text = _receive(bot, secret.encode())
        metrics.DELIVERIES.labels(outcome).inc()
        if status >= 400:
            log.warning("a delivery was refused", status=status, reason=text)
        return _plain(text, status)

    @app.get("/health")
    def health() -> Response:
        return _plain("up")

    @app.get("/ready")
    def ready() -> Response:
        try:
            return _plain("ready") if bot.ready() else _plain("stopping", 503)
        except StoreDown:
            return _plain("the database is unavailable", 503)

    @app.get("/metrics")
    def report() -> Response:
        return Response(prometheus_client.generate_latest(), content_type=prometheus_client.CONTENT_TYPE_LATEST)

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> Response:
        hint = ". Webhooks go to POST /webhook." if error.code in (404, 405) else ""
        return _plain(error.name + hint, error.code or 500)

    return app


def _receive(bot: Receiver, secret: bytes) -> tuple[str, int, str]:
    headers = request.headers
    too_large = ("too_large", 413, "the body is larger than 25 MB")
    if (request.content_length or 0) > MAX_BODY or len(body := request.get_data(cache=False)) > MAX_BODY:
        return too_large
    signature = b"sha256=" + hmac.digest(secret, body, "sha256").hex().encode()
    if not hmac.compare_digest(signature, headers.get("X-Hub-Signature-256", "").encode()):
        return "bad_signature", 401, "X-Hub-Signature-256 is missing, or was not made with PRBOT_WEBHOOK_SECRET"
    try:
        if not (name := headers.get("X-GitHub-Event")):
            raise Malformed("X-GitHub-Event is missing")
        payload: bytes | str = body
        if request.mimetype == "application/x-www-form-urlencoded":
            payload = parse_qs(body.decode(errors="replace")).get("payload", [""])[0]
        stored = bot.accept(name, payload, headers.get("X-GitHub-Delivery", ""))
    except Malformed as error:
        return "malformed", 400, str(error)
    except StoreDown as error:
        log.error("the database is unavailable", reason=str(error))
        return "unavailable", 503, "the event could not be stored"
    return ("stored", 202, "stored") if stored else ("no_work", 200, "nothing to do")


def _plain(text: str, status: int = 200) -> Response:
    return Response(text + "\n", status, content_type="text/plain; charset=utf-8")
