"""Floods, bad clients, and the burst under other conditions."""

from functools import partial

from tests import postgres
from tests.bench import bursts, usage
from tests.bench.bench import Skipped
from tests.bench.figures import Figure, cost_of_each

PACE = 80


def flood(bench):
    with bench.sides() as sides:
        for count, samples in ((500, bench.few), (5000, 1)):
            results = bench.turns(sides, partial(bursts.flood, count=count), samples, discard=int(count == 500))
            name = f"{count:,} events that need no work, all acknowledged{', one sample' if count > 500 else ''}"
            yield Figure.of(name, "s", results, lambda one: one.sending, cost=cost_of_each(results[0]))
            yield Figure.of("Label applied in the middle of that flood", "ms", results, _label_amid)


def _label_amid(flood):
    return flood.comments[0].thread.label_log[0].at - flood.acks[(len(flood.acks) - 1) // 2].sent


def mixed(bench):
    """Both bots get the same rates, which come from how fast prbot drains a burst that is sent all at once."""
    with bench.sides(jobs=3) as sides:
        bench.turns(sides, partial(bursts.mixed_burst, count=40), 0)
        drained = bursts.RATE / bursts.mixed_burst(sides[0], rate=10 * bursts.RATE).seconds
        yield Figure("Mixed commands that prbot drains in a second, one sample", "", drained)
        for factor, words in ((1 / 3, "a third of that rate"), (1, "that rate"), (3, "three times that rate")):
            samples, note = (1, ", one sample") if factor < 1 else (bench.few, "")
            results = bench.turns(sides, partial(bursts.mixed_burst, rate=drained * factor), samples, discard=0)
            yield from _burst_figures(f"200 of them at {words}, all answered{note}", results)


def on_one_core(bench):
    """Shows what it costs to hand Python's interpreter lock from core to core."""
    with bench.sides(peer=False, jobs=3) as sides:
        usage.confine_to_one_core(sides[0].pids)
        results = bench.turns(sides, bursts.mixed_burst, bench.few)
    yield from _burst_figures("The main table's burst, with prbot confined to one core", results)


def stalled(bench):
    with bench.sides() as sides:
        results = bench.turns(sides, bursts.among_stalled, bench.few)
    name = "Acknowledgement among 200 stalled connections"
    yield Figure.of(name, "ms", results, lambda one: one.acks[0].seconds)


def large_bodies(bench):
    """Only the first sample counts the memory that the allocator then keeps, so there is just one."""
    with bench.sides(peer=False) as (side,):
        name = "Memory for 32 wrongly signed bodies of 25 MB, PSS, one sample"
        yield Figure(name, "MB", bursts.large_bodies(side))


def long_burst(bench):
    with bench.sides() as sides:
        results = bench.turns(sides, partial(bursts.burst, count=2000), 1, discard=0)
        yield from _burst_figures("2,000 commands sent in 10 seconds, all answered, one sample", results)
        yield Figure("Memory after it, PSS", "MB", *(usage.megabytes(side.pids, "Pss") for side in sides))


def paced(bench):
    """A warm-up would spend the minute's writes."""
    with bench.sides(peer=False, warm=False, pace=PACE) as (side,):
        side.stage.rest()
        with bench.profiled(side):
            burst = bursts.paced_burst(side)
    labelled = sum(comment.thread.labels == ["Bug"] for comment in burst.comments)
    reacted = sum(len(comment.reactions) for comment in burst.comments)
    assert labelled + reacted <= PACE, f"{labelled + reacted} writes at a pace of {PACE} a minute"
    name = f"200 commands at {PACE} writes a minute, one sample: labels applied at once"
    yield Figure(name, "", labelled, cost=cost_of_each([burst]))
    yield Figure("Reactions given at once", "", reacted)
    yield Figure("Until the last of those writes", "s", burst.seconds)
    yield Figure("Acknowledgement in that burst, p99", "ms", burst.ack_p99)


def on_postgres(bench, replicas):
    if not postgres.programs():
        raise Skipped(postgres.MISSING)
    with (
        postgres.Postgres() as cluster,
        bench.sides(peer=False, replicas=replicas, database=cluster.database()) as sides,
    ):
        results = bench.turns(sides, bursts.burst, bench.few)
    yield from _burst_figures(f"200 commands on PostgreSQL, {replicas} replica{'s' * (replicas > 1)}", results)


def _burst_figures(name, results):
    yield Figure.of(name, "s", results, lambda one: one.seconds, cost=cost_of_each(results[0]))
    yield Figure.of("Acknowledgement in that burst, p99", "ms", results, lambda one: one.ack_p99)
