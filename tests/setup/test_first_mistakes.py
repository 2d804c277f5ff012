"""The mistakes of a first set-up: each is named, with what to do about it."""

from pathlib import Path

import pytest

from bot.config import load_settings
from tests.setup.apps import use_app
from tests.setup.test_doctor import ci, marked
from tests.setup.test_doctor_plain_jobs import NAMED, plain_job
from tests.world import REPO


@pytest.mark.parametrize(
    ("options", "marks"),
    [
        ({"allow": "approved"}, ["warn"]),
        ({"allow": "approved", "start": "push"}, ["?"]),
        ({"allow": "committer", "start": "command"}, ["?"]),
        ({"allow": "committer"}, []),
        ({"start": "push"}, []),
    ],
)
def test_a_gated_project_must_not_build_by_itself(idle, doctor, options, marks):
    ci(idle, jobs={"clang": options})
    result = doctor(idle)
    assert [mark for mark in ("warn", "?") for line in marked(result, mark) if "Suppress automatic" in line] == marks


@pytest.mark.parametrize(
    ("phrases", "declared", "words"),
    [
        ({"test it": "run ci [bnech]"}, {}, "names bnech, which is no job"),
        ({"jenkins test *": "run ci [bench]"}, {}, "declare the string parameter ghprbCommentBody"),
        ({"jenkins test *": "run ci [bench]"}, {"ghprbCommentBody": ""}, None),
        ({"/test *": "run ci [*]", "/bug": "add [bug]", "/retest": "run ci [failed]"}, {}, None),
    ],
)
def test_phrases_are_checked_against_the_jobs(idle, doctor, phrases, declared, words):
    plain_job(idle, NAMED | declared)
    ci(idle, phrases=phrases)
    assert [words in line for line in marked(doctor(idle), "warn")] == ([True] if words else [])


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"PRBOT_GITHUB_APP_ID": "987654"}, "knows no App with the id"),
        ({"PRBOT_GITHUB_PRIVATE_KEY": "app.pem"}, "set PRBOT_GITHUB_PRIVATE_KEY_FILE"),
    ],
)
def test_an_apps_credentials(idle, doctor, variables, words):
    use_app(idle)
    assert [words in line for line in marked(doctor(idle, **variables), "FAIL")] == [True]


def test_an_app_with_its_key_in_the_home_folder_and_a_registered_handle(idle, doctor, tmp_path):
    (tmp_path / "app.pem").write_text(use_app(idle).pem)
    result = doctor(idle, PRBOT_GITHUB_PRIVATE_KEY="", PRBOT_GITHUB_PRIVATE_KEY_FILE="~/app.pem", HOME=str(tmp_path))
    assert result.exit_code == 0
    assert [mark for mark in ("warn", "?") for line in marked(result, mark) if "@mxnet-bot" in line] == ["?"]


@pytest.mark.parametrize("command", ["doctor", "serve"])
def test_missing_secrets_say_where_they_are_read(idle, prbot, command):
    assert f"or from {idle.folder / 'prbot.env'}" in prbot(command, "--config", idle.write_config()).output


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        ("prbot.yaml", "", "Rename prbot.yaml"),
        ("prbot.yml", "ci: {folder: a}", "It belongs in repos.NAME, so"),
        ("prbot.yml", "repos: {a/b: {trusted: [c]}}", "It belongs in repos.NAME.ci, so"),
        ("prbot.env", "PRBOT_GITHUB_INSTALLATION_ID=4", "unknown variable. The bot reads only PRBOT_"),
    ],
)
def test_a_file_or_a_key_in_the_wrong_place(prbot, file, text, words):
    Path(file).write_text(text)
    assert words in prbot("doctor").output


@pytest.mark.parametrize("pasted", ["git@github.com:{}.git", "github.com/{}", "https://github.com/{}/pull/3"])
def test_init_takes_a_pasted_address(init, pasted):
    assert init(repo=pasted.format(REPO)).exit_code == 0
    assert list(load_settings(Path("prbot.yml")).repos) == [REPO]


def test_init_doubts_a_repository_that_it_cannot_see(idle, init):
    use_app(idle)
    result = init(
        "--name",
        "mxnet-bot",
        "--no-jenkins",
        repo="apache/mxnte",
        jenkins=False,
        **idle.env | {"PRBOT_GITHUB_TOKEN": ""},
    )
    assert "no public repository apache/mxnte" in result.output
