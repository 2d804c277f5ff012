"""A whole organization under one pattern, of which a few repositories are busy."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle

from tests.bench import commands, quota, usage
from tests.bench.figures import Figure, wait
from tests.world import BOT, REPO

REPOS, BUSY = 2000, 25


def serving(bench):
    """Each repository has 30 labels, and each busy one has a project in Jenkins."""
    with bench.sides(peer=False, start=False) as (side,):
        stage = side.stage
        every = [_new_repo(stage, f"part-{n}") for n in range(REPOS)]
        busy, quiet = every[:BUSY], every[BUSY:]
        stage.jenkins.add_folder("apache")
        for repo in busy:
            stage.jenkins.add_project(repo.full_name, repo=repo.full_name)
        stage.config["repos"] = {"apache/*": stage.config["repos"][REPO] | {"ci": {"project": "apache/{name}"}}}
        stage.write_config()
        side.start()
        cost = f"CPU {usage.cpu_seconds(side.pids):.2f} s"
        yield Figure(f"`serve` until ready, {REPOS:,} repositories, one sample", "s", side.ready_after, cost=cost)
        yield Figure("Label applied at once after that start", "ms", _label(side, lambda: busy[0]).seconds)
        stage.rest(1)
        yield Figure("GitHub requests until quiet after that start", "", len(stage.github.requests))
        for repo in busy:
            thread = repo.open_issue(stage.someone(), deliver=False)
            comment = thread.comment(thread.author, f"@{BOT} add [Bug]")
        stage.wait_for(lambda: comment.reactions)
        stage.rest()
        for name, repo in {
            f"Label applied in one of {BUSY} busy repositories": cycle(busy).__next__,
            "The first label in a quiet repository": quiet.pop,
            "The first label in a repository just created": lambda: _new_repo(stage, f"new-{time.time_ns()}"),
        }.items():
            yield wait(name, bench.turns([side], partial(_label, repo=repo), bench.few, discard=0))
        yield Figure("Memory after that, RSS", "MB", usage.megabytes(side.pids, "Rss"))


def background(bench):
    """It runs in another process, since it moves the clock."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        hour = process.submit(quota.simulate, REPOS, BUSY).result()
    yield Figure(f"Reads that cost quota in the first hour, with {BUSY} busy, of GitHub's 5,000", "", hour.quota)
    yield Figure("GraphQL queries in that hour", "", hour.queries)
    for kind, delays in hour.delays.items():
        assert None not in delays, f"a command was never found in a {kind} repository"
        yield Figure(f"A command whose webhook was lost, in a {kind} repository: the latest", "min", max(delays))


def _new_repo(stage, name):
    repo = stage.github.add_repo(f"apache/{name}", labels=["Bug", *(f"kind: {n}" for n in range(29))])
    repo.grant(BOT, "write", deliver=False)
    return repo


def _label(side, repo):
    return commands.label(side, thread=repo().open_issue(side.stage.someone(), deliver=False))
