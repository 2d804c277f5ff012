"""The command line: runs the chosen cases, and prints their figures."""

import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import click

from tests.bench import chart, profiler, report
from tests.bench.bench import Bench, Skipped
from tests.bench.cases import BACKGROUND, CASES, GROUPS, UNTIMED
from tests.bench.sides import ROOT, peer_versions

SAMPLES, IDLE = 9, 130
_LIST = "\b\n" + "\n".join(f"{group}: {' '.join(cases)}" for group, cases in GROUPS.items())


@click.command(epilog=_LIST)
@click.argument("names", nargs=-1, type=click.Choice([*GROUPS, *CASES]), metavar="[GROUP|CASE]...")
@click.option(
    "-n", "--samples", type=click.IntRange(1), default=SAMPLES, show_default=True, help="Slow cases take 1/3."
)
@click.option("--no-peer", is_flag=True, help="Run prbot alone.")
@click.option("--idle", type=click.FloatRange(0), default=IDLE, show_default=True, help="The least idle seconds.")
@click.option("--profile", is_flag=True, help="Watch prbot with py-spy, which slows it, and say where its CPU goes.")
@click.option("--write", is_flag=True, help="Put the chosen groups' tables into the manual, as a full run does.")
def main(names, samples, no_peer, idle, profile, write):
    """Times prbot beside a Probot app. A full run, of every case, also rewrites docs/performance.md and its chart."""
    comparable = samples >= SAMPLES and idle >= IDLE and not (no_peer or profile)
    if write and not (comparable and set(names) <= set(GROUPS)):
        raise click.UsageError("--write needs whole groups, with the peer, all samples and no profile.")
    if sys.platform != "linux":
        raise click.ClickException("The benchmark reads /proc, so it needs Linux.")
    if not no_peer and not (shutil.which("node") and shutil.which("npm")):
        raise click.ClickException("The peer needs Node 20.18 or later, and npm. Install them, or pass --no-peer.")
    if profile and not profiler.program():
        raise click.ClickException("--profile needs py-spy: pip install py-spy")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped.
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    chosen = [case for group, cases in GROUPS.items() for case in cases if not names or {group, case} & set(names)]
    with tempfile.TemporaryDirectory(prefix="prbot-bench-") as folder:
        bench = Bench(Path(folder), samples, not no_peer, idle, profile)
        sections = {"conditions": report.conditions(bench, None if no_peer else peer_versions())}
        found, profiles, troubles = _run(bench, chosen)
    for group, cases in GROUPS.items():
        if rows := [(case, figure) for case in cases for figure in found.get(case, ())]:
            sections[group] = report.figures(rows)
    for title, text in (sections | profiles).items():
        click.echo(f"## {title}\n\n{text}\n")
    whole = [group for group, cases in GROUPS.items() if set(cases) <= set(chosen) - set(troubles)]
    if whole and (write or (comparable and not names)):
        report.rewrite(ROOT / "docs/performance.md", {name: sections[name] for name in ("conditions", *whole)})
        if "table" in whole:
            drawn = [figure for case in GROUPS["table"] for figure in found[case]]
            (ROOT / "docs/performance.svg").write_text(chart.draw(drawn))
        click.echo(f"Rewrote these tables of docs/performance.md: {', '.join(whole)}.", err=True)
    if troubles:
        lines = [f"{name}: {trouble}" for name, trouble in troubles.items()]
        raise click.ClickException("\n".join(["These cases did not finish, so their tables are unchanged.", *lines]))


def _run(bench, chosen):
    """Returns each case's figures, profile and trouble. One case's trouble stops no other."""
    found, profiles, troubles = {name: [] for name in chosen}, {}, {}

    def advance(name):
        began, outcome = time.time(), "done"
        try:
            found[name].extend(iter(lambda: next(running[name], None), None))
        except Exception as error:
            troubles[name] = str(error) or repr(error)
            outcome = f"skipped: {error}" if isinstance(error, Skipped) else f"FAILED\n{traceback.format_exc()}"
        click.echo(f"{name}: {time.time() - began:.0f} s, {outcome}", err=True)
        if bench.profiles:
            profiles[f"profile of {name}"] = profiler.summary(bench.profiles)
            bench.profiles.clear()

    early = [name for name in chosen if name in BACKGROUND]
    with ExitStack() as stack:
        running = {name: stack.enter_context(closing(CASES[name](bench))) for name in chosen}
        for name in [*early, *(name for name in chosen if name not in BACKGROUND | UNTIMED)]:
            advance(name)
        with ThreadPoolExecutor(len(UNTIMED)) as together:
            list(together.map(advance, UNTIMED.intersection(chosen)))
        for name in early:
            advance(name)
    return found, profiles, troubles


if __name__ == "__main__":
    main(prog_name="python -m tests.bench")
