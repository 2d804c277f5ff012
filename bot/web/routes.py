"""The Flask application."""

from contextlib import AbstractContextManager
from typing import Protocol
from urllib.parse import parse_qs

import prometheus_client
import structlog
from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from bot import metrics
from bot.events import Malformed
from bot.store import StoreDown
from bot.web.deliveries import Rejected, check_signature, check_size, new_digest, plain, refuse

log = structlog.get_logger()


class Receiver(Protocol):
    @property
    def webhook_secret(self) -> str: ...
    def giving_way(self) -> AbstractContextManager[None]: ...
    def accept(self, name: str, body: bytes | str, delivery: str) -> bool: ...
    def ready(self) -> bool: ...


def create_app(bot: Receiver) -> Flask:
    app = Flask("prbot", static_folder=None)

    @app.post("/webhook")
    def webhook() -> Response:
        try:
            stored = _receive(bot)
        except Rejected as error:
            return refuse(error)
        metrics.DELIVERIES.labels("stored" if stored else "no_work").inc()
        return plain("stored", 202) if stored else plain("nothing to do")

    @app.get("/health")
    def health() -> Response:
        return plain("up")

    @app.get("/ready")
    def ready() -> Response:
        try:
            return plain("ready") if bot.ready() else plain("the workers are not running", 503)
        except StoreDown:
            return plain("the database is unavailable", 503)

    @app.get("/metrics")
    def report() -> Response:
        return Response(prometheus_client.generate_latest(), content_type=prometheus_client.CONTENT_TYPE_LATEST)

    @app.errorhandler(HTTPException)
    def point_to_webhook(error: HTTPException) -> Response:
        hint = ". Webhooks go to POST /webhook." if error.code in (404, 405) else ""
        return plain(error.name + hint, error.code or 500)

    return app


def _receive(bot: Receiver) -> bool:
    """Returns once the delivery's work is on disk, and says whether it brought any. Otherwise raises `Rejected`."""
    headers = request.headers
    check_size(request.content_length or 0)
    body = request.get_data(cache=False)
    check_signature(new_digest(bot.webhook_secret, body), headers.get("X-Hub-Signature-256", ""))
    try:
        if not (name := headers.get("X-GitHub-Event")):
            raise Malformed("X-GitHub-Event is missing")
        payload: bytes | str = body
        if request.mimetype == "application/x-www-form-urlencoded":
            payload = parse_qs(body.decode(errors="replace")).get("payload", [""])[0]
        return bot.accept(name, payload, headers.get("X-GitHub-Delivery", ""))
    except Malformed as error:
        raise Rejected("malformed", 400, str(error)) from None
    except StoreDown as error:
        log.error("the database is unavailable", reason=str(error))
        raise Rejected("unavailable", 503, "the event could not be stored") from None
