"""A repository with plain jobs, and ways to look at it."""

from bot.sandbox.jenkins import Checkout
from tests.world import BOT, REPO

PARAMETERS = {"PRBOT_PULL": "", "PRBOT_COMMIT": "", "PRBOT_REPO": "", "PRBOT_BASE": ""}
FIXED = [Checkout(REPO, "{PRBOT_COMMIT}")]
MOVING = [Checkout(REPO, "refs/pull/{PRBOT_PULL}/head")]


def with_plain_jobs(world, jobs=None, ci=None, declared=None, **job):
    """`jobs` maps each name to its options in prbot.yml. `declared` adds parameters, and `job` goes to `add_job`."""
    jobs = jobs or {"check": {}}
    job = {"parameters": PARAMETERS | (declared or {}), "checkouts": FIXED} | job
    world.plain = {name: world.jenkins.add_job(f"shared/{name}", **job) for name in jobs}
    entries = {name: {"job": f"shared/{name}"} | options for name, options in jobs.items()}
    world.config["repos"][REPO]["ci"] = {"jobs": entries, "remember_days": 0} | (ci or {})
    return world.start()


def builds(world, pr, name="check"):
    """Oldest first."""
    world.jenkins.tick()
    return [build for build in world.plain[name].builds if build.parameters.get("PRBOT_PULL") == str(pr.number)]


def status(world, commit, context="ci/check"):
    return world.repo.statuses.get(commit, {}).get(context.lower())


def state(world, commit, context="ci/check"):
    return (found := status(world, commit, context)) and found.state


def say(pr, login, command):
    return pr.comment(login, f"@{BOT} {command}")


def end(world, build, result):
    build.finish(result)
    world.wait(15)
