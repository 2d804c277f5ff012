"""`make chaos`."""

import shutil
import signal
import tempfile
from collections import Counter
from pathlib import Path

import click

from tests.chaos.run import Plan, run
from tests.postgres import Postgres


@click.command()
@click.option("--seed", default=Plan.seed, show_default=True)
@click.option(
    "--pulls", default=Plan.pulls, show_default=True, help="Each gets ten commands, or four pushes and reruns."
)
@click.option("--kills", default=Plan.kills, show_default=True)
@click.option("--patience", default=Plan.patience, show_default=True, help="Seconds until an effect counts as lost.")
@click.option("--only", type=click.Choice(["sqlite", "postgresql"]))
@click.option("--jobs", type=click.Choice(["multibranch", "plain"]), help="One kind of job, and not each in turn.")
def main(only, jobs, **options):
    """Checks that no command is lost, doubled or out of order, on SQLite and on two PostgreSQL replicas."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped.
    plans = {"multibranch": Plan(**options), "plain": Plan(plain=True, commands=4, **options)}
    passed = True
    for kind in [jobs] if jobs else plans:
        if only != "postgresql":
            passed &= _report(f"SQLite, {kind} jobs", None, 1, plans[kind])
        if only != "sqlite":
            with Postgres() as cluster:
                passed &= _report(f"PostgreSQL, two replicas, {kind} jobs", cluster.database(), 2, plans[kind])
    raise SystemExit(not passed)


def _report(name, database, replicas, plan):
    folder = Path(tempfile.mkdtemp(prefix="prbot-chaos-"))
    print(f"{name}, seed {plan.seed}, {plan.pulls} pull requests:", flush=True)
    counts, faults = run(folder, database, replicas, plan)
    print("  " + ", ".join(f"{count:,} {what}" for what, count in counts.items()))
    if faults:
        kinds = Counter(fault.partition(":")[0] for fault in faults)
        print("  FAILED: " + ", ".join(f"{count} {kind}" for kind, count in kinds.items()), *faults[:10], sep="\n    ")
        print(f"  The logs and the threads are in {folder}", flush=True)
    else:
        promises = "no unapproved build, no false status" if plan.plain else "none out of order"
        print(f"  PASSED: none lost, none doubled, {promises}", flush=True)
        shutil.rmtree(folder)
    return not faults


main()
