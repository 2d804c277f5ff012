"""`make accuracy`."""

import tempfile
import time
from collections import Counter
from pathlib import Path

import click

from tests.accuracy.month import Plan, generate
from tests.accuracy.replay import replay, staged
from tests.accuracy.scores import goals, score, verdicts_by_cause
from tests.accuracy.standings import standings, standings_table


@click.command()
@click.option("--seed", default=101, show_default=True, help="The first month's. The others count up from it.")
@click.option("--months", default=20, show_default=True)
@click.option("--days-before", default=Plan.days_before, show_default=True, help="The history before each month.")
@click.option("--pulls-a-day", default=Plan.pulls_a_day, type=float, show_default=True)
@click.option("--asked", default=Plan.asked, show_default=True, help="The share of failed builds that are judged.")
def main(seed, months, **options):
    """Asks `prbot why` about the failures of some generated months. It fails if a goal is missed."""
    answers, checked = [], Counter()
    for month in (generate(seed + n, Plan(**options)) for n in range(months)):
        with tempfile.TemporaryDirectory(prefix="prbot-accuracy-") as folder, staged(Path(folder)) as world:
            answers += (found := list(replay(month, world)))
            checked += standings(found, world)
        builds = sum(event.kind == "end" and event.at >= month.begins for event in month.events)
        flakes = score(found).flakes_recognised
        print(f"Seed {month.seed}: {builds} builds, {len(found)} failures, flakes called flaky: {flakes}", flush=True)
    scores = score(answers)
    print(f"\n{verdicts_by_cause(answers)}\n\n{standings_table(checked)}\n\nTwins excused: {scores.twins_excused}")
    for goal, share, met in goals(scores):
        print(f"{'MET   ' if met else 'MISSED'} {goal}: {share}")
    print(f"CPU time: {time.process_time():.0f} s")
    raise SystemExit(not all(met for _, _, met in goals(scores)))


main()
