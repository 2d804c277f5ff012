"""What catch-up costs in a large organization, and how late it finds a missed command. Time is simulated.

    python -m tests.bench.quota [--repos 2000] [--busy 25] [--minutes 60] [--rest-only]

`make bench` runs it with these defaults. Each busy repository gets a comment on a pull request every minute.
Halfway through, one command's webhook is lost in each busy repository, and in five quiet ones.
"""

import argparse
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import structlog
import time_machine

from tests.world import BOT, World


@dataclass
class Spell:
    at_start: int  # Of REST's quota,
    quota: int  # and the same until the end.
    queries: int
    delays: dict  # For "busy" and "quiet": the seconds until each missed command took effect, or None.


def _measure(world, repos, busy, minutes):
    github = world.github
    every = [github.add_repo(f"apache/r{number}", labels=["Bug"]) for number in range(repos)]
    for repo in every:
        repo.grant(BOT, deliver=False)
    world.config["repos"] = {"apache/*": {"welcome": "never"}}
    for limits in (github.limits, github.graphql_limits):
        limits.enforce(writes_per_minute=0, writes_per_hour=0)
    began = time.time()
    world.start()
    at_start = github.limits.used(BOT)

    pulls, missed, lost_at = [repo.open_pr("asha") for repo in every[:busy]], {}, 0
    for minute in range(minutes):
        for pull in pulls:
            pull.comment("sam", "Chatter.", deliver=False)
        if minute == minutes // 2:
            lost_at = time.time()
            missed = {"busy": pulls, "quiet": [repo.open_issue("asha", deliver=False) for repo in every[-5:]]}
            for thread in (*missed["busy"], *missed["quiet"]):
                thread.comment("asha", f"@{BOT} add [Bug]", deliver=False)
        world.wait(60)

    reads = [one for one in github.requests if one.at < began + 60 * minutes]
    return Spell(
        at_start,
        sum(one.method == "GET" and one.response.status != 304 for one in reads),
        sum(one.path == "/graphql" for one in reads),
        {
            kind: [thread.label_log[0].at - lost_at if thread.labels else None for thread in threads]
            for kind, threads in missed.items()
        },
    )


def simulate(repos, busy, minutes=60, *, rest_only=False):
    """It moves this process's clock."""
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    with tempfile.TemporaryDirectory() as folder, time_machine.travel(time.time()) as clock:
        world = World(Path(folder), clock, ci=False)
        if rest_only:
            world.github.graphql_path = None
        try:
            return _measure(world, repos, busy, minutes)
        finally:
            world.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("--repos", 2000), ("--busy", 25), ("--minutes", 60)):
        parser.add_argument(name, type=int, default=default)
    parser.add_argument("--rest-only", action="store_true")
    spell = simulate(**vars(parser.parse_args()))
    print(f"REST's quota: {spell.at_start} at start-up, {spell.quota} in all. GraphQL queries: {spell.queries}.")
    for kind, delays in spell.delays.items():
        late = [seconds / 60 for seconds in delays if seconds is not None]
        delay = f", after {statistics.median(late):.1f} minutes (at most {max(late):.1f})" if late else ""
        print(f"missed in {kind} repositories: {len(late)} of {len(delays)} found{delay}")


if __name__ == "__main__":
    main()
