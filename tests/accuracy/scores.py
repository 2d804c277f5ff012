"""Counts how often `why` was right."""

from collections import Counter
from dataclasses import dataclass

from tests.accuracy.causes import Cause
from tests.accuracy.replay import NO_ANSWER

NEW, FLAKY, BROKEN, MACHINE = "new in this PR", "flaky", "broken on base", "infrastructure"
EXCUSES = (FLAKY, BROKEN, MACHINE)


@dataclass(frozen=True)
class Share:
    count: int
    total: int

    @property
    def ratio(self):
        return self.count / self.total

    def __str__(self):
        return f"{self.count:,} of {self.total:,}" + (f" ({self.ratio:.1%})" if self.total else "")


@dataclass(frozen=True)
class Scores:
    twins_excused: Share
    other_faults_excused: Share
    flakes_blamed: Share  # And not as `tentative`.
    flakes_recognised: Share
    faults_recognised: Share


def score(answers):
    flakes = [one for one in answers if one.failure.cause is Cause.FLAKE]
    faults = [one for one in answers if one.failure.cause.is_true_fault]
    return Scores(
        _share([one for one in faults if one.failure.cause is Cause.TWIN], lambda one: one.verdict in EXCUSES),
        _share([one for one in faults if one.failure.cause is not Cause.TWIN], lambda one: one.verdict in EXCUSES),
        _share(flakes, lambda one: one.verdict == NEW and not one.tentative),
        _share(flakes, lambda one: one.verdict == FLAKY),
        _share(faults, lambda one: one.verdict == NEW),
    )


def goals(scores):
    """Each goal's words, its figure, and whether it is met."""
    return [
        (
            "True faults excused, but for twins: none",
            scores.other_faults_excused,
            not scores.other_faults_excused.count,
        ),
        ("Flakes blamed firmly: under 1%", scores.flakes_blamed, scores.flakes_blamed.ratio < 0.01),
        ("Flakes called flaky: 85%", scores.flakes_recognised, scores.flakes_recognised.ratio >= 0.85),
        ("True faults called new: 75%", scores.faults_recognised, scores.faults_recognised.ratio >= 0.75),
    ]


def verdicts_by_cause(answers):
    """A Markdown table with a row for each cause, and a column for each verdict."""
    columns = (NEW, f"{NEW}, tentative", "unknown", *EXCUSES, NO_ANSWER)
    counts = Counter(
        (_row(one.failure), columns[1] if one.verdict == NEW and one.tentative else one.verdict) for one in answers
    )
    rows = [("Cause", *columns), ["---"] * (len(columns) + 1)]
    rows += [(row, *(f"{counts[row, column]:,}" for column in columns)) for row in sorted({row for row, _ in counts})]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _row(failure):
    if failure.cause is not Cause.FLAKE:
        return failure.cause.value
    return f"flake, {'under 0.5%' if failure.rate < 0.005 else '0.5% to 2%' if failure.rate < 0.02 else 'over 2%'}"


def _share(answers, counts):
    return Share(sum(map(counts, answers)), len(answers))
