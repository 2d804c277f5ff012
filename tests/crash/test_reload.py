"""SIGHUP applies a changed configuration while webhooks keep coming."""

import json
import os
import signal
import threading

from tests.process import children, until
from tests.world import BOT, REPO


def hang_up(server, event):
    """Returns the log's line, once the server has logged `event` in answer."""

    def lines():
        return [line for line in map(json.loads, server.log.read_text().splitlines()) if event in line["event"]]

    before = len(lines())
    server.process.send_signal(signal.SIGHUP)
    return until(lambda: lines()[before:])[0]


def test_a_stricter_rule_holds_at_once_and_no_webhook_is_refused(make_scene, database_url):
    scene = make_scene(database_url)
    server = scene.serve()
    pr, sent, over = scene.open_pr("asha"), [], threading.Event()

    def keep_sending():
        while not over.wait(0.01):
            sent.append(scene.repo.open_issue("carla", deliver=False).comment("carla", f"@{BOT} add [Bug]"))

    (sender := threading.Thread(target=keep_sending)).start()
    try:
        until(lambda: sent)
        scene.config["repos"][REPO]["ci"]["allow"] = "committer"
        scene.write_config()
        for _ in range(3):
            hang_up(server, "reloaded")
    finally:
        over.set()
        sender.join()
    pr.comment("asha", f"@{BOT} run ci [clang]")
    until(lambda: scene.replies(pr) and all(comment.reactions for comment in sent))
    assert scene.started(pr) == []
    assert {(one.delivery.status, len(one.thread.label_log)) for one in sent} == {(202, 1)}


def test_a_file_with_an_error_is_logged_and_the_old_one_stays(make_scene, tmp_path):
    scene = make_scene(f"sqlite:///{tmp_path}/prbot.db")
    server = scene.serve()
    pr, file = scene.open_pr("asha"), scene.write_config()
    scene.config["repos"][REPO] |= {"ci": {"folder": "x", "allow": "committer"}, "welcome_template": "{{ unclosed"}
    for spoil, named in (
        (lambda: file.write_text("half: [edited"), "prbot.yml"),
        (file.unlink, "prbot.yml"),
        (scene.write_config, "welcome_template"),
    ):
        spoil()
        line = hang_up(server, "the old one stays")
        assert line["level"] == "error" and named in line["reason"]
    pr.comment("asha", f"@{BOT} run ci [clang]")
    until(lambda: scene.started(pr))


def test_a_new_repository_is_served_and_a_new_secret_is_used(make_scene, tmp_path):
    scene = make_scene(f"sqlite:///{tmp_path}/prbot.db")
    (tmp_path / "prbot.env").write_text(f"PRBOT_WEBHOOK_SECRET='{scene.secrets.pop('webhook_secret')}'")
    del scene.secrets["database_url"]  # The default is the same file.
    server = scene.serve()
    (other := scene.github.add_repo("acme/other", labels=["Bug"])).grant(BOT, "write")
    scene.config["repos"]["acme/other"] = {}
    scene.write_config()
    (tmp_path / "prbot.env").write_text("PRBOT_WEBHOOK_SECRET=a-secret-that-is-new\nPRBOT_DATABASE_URL=sqlite:///other")
    assert "needs a restart" in hang_up(server, "the old one stays")["reason"]
    (tmp_path / "prbot.env").write_text("PRBOT_WEBHOOK_SECRET=a-secret-that-is-new")
    hang_up(server, "reloaded")

    comment = other.open_issue("asha", deliver=False).comment("asha", f"@{BOT} add [Bug]")
    assert comment.delivery.status == 401
    scene.github.hook(f"{server.url}/webhook", "a-secret-that-is-new")
    assert comment.delivery.send() == 202
    until(lambda: comment.reactions)


def test_a_worker_that_dies_is_replaced_with_the_last_sound_configuration(make_scene, tmp_path):
    scene = make_scene(f"sqlite:///{tmp_path}/prbot.db")
    server = scene.serve()
    scene.config["repos"][REPO]["ci"]["allow"] = "committer"
    file = scene.write_config()
    hang_up(server, "reloaded")
    file.write_text("half: [edited")
    hang_up(server, "the old one stays")
    scene.jenkins.add_folder("everyone", organization=True)
    scene.config["repos"][REPO]["ci"] = {"folder": "everyone"}
    scene.write_config()
    assert "organization folder" in hang_up(server, "the old one stays")["reason"]
    os.kill(*children(server.process.pid), signal.SIGKILL)
    until(lambda: server.log.read_text().count('"listening"') == 2)
    (pr := scene.open_pr("asha")).comment("asha", f"@{BOT} run ci [clang]")
    until(lambda: scene.replies(pr))
    assert scene.started(pr) == [] and "only committers" in scene.reply(pr)
