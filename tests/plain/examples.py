"""Puts an example configuration from deploy/ between the simulators."""

from pathlib import Path

import yaml
from click.testing import CliRunner

from bot.cli import main
from bot.sandbox.link import tell_jenkins
from tests.world import LABELS

DEPLOY = Path(__file__).parents[2] / "deploy"


def configured(make_world, example, *, labels=(), **options):
    """A world whose bot has not started yet. Each repository has the committer `carla`, and is in `world.repos`."""
    config = yaml.safe_load((DEPLOY / example).read_text())
    del config["jenkins"]
    world = make_world(start=False, config=config, **{"jobs": ()} | options)
    world.handle = config["names"][0]
    world.secrets["github_token"] = world.github.token(world.handle)
    world.github.user("adele")
    world.repos = []
    for name in config["repos"]:
        if (repo := world.github.repos.get(name)) is None:
            repo = world.github.add_repo(name, labels=[*LABELS, *labels])
            repo.grant(world.handle, "write")
            repo.grant("carla", "write")
            tell_jenkins(repo, world.jenkins)
        world.repos.append(repo)
    return world


def entries(world):
    """The first repository's `ci.jobs`, less the entries that only give options."""
    jobs = world.config["repos"][world.repos[0].full_name]["ci"]["jobs"]
    return {name: entry for name, entry in jobs.items() if "job" in entry}


def run(world, *arguments):
    """A `prbot` command, as its operator would run it."""
    line = [*arguments, "--config", str(world.write_config())]
    return CliRunner().invoke(main, line, env=world.env, catch_exceptions=False)


def assert_doctor_is_content(world):
    result = run(world, "doctor")
    assert (result.exit_code, "nothing to fix" in result.output) == (0, True), result.output


def running(jobs):
    """The names of the jobs that have a running build."""
    return {name for name, job in jobs.items() if job.running}


def answer(world, pr, login, text):
    """Writes a comment, and returns the bot's reply to it, or "" if there is none."""
    before = len(pr.comments_by(world.handle))
    pr.comment(login, text)
    return "".join(reply.body for reply in pr.comments_by(world.handle)[before:]).replace("\u200b", "")


def last_reply(world, pr):
    return pr.comments_by(world.handle)[-1].body.replace("\u200b", "")


def states(pr, commit=None):
    """Each commit status of the head, or of that commit, by its name."""
    return {one.context: one.state for one in pr.repo.statuses.get(commit or pr.sha, {}).values()}


def finish(world, result, *jobs):
    """Ends the running builds of these Jenkins jobs, and gives the bot time to see it."""
    for job in jobs:
        for build in list(job.running):
            build.finish(result)
    world.wait(30)
