"""`prbot serve` as a child process, cut off from the settings of the machine around it."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import urllib3

from bot.model import SetupError

PATIENCE = 60  # Seconds, for a very busy machine.
_INHERITED = ("PYTHON", "LANG", "LC_", "LD_LIBRARY_PATH", "DYLD_")  # What Python itself may need to start.


@dataclass
class BotProcess:
    url: str
    process: subprocess.Popen[bytes]
    log: Path
    variables: Mapping[str, str]

    def wait_until_ready(self) -> None:
        self.wait_for("the server to start", lambda: self._get("/ready") == "ready\n")

    def idle(self) -> bool:
        """Whether every command that it has accepted has had its answer."""
        return "prbot_oldest_waiting_seconds 0.0" in self._get("/metrics").splitlines()

    def wait_for(self, what: str, check: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not check():
            if self.process.poll() is not None or time.monotonic() > deadline:
                tail = "\n".join(self.log.read_text("utf-8", "replace").splitlines()[-10:])
                raise SetupError(f"The demo waited in vain for {what}. The server's log ends:\n{tail}")
            time.sleep(0.015)

    def run(self, *arguments: str) -> str:
        """What another `prbot` command prints, with the server's configuration and database."""
        done = subprocess.run(
            [sys.executable, "-m", "bot", *arguments],
            cwd=self.log.parent,
            env={**self.variables, "PYTHONUTF8": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if done.returncode:
            raise SetupError(f"The demo could not run prbot {arguments[0]}:\n{done.stderr}")
        return done.stdout

    def _get(self, path: str) -> str:
        with suppress(urllib3.exceptions.HTTPError):
            return urllib3.request("GET", self.url + path, retries=False, timeout=5).data.decode()
        return ""


@contextmanager
def serving(config: Mapping[str, object], secrets: Mapping[str, str]) -> Iterator[BotProcess]:
    """Gives the server at once, while it is still starting. Its folder and its processes end with the block."""
    with tempfile.TemporaryDirectory(prefix="prbot-demo-") as folder:
        Path(folder, "prbot.yml").write_text(json.dumps(config))
        with socket.create_server(("127.0.0.1", 0)) as listener:
            address = f"127.0.0.1:{listener.getsockname()[1]}"
        variables = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)}
        variables |= {
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
            "HOME": folder,
            "TMPDIR": folder,
            "NO_PROXY": "*",  # macOS has proxy settings outside the environment.
            **secrets,
        }
        with (log := Path(folder, "log")).open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", "bot", "serve", "--bind", address],
                cwd=folder,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            yield BotProcess(f"http://{address}", process, log, variables)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # Gunicorn's master and worker. They hold nothing to keep.
            process.wait()
