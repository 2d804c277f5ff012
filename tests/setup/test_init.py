"""`prbot init`, from flags and at a terminal."""

import json
import os
import pty
import select
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

from bot.config import load_secrets, load_settings
from tests.process import Server, environment, until
from tests.setup.test_doctor import siblings
from tests.world import BOT, FOLDER, REPO


def written():
    return load_settings(Path("prbot.yml"))


def test_init_doctor_and_serve_make_a_working_bot(init, prbot, idle):
    result = init("--url", "https://bot.example.org/")
    assert result.exit_code == 0, result.output
    for words in (
        "https://bot.example.org/webhook",
        "application/json",
        "Issue comments",
        "prbot doctor",
        "prbot serve",
    ):
        assert words in result.output
    secrets = load_secrets(Path())
    assert len(secrets.webhook_secret) == 64
    assert not any(secret in result.output + Path("prbot.yml").read_text() for secret in secrets.hidden)
    assert Path("prbot.env").stat().st_mode & 0o777 == 0o600
    assert sorted(os.listdir()) == ["prbot.env", "prbot.schema.json", "prbot.yml"]
    text = Path("prbot.yml").read_text()
    assert text.startswith("# yaml-language-server: $schema=prbot.schema.json\n")
    jsonschema.validate(yaml.safe_load(text), json.loads(Path("prbot.schema.json").read_text()))
    assert (written().names, written().repos[REPO].show_logs) == ((BOT,), "if-private")
    assert prbot("doctor").exit_code == 0

    with Server(Path("prbot.yml").absolute(), {}) as server:
        idle.github.hook(f"{server.url}/webhook", secrets.webhook_secret)
        pr = idle.open_pr("asha")
        pr.comment("asha", f"@{BOT} add [bug] and run ci [clang]")
        until(lambda: pr.labels == ["Bug"] and idle.started(pr) == ["clang"])
        until(lambda: "asha: run ci [clang]" in prbot("history", f"{REPO}#{pr.number}").output)
    assert not any(secret in server.log.read_text() for secret in secrets.hidden)


@pytest.mark.parametrize(
    ("projects", "ci"),
    [
        ({"team/deep/app": "acme/app", "team/deep/web": "acme/web"}, {"project": "team/deep/app"}),
        ({"ci/a": "acme/app", "ci/b": "Acme/App"}, {"folder": "ci"}),
        ({"ci/a": "acme/app", "ci/b": "acme/app", "ci/c": "acme/web"}, {"jobs": {"a": "ci/a", "b": "ci/b"}}),
        ({"x/app": "acme/app", "y/app": "acme/app"}, {"jobs": {"x-app": "x/app", "y-app": "y/app"}}),
        ({"no": "acme/app", "1.10 é, {b}": "acme/app"}, {"jobs": {"no": "no", "1.10 é, {b}": "1.10 é, {b}"}}),
        ({"org/app": "acme/app", "org/web": "acme/web"}, {"project": "org/app"}),
    ],
)
def test_it_finds_the_repositorys_projects(init, idle, projects, ci):
    idle.github.add_repo("acme/app").grant(BOT, deliver=False)
    idle.jenkins.add_folder("org", organization=True)
    for path, repo in projects.items():
        idle.jenkins.add_project(path, repo=repo)
    assert init(repo="https://github.com/acme/app.git").exit_code == 0
    assert yaml.safe_load(Path("prbot.yml").read_text())["repos"]["acme/app"]["ci"] == ci


def test_all_leaves_out_the_jobs_that_another_starts(init, idle):
    siblings(idle)
    init()
    assert written().repos[REPO].ci.all == ("full", "sanity")


def test_flags_choose_the_rest(init, idle):
    page = f"{idle.jenkins.url}/job/{FOLDER}/"
    flags = ["--project", f"{FOLDER}/CLANG", "--name", "@mx", "--admin", "apache/ci", "--show-logs", "always"]
    result = init(*flags, "--status-labels", "--jenkins", page, jenkins=False)
    settings, repo = written(), written().repos[REPO]
    assert (settings.names, settings.admins, settings.jenkins.url) == (("mx",), ("apache/ci",), idle.jenkins.url)
    assert (repo.ci.project, repo.show_logs) == (f"{FOLDER}/clang", "always")
    assert "Check runs" in result.output and "pr-awaiting-merge" in result.output


def test_a_label_bot_needs_no_jenkins_and_fewer_events(init):
    result = init("--no-jenkins", jenkins=False, PRBOT_JENKINS_USER=None, PRBOT_JENKINS_TOKEN=None)
    assert written().jenkins is None and written().repos[REPO].ci is None
    assert "Pull requests" in result.output and "Statuses" not in result.output


