"""Runs an application on gunicorn: one worker process with threads, made after the fork.

gunicorn's master only watches that worker, yet keeps a copy of every module that it loads. So it loads next to none.
"""

import ctypes
import gc
import logging
import multiprocessing
import os
import pickle
import platform
import signal
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from gunicorn.glogging import Logger
from gunicorn.workers import gthread

from bot.model import SetupError

T = TypeVar("T")

GRACE = 10  # Seconds that running jobs get to finish at a shutdown.
# Seconds that idle connections get then, for a request that is on its way. gunicorn has no setting for it.
LINGER = 0.2
_M_ARENA_MAX = -8
Load = Callable[[], tuple[Any, Callable[[float], None]]]  # Gives the WSGI application, and the way to stop its workers.


class _FirstWarning(logging.Handler):
    """The master sets up the structured log only if it has something to say. The worker replaces this as it starts."""

    def emit(self, record: logging.LogRecord) -> None:
        from bot import logs

        logs.configure(())
        logging.root.handle(record)


class _Logger(Logger):  # type: ignore[misc]
    """Hands gunicorn's warnings to the structured log."""

    def setup(self, cfg: Any) -> None:
        self.loglevel = logging.WARNING
        self.error_log.propagate = True
        self.error_log.setLevel(logging.WARNING)


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, bind: str, load: Load) -> None:
        self._bind, self._load = bind, load
        self._stop: Callable[[float], None] | None = None
        self.listened = False
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": self._bind,
            "workers": 1,
            "worker_class": "gthread",
            "threads": 16,
            "keepalive": 75,
            "graceful_timeout": GRACE + 5,
            "logger_class": _Logger,
            "control_socket_disable": True,
            "proc_name": "prbot",
            "when_ready": self._ready,
            "worker_exit": self._exit,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        # If the master is killed, its worker must not live on with the port and the leases.
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(1, signal.SIGKILL)
        if platform.libc_ver()[0] == "glibc":  # Or each thread's own heap keeps the largest answer that it ever read.
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        try:
            application, self._stop = self._load()
        except SetupError as error:
            print(f"Error: {error}", file=sys.stderr, flush=True)
            os._exit(Arbiter.WORKER_BOOT_ERROR)
        # What start-up made lives for good. Collecting it again and again would pause every thread for tens of ms.
        gc.collect()
        gc.freeze()
        gc.set_threshold(10_000)
        return application

    def _ready(self, arbiter: Any) -> None:
        self.listened = True

    def _exit(self, arbiter: Any, worker: Any) -> None:
        if self._stop:
            self._stop(GRACE)
            sys.stderr.flush()
            os._exit(0)  # Without waiting for calls that hang: their jobs resume at the next start.


def apart(call: Callable[[], T]) -> Callable[[], T]:
    """Calls now, in a process that then ends, and raises its `SetupError`. Returns a function that gives the result."""

    def run() -> None:
        try:
            sender.send(pickle.dumps(call()))
        except SetupError as error:
            sender.send(error)

    receiver, sender = multiprocessing.Pipe(duplex=False)
    with sender:
        (child := multiprocessing.get_context("fork").Process(target=run)).start()
    with receiver:
        outcome = receiver.recv()
    child.join()
    if isinstance(outcome, SetupError):
        raise outcome
    return partial(pickle.loads, outcome)


def serve(bind: str, load: Load) -> None:
    logging.root.addHandler(_FirstWarning())
    gthread.STOP_KEEPALIVE_LINGER = LINGER
    server = _Server(bind, load)
    try:
        server.run()
    except SystemExit:
        if server.listened:
            raise
        raise SetupError(f"Cannot listen on {bind}. If that port is taken, choose another with --bind.") from None
