"""What catch-up costs in a large organization, and how late it finds a missed command. Time is simulated.

    python -m tests.bench.quota [--repos 2000] [--busy 25] [--minutes 60] [--rest-only]

Each busy repository gets a comment on a pull request every minute. Halfway through, one command's webhook is lost in
each busy repository, and in five quiet ones.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import structlog
import time_machine

from tests.world import BOT, World


def measure(world, repos, busy, minutes):
    github = world.github
    every = [github.add_repo(f"apache/r{number}", labels=["Bug"]) for number in range(repos)]
    for repo in every:
        repo.grant(BOT, deliver=False)
    world.config["repos"] = {repo.full_name: {"welcome": "never"} for repo in every}
    for limits in (github.limits, github.graphql_limits):
        limits.enforce(writes_per_minute=0, writes_per_hour=0)
    world.start()
    print(f"start-up: {len(github.requests)} requests, {github.limits.used(BOT)} of quota")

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

    reads = [one for one in github.requests if one.method == "GET" or one.path == "/graphql"]
    queries = sum(one.path == "/graphql" for one in reads)
    paid = sum(one.method == "GET" and one.response.status != 304 for one in reads)
    print(f"{minutes} minutes: {len(reads)} reads, {paid} of REST's quota, {queries} GraphQL queries")
    for kind, threads in missed.items():
        late = [(thread.label_log[0].at - lost_at) / 60 for thread in threads if thread.labels]
        delay = f", after {statistics.median(late):.1f} minutes (at most {max(late):.1f})" if late else ""
        print(f"missed in {kind} repositories: {len(late)} of {len(threads)} found{delay}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("--repos", 2000), ("--busy", 25), ("--minutes", 60)):
        parser.add_argument(name, type=int, default=default)
    parser.add_argument("--rest-only", action="store_true")
    asked = parser.parse_args()
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    with tempfile.TemporaryDirectory() as folder, time_machine.travel(time.time()) as clock:
        world = World(Path(folder), clock, ci=False)
        if asked.rest_only:
            world.github.graphql_path = None
        try:
            measure(world, asked.repos, asked.busy, asked.minutes)
        finally:
            world.close()


if __name__ == "__main__":
    main()
