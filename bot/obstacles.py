"""Why a read by `prbot init` or `prbot doctor` failed. Their advice depends on this, and never on an error's words."""

from enum import Enum

import requests


class Obstacle(Enum):
    """Each value continues a sentence that begins with the service's name."""

    UNREACHABLE = "could not be reached"
    CERTIFICATE = "showed a certificate that is not trusted"
    OUTAGE = "answered with an error"
    NO_API = "has no API at this URL"
    REDIRECT = "redirected the request"
    CREDENTIALS = "did not accept the credentials"
    PERMISSION = "says that the bot lacks a permission"
    RATE_LIMIT = "has limited the rate of the bot's requests"


class ReadFailed(Exception):
    def __init__(self, service: str, obstacle: Obstacle, status: int | None = None) -> None:
        super().__init__(f"{service} {obstacle.value}" + (f" (status {status})" if status else ""))
        self.service = service
        self.obstacle = obstacle


def no_answer(service: str, error: Exception) -> ReadFailed:
    """The error for a request that got no response at all."""
    untrusted = isinstance(error, requests.exceptions.SSLError)
    return ReadFailed(service, Obstacle.CERTIFICATE if untrusted else Obstacle.UNREACHABLE)
