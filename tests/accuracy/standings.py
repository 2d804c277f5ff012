"""Checks the report's own check: what it makes of each verdict, beside whether that verdict was really right."""

from collections import Counter
from contextlib import closing

from bot.features.report import past_builds
from bot.replies.why_words import VERDICTS
from bot.store import Store
from bot.triage.audit import Claim, Standing, check
from bot.triage.hindsight import Hindsight
from tests.accuracy.replay import dotted, run
from tests.accuracy.scores import EXCUSES, NEW
from tests.world import REPO


def standings(answers, world):
    """Counts by (whether the verdict was right, its standing), as if each had been posted. Call it after the replay.

    A verdict is right if it says correctly whether the failure is the change's own.
    """
    run(world, "report", REPO)  # It reads the builds that no question needed.
    with closing((store := Store(world.secrets["database_url"])).database):
        past = Hindsight(past_builds(store, world.repo))
    verdicts, counts = {words: verdict for verdict, words in VERDICTS.items()}, Counter()
    builds = {(one.pull, one.number): one for one in past.builds}
    for one in (one for one in answers if one.verdict in (NEW, *EXCUSES)):
        build = builds[one.build.pull.number, one.number]
        failure = next(it for it in build.failures if dotted(it.test) == one.failure.test)
        ended = (it.started for it in past.builds if it.pull is None and it.started + it.seconds <= one.asked)
        claim = Claim(verdicts[one.verdict], one.tentative, failure, build, one.number, max(ended, default=0))
        counts[(one.verdict == NEW) == one.failure.cause.is_true_fault, check(claim, past)] += 1
    return counts


def standings_table(counts):
    rows = [("The verdict was", *(one.name.lower().replace("_", " ") for one in Standing)), ["---"] * 4]
    rows += [(name, *(f"{counts[name == 'Right', one]:,}" for one in Standing)) for name in ("Right", "Wrong")]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
