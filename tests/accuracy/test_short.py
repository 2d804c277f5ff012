"""A few days of a very flaky project, and the generator's own promises. `make accuracy` runs whole months."""

from collections import defaultdict

from bot.triage.audit import Standing
from tests.accuracy.causes import Cause
from tests.accuracy.month import Plan, generate
from tests.accuracy.replay import NO_ANSWER, replay, staged
from tests.accuracy.scores import BROKEN, MACHINE, score
from tests.accuracy.standings import standings


def test_a_few_days_get_no_wrong_excuse_and_no_firm_blame_for_a_flake(tmp_path):
    plan = Plan(days=2, days_before=8, pulls_a_day=5, flaky_tests=40, spells_a_month=15, machine_faults=0.08, asked=1)
    with staged(tmp_path) as world:
        answers = list(replay(generate(1, plan), world))
        checked = standings(answers, world)
    assert checked[True, Standing.CONFIRMED] > checked[True, Standing.CONTRADICTED] == 0
    scores = score(answers)
    assert scores.other_faults_excused.count == scores.flakes_blamed.count == 0
    assert scores.flakes_recognised.count > 0
    assert scores.faults_recognised.ratio > 0.5
    assert {one.failure.cause for one in answers if one.verdict == MACHINE} == {Cause.MACHINE}
    assert Cause.BASE in {one.failure.cause for one in answers if one.verdict == BROKEN}
    assert NO_ANSWER not in {one.verdict for one in answers}


def test_a_seed_always_gives_the_same_month():
    def builds(seed):
        return [(one.at, one.build.commit, one.build.failures) for one in generate(seed, Plan(days=5)).events]

    assert builds(1) == builds(1) != builds(2)


def test_a_commit_with_a_true_fault_never_passes_and_is_never_merged():
    by_commit = defaultdict(list)
    for event in generate(1, Plan()).events:
        by_commit[event.build.commit].append(event)
    faulty = [
        events
        for events in by_commit.values()
        if any(failure.cause.is_true_fault for event in events for failure in event.build.failures)
    ]
    assert len(faulty) > 50
    assert all(event.build.failures and event.kind != "merge" for events in faulty for event in events)
