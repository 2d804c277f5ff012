"""Runs the bot on gunicorn: a master process, and one worker process that it replaces if it dies.

The worker is gunicorn's `asgi` kind, whose event loop reads all connections at once. With the threaded kind, sixteen
clients that stall would hold all sixteen threads.
"""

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
from gunicorn.glogging import Logger
from gunicorn.workers.gasgi import ASGIWorker

from bot.model import SetupError

GRACE = 10  # Seconds that running tasks get to finish at a shutdown.
LINGER = 0.5  # Seconds that the worker stays at least, to answer the requests that are under way then.
_PR_SET_PDEATHSIG = 1


class Service(Protocol):
    """What is served. It is made in the master, so each worker begins with a copy of it."""

    def read_again(self) -> bool:
        """In the master, at SIGHUP: reads the configuration for workers to come, and says whether it is sound."""

    def start(self) -> Any:
        """In the worker: starts the work, and returns the ASGI application."""

    def reload(self) -> None:
        """In the worker, after `read_again`: applies the configuration."""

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
        if self.app.service.read_again():
            self.kill_workers(signal.SIGHUP)


class _Worker(ASGIWorker):  # type: ignore[misc]
    def init_signals(self) -> None:
        super().init_signals()
        one_at_a_time = ThreadPoolExecutor(1, "reload")
        self.loop.add_signal_handler(signal.SIGHUP, one_at_a_time.submit, self.app.service.reload)

    def handle_exit_signal(self) -> None:
        """Ends once the tasks have stopped. gunicorn would first wait for every idle connection to close."""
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
            "keepalive": 75,  # Longer than load balancers keep an idle connection, so that they close it first.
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
