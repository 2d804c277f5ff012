import os

import pytest
from click.testing import CliRunner

from bot.cli import main
from tests.world import REPO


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


@pytest.fixture
def doctor(prbot):
    return lambda world, *flags, **env: prbot("doctor", "--config", world.write_config(), *flags, env=world.env | env)


@pytest.fixture
def init(prbot, idle):
    def run(*more, repo=REPO, jenkins=True, **env):
        where = ["--jenkins", idle.jenkins.url] if jenkins else []
        secrets = {name: value for name, value in idle.env.items() if name.endswith(("TOKEN", "USER"))}
        return prbot("init", *filter(None, [repo]), "--api-url", idle.github.url, *where, *more, env=secrets | env)

    return run
