"""Inputs of the usual size, and of ten times that."""

import time
from functools import partial

from tests.bench import commands
from tests.bench.cases import everyday
from tests.bench.figures import wait


def labels(bench):
    """The main table has 100."""
    with bench.sides(labels=1000) as sides:
        last = partial(commands.label, name=sides[0].stage.repo.labels[-1])
        yield wait("Label applied, 1,000 labels", bench.turns(sides, last, bench.few))
        yield wait("Label applied, one of 1,000 just created", bench.turns(sides, _new_label, bench.few))
        later = partial(_new_label, pause=2)
        yield wait("Label applied, one of 1,000 created 2 seconds before", bench.turns(sides, later, bench.few))


def _new_label(side, pause=0):
    side.stage.repo.add_label(name := f"for {side.stage.someone()}")
    time.sleep(pause)
    return commands.label(side, name=name)


def jobs(bench):
    with bench.sides(jobs=100) as sides:
        yield wait("100 jobs stopped and queued", bench.turns(sides, commands.run_ci, bench.few))
    yield from everyday.replies(bench, jobs=100)


def thread(bench):
    with bench.sides(peer=False) as sides:
        for count in (200, 2000):
            pr = _long_pull(sides[0], count)
            label = partial(_another_label, pr=pr)
            yield wait(f"Label applied, thread of {count:,} comments", bench.turns(sides, label, bench.few))
            status = partial(commands.status, pr=pr)
            yield wait(f"`status`, thread of {count:,} comments", bench.turns(sides, status, bench.few))


def _long_pull(side, comments):
    began = time.time() - 600 * comments
    pr = side.stage.open_pr(side.stage.committer(), at=began)  # A committer, since one author asks every time.
    for n in range(comments):
        pr.comment(f"reviewer-{n % 20}", "Could this loop stop earlier? " * 10, at=began + 600 * n, deliver=False)
    return pr


def _another_label(side, pr):
    name = next(name for name in reversed(side.stage.repo.labels) if name not in pr.labels)
    return commands.label(side, thread=pr, name=name)
