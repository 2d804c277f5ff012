"""What the simulators share: HTTP on loopback, routing, a request log, latency and faults."""

import json
import math
import re
import socket
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from email.message import Message
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ssl import SSLContext
from typing import Any, Literal, Self
from urllib.parse import parse_qs, urlsplit


@dataclass
class Request:
    method: str
    path: str  # As sent: still percent-encoded.
    query: dict[str, list[str]]
    headers: Message
    body: bytes
    origin: str  # The scheme, host and port that the client called.
    at: float = field(default_factory=time.time)
    response: "Response | None" = None  # What the service answered, whether or not it reached the client.

    @cached_property
    def arguments(self) -> dict[str, list[str]]:
        """The query's arguments, and then the fields of a form in the body."""
        if self.headers.get_content_type() != "application/x-www-form-urlencoded":
            return self.query
        form = parse_qs(self.body.decode(errors="replace"), keep_blank_values=True)
        return {name: self.query.get(name, []) + form.get(name, []) for name in self.query | form}

    def arg(self, name: str, default: str = "") -> str:
        return self.arguments.get(name, [default])[0]

    def json(self) -> Any:
        return json.loads(self.body)


@dataclass(frozen=True)
class Drip:
    """Sends an answer one byte at a time, so that no single wait of the client's is long."""

    every: float  # Real seconds between two bytes.
    start: Literal["headers", "body"]


@dataclass
class Response:
    status: int = 200
    body: bytes | Iterable[bytes] = b""  # An iterable is sent in chunks.
    headers: dict[str, str] = field(default_factory=dict)
    drip: Drip | None = None

    @classmethod
    def json(cls, data: object, status: int = 200, headers: dict[str, str] | None = None) -> Self:
        kind = {"Content-Type": "application/json; charset=utf-8"}
        return cls(status, json.dumps(data).encode(), kind | (headers or {}))


@dataclass
class Fault:
    """Spoils the next `times` requests whose "METHOD /path" matches `pattern`."""

    pattern: str = ""
    when: Literal["before", "after"] = "before"  # "after": the request takes effect, and its answer is lost.
    response: Response | None = None  # None drops the connection.
    times: float = 1
    stall: float = 0  # Seconds to keep the client waiting first.
    until: float = math.inf  # The time at which the fault passes, even if `times` is not used up.
    drip: Drip | None = None  # Sends the service's true answer slowly, in place of `response`.


class Service:
    """A loopback server. Subclasses implement `handle`, which runs under `lock`."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.latency = 0.0  # Seconds a round trip: half before the effect and half after.
        self.requests: deque[Request] = deque(maxlen=20_000)
        self.faults: list[Fault] = []
        self.chaos: Callable[[Request], Fault | None] | None = None
        self.origin = ""
        self._server: _Server | None = None

    def handle(self, request: Request) -> Response:
        raise NotImplementedError

    def date(self) -> float:
        """The time to send in the `Date` header."""
        return time.time()

    def start(self, port: int = 0, tls: SSLContext | None = None) -> Self:
        """Listens, on the port that it had before if it was stopped."""
        self._server = server = _Server(self, port or urlsplit(self.origin).port or 0)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def stop(self) -> None:
        """Goes down, keeping its state: connections are cut and new ones refused."""
        if self._server:
            self._server.close()
            self._server = None

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def fail(
        self,
        pattern: str = "",
        *,
        status: int | None = 502,
        when: Literal["before", "after"] = "before",
        times: float = 1,
        stall: float = 0,
    ) -> Fault:
        """Adds a fault that answers as a proxy would. With `status=None` it drops the connection."""
        page = Response(status, b"<html>Proxy error</html>", {"Content-Type": "text/html"}) if status else None
        self.faults.append(fault := Fault(pattern, when, page, times, stall))
        return fault

    def lose_route(self, seconds: float = math.inf) -> Fault:
        """For that long, a proxy answers every request with a 404 page of its own. `faults.clear()` ends it early."""
        fault = self.fail(status=404, times=math.inf)
        fault.until = time.time() + seconds
        return fault

    def drip(
        self, pattern: str = "", *, every: float = 5, start: Literal["headers", "body"] = "body", times: float = 1
    ) -> Fault:
        """Lets matching requests take effect, and sends each answer one byte `every` so many real seconds."""
        self.faults.append(fault := Fault(pattern, "after", times=times, drip=Drip(every, start)))
        return fault

    def exchange(self, request: Request) -> Response | None:
        if self.latency:
            time.sleep(self.latency / 2)
        with self.lock:
            request.at = time.time()
            self.requests.append(request)
            fault = self._fault_for(request)
            if not fault or fault.when == "after":
                request.response = self.handle(request)
        if pause := self.latency / 2 + (fault.stall if fault else 0):
            time.sleep(pause)
        if fault and fault.drip and request.response:
            return replace(request.response, drip=fault.drip)
        return fault.response if fault else request.response

    def _fault_for(self, request: Request) -> Fault | None:
        for fault in self.faults:
            lasts = fault.times > 0 and request.at < fault.until
            if lasts and re.search(fault.pattern, f"{request.method} {request.path}"):
                fault.times -= 1
                return fault
        return self.chaos(request) if self.chaos else None


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, service: Service, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.service = service
        self.connections: set[socket.socket] = set()

    def close(self) -> None:
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)  # Its thread then ends, and closes it.

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):  # A client that hangs up is no fault of the simulator.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = 1 << 16

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def answer(self) -> None:
        service, url = self.server.service, urlsplit(self.path)
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        origin = f"{service.origin.partition(':')[0]}://{self.headers['Host']}"
        request = Request(self.command, url.path, parse_qs(url.query, True), self.headers, body, origin)
        response = service.exchange(request) if len(body) == length else None
        if response is None:
            self.close_connection = True
            return
        if response.drip:
            self._drip(response, response.drip)
            return
        self.send_response(response.status)
        for name, value in response.headers.items():
            self.send_header(name, value)
        if isinstance(response.body, bytes):
            self.send_header("Content-Length", str(len(response.body)))
            self.end_headers()
            self.wfile.write(response.body)
            return
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunk in filter(None, response.body):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def _drip(self, response: Response, drip: Drip) -> None:
        body = response.body if isinstance(response.body, bytes) else b"".join(response.body)
        headers = "".join(f"{name}: {value}\r\n" for name, value in response.headers.items())
        head = f"HTTP/1.1 {response.status} \r\n{headers}Content-Length: {len(body)}\r\n\r\n".encode()
        at_once, slowly = (head, body) if drip.start == "body" else (b"", head + body)
        self.connection.sendall(at_once)
        for byte in slowly:
            time.sleep(drip.every)
            self.connection.sendall(bytes([byte]))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def date_time_string(self, timestamp: float | None = None) -> str:
        return super().date_time_string(self.server.service.date())

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are kept in `Service.requests`, not printed."""
