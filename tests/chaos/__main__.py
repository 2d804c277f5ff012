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
@click.option("--pulls", default=Plan.pulls, show_default=True, help="Each gets ten commands.")
@click.option("--kills", default=Plan.kills, show_default=True)
@click.option("--patience", default=Plan.patience, show_default=True, help="Seconds until an effect counts as lost.")
@click.option("--only", type=click.Choice(["sqlite", "postgresql"]))
def main(only, **options):
    """Checks that no command is lost, doubled or out of order, on SQLite and on two PostgreSQL replicas."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped.
    plan, passed = Plan(**options), True
    if only != "postgresql":
        passed &= _report("SQLite", None, 1, plan)
    if only != "sqlite":
        with Postgres() as cluster:
            passed &= _report("PostgreSQL, two replicas", cluster.database(), 2, plan)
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
        print("  PASSED: none lost, none doubled, none out of order", flush=True)
        shutil.rmtree(folder)
    return not faults


main()
