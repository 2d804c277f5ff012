"""One chaos run on one database."""

import json
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

from tests.chaos import plain
from tests.chaos.people import Author, Wrong
from tests.chaos.weather import Weather
from tests.process import Server
from tests.world import SECRET, World


@dataclass(frozen=True)
class Plan:
    seed: int = 1
    plain: bool = False  # Plain jobs that the pull requests share, in place of multibranch projects.
    pulls: int = 200
    commands: int = 10  # On each. More would meet the caps on flooding.
    kills: int = 50
    at_once: int = 50  # Pull requests that are active together.
    patience: int = 300  # Seconds after which an effect counts as lost.
    quiet: float = 15  # Seconds to wait at the end for anything to happen twice.
    drop_to_the_end: bool = True  # What is dropped after the last restart waits for the search of each minute.


def run(folder, database, replicas, plan):
    """Returns what happened as counts, and everything that was wrong."""
    began, given, faults = time.monotonic(), [], {}
    logins = [f"author-{index}" for index in range(plan.pulls)]
    if plan.plain:
        world, person = plain.make_world(folder, database, logins), plain.Contributor
    else:
        repo = {"welcome": "always", "status_labels": True}
        world, person = World(folder, None, repo=repo, statuses=True, database=database), Author
    with ExitStack() as stack:
        stack.callback(world.close)
        servers = [stack.enter_context(Server(world.write_config(), world.env)) for _ in range(replicas)]
        weather = Weather(world, servers, plan.seed)
        world.github.hook(f"{servers[0].url}/webhook", SECRET)
        authors = [
            person(world, login, random.Random(f"{plan.seed}:{index}"), plan.patience, given, weather.over)
            for index, login in enumerate(logins)
        ]

        pool = stack.enter_context(ThreadPoolExecutor(plan.at_once))

        def everyone(act):
            def one(author):
                try:
                    if author not in faults:
                        act(author)
                except Wrong as wrong:
                    faults[author] = f"{wrong} (#{author.pr.number})"
                    thread = [f"{one.created_at} {one.id} {one.author}: {one.body}" for one in author.pr.comments]
                    (folder / f"thread-{author.pr.number}.txt").write_text("\n".join([str(wrong), *thread]))

            list(pool.map(one, authors))

        moments = sorted(random.Random(plan.seed).sample(range(1, plan.pulls * plan.commands), plan.kills))
        options = {"then_drop": plan.drop_to_the_end}
        killer = threading.Thread(target=weather.kill, args=(moments, given.__len__), kwargs=options)
        killer.start()
        stack.callback(killer.join)
        stack.callback(weather.over.set)
        everyone(lambda author: author.work(plan.commands))
        killer.join()
        everyone(person.await_the_rest)
        time.sleep(plan.quiet)
        everyone(person.audit)
        untrue = list(plain.false_successes(world)) if plan.plain else []

    counts = {"commands": len(given), "unacknowledged": sum(not comment.on_time for comment in given)}
    counts |= {"builds": sum(sum(author.triggers.values()) for author in authors)}
    counts |= {"replies": sum(author.replies for author in authors)}
    counts |= {"label writes": sum(len(author.writes) for author in authors)}
    counts |= dict(sorted(weather.counts.items())) | {"seconds": round(time.monotonic() - began)}
    missed = [f"only {counts.get('kills', 0)} kills were made"] if counts.get("kills", 0) < plan.kills else []
    return counts, [*faults.values(), *untrue, *missed, *(crash for server in servers for crash in _crashes(server))]


def _crashes(server):
    for line in server.log.read_text().splitlines():
        if '"exception"' in line:
            yield f"crashed: {json.loads(line)['exception'].splitlines()[-1]}"
