import os

import pytest
from click.testing import CliRunner

from bot.cli import main


@pytest.fixture
def prbot(tmp_path, monkeypatch):
    """Runs a command in an empty folder, with no terminal, and with only the PRBOT_ variables that it is given."""
    (folder := tmp_path / "operator").mkdir()
    monkeypatch.chdir(folder)
    for name in [name for name in os.environ if name.startswith("PRBOT_")]:
        monkeypatch.delenv(name)

    def run(*arguments, env=None):
        return CliRunner().invoke(main, list(map(str, arguments)), env=env, catch_exceptions=False)

    return run


@pytest.fixture
def idle(make_world):
    """The two services, rightly set up, with no bot running."""
    world = make_world(start=False, config={"names": ["mxnet-bot"]})
    world.github.user("adele")
    return world