@pytest.mark.parametrize(
    ("flags", "options", "words"),
    [
        ([], {"repo": None}, "give OWNER/REPO"),
        ([], {"repo": "mxnet"}, "not a repository's owner/name"),
        ([], {"repo": "apache/none"}, "no repository apache/none"),
        ([], {"jenkins": False}, "give --jenkins or --no-jenkins"),
        ([], {"PRBOT_GITHUB_TOKEN": None}, "set PRBOT_GITHUB_TOKEN, or give --create-app"),
        ([], {"PRBOT_GITHUB_TOKEN": "ghp_stale"}, "GitHub did not accept"),
        ([], {"PRBOT_JENKINS_TOKEN": None}, "set PRBOT_JENKINS_TOKEN"),
        ([], {"PRBOT_JENKINS_TOKEN": "stale"}, "Jenkins did not accept"),
        (["--jenkins", "https://me:hunter22@127.0.0.1"], {}, "must not hold credentials"),
        (["--project", f"{FOLDER}/clnag"], {}, f"Did you mean {FOLDER}/clang"),
        (["--jenkins-ca-file", __file__], {}, "not a certificate"),
        (["--config", "none/prbot.yml"], {}, "Cannot write"),
        (["--config", "prbot.env"], {}, "another name"),
        (["--create-app"], {}, "Unset PRBOT_GITHUB_TOKEN"),
        (["--create-app"], {"PRBOT_GITHUB_TOKEN": None}, "give --name"),
        (["--create-app", "--name", "mx"], {"PRBOT_GITHUB_TOKEN": None}, "give --url"),
    ],
)
def test_what_is_missing_or_wrong_is_named_and_nothing_is_written(init, flags, options, words):
    result = init(*flags, **options)
    assert result.exit_code and words in result.output and "hunter22" not in result.output
    assert os.listdir() == []


def test_with_no_project_for_the_repository_it_lists_the_others(init, idle):
    idle.github.add_repo("acme/app").grant(BOT, deliver=False)
    result = init(repo="acme/app")
    assert f"{FOLDER}/sanity" in result.output and "give --project" in result.output


def test_a_persons_own_login_is_not_the_default_handle(init, idle):
    idle.repo.grant("adele", "admin")
    assert "give --name" in init(PRBOT_GITHUB_TOKEN=idle.github.token("adele")).output


def test_it_replaces_files_only_when_asked_and_keeps_their_secrets(init):
    Path("prbot.env").write_text(before := "PRBOT_WEBHOOK_SECRET=the-one-that-github-has\n")
    result = init()
    assert result.exit_code == 1 and "--force" in result.output
    assert (os.listdir(), Path("prbot.env").read_text()) == (["prbot.env"], before)
    assert init("--force").exit_code == 0
    assert load_secrets(Path()).webhook_secret == "the-one-that-github-has"
    assert Path("prbot.env").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("secret", ['it\'s #1 "$HOME" ${X}', "back\\slash\\'\\n\\", "two\nlines é"])
def test_any_secret_reads_back_as_it_was_given(init, secret):
    init(PRBOT_WEBHOOK_SECRET=secret)
    assert load_secrets(Path()).webhook_secret == secret


def test_at_a_terminal_it_asks_again_only_for_what_was_wrong_and_echoes_no_secret(idle, tmp_path):
    idle.jenkins.add_job("pulls", parameters={"PRBOT_PULL": "", "PRBOT_COMMIT": ""})
    token = idle.secrets["github_token"]
    dialogue = [
        ("Repository", "mxnet"),
        ("is not a repository's owner/name", REPO),
        ("Create a GitHub App", "n"),
        ("GitHub token", "ghp_mistyped"),
        ("GitHub did not accept", token),
        (f"[{BOT}]", ""),
        ("will reach the bot", ""),
        ("Jenkins URL", f"{idle.jenkins.url}/wrong"),
        ("Jenkins user", "prbot"),
        ("API token", "mistyped"),
        ("Jenkins did not accept", ""),
        ("API token", "a-jenkins-token"),
        ("no API at this URL", idle.jenkins.url),
        ("pulls takes a pull request's number", "y"),
        ("May it quote", "y"),
        ("prbot serve", None),
    ]
    ours, theirs = pty.openpty()
    line = [sys.executable, "-m", "bot", "init", "--api-url", idle.github.url]
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen(line, cwd=tmp_path, env=environment({}), start_new_session=True, **ends)
    screen = ""
    try:
        for question, reply in dialogue:
            seen = len(screen)
            while question not in screen[seen:] or (reply is not None and not screen.endswith(": ")):
                assert select.select([ours], [], [], 30)[0], screen
                screen += os.read(ours, 4096).decode()
            if reply is not None:
                os.write(ours, f"{reply}\n".encode())
        assert process.wait(30) == 0
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
    assert "Set PRBOT_" not in screen
    assert token not in screen and "a-jenkins-token" not in screen
    repo = load_settings(tmp_path / "prbot.yml").repos[REPO]
    assert (repo.ci.folder, repo.show_logs) == (FOLDER, "always")
    assert repo.ci.options("pulls", plain=True).start == "push" and repo.ci.named == {"pulls": "pulls"}
    assert load_secrets(tmp_path).github_token == token
