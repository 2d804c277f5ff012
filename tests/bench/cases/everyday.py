"""The other things that people wait for."""

from tests.bench import commands
from tests.bench.figures import wait


def committer(bench):
    """Someone other than the author, whose access GitHub must confirm."""
    with bench.sides() as sides:
        regular = {side: side.stage.committer() for side in sides}
        for name, sample in {
            "A committer's label, access not yet known": lambda side: commands.label(side, by=side.stage.committer()),
            "A committer's label, access just confirmed": lambda side: commands.label(side, by=regular[side]),
            "A committer's `run ci` of 11 jobs, access not yet known": lambda side: commands.run_ci(
                side, by=side.stage.committer()
            ),
        }.items():
            yield wait(name, bench.turns(sides, sample, bench.few))


def replies(bench, jobs):
    with bench.sides(peer=False, jobs=jobs) as sides:
        yield wait(f"`status`, {jobs} jobs", bench.turns(sides, commands.status, bench.few))
        yield wait(f"`cancel ci`, {jobs} jobs stopped", bench.turns(sides, commands.cancel_ci, bench.few))
    with bench.sides(peer=False, jobs=jobs, repo={"welcome": "always"}) as sides:
        yield wait(f"The welcome, {jobs} jobs", bench.turns(sides, commands.welcome, bench.few))
