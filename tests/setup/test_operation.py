"""The dry run, the metrics and the log."""

import json
import subprocess
import sys

import requests
from prometheus_client.parser import text_string_to_metric_families

from tests.process import Server, until
from tests.world import BOT, SECRET


def writes(world):
    return [call for service in (world.github, world.jenkins) for call in world.calls(service) if call[:3] != "GET"]


def test_a_dry_run_decides_and_records_but_writes_to_neither_service(make_world, prbot):
    features = {"welcome": "always", "status_labels": True, "explain": "always"}
    world = make_world(start=False, repo=features, ci={"start": "command"}).start(dry_run=True)
    pr = world.open_pr("asha", result=None)
    commands = [
        "add [Bug]",
        "replace [Bug, Doc]",
        "run ci [all]",
        "cancel ci [clang]",
        "status [all]",
        "why [all]",
        "help",
    ]
    for command in commands:
        pr.comment("carla", f"@{BOT} {command}")
        world.wait(5)
    pr.comment("passer-by", f"@{BOT} run ci [all]")
    world.finish(pr, "FAILURE")
    world.open_pr("ben", result=None).close()
    pr.merge()
    world.wait(120)
    assert writes(world) == []
    rows = json.loads(prbot("history", "--json", "--config", world.write_config(), env=world.env).stdout)
    assert [row["command"] for row in rows if row["login"] == "carla"] == commands
    assert [row["outcome"] for row in rows if row["login"] == "passer-by"] == ["refused"]
    assert all(row["detail"].startswith("Dry run.") for row in rows)

    world.restart()  # What it only pretended to do is not done afterwards.
    world.wait(120)
    assert writes(world) == []


def test_serve_takes_dry_run_and_secrets_from_files(idle, prbot):
    env = {}
    for name, value in idle.env.items():
        (file := idle.folder / name).write_text(f"{value}\n")
        env[f"{name}_FILE"] = str(file)
    with Server(config := idle.write_config(), env, "--dry-run") as server:
        idle.github.hook(f"{server.url}/webhook", SECRET)
        idle.open_pr("asha").comment("asha", f"@{BOT} add [bug] and run ci [clang]")
        until(lambda: prbot("history", "--config", config, env=env).output.count("Dry run.") == 2)
    assert writes(idle) == []
    assert all("event" in json.loads(line) for line in server.log.read_text().splitlines())


def scrape(world):
    families = text_string_to_metric_families(requests.get(f"{world.url}/metrics").text)
    return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}


def test_each_metric_follows_what_happens(world):
    pr = world.open_pr("asha")
    before = scrape(world)
    world.calls(world.jenkins)

    def rise(*key):
        return scrape(world)[key] - before.get(key, 0)

    world.github.webhooks.echo = False
    pr.comment("asha", f"@{BOT} run ci [clang]")
    pr.comment("passer-by", f"@{BOT} add [bug]")
    pr.comment("asha", "Thanks.")
    requests.post(f"{world.url}/webhook", data="{}")
    assert [rise("prbot_deliveries_total", what) for what in ("stored", "no_work", "bad_signature")] == [2, 1, 1]
    assert rise("prbot_commands_total", "done", "run ci") == rise("prbot_commands_total", "refused", "add") == 1
    assert rise("prbot_effect_seconds_count") == 1
    assert rise("prbot_calls_total", "jenkins") == len(world.calls(world.jenkins)) > 0
    assert rise("prbot_calls_total", "github") > 0 == rise("prbot_call_errors_total", "github")
    assert rise("prbot_github_quota_remaining", "token") < 0
    assert scrape(world)["prbot_oldest_waiting_seconds",] == 0

    world.finish(pr, "FAILURE")
    world.wait(60)
    world.jenkins.fail(times=1e9)
    pr.comment("asha", f"@{BOT} run ci [sanity]")
    world.jump(300)
    assert rise("prbot_call_errors_total", "jenkins") > 0
    assert scrape(world)["prbot_oldest_waiting_seconds",] >= 300
    world.jump(3600)
    assert rise("prbot_abandoned_jobs_total", "comment") == 1
    assert scrape(world)["prbot_oldest_waiting_seconds",] == 0


def test_no_secret_reaches_the_log_at_any_depth():
    script = r"""
import logging, structlog
from bot import logs
secret = 'sé"cret\nline'
logs.configure([secret])
structlog.get_logger().info(secret, nested={"list": [secret]}, error=ValueError("token ghs_12_ab.c-d"))
try:
    raise ValueError(secret)
except ValueError:
    logging.getLogger("library").exception("failed with %s", secret)
"""
    log = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr
    ours, theirs = map(json.loads, log.splitlines())
    assert (ours["event"], ours["nested"], ours["error"]) == ("****", {"list": ["****"]}, "ValueError('token ****')")
    assert theirs["event"] == "failed with ****" and theirs["exception"].endswith("ValueError: ****")
