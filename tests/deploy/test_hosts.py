"""What the bot needs of any host: a disk that lasts, and secrets that may come as files."""

import os

import pytest

from bot.config import load_secrets
from bot.model import SetupError
from tests.process import Server, refused_start, until
from tests.world import SECRET


@pytest.fixture(autouse=True)
def no_settings_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.startswith("PRBOT_")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("variable", "host"),
    [("GAE_ENV", "App Engine"), ("GAE_INSTANCE", "App Engine"), ("K_SERVICE", "Cloud Run"), ("DYNO", "Heroku")],
)
def test_sqlite_is_refused_where_the_disk_vanishes(make_world, monkeypatch, variable, host):
    monkeypatch.setenv(variable, "1")
    world = make_world(start=False)
    with pytest.raises(SetupError, match=f"{host}.*PRBOT_DATABASE_URL"):
        world.start()
    world.bot = None
    assert list(world.folder.glob("*.db*")) == []


def test_the_server_runs_on_secrets_that_are_all_files(make_world):
    world = make_world(start=False)
    for name, value in world.env.items():
        (world.folder / name).write_text(value + "\n")
    with Server(world.write_config(), {f"{name}_FILE": str(world.folder / name) for name in world.env}) as server:
        world.github.hook(f"{server.url}/webhook", SECRET)
        pr = world.open_pr("asha")
        pr.comment("asha", "@mxnet-bot run ci [clang]")
        assert "clang" in until(lambda: world.replies(pr))[0]
        assert world.started(pr) == ["clang"]


def test_a_key_file_in_prbot_env_is_found_beside_it(tmp_path):
    (tmp_path / "prbot.env").write_text("PRBOT_GITHUB_PRIVATE_KEY_FILE=app.pem")
    (tmp_path / "app.pem").write_bytes(b"\xef\xbb\xbffirst line\r\nsecond line\r\n")
    assert load_secrets(tmp_path).github_private_key == "first line\nsecond line"


@pytest.mark.parametrize(
    ("value", "content", "message"),
    [
        (None, None, "Cannot read the file that PRBOT_WEBHOOK_SECRET_FILE names"),
        (None, b"\xff\xfe", "is not UTF-8 text"),
        (None, b"\n", "PRBOT_WEBHOOK_SECRET_FILE names is empty"),
        ("one", b"another", "Both PRBOT_WEBHOOK_SECRET and PRBOT_WEBHOOK_SECRET_FILE"),
    ],
)
def test_a_bad_secret_file_is_named_without_its_path(tmp_path, value, content, message):
    (config := tmp_path / "prbot.yml").write_text("{names: [bot], repos: {a/b: }}")
    file = tmp_path / "maybe-the-secret-itself"
    if content:
        file.write_bytes(content)
    said = refused_start(config, {"PRBOT_WEBHOOK_SECRET": value or "", "PRBOT_WEBHOOK_SECRET_FILE": str(file)})
    assert message in said
    assert file.name not in said
