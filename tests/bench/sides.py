"""The contenders: each is real server processes on a stage of its own."""

import gc
import json
import shutil
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tests.bench import usage
from tests.process import Server
from tests.world import BOT, FOLDER

ROOT = Path(__file__).parents[2]


@dataclass
class Spent:
    """Seconds of CPU."""

    bot: float = 0
    simulators: float = 0


class Side:
    follows_builds = False

    def __init__(self, stage, replicas=1):
        self.stage = stage
        self.servers = [self.server() for _ in range(replicas)]
        self.ports = [server.port for server in self.servers]
        self.pids, self.ready_after, self._checks = [], None, []

    def server(self):
        raise NotImplementedError

    def start(self):
        for server in self.servers:
            began = time.time()
            server.start()
            self.ready_after = time.time() - began
            self.pids += usage.processes(server)
        self.stage.deliver_to(f"{self.servers[0].url}/webhook")

    def close(self):
        for server in self.servers:
            server.kill()
        self.stage.close()

    @contextmanager
    def timing(self):
        """Counts CPU time, and keeps this process's garbage collector from stalling the simulators."""
        gc.disable()
        spent, bot, own = Spent(), usage.cpu_seconds(self.pids), time.process_time()
        try:
            yield spent
            spent.bot, spent.simulators = usage.cpu_seconds(self.pids) - bot, time.process_time() - own
        finally:
            gc.enable()

    def expect(self, what, look, wanted):
        """Checks now, and again at the end of the case, by when a late repeat would show."""

        def check():
            assert (found := look()) == wanted, f"{type(self).__name__}: {what}: {found!r:.300}, not {wanted!r:.300}"

        check()
        self._checks.append(check)

    def check_again(self):
        for check in self._checks:
            check()


class Prbot(Side):
    follows_builds = True

    def server(self):
        return Server(self.stage.write_config(), self.stage.env)


class Peer(Side):
    def server(self):
        stage, secrets = self.stage, self.stage.secrets
        jenkins = {"url": stage.jenkins.url, "folder": FOLDER, "jobs": stage.jobs}
        config = stage.folder / "peer.json"
        config.write_text(json.dumps({"name": BOT, "github": stage.github.url, "jenkins": jenkins}))
        names = ("github_token", "webhook_secret", "jenkins_user", "jenkins_token")
        variables = {name.upper(): secrets[name] for name in names} | {"NODE_ENV": "production"}
        return Server(config, variables, command=("node", str(installed_peer() / "server.js")))


@cache
def installed_peer():
    source, home = Path(__file__).with_name("peer"), ROOT / ".cache" / "bench-peer"
    shutil.copytree(source, home, dirs_exist_ok=True)
    wanted, done = (source / "package.json").read_text(), home / "installed.json"
    if not done.exists() or done.read_text() != wanted:
        line = [
            "npm",
            "install",
            "--no-package-lock",
            "--no-audit",
            "--no-fund",
            "--ignore-scripts",
            "--loglevel=error",
        ]
        result = subprocess.run(line, cwd=home, capture_output=True, text=True)
        assert result.returncode == 0, f"npm could not install the peer:\n{result.stderr}"
        done.write_text(wanted)
    return home


def peer_versions():
    probot = json.loads((installed_peer() / "node_modules/probot/package.json").read_text())["version"]
    return f"Probot {probot} on Node {subprocess.check_output(['node', '--version'], text=True).strip()}"
