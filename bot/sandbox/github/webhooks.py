"""Records events and sends them, signed, to the hook."""

from __future__ import annotations

import hmac
import json
import threading
import time
import traceback
import uuid
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode, urlsplit

import urllib3

from bot.sandbox.github import shapes

if TYPE_CHECKING:
    from bot.sandbox.github.accounts import User
    from bot.sandbox.github.apps import App
    from bot.sandbox.github.repos import Repo
    from bot.sandbox.github.service import GitHub

MAX_PAYLOAD = 25 * 1024 * 1024
LOOPBACK = {"127.0.0.1", "localhost", "[::1]"}


@dataclass(eq=False)
class Hook:
    id: int
    url: str
    secret: str | None
    content_type: str = "json"  # Or "form".
    events: tuple[str, ...] = ("*",)  # An App's hook takes the App's events instead.
    scope: str = "repository"  # Or "organization", or "integration" for an App's.
    app: App | None = None
    active: bool = True
    last: Attempt | None = None
    created_at: int = 0

    def hears(self, event: str, owner: User | None, repo: Repo | None) -> bool:
        if not self.active or event == "ping":
            return self.active
        if self.app:
            installation = self.app.installation_for(owner, repo) if owner else None
            return installation is not None and installation.hears(event)
        return ("*" in self.events or event in self.events) and (repo is not None or self.scope == "organization")


@dataclass(frozen=True)
class Attempt:
    url: str
    status: int | None  # None: nothing answered, and `text` says why.
    text: str
    at: float
    seconds: float


class Delivery:
    """One event, as it was when it happened. Changes to `payload` go into later sends."""

    def __init__(self, webhooks: Webhooks, event: str, payload: shapes.Json, target_id: int, heard: bool) -> None:
        self.event, self.action = event, payload.get("action")
        self.guid = str(uuid.uuid4())
        self.heard = heard  # Whether the hook subscribed to it.
        self.attempts: list[Attempt] = []
        self._webhooks, self._target_id = webhooks, target_id
        self._packed = zlib.compress(_encode(payload), 1)  # Long runs hold one of these for every comment.

    def __repr__(self) -> str:
        return f"<Delivery {self.event} {self.action} {[attempt.status for attempt in self.attempts]}>"

    @cached_property
    def payload(self) -> Any:
        return json.loads(zlib.decompress(self._packed))

    @property
    def status(self) -> int | None:
        """The last attempt's HTTP status."""
        return self.attempts[-1].status if self.attempts else None

    @property
    def ok(self) -> bool:
        """Whether any attempt was answered with 2xx."""
        return any(200 <= (attempt.status or 0) < 300 for attempt in self.attempts)

    def request(self) -> tuple[dict[str, str], bytes]:
        """The headers and body that `send` posts, for callers with a transport of their own."""
        hook = self._webhooks.require_hook()
        body = _encode(self.payload) if "payload" in vars(self) else zlib.decompress(self._packed)
        kind = "application/json"
        if hook.content_type == "form":
            kind, body = "application/x-www-form-urlencoded", urlencode({"payload": body}).encode()
        headers = {
            "Accept": "*/*",
            "Content-Type": kind,
            "User-Agent": "GitHub-Hookshot/5a7d0b1",
            "X-GitHub-Event": self.event,
            "X-GitHub-Delivery": self.guid,
            "X-GitHub-Hook-ID": str(hook.id),
            "X-GitHub-Hook-Installation-Target-ID": str(self._target_id),
            "X-GitHub-Hook-Installation-Target-Type": hook.scope,
        }
        if hook.secret:
            for name, digest in (("X-Hub-Signature", "sha1"), ("X-Hub-Signature-256", "sha256")):
                headers[name] = f"{digest}={hmac.new(hook.secret.encode(), body, digest).hexdigest()}"
        if (gh := self._webhooks.gh).version:
            headers |= {"X-GitHub-Enterprise-Version": gh.version, "X-GitHub-Enterprise-Host": urlsplit(gh.url).netloc}
        return headers, body

    def send(self, url: str | None = None) -> int | None:
        """Posts it once, to the hook's URL unless given another. Gives the status, or None if nothing answered."""
        hook, started = self._webhooks.require_hook(), time.time()
        url = url or hook.url
        status, text = self._webhooks.post(url, *self.request())
        hook.last = attempt = Attempt(url, status, text, started, time.time() - started)
        self.attempts.append(attempt)
        return status

    redeliver = send


