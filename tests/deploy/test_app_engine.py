"""app.yaml's entrypoint, started as App Engine would start it."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
import urllib3
import yaml
from pathspec import GitIgnoreSpec

from tests.deploy.installs import ROOT, bare_python
from tests.postgres import MISSING, Postgres, programs
from tests.process import free_port, until

APP = yaml.safe_load((ROOT / "app.yaml").read_text())
IGNORED = GitIgnoreSpec.from_lines((ROOT / ".gcloudignore").read_text().splitlines())
# Root writes whatever a file's mode says, unless it gives that power up.
HEED_MODES = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


@pytest.fixture
def upload(tmp_path):
    """What gcloud would send from this checkout."""

    def ignore(folder, names):
        paths = {name: Path(folder, name) for name in names}
        return [n for n, p in paths.items() if IGNORED.match_file(f"{p.relative_to(ROOT)}{'/' * p.is_dir()}")]

    yield shutil.copytree(ROOT, tmp_path / "upload", ignore=ignore)
    subprocess.run(["chmod", "-R", "u+w", tmp_path / "upload"], check=True)


@pytest.fixture
def cloud_sql():
    """A database's URL through a socket in a folder named PROJECT:REGION:INSTANCE, which is how Cloud SQL appears."""
    if not programs():
        pytest.skip(MISSING)
    cluster = Postgres()
    (sockets := cluster.folder / "p:region:i").mkdir()
    os.chown(sockets, cluster.folder.stat().st_uid, -1)
    line = [cluster.programs / "postgres", "-D", "data", "-h", "", "-k", sockets, "-F"]
    with subprocess.Popen(line, cwd=cluster.folder, user=sockets.stat().st_uid, stderr=subprocess.PIPE) as server:
        assert any(b"ready to accept connections" in said for said in server.stderr)
        yield f"postgresql://prbot:a-password@/postgres?host={sockets}"
        server.send_signal(signal.SIGQUIT)
    cluster.remove()


def test_no_secret_is_uploaded_or_committed():
    private = ["env.yaml", "prbot.env", ".env", "key.pem", "prbot.db", ".git/config", "deploy/config/prbot.env"]
    assert [name for name in private if not IGNORED.match_file(name)] == []
    assert "env_variables" not in APP
    git = GitIgnoreSpec.from_lines((ROOT / ".gitignore").read_text().splitlines())
    assert [git.match_file(name) for name in APP["includes"]] == [True]


def test_the_entrypoint_serves_from_a_read_only_upload(make_world, upload, cloud_sql, tmp_path):
    if HEED_MODES and not shutil.which("setpriv"):
        pytest.skip("as root, this needs setpriv to make a folder read-only")
    world = make_world(start=False)
    shutil.copy(world.write_config(), upload / "prbot.yml")
    subprocess.run(["chmod", "-R", "a-w", upload], check=True)
    assert subprocess.run([*HEED_MODES, "touch", upload / "new"], capture_output=True).returncode

    python, port = bare_python(tmp_path / "python"), free_port()
    assert subprocess.run([python, "-I", "-c", "import bot"], capture_output=True).returncode
    variables = world.env | {
        "PATH": f"{python.parent}:{os.environ['PATH']}",
        "HOME": str(upload),
        "PORT": str(port),
        "GAE_ENV": "standard",
        "GAE_INSTANCE": "0",
        "PRBOT_DATABASE_URL": cloud_sql,
    }
    line = [*HEED_MODES, "sh", "-c", f"exec {APP['entrypoint']}"]
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(line, cwd=upload, env=variables, stderr=log, start_new_session=True)

        def answer(path):
            log.seek(0)
            assert process.poll() is None, log.read()
            with suppress(urllib3.exceptions.HTTPError):
                return urllib3.request("GET", f"http://127.0.0.1:{port}{path}", retries=False, timeout=30).status

        try:
            assert until(lambda: answer("/_ah/start"), 60) in (200, 404)  # Anything else ends the instance.
            assert answer("/ready") == 200
            world.github.hook(f"http://127.0.0.1:{port}/webhook", variables["PRBOT_WEBHOOK_SECRET"])
            issue = world.repo.open_issue("asha")
            issue.comment("asha", "@mxnet-bot add [bug]")
            assert until(lambda: issue.labels) == ["Bug"]
            process.terminate()
            assert process.wait() == 0
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
