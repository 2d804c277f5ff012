"""The HTTP client for GitHub and Jenkins. It gives every call a deadline, and says what a failed call means."""

import http.client
import io
import os
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
import urllib3
from urllib3 import exceptions

from bot import metrics
from bot.model import Unavailable, fence

T = TypeVar("T")

# The times are in seconds.
CONNECT_TIMEOUT = 5.0
READ_TIMEOUT = 15.0  # How long an answer may be silent, or slower than `SLOWEST_RATE`.
SLOWEST_RATE = 4096  # Bytes a second.
CALL_DEADLINE = 20.0  # The total wait for an answer, headers included.
DOWNLOAD_DEADLINE = 120.0  # The same for a streamed answer. Time that its reader spends between reads does not count.
QUICKLY = 1.0  # `reread` repeats a read that failed within this time.


def trusted(ca_file: Path | None) -> str:
    """The path of the certificate authorities to trust: `ca_file`, or else those that `requests` would use."""
    return str(ca_file or os.environ.get("REQUESTS_CA_BUNDLE") or requests.utils.DEFAULT_CA_BUNDLE_PATH)


class HttpClient:
    """Sends requests to one service, at most `width` at a time, over connections that all threads share.

    It never follows a redirect or repeats a request, since either could do a write twice.
    """

    def __init__(self, service: str, url: str, ca_file: Path | None, *, width: int) -> None:
        self._service = service
        self._slots = threading.BoundedSemaphore(width)
        self._calls = metrics.CALLS.labels(service.lower())
        self._errors = metrics.ERRORS.labels(service.lower())

        adapter = requests.adapters.HTTPAdapter(pool_maxsize=width)
        proxy = requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url))
        manager = adapter.proxy_manager_for(proxy) if proxy else adapter.poolmanager
        authorities = trusted(ca_file)
        trust = {"ca_cert_dir" if os.path.isdir(authorities) else "ca_certs": authorities}
        self._pool: urllib3.HTTPConnectionPool = manager.connection_from_url(url, trust)
        self._pool.ConnectionCls = type("Connection", (self._pool.ConnectionCls,), {"response_class": _TimedResponse})
        # A proxy for plain HTTP wants the whole URL in the request line.
        self._prefix = url if proxy and url.startswith("http:") else urlsplit(url).path

    def request(
        self,
        verb: str,
        path: str,
        headers: Mapping[str, str],
        body: bytes | str | None = None,
        *,
        write: bool,
        stream: bool = False,
    ) -> urllib3.BaseHTTPResponse:
        """Returns the answer, whatever its status, or raises `Unavailable` if none came whole and in time.

        `path` starts with a slash, follows the service's URL, and includes the query. A `write` is sent only while
        the task still holds its lease. With `stream` the caller reads and closes the body, and gets urllib3's errors
        if it breaks off or is too slow.
        """
        if not self._slots.acquire(timeout=CONNECT_TIMEOUT):
            raise Unavailable(self._service, "was too slow to take more requests")
        try:
            if write:
                fence.get()()
            self._calls.inc()
            response = self._pool.urlopen(
                verb,
                self._prefix + path,
                body,
                headers,
                retries=False,
                redirect=False,
                assert_same_host=False,
                timeout=urllib3.Timeout(connect=CONNECT_TIMEOUT, read=DOWNLOAD_DEADLINE if stream else CALL_DEADLINE),
                preload_content=not stream,
            )
        except exceptions.HTTPError as error:
            self._errors.inc()
            raise self._explain(error, write) from None
        finally:
            self._slots.release()
        if response.status in (401, 403, 429) or response.status >= 500:
            self._errors.inc()
        return response

    def _explain(self, error: exceptions.HTTPError, write: bool) -> Unavailable:
        causes = list(_causes(error))
        if any(isinstance(wrapped, ssl.SSLCertVerificationError) for cause in causes for wrapped in cause.args):
            return Unavailable(self._service, "showed a certificate that is not trusted")
        if any(isinstance(cause, exceptions.ConnectTimeoutError) for cause in causes):  # This includes refusals.
            return Unavailable(self._service, "could not be reached")
        return Unavailable(self._service, "did not answer", maybe_done=write)


class _TimedResponse(http.client.HTTPResponse):
    """A response whose status line, headers and body are all read through one `_TimedReader`."""

    def __init__(self, sock: socket.socket, *args: Any, **options: Any) -> None:
        super().__init__(sock, *args, **options)
        self.fp = io.BufferedReader(_TimedReader(self.fp.detach(), sock))


class _TimedReader(io.RawIOBase):
    """Reads one answer from a socket, and treats the socket's timeout as the limit for all of its waits together.

    Left alone, a timeout starts again with each byte, so a server that sends one every few seconds never trips it.
    """

    def __init__(self, source: io.RawIOBase, sock: socket.socket) -> None:
        self._source, self._socket = source, sock
        self._until_deadline = sock.gettimeout() or CALL_DEADLINE
        self._until_stalled = READ_TIMEOUT  # Waiting uses it up, and data earns it back.

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (seconds := min(self._until_deadline, self._until_stalled)) <= 0:
            raise TimeoutError
        self._socket.settimeout(seconds)
        began = time.monotonic()
        size = self._source.readinto(buffer)
        waited = time.monotonic() - began
        self._until_deadline -= waited
        self._until_stalled = min(READ_TIMEOUT, self._until_stalled - waited + (size or 0) / SLOWEST_RATE)
        return size

    def close(self) -> None:
        self._source.close()
        super().close()


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """urllib3's chain of errors, without whichever one the caller was handling at the time."""
    while isinstance(error, exceptions.HTTPError):
        yield error
        error = error.__cause__ or error.__context__


def reread(read: Callable[[], T]) -> T:
    """Repeats a read that failed quickly, so that work of many reads survives a service that fails now and then.

    A slow failure is raised at once: the task then goes back to the inbox, which frees its worker.
    """
    began = time.monotonic()
    try:
        return read()
    except Unavailable as error:
        if error.retry_after or time.monotonic() - began > QUICKLY:
            raise
    return read()
