"""A real, throw-away PostgreSQL cluster on loopback, made with the installed programs.

In a script: `with Postgres() as cluster: url = cluster.database()`.
In tests: import the fixtures `postgres` and `database_url` into a conftest.py. They skip where there is no PostgreSQL.
"""

import atexit
import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import psycopg
import pytest

from tests.process import children, free_port, until

MISSING = "PostgreSQL is not installed: there is no initdb on PATH or in /usr/lib/postgresql/*/bin"


def programs():
    """The folder with the server's programs, or None."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: float(path.parent.name), reverse=True)
    initdb = shutil.which("initdb", path=os.pathsep.join([os.environ.get("PATH", ""), *map(str, debian)]))
    return initdb and Path(initdb).resolve().parent


class Postgres:
    def __init__(self, *, fsync=True):
        if not (folder := programs()):
            raise SystemExit(MISSING)
        self.programs, self.port, self.process = folder, free_port(), None
        self.folder = Path(tempfile.mkdtemp(prefix="prbot-postgres-"))
        self._settings = ["-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-c", f"fsync={fsync}"]
        self._options = {"cwd": self.folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(self.folder, "nobody")
            self._options |= {"user": "nobody", "extra_groups": []}
        options = ["--username=prbot", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run([folder / "initdb", *options, "data"], check=True, stdout=subprocess.DEVNULL, **self._options)

    def url(self, name="postgres"):
        return f"postgresql://prbot@127.0.0.1:{self.port}/{name}"

    def database(self):
        """The URL of a new, empty database."""
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def start(self):
        """Listens, on the port that it had before. Does nothing if it is running."""
        if not self.process:
            line = [self.programs / "postgres", "-D", "data", *self._settings]
            with (self.folder / "log").open("a") as log:
                self.process = subprocess.Popen(line, stdout=log, stderr=log, **self._options)
            until(self._answers, 60)
        return self

    def stop(self):
        """Goes down as in a crash, keeping its data: connections are cut and new ones refused."""
        if process := self.process:
            self.process = None
            process.send_signal(signal.SIGQUIT)
            process.wait()

    @contextmanager
    def frozen(self):
        """Connections stay open, and nothing answers on them."""
        self.process.send_signal(signal.SIGSTOP)
        stopped = [*children(self.process.pid), self.process.pid]
        try:
            _signal(stopped, signal.SIGSTOP)
            yield
        finally:
            _signal(stopped, signal.SIGCONT)

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(psycopg.OperationalError), psycopg.connect(self.url()):
            return True
        return False

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.remove()


def _signal(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


@cache
def _shared():
    atexit.register((cluster := Postgres(fsync=False)).remove)  # No test cuts the power.
    return cluster


def _running():
    if not programs():
        pytest.skip(MISSING)
    return _shared().start()


@pytest.fixture
def postgres():
    """The running cluster of this test process. A test may stop it."""
    return _running()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    return f"sqlite:///{tmp_path}/prbot.db" if request.param == "sqlite" else _running().database()
