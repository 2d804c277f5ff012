"""The files in deploy/, read by the programs that they are for. No container or unit is started."""

import json
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml
from pathspec import GitIgnoreSpec

from bot.cli.serve import serve
from tests.deploy.installs import ROOT
from tests.world import MXNET_JOBS, REPO

DEPLOY = ROOT / "deploy"


def run(program, *arguments, **options):
    if not (path := shutil.which(program)):
        pytest.skip(f"{program} is not installed")
    return subprocess.run([path, *arguments], capture_output=True, text=True, **options)


def instructions(word):
    lines = (DEPLOY / "Dockerfile").read_text().splitlines()
    return [line.removeprefix(word).strip() for line in lines if line.startswith(f"{word} ")]


def serve_options(arguments):
    assert arguments[0] == "serve"
    return serve.make_context("serve", arguments[1:]).params


def test_the_image_is_built_from_files_that_reach_the_build_and_runs_without_root():
    ignored = GitIgnoreSpec.from_lines((ROOT / ".dockerignore").read_text().splitlines())
    sources = [name for line in instructions("COPY") if "--from" not in line for name in line.split()[:-1]]
    assert sources
    assert [name for name in sources if ignored.match_file(name) or not (ROOT / name).exists()] == []
    assert all(map(ignored.match_file, ["prbot.env", "app.pem", "prbot.db", "deploy/.env"]))
    assert int(instructions("USER")[-1].partition(":")[0]) > 0


def test_compose_gives_the_image_its_configuration_and_database(tmp_path):
    (variables := tmp_path / "variables").touch()
    line = ["docker-compose", "--file", DEPLOY / "compose.yml", "--env-file", variables, "config", "--format=json"]
    assert "put POSTGRES_PASSWORD in deploy/.env" in run(*line, env={"HOME": str(tmp_path)}).stderr

    variables.write_text("POSTGRES_PASSWORD=a@b/c")
    result = run(*line, env={"HOME": str(tmp_path)})
    assert (result.returncode, result.stderr) == (0, "")
    services = json.loads(result.stdout)["services"]
    bot, database = services["prbot"], services["database"]
    assert bot["environment"]["PGPASSWORD"] == database["environment"]["POSTGRES_PASSWORD"] == "a@b/c"
    config = serve_options(json.loads(instructions("CMD")[-1]))["config"]
    assert [volume["target"] for volume in bot["volumes"]] == [str(config.parent)]
    assert [(port["host_ip"], str(port["target"])) for port in bot["ports"]] == [("127.0.0.1", *instructions("EXPOSE"))]
    assert "ports" not in database


def test_systemd_accepts_the_unit_and_finds_it_confined(tmp_path):
    text = (DEPLOY / "prbot.service").read_text()
    program, *arguments = shlex.split(text.partition("\nExecStart=")[2].partition("\n")[0])
    assert serve_options(arguments)["bind"].startswith("127.0.0.1:")

    (unit := tmp_path / "prbot.service").write_text(text.replace(program, sys.executable))  # It must exist.
    result = run("systemd-analyze", "verify", unit)
    assert result.returncode == 0, result.stderr
    assert unit.name not in result.stderr  # A misspelt key is only a warning.
    result = run("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_example_configuration_behaves_as_mxnets_bots_do(make_world):
    example = yaml.safe_load((DEPLOY / "mxnet.yml").read_text())
    del example["jenkins"]
    world = make_world(jobs=MXNET_JOBS, config=example, start=False)
    world.github.add_team("apache/mxnet-committers", members=["chen", "mxnet-bot"])
    world.start()

    pr = world.open_pr("asha", result="SUCCESS")
    assert all(f"`{job}`" in world.reply(pr) for job in MXNET_JOBS)
    pr.comment("passer-by", "@mxnet-label-bot add [flaky]")
    pr.comment("chen", "@mxnet-bot run ci [clang]")
    assert world.started(pr) == ["clang"]
    assert sorted(pr.labels) == ["Flaky", "pr-awaiting-testing"]
    assert example["repos"][REPO]["show_logs"] == "always"
