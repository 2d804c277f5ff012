"""What both clients need of the network: limits on waiting, and what a failed call means."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import requests
from urllib3 import exceptions

from bot import metrics
from bot.model import Unavailable, fence

T = TypeVar("T")

CONNECT_TIMEOUT = 5.0
READ_TIMEOUT = 15.0
QUICKLY = 1.0  # Seconds. A slower failure goes back to the inbox, and frees its worker.


def trusted(ca_file: Path | None) -> str:
    """The file of certificate authorities for a service."""
    return str(ca_file or os.environ.get("REQUESTS_CA_BUNDLE") or requests.utils.DEFAULT_CA_BUNDLE_PATH)


class Line:
    """Every request to one service passes through here."""

    def __init__(self, service: str, width: int) -> None:
        self.service = service
        self.width = width
        self._room = threading.BoundedSemaphore(width)
        self._calls = metrics.CALLS.labels(service.lower())
        self._errors = metrics.ERRORS.labels(service.lower())

    @contextmanager
    def call(self, *, write: bool) -> Iterator[None]:
        if not self._room.acquire(timeout=CONNECT_TIMEOUT):
            raise Unavailable(self.service, "was too slow to take more requests")
        try:
            if write:
                fence.get()()
            self._calls.inc()
            yield
        except (requests.RequestException, exceptions.HTTPError) as error:
            self._errors.inc()
            causes = list(_causes(error))
            if any("CERTIFICATE_VERIFY_FAILED" in str(cause) for cause in causes):
                raise Unavailable(self.service, "showed a certificate that is not trusted") from None
            if any(isinstance(cause, exceptions.ConnectTimeoutError) for cause in causes):  # Refusals included.
                raise Unavailable(self.service, "could not be reached") from None
            raise Unavailable(self.service, "did not answer", maybe_done=write) from None
        finally:
            self._room.release()

    def note(self, status: int) -> None:
        if status in (401, 403, 429) or status >= 500:
            self._errors.inc()


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The libraries' chain of errors, without whatever the caller was handling at the time."""
    while isinstance(error, requests.RequestException | exceptions.HTTPError):
        yield error
        error = error.__cause__ or error.__context__


def reread(read: Callable[[], T]) -> T:
    """Repeats a read that failed quickly, so that work of many reads survives a service that fails now and then."""
    began = time.monotonic()
    try:
        return read()
    except Unavailable as error:
        if error.retry_after or time.monotonic() - began > QUICKLY:
            raise
    return read()
