"""The process dies, freezes or is told to stop, between an effect and its record."""

import json
import os
import signal
import socket
import time
from contextlib import closing, contextmanager

import urllib3
from sqlalchemy import text

from bot.sandbox.server import Response
from bot.store import Store
from tests.process import Server, children, until
from tests.why.staging import fails


class Interrupted:
    """A build, a label and a reply that have taken effect, while the bot still waits for each answer."""

    def __init__(self, scene, stall=30):
        self.scene = scene
        self.build, self.label, self.reply = (scene.open_pr("asha", result=None) for _ in range(3))
        scene.jenkins.fail(f"POST .*/PR-{self.build.number}/build", when="after", stall=stall)
        scene.github.fail(f"POST .*/{self.label.number}/labels", when="after", stall=stall)
        scene.github.fail(f"POST .*/{self.reply.number}/comments", when="after", stall=stall)
        self.reply.comment("asha", "@mxnet-bot help")
        self.build.comment("asha", "@mxnet-bot run ci [clang]")
        self.add = self.label.comment("asha", "@mxnet-bot add [Bug]")
        self.remove = self.label.comment("asha", "@mxnet-bot remove [Bug]")
        until(lambda: scene.started(self.build) and self.label.labels and scene.replies(self.reply))

    def resumed(self):
        """Waits for the bot to finish all three, and checks that each took effect once."""
        scene = self.scene
        until(lambda: scene.replies(self.build) and self.add.reactions and self.remove.reactions)
        self.reply.comment("asha", "@mxnet-bot status")  # Its reply goes out after the interrupted one is settled.
        until(lambda: "clang`]" in scene.reply(self.reply))
        self.check()

    def check(self):
        scene = self.scene
        assert scene.started(self.build) == ["clang"]
        replaced, own = scene.job(self.build, "clang").builds
        assert (replaced.result, own.building, own.stops) == ("ABORTED", True, [])
        assert [write.action for write in self.label.label_log] == ["add", "remove"]
        assert (len(scene.replies(self.build)), len(scene.replies(self.reply))) == (1, 2)


@contextmanager
def outside(url):
    with closing((store := Store(url)).database):
        yield store


def port_is_free(server):
    try:
        urllib3.request("GET", f"{server.url}/health", retries=False, timeout=5)
    except urllib3.exceptions.HTTPError as error:
        return isinstance(error, urllib3.exceptions.NewConnectionError)
    return False


def test_work_resumes_once_as_soon_as_the_bot_restarts(make_scene, database_url):
    scene = make_scene(database_url)
    server = scene.serve()
    for kill in (server.kill, lambda: server.process.kill()):  # The whole group, and gunicorn's master alone.
        work = Interrupted(scene)
        kill()
        server.process.wait()
        until(lambda: port_is_free(server), 5)
        with outside(database_url) as store:  # So that only the restart, and no lease's end, can free the work.
            store.write(lambda tx: tx.run(text("UPDATE tasks SET due = due + 3600 WHERE owner IS NOT NULL")))
        server.start()
        work.resumed()


def test_a_dead_or_frozen_replicas_work_is_taken_over_once(make_scene, postgres):
    scene = make_scene(url := postgres.database())
    frozen = scene.serve()
    halted = Interrupted(scene)
    unsent = scene.open_pr("asha")  # Its task is halted before its write, and will try to make it when it wakes.
    lookup = scene.github.fail("GET .*/carla/permission", when="after", stall=1)
    lookup.response = Response.json({"permission": "write"})
    comment = unsent.comment("carla", "@mxnet-bot add [Doc]")
    until(lambda: not lookup.times)
    frozen.signal(signal.SIGSTOP)
    with outside(url) as store:
        assert store.database.read(text("SELECT max(due) FROM tasks WHERE owner > 0"))[0][0] < time.time() + 11

    dead = scene.serve()
    killed = Interrupted(scene)
    scene.serve()
    dead.kill()
    halted.resumed()
    killed.resumed()
    until(lambda: comment.reactions)

    frozen.signal(signal.SIGCONT)
    until(lambda: "taken over" in frozen.log.read_text() and frozen.ready())
    scene.github.stop()  # Ends the calls that it still waits for.
    scene.jenkins.stop()
    scene.github.start()
    scene.jenkins.start()
    until(lambda: frozen.log.read_text().count("taken over") >= 4)
    halted.check()
    assert len(unsent.label_log) == 1


def test_a_second_server_is_refused_and_sigterm_finishes_running_tasks(make_scene, tmp_path):
    scene = make_scene(url := f"sqlite:///{tmp_path}/prbot.db")
    server = scene.serve()
    scene.servers.append(second := Server(scene.write_config(), scene.env).start(wait=False))
    assert second.process.wait(60) != 0
    assert "Another `prbot serve` is using" in second.log.read_text()
    assert "Traceback" not in second.log.read_text()

    pr = scene.open_pr("asha")
    slow = scene.github.fail("POST .*/labels", when="after", stall=1)
    slow.response = Response.json([{"name": "Bug"}])
    pr.comment("asha", "@mxnet-bot add [Bug]")
    until(lambda: pr.labels)
    server.process.terminate()
    assert server.process.wait(8) == 0  # The idle connections that are open would last 75 seconds.
    with outside(url) as store:
        assert store.database.read(text("SELECT command, outcome FROM history")) == [("add [Bug]", "done")]
        assert store.database.read(text("SELECT key FROM tasks WHERE owner IS NOT NULL")) == []


def test_a_worker_that_dies_is_replaced_with_the_settings_of_the_start(make_scene, tmp_path):
    scene = make_scene(f"sqlite:///{tmp_path}/prbot.db")
    server = scene.serve()
    work = Interrupted(scene)
    scene.write_config().write_text("half: [edited")
    (worker,) = children(server.process.pid)
    os.kill(worker, signal.SIGKILL)
    work.resumed()
    events = [json.loads(line)["event"] for line in server.log.read_text().splitlines()]
    assert sum("SIGKILL" in event for event in events) == 1


def test_a_port_that_is_taken_is_named(make_world):
    world = make_world(start=False)
    server = Server(world.write_config(), world.env)
    with socket.create_server(("127.0.0.1", server.port)):
        assert server.start(wait=False).process.wait(30) == 1
    assert f"Error: Cannot listen on 127.0.0.1:{server.port}" in server.log.read_text()


def test_an_issue_that_was_opened_just_before_a_kill_is_not_opened_again(make_scene, database_url):
    scene = make_scene(database_url)
    server, pr = scene.serve(), scene.open_pr("asha", result=None)
    scene.job(pr, "clang").running[0].finish(**fails())
    scene.github.fail(r"POST .*/issues$", when="after", stall=30)
    pr.comment("carla", "@mxnet-bot track")
    until(lambda: len(scene.repo.threads) == 2)
    server.kill()
    scene.serve()
    until(lambda: scene.replies(pr) and scene.replies(scene.repo.threads[2]))
    assert scene.reply(pr).startswith("I opened #2")
    assert len(scene.repo.threads) == 2
