import time

import pytest
import structlog
import time_machine

from tests.world import World


@pytest.fixture
def make_world(tmp_path):
    """Makes a `World` and, unless `start=False`, starts its bot. A job that crashes fails the test."""
    worlds = []

    def make(*, start=True, **options):
        (folder := tmp_path / f"world-{len(worlds)}").mkdir()
        worlds.append(world := World(folder, clock, **options))
        world.logs = logs
        return world.start() if start else world

    def keep(_, level, event):
        logs.append({"level": level} | structlog.processors.format_exc_info(None, level, event))
        raise structlog.DropEvent

    logs = []
    structlog.configure([structlog.contextvars.merge_contextvars, keep], cache_logger_on_first_use=False)
    with time_machine.travel(time.time()) as clock:
        yield make
        for world in worlds:
            world.close()
    structlog.reset_defaults()
    assert not (crashes := [line["exception"] for line in logs if "exception" in line]), crashes[0]


@pytest.fixture
def world(make_world):
    return make_world()
