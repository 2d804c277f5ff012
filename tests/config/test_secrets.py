"""Secrets from variables, from files and from `prbot.env`."""

import os
import re

import pytest

from bot.config import load_secrets
from bot.model import SetupError
from bot.replies.text import fitted
from tests.process import refused_start

SAVED = "# Notes.\nPRBOT_GITHUB_PRIVATE_KEY='two\nlines'\n\nexport PRBOT_WEBHOOK_SECRET = a$b#c\n"


@pytest.fixture(autouse=True)
def clean(monkeypatch):
    for name in [name for name in os.environ if name.startswith("PRBOT_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def load(tmp_path):
    def load(source):
        (tmp_path / "prbot.env").write_bytes(source.encode() if isinstance(source, str) else source)
        return load_secrets(tmp_path)

    return load


@pytest.mark.parametrize(
    "saved", [SAVED, f"\ufeff{SAVED}", SAVED.replace("\n", "\r\n"), SAVED.rstrip(), f"TZ=UTC\n{SAVED}"]
)
def test_it_reads_the_same_however_it_was_saved(load, saved):
    secrets = load(saved)
    assert (secrets.github_private_key, secrets.webhook_secret) == ("two\nlines", "a$b#c")
    assert "a$b#c" not in f"{secrets} {secrets!r}"


def test_the_environment_wins_and_any_secret_can_come_from_a_file(load, tmp_path, monkeypatch):
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbffrom-a-file\r\n")
    monkeypatch.setenv("PRBOT_WEBHOOK_SECRET_FILE", str(tmp_path / "token"))
    secrets = load(f"{SAVED}PRBOT_JENKINS_TOKEN_FILE=token")
    assert secrets.webhook_secret == secrets.jenkins_token == "from-a-file"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("\nPRBOT_DATABSE_URL=hunter22", "prbot.env:7: unknown variable. Did you mean PRBOT_DATABASE_URL?"),
        ("prbot_jenkins_token=hunter22", "Did you mean PRBOT_JENKINS_TOKEN?"),
        ("PRBOT_JENKINS_TOKEN: hunter22", "prbot.env:6: this is not NAME=value"),
        ("PRBOT_JENKINS_TOKEN=\nhunter22", "prbot.env:7: this is not NAME=value"),
        ("PRBOT_JENKINS_TOKEN='hunter22", "prbot.env:6: this is not NAME=value"),
        ("PRBOT_WEBHOOK_SECRET=hunter22", "PRBOT_WEBHOOK_SECRET is there twice"),
        ("PRBOT_WEBHOOK_SECRET_FILE=hunter22", "Both PRBOT_WEBHOOK_SECRET and PRBOT_WEBHOOK_SECRET_FILE"),
        ("PRBOT_JENKINS_TOKEN_FILE=hunter22", "Cannot read the file that PRBOT_JENKINS_TOKEN_FILE names"),
        ("PRBOT_DATABASE_URL=postgresql://me:a@hunter22@127.0.0.1/bot", "holds an @. Write it as %40"),
        ("PRBOT_DATABASE_URL=postgresql://me:a@hunter22?b=c@127.0.0.1/bot", "holds an @. Write it as %40"),
        (f"PRBOT_DATABASE_URL_FILE={os.devnull}", "PRBOT_DATABASE_URL_FILE names is empty"),
    ],
)
def test_a_mistake_is_named_without_its_secret(load, line, words):
    with pytest.raises(SetupError, match=re.escape(words)) as error:
        load(SAVED + line)
    assert "hunter22" not in str(error.value)


def test_serve_names_every_missing_secret(tmp_path):
    (config := tmp_path / "prbot.yml").write_text("names: mx\njenkins: {url: 'http://127.0.0.1'}\nrepos: {a/b: }")
    said = refused_start(config, {})
    assert all(f"PRBOT_{name}" in said for name in ("WEBHOOK_SECRET", "GITHUB_TOKEN", "JENKINS_TOKEN"))


@pytest.mark.parametrize(
    ("url", "password"),
    [
        ("postgresql://me:hun&ter22@127.0.0.1/bot", "hun&ter22"),
        ("postgresql://me@site:hun%40ter22@127.0.0.1/bot", "hun@ter22"),
        ("postgresql://me@127.0.0.1:5432/bot?password=hun@ter22&sslmode=require", "hun@ter22"),
        ("postgresql://me:a-token-and-more@127.0.0.1/bot", "a-token-and-more"),
    ],
)
def test_the_whole_of_a_databases_password_is_hidden(load, url, password):
    secrets = load(f"PRBOT_DATABASE_URL={url}\nPRBOT_JENKINS_TOKEN=a-token")
    assert fitted(f"({password})", secrets.hidden) == "(****)"


def test_a_variable_that_is_not_text_is_named(load, monkeypatch):
    monkeypatch.setenv("PRBOT_WEBHOOK_SECRET", os.fsdecode(b"caf\xe9"))
    with pytest.raises(SetupError, match="PRBOT_WEBHOOK_SECRET is not UTF-8"):
        load("")
