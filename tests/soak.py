"""`make soak`: steady commands for ten minutes, while the database grows to 100,000 stored events.

The second and the last tenth of the run are compared. In between, finished events are written in bulk through the
bot's own store, as days of traffic would leave them. Caches fill at first, so memory must be flat from the seventh
tenth on. It reads /proc, so it needs Linux.
"""

import itertools
import signal
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import click
from sqlalchemy import text

from bot.sandbox.jenkins import Outcome
from bot.state.thread import Stamp, ThreadRecord
from bot.store import Entry, NewTask, Store
from tests.bench.usage import cpu_seconds, megabytes, processes
from tests.postgres import Postgres
from tests.process import Server, until
from tests.world import BOT, REPO, SECRET, World

SCRIPT = ["add [Bug]", "run ci [clang]", "status", "remove [Bug]", "help", "update [Doc, Test]"]
# What is compared, and how far it may grow: by this factor, and then by this much.
LIMITS = {
    "memory, MB": (1.1, 0),
    "CPU a command, ms": (1.3, 0),
    "acknowledgement, median ms": (1.5, 5),
    "effect, median ms": (1.5, 10),
}
FLAT = 1.02  # How far memory may grow in the last three tenths.


class Traffic:
    """Each pull request has a new author and gets the script once, so no cache stays small by luck."""

    def __init__(self, world, server, rate):
        self.world, self.server, self.rate = world, server, rate
        self.given = 0
        self._commands = self._endless()

    def _endless(self):
        for number in itertools.count():
            pr = self.world.open_pr(f"author-{number}", result="SUCCESS")
            yield from ((pr, command) for command in SCRIPT)

    def _one(self):
        """The seconds until the command is acknowledged, and until a simulator sees its effect."""
        pr, command = next(self._commands)
        if command.startswith("run"):
            log = self.world.job(pr, "clang").triggers
        elif "[" in command:
            log = pr.label_log
        else:
            log = self._reply_times(pr)
        before, replies = len(log), len(pr.comments_by(BOT))
        comment = pr.comment(pr.author, f"@{BOT} {command}")
        until(lambda: len(log) > before and (comment.reactions or len(pr.comments_by(BOT)) > replies), 60)
        self.given += 1
        (sent,) = comment.delivery.attempts
        return sent.seconds, log[before].at - sent.at

    def _reply_times(self, pr):
        """A list that gains each request which posts a comment on the pull request."""
        posts, path = [], f"/issues/{pr.number}/comments"
        self.world.github.chaos = lambda one: posts.append(one) if one.path.endswith(path) and one.body else None
        return posts

    def run(self, seconds, between=lambda: None):
        pids, began, times = processes(self.server), time.monotonic(), []
        cpu = cpu_seconds(pids)
        while time.monotonic() < began + seconds or len(times) % len(SCRIPT):
            times.append(self._one())
            between()
            time.sleep(max(0, began + len(times) / self.rate - time.monotonic()))
        acknowledged, effects = zip(*times, strict=True)
        return {
            "memory, MB": megabytes(pids, "Rss"),
            "CPU a command, ms": (cpu_seconds(pids) - cpu) / len(times) * 1000,
            "acknowledgement, median ms": statistics.median(acknowledged) * 1000,
            "effect, median ms": statistics.median(effects) * 1000,
            "effect, 95th percentile ms": statistics.quantiles(effects, n=20)[-1] * 1000,
        }


def fill(store, events):
    """Stores and finishes that many comments, a few at each step: each leaves its key, its history and its thread's."""
    record = ThreadRecord(labels={"Bug": Stamp(time.time(), 1)})

    def write(tx, numbers):
        for number in numbers:
            thread = 1_000_000 + number // 10
            job = store.inbox.add(tx, NewTask("comment", f"comment:earlier:{number}", f"0#{thread}", ""), claim=True)
            store.history.add(Entry(REPO, thread, "someone", "add [Bug]", "done", "", f"0:{number % 5000}"))(tx)
            store.facts.put(f"thread:0#{thread}", record)(tx)
            store.inbox.finish(tx, job, None)

    for first in range(0, events, 200):
        yield store.write(lambda tx: write(tx, range(first, min(first + 200, events))))  # noqa: B023


@click.command()
@click.option("--seconds", default=600, show_default=True)
@click.option("--rate", default=15.0, show_default=True, help="Commands a second. Fewer leave caches unfilled.")
@click.option("--events", default=100_000, show_default=True)
@click.option("--postgresql", is_flag=True, help="In place of SQLite.")
def main(seconds, rate, events, postgresql):
    """Checks that memory stays flat and latency unchanged."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped.
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="prbot-soak-")))
        database = stack.enter_context(Postgres()).database() if postgresql else None
        world = World(folder, None, statuses=True, database=database)
        stack.callback(world.close)
        world.jenkins.auto_finish = lambda build: Outcome(after=5) if build.number > 1 else None
        server = stack.enter_context(Server(world.write_config(), world.env))
        world.github.hook(f"{server.url}/webhook", SECRET)
        store, traffic = Store(world.secrets["database_url"]), Traffic(world, server, rate)
        stack.callback(store.database.close)

        tenths, filling = [traffic.run(seconds / 10) for _ in range(2)], fill(store, events)
        tenths += [traffic.run(seconds / 10, lambda: next(filling, None)) for _ in range(4)]
        list(filling)
        tenths += [traffic.run(seconds / 10) for _ in range(4)]
        stored = store.database.read(text("SELECT count(*) FROM seen"))[0][0]
        faults = [line for line in server.log.read_text().splitlines() if '"level": "error"' in line][:5]

    first, last, memory = tenths[1], tenths[-1], [tenth["memory, MB"] for tenth in tenths]
    print(f"{'PostgreSQL' if postgresql else 'SQLite'}: {traffic.given:,} commands, {stored:,} stored events")
    print(f"  {'':28}{'start':>8}{'end':>8}")
    for name in first:
        print(f"  {name:28}{first[name]:8.1f}{last[name]:8.1f}")
    print("  memory after each tenth, MB:", *(f"{size:.0f}" for size in memory))
    faults += ["memory is still growing"] * (memory[-1] > memory[6] * FLAT)
    faults += [f"{name} grew" for name, (times, plus) in LIMITS.items() if last[name] > first[name] * times + plus]
    print(f"  FAILED: {'; '.join(faults)}" if faults else "  PASSED: memory is flat and latency is unchanged")
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
