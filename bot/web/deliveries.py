"""The checks that a webhook must pass before it is read, and the answer to one that fails them."""

import hmac

import structlog
from flask import Response

from bot import metrics

MAX_BODY = 25 * 1024 * 1024  # The most that GitHub sends.

log = structlog.get_logger()


class Rejected(Exception):
    """A delivery is not taken. The message is the text of the answer."""

    def __init__(self, outcome: str, status: int, reason: str) -> None:
        super().__init__(reason)
        self.outcome = outcome  # Its label in the metrics.
        self.status = status


def check_size(size: int) -> None:
    if size > MAX_BODY:
        raise Rejected("too_large", 413, "the body is larger than 25 MB")


def new_digest(secret: str, body: bytes = b"") -> hmac.HMAC:
    return hmac.new(secret.encode(), body, "sha256")


def check_signature(digest: hmac.HMAC, header: str) -> None:
    """Compares the digest of the whole body with the X-Hub-Signature-256 header."""
    if not hmac.compare_digest(f"sha256={digest.hexdigest()}".encode(), header.encode()):
        reason = "X-Hub-Signature-256 is missing, or was not made with PRBOT_WEBHOOK_SECRET"
        raise Rejected("bad_signature", 401, reason)


def refuse(error: Rejected) -> Response:
    """Counts and logs a refusal, and returns its answer."""
    metrics.DELIVERIES.labels(error.outcome).inc()
    log.warning("a delivery was refused", status=error.status, reason=str(error))
    return plain(str(error), error.status)


def plain(text: str, status: int = 200) -> Response:
    return Response(text + "\n", status, content_type="text/plain; charset=utf-8")
