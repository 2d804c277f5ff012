"""The database goes away, freezes or fills up, and comes back."""

import shlex
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
import urllib3

from tests.process import until


def status(server, path):
    return urllib3.request("GET", server.url + path, retries=False, timeout=10).status


def survives(scene, server, outage, burst=1):
    """Every delivery gets 503 within the ten seconds that GitHub waits. Afterwards, each command takes effect once."""
    issues = [scene.repo.open_issue("asha") for _ in range(burst)]
    comments = [issue.comment("asha", "@mxnet-bot add [Bug]", deliver=False) for issue in issues]
    with outage, ThreadPoolExecutor(burst + 1) as pool:
        ready = pool.submit(status, server, "/ready")
        assert list(pool.map(lambda comment: comment.delivery.send(), comments)) == [503] * burst
        assert (ready.result(), status(server, "/health")) == (503, 200)
    until(server.ready)
    for comment in comments:
        assert comment.delivery.redeliver() in (200, 202)
    until(lambda: all(comment.reactions for comment in comments))
    assert [len(issue.label_log) for issue in issues] == [1] * burst
    assert "Traceback" not in server.log.read_text()


def test_postgresql_stops_and_freezes(make_scene, postgres):
    scene = make_scene(postgres.database())
    server = scene.serve()

    @contextmanager
    def stopped():
        postgres.stop()
        yield
        postgres.start()

    pr = scene.open_pr("asha")
    scene.jenkins.fail("POST .*/build", when="after", stall=0.5)
    pr.comment("asha", "@mxnet-bot run ci [clang]")
    until(lambda: scene.started(pr))
    survives(scene, server, stopped())
    until(lambda: scene.replies(pr))
    assert scene.started(pr) == ["clang"]

    survives(scene, server, postgres.frozen(), burst=40)  # More than the server has threads.

    with stopped():
        pass
    assert pr.comment("asha", "@mxnet-bot add [Doc]").delivery.status == 202


def test_sqlite_is_locked_by_another_program(make_world):
    world = make_world()
    comment = world.repo.open_issue("asha").comment("asha", "@mxnet-bot add [Bug]", deliver=False)
    with closing(sqlite3.connect(world.folder / "prbot.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert comment.delivery.send() == 503
    assert comment.delivery.redeliver() == 202
    until(lambda: comment.reactions)


def test_sqlites_disk_fills_up(make_scene, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = f"mount -t tmpfs -o size=4m tmpfs {shlex.quote(str(disk))}"
    private = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c"]
    if sys.platform != "linux" or subprocess.run([*private, mount], capture_output=True).returncode:
        pytest.skip("a small disk needs Linux, and the right to make a user namespace with `unshare`")
    scene = make_scene(f"sqlite:///{disk}/prbot.db")
    server = scene.serve(command=(*private, f'{mount} && exec "$@"', "sh", sys.executable, "-m", "bot"))

    @contextmanager
    def full():
        filler = Path(f"/proc/{server.process.pid}/root{disk}/filler")
        with suppress(OSError):
            filler.write_bytes(bytes(4 << 20))
        until(lambda: status(server, "/ready") == 503)  # The log's last page may have room for a small write.
        yield
        filler.unlink()

    survives(scene, server, full(), burst=3)
    assert "disk is full" in server.log.read_text()
