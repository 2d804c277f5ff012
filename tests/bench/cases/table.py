"""The main table: prbot beside the peer."""

from tests.bench import bursts, commands, usage
from tests.bench.figures import Figure, cost_of_each, wait


def label(bench):
    with bench.sides() as sides:
        results = bench.turns(sides, commands.label, bench.samples)
    yield wait("Label applied", results)
    yield Figure.of("GitHub requests for a label", "", results, lambda one: len(one.github))


def run_one(bench):
    with bench.sides() as sides:
        results = bench.turns(sides, lambda side: commands.run_ci(side, ["clang"]), bench.samples, discard=2)
    yield wait("One job stopped and queued", results)
    yield Figure.of("GitHub requests for a run", "", results, lambda one: len(one.github))


def run_all(bench):
    with bench.sides() as sides:
        results = bench.turns(sides, commands.run_ci, bench.samples, discard=2)
    yield wait("11 jobs stopped and queued", results)
    yield Figure.of("Jenkins requests for 11 jobs", "", results, lambda one: len(one.jenkins))


def burst(bench):
    with bench.sides(jobs=3) as sides:
        results = bench.turns(sides, bursts.mixed_burst, bench.few)
        memory = {kind: [usage.megabytes(side.pids, kind) for side in sides] for kind in ("Pss", "Rss")}
    name, cost = "200 mixed commands sent in a second, all answered", cost_of_each(results[0])
    yield Figure.of(name, "s", results, lambda one: one.seconds, cost=cost)
    yield Figure.of("Acknowledgement in that burst, p99", "ms", results, lambda one: one.ack_p99)
    for kind, sizes in memory.items():
        yield Figure(f"Memory after the bursts, {kind.upper()}", "MB", *sizes)