class Webhooks:
    def __init__(self, gh: GitHub) -> None:
        self.gh = gh
        self.hook: Hook | None = None
        self.deliveries: deque[Delivery] = deque(maxlen=20_000)
        self.echo = True  # Whether writes through REST send their webhooks. They are recorded either way.
        # Gives the URLs that a new delivery goes to: none drops it, and two repeat it.
        self.route: Callable[[Delivery], Iterable[str]] | None = None
        self.timeout = 30.0 if gh.enterprise else 10.0
        self._pool = urllib3.PoolManager(maxsize=32, retries=False)
        self._action: _Action | None = None
        self._queue: deque[Delivery] = deque()
        self._idle = threading.Condition()

    def require_hook(self) -> Hook:
        if not self.hook:
            raise RuntimeError("There is no hook to deliver to: call hook(url, secret) first.")
        return self.hook

    @contextmanager
    def action(self, deliver: bool = True, *, background: bool = False) -> Iterator[_Action]:
        """Holds the lock, and sends what was emitted once it is released. An inner action joins the outer one."""
        with self.gh.lock:
            if self._action:
                yield self._action
                return
            self._action = action = _Action()
            try:
                yield action
            finally:
                self._action = None
        for callback in action.callbacks:
            callback()
        for delivery in action.deliveries:
            if deliver and delivery.heard:
                (self._enqueue if background else self._dispatch)(delivery)

    def emit(self, event: str, payload: shapes.Json, owner: User | None, repo: Repo | None = None) -> Delivery:
        hook, target = self.hook, repo or owner
        target_id = target.id if target else 0
        if hook and hook.app:
            target_id = hook.app.id
            if event != "ping" and owner and (installation := hook.app.installation_for(owner, repo)):
                payload["installation"] = shapes.identity("MDIz", installation.id)
        elif hook and owner and hook.scope == "organization":
            target_id = owner.id
        delivery = Delivery(self, event, payload, target_id, hook is not None and hook.hears(event, owner, repo))
        self.deliveries.append(delivery)
        if self._action:
            self._action.deliveries.append(delivery)
        return delivery

    def wait(self, timeout: float = 30) -> None:
        """Returns once the background sender has nothing left."""
        with self._idle:
            if not self._idle.wait_for(lambda: not self._queue, timeout):
                raise TimeoutError(f"{len(self._queue)} webhooks are still unsent after {timeout} seconds.")

    @property
    def pending(self) -> int:
        return len(self._queue)

    def post(self, url: str, headers: dict[str, str], body: bytes) -> tuple[int | None, str]:
        if len(body) > MAX_PAYLOAD:
            return None, "The payload is over 25 MB."
        try:
            if urllib3.util.parse_url(url).host not in LOOPBACK:
                return None, "The simulator delivers only to loopback."
            answer = self._pool.request("POST", url, body=body, headers=headers, timeout=self.timeout, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            return None, str(error)
        return answer.status, answer.data.decode(errors="replace")

    def close(self) -> None:
        self._pool.clear()

    def _dispatch(self, delivery: Delivery) -> None:
        for url in self.route(delivery) if self.route else [self.require_hook().url]:
            delivery.send(url)

    def _enqueue(self, delivery: Delivery) -> None:
        with self._idle:
            self._queue.append(delivery)
            if len(self._queue) == 1:
                threading.Thread(target=self._drain, name="github-webhooks", daemon=True).start()

    def _drain(self) -> None:
        """A delivery stays in the queue while it is sent, so a sender runs exactly while the queue has any."""
        while True:
            try:
                self._dispatch(self._queue[0])
            except Exception:  # A `route` that raises is reported, and must not strand the rest.
                traceback.print_exc()
            with self._idle:
                self._queue.popleft()
                if not self._queue:
                    self._idle.notify_all()
                    return


@dataclass
class _Action:
    deliveries: list[Delivery] = field(default_factory=list)
    callbacks: list[Callable[[], object]] = field(default_factory=list)


def _encode(payload: object) -> bytes:
    return json.dumps(payload, separators=(",", ":"), ensure_ascii=False).encode(errors="replace")
