"""The real `prbot serve`, as a process of its own."""

import os
import signal
import socket
import subprocess
import sys
import time

import urllib3


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def environment(variables):
    """This process's environment, less whatever it says to prbot."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PRBOT_")} | variables


def children(pid):
    listed = subprocess.run(["ps", "-A", "-o", "ppid=,pid="], capture_output=True, text=True, check=True).stdout
    return [int(child) for parent, child in map(str.split, listed.splitlines()) if int(parent) == pid]


def until(check, seconds=30):
    """Waits for `check` to give something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.02)
    return value


def refused_start(config, variables):
    """What `prbot serve` says as it refuses to start."""
    line = [sys.executable, "-m", "bot", "serve", "--config", str(config), "--bind", "127.0.0.1:0"]
    result = subprocess.run(line, env=environment(variables), capture_output=True, text=True, timeout=60)
    assert result.returncode == 1, result.stderr
    return result.stderr


class Server:
    def __init__(self, config, variables, *arguments, command=(sys.executable, "-m", "bot")):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = config.with_name(f"serve-{self.port}.log")
        self._line = [*command, "serve", "--config", str(config), "--bind", f"127.0.0.1:{self.port}", *arguments]
        self._options = {"env": environment(variables), "cwd": config.parent, "start_new_session": True}
        self.process = None

    def start(self, *, wait=True):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self._line, stdout=log, stderr=log, **self._options)
        if wait:
            until(self.ready, 60)
        return self

    def ready(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return urllib3.request("GET", f"{self.url}/ready", retries=False, timeout=10).status == 200
        except urllib3.exceptions.HTTPError:
            return False

    def signal(self, number):
        """To gunicorn's master and its worker."""
        os.killpg(self.process.pid, number)

    def kill(self):
        if self.process and self.process.poll() is None:
            self.signal(signal.SIGKILL)
            self.process.wait()

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *_):
        self.kill()
