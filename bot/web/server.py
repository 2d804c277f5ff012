"""Runs the bot on gunicorn: a master process, and one worker process that it replaces if it dies.

The worker is gunicorn's `asgi` kind, whose event loop reads all connections at once. With the threaded kind, sixteen
clients that stall would hold all sixteen threads.
"""

import asyncio
import ctypes
import gc
import logging
import os
import resource
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Protocol

from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from gunicorn.asgi.protocol import ASGIProtocol
from gunicorn.glogging import Logger
from gunicorn.workers.gasgi import ASGIWorker

from bot.model import SetupError

GRACE = 10  # Seconds that running tasks get to finish at a shutdown.
LINGER = 0.5  # Seconds that the worker stays at least, to answer the requests that are under way then.
IDLE = 75  # Seconds to wait for a request's headers. Load balancers close an idle connection sooner, as they should.
_PR_SET_PDEATHSIG = 1


class Service(Protocol):
    """What is served. It is made in the master, so each worker begins with a copy of it."""

    def start(self) -> Any:
        """In the worker: starts the work, and returns the ASGI application."""

    def reload(self) -> None:
        """In the worker, at SIGHUP: reads the configuration again, and applies it if it is sound."""

    def stop(self, patience: float) -> None:
        """In the worker: starts no more work, and waits for what is running."""


class _Logger(Logger):  # type: ignore[misc]
    """Hands gunicorn's warnings to the structured log."""

    def setup(self, cfg: Any) -> None:
        self.loglevel = logging.WARNING
        self.error_log.propagate = True
        self.error_log.setLevel(logging.WARNING)


class _Master(Arbiter):  # type: ignore[misc]
    def handle_hup(self) -> None:
        """Passes the signal on. gunicorn would replace the worker, but two cannot share an SQLite file."""
        self.kill_workers(signal.SIGHUP)


class _Connection(ASGIProtocol):  # type: ignore[misc]
    """Closes a connection whose first headers never end. gunicorn times only the wait for later requests."""

    def connection_made(self, transport: asyncio.Transport) -> None:
        self._first_request_due = asyncio.get_running_loop().call_later(IDLE, transport.abort)
        application = self.app

        async def answer(*request: Any) -> None:
            self._first_request_due.cancel()
            await application(*request)

        self.app: Any = answer
        super().connection_made(transport)

    def connection_lost(self, error: Exception | None) -> None:
        self._first_request_due.cancel()
        super().connection_lost(error)


class _Worker(ASGIWorker):  # type: ignore[misc]
    def run(self) -> None:
        self.loop.run_until_complete(self._listen())

    async def _listen(self) -> None:
        """Serves `_Connection`s, and tells the master each second that this worker is alive."""
        servers = [await self.loop.create_server(lambda: _Connection(self), sock=one.sock) for one in self.sockets]
        while self.alive and self.ppid == os.getppid():
            self.notify()
            await asyncio.sleep(1)
        for server in servers:
            server.close()
        await asyncio.sleep(LINGER)

    def init_signals(self) -> None:
        super().init_signals()
        one_at_a_time = ThreadPoolExecutor(1, "reload")
        self.loop.add_signal_handler(signal.SIGHUP, one_at_a_time.submit, self.app.service.reload)

    def handle_exit_signal(self) -> None:
        """Ends as soon as the tasks have stopped, whatever connections are open."""
        super().handle_exit_signal()
        threading.Thread(target=self.app.end_worker, args=[LINGER]).start()


class _Application(BaseApplication):  # type: ignore[misc]
    def __init__(self, bind: str, service: Service) -> None:
        self._bind, self.service = bind, service
        self._in_worker = False
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": self._bind,
            "workers": 1,
            "worker_class": _Worker,
            "asgi_lifespan": "off",
            "keepalive": IDLE,
            "graceful_timeout": GRACE + 5,
            "logger_class": _Logger,
            "control_socket_disable": True,
            "proc_name": "prbot",
            "worker_exit": lambda arbiter, worker: self.end_worker(),
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        if sys.platform == "linux":  # If the master is killed, its worker must not live on with the port and database.
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        try:
            application = self.service.start()
        except SetupError as error:
            print(f"Error: {error}", file=sys.stderr, flush=True)
            os._exit(Arbiter.WORKER_BOOT_ERROR)
        self._in_worker = True
        gc.freeze()  # A full collection stops every thread. This spares it the modules, which are most of its work.
        return application

    def end_worker(self, linger: float = 0) -> None:
        if self._in_worker:
            earliest = time.monotonic() + linger
            self.service.stop(GRACE)
            time.sleep(max(0, earliest - time.monotonic()))
            os._exit(0)  # A normal exit would wait for threads whose calls hang. Their tasks resume at the next start.


def serve(bind: str, service: Service) -> None:
    """Serves until SIGTERM or SIGINT, and then exits."""
    # Under the usual limit of 1,024 open files, idle connections could leave none for the bot's own calls.
    with suppress(OSError, ValueError):  # macOS refuses its own hard limit.
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    listened = threading.Event()
    application = _Application(bind, service)
    application.cfg.set("when_ready", lambda arbiter: listened.set())
    try:
        _Master(application).run()
    except SystemExit:
        if listened.is_set():
            raise
        raise SetupError(f"Cannot listen on {bind}. If that port is taken, choose another with --bind.") from None
