import pytest

from tests.why.staging import Stage


@pytest.fixture
def make_stage(make_world):
    """A world in which Jenkins builds nothing by itself."""

    def make(*, jobs=("unix-cpu",), branch="master", project=None, **options):
        world = make_world(jobs=jobs, project={"auto_build": False} | (project or {}), **{"private": True} | options)
        return Stage(world, jobs[0], branch)

    return make


@pytest.fixture
def stage(make_stage):
    return make_stage()


@pytest.fixture
def unpaced(monkeypatch):
    """The background reader's pauses are real time, so most tests do without them."""
    monkeypatch.setattr("bot.features.why.background.PAUSE", 0)
