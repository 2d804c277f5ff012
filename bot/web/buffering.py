"""Reads each request whole on gunicorn's event loop, and only then gives it to Flask on a thread.

This is what a buffering proxy would do. A client that stalls holds no thread, and large bodies share a fixed amount of
memory, since anyone can send one and its signature can be checked only at its end.
"""

import asyncio
import io
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from typing import Any

from flask import Response
from werkzeug.datastructures import Headers
from werkzeug.test import create_environ

from bot.web.deliveries import MAX_BODY, Rejected, check_signature, check_size, new_digest, refuse
from bot.web.routes import Receiver, create_app

THREADS = 16  # So many deliveries can share one commit.
SMALL = 256 * 1024  # A body up to this size is kept whatever else is arriving. Nearly all are far smaller.
MAX_HELD = 2 * MAX_BODY  # A larger one is kept only while all bodies that are arriving add up to less than this.
DEADLINE = 30  # Seconds for a body to arrive. GitHub itself gives up after 10.

Message = dict[str, Any]  # As the ASGI specification defines them.
Receive = Callable[[], Awaitable[Message]]


class BufferingApp:
    """The ASGI application that gunicorn runs.

    General adapters from ASGI to WSGI read the body from inside the thread, which is just what must not happen here.
    """

    def __init__(self, bot: Receiver) -> None:
        self._bot = bot
        self._flask = create_app(bot)
        self._threads = ThreadPoolExecutor(THREADS, "web")
        self._held = 0  # Only the event loop changes this, so it needs no lock.

    async def __call__(self, scope: Message, receive: Receive, send: Callable[[Message], Awaitable[None]]) -> None:
        if scope["type"] != "http":  # A WebSocket.
            return await send({"type": "websocket.close"})
        headers = Headers([(name.decode("latin-1"), value.decode("latin-1")) for name, value in scope["headers"]])
        try:
            body = await self._read_body(headers, receive)
        except Rejected as error:
            response = refuse(error)
        else:
            with self._bot.giving_way() if body else nullcontext():
                response = await asyncio.wrap_future(self._threads.submit(self._call_flask, scope, headers, body))
        listed = [(name.lower().encode(), value.encode()) for name, value in response.headers]
        await send({"type": "http.response.start", "status": response.status_code, "headers": listed})
        return await send({"type": "http.response.body", "body": response.get_data()})

    async def _read_body(self, headers: Headers, receive: Receive) -> bytes:
        """Raises `Rejected` for a body that is late, too large or wrongly signed."""
        check_size(headers.get("Content-Length", 0, type=int))
        digest, size, more = new_digest(self._bot.webhook_secret), 0, True
        kept: list[bytes] = []
        held = 0
        try:
            async with asyncio.timeout(DEADLINE):
                while more:
                    if (message := await receive())["type"] == "http.disconnect":
                        raise Rejected("malformed", 400, "the body was cut short")
                    chunk, more = message.get("body", b""), message.get("more_body", False)
                    check_size(size := size + len(chunk))
                    digest.update(chunk)
                    if held + len(chunk) == size and (size <= SMALL or self._held < MAX_HELD):
                        kept.append(chunk)
                        held, self._held = size, self._held + len(chunk)
                    else:  # There is no room. Hashing goes on, so that a wrong signature is still reported as such.
                        kept.clear()
                        held, self._held = 0, self._held - held
        except TimeoutError:
            raise Rejected("malformed", 408, f"the body did not arrive within {DEADLINE} seconds") from None
        finally:
            self._held -= held
        if size:  # The route checks this too. Checking here keeps a stranger's body from taking a thread or a copy.
            check_signature(digest, headers.get("X-Hub-Signature-256", ""))
        if held < size:
            raise Rejected("unavailable", 503, "too many large bodies are arriving at once")
        return b"".join(kept)

    def _call_flask(self, scope: Message, headers: Headers, body: bytes) -> Response:
        headers.remove("Transfer-Encoding")  # The body is whole now, however it was sent.
        headers["Content-Length"] = len(body)
        environ = create_environ(method=scope["method"], headers=headers, input_stream=io.BytesIO(body))
        environ["PATH_INFO"] = scope["path"].encode(errors="replace").decode("latin-1")
        return self._flask.response_class.from_app(self._flask, environ, buffered=True)  # type: ignore[return-value]
