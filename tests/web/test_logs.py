"""Logging never raises."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.process import Server, until
from tests.world import SECRET


def test_a_value_that_cannot_be_rendered_costs_only_its_own_line():
    script = """
import structlog
from bot import logs
logs.configure(["hunter2"])
class Odd:
    def __repr__(self):
        raise ValueError("hunter2")
log = structlog.get_logger()
log.info("first", odd=Odd(), secret="hunter2")
log.info("second", keys={(1, 2): "hunter2"})
try:
    1 / 0
except ZeroDivisionError:
    log.exception("third")
"""
    log = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr
    (line,) = map(json.loads, log.splitlines())
    assert (line["event"], line["level"]) == ("third", "error") and "ZeroDivisionError" in line["exception"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs /dev/full")
def test_the_bot_works_while_its_log_is_on_a_full_disk(make_world):
    world = make_world(start=False)
    to_a_full_disk = ("sh", "-c", 'exec "$@" 2>/dev/full', "sh", sys.executable, "-m", "bot")
    with Server(world.write_config(), world.env, command=to_a_full_disk) as server:
        world.github.hook(f"{server.url}/webhook", SECRET)
        world.github.fail("POST .*/reactions", times=3)  # So that the workers have failures to log too.
        comments = [world.repo.open_issue("asha").comment("asha", "@mxnet-bot add [Bug]") for _ in range(3)]
        until(lambda: all(comment.reactions for comment in comments))
        assert server.ready()
    assert [len(comment.thread.label_log) for comment in comments] == [1, 1, 1]
