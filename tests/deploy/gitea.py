"""A real, throw-away Gitea on loopback, with everything that would call elsewhere turned off."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import urllib3

from tests.process import free_port, until

PASSWORD = "a-test-password"
_SETTINGS = """
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[webhook]
ALLOWED_HOST_LIST = loopback
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[mirror]
ENABLED = false
[oauth2]
ENABLED = false
[openid]
ENABLE_OPENID_SIGNIN = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[log]
LEVEL = Warn
"""


class Gitea:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}/api/v1"

    def call(self, login, method, path, **body):
        headers = urllib3.make_headers(basic_auth=f"{login}:{PASSWORD}")
        answer = urllib3.request(method, self.url + path, json=body or None, headers=headers, retries=False, timeout=60)
        assert answer.status < 300, answer.data
        return answer.json() if answer.data else None

    def add_user(self, login):
        account = {"username": login, "email": f"{login}@example.org", "password": PASSWORD}
        self.call("owner", "POST", "/admin/users", **account, must_change_password=False)

    def answers(self):
        with suppress(urllib3.exceptions.HTTPError):
            return urllib3.request("GET", f"{self.url}/version", retries=False).status == 200


@contextmanager
def running():
    """Its administrator is `owner`."""
    if not (program := shutil.which("gitea")) or not shutil.which("git"):
        pytest.skip("gitea and git are not both installed")
    with tempfile.TemporaryDirectory(prefix="prbot-gitea-") as folder:
        (settings := Path(folder, "app.ini")).write_text(_SETTINGS.format(port=(port := free_port())))
        options = {"cwd": folder, "env": {"PATH": os.environ["PATH"], "HOME": folder}}
        if os.geteuid() == 0:  # Gitea refuses to run as root.
            shutil.chown(folder, "nobody")
            shutil.chown(settings, "nobody")
            options |= {"user": "nobody", "group": "nogroup", "extra_groups": []}
        line = [program, "--config", settings, "--work-path", folder, "--custom-path", folder]
        owner = ["--admin", "--username=owner", f"--password={PASSWORD}", "--email=owner@example.org"]
        subprocess.run([*line, "migrate"], check=True, **options)
        subprocess.run([*line, "admin", "user", "create", *owner], check=True, **options)
        with subprocess.Popen([*line, "web"], **options) as process:
            try:
                gitea = Gitea(port)
                until(lambda: process.poll() is not None or gitea.answers(), 60)
                yield gitea
            finally:
                process.terminate()
