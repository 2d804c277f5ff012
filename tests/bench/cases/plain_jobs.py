"""Plain jobs: how soon a push reaches Jenkins, and what following and statuses cost."""

import time
from contextlib import contextmanager
from itertools import pairwise

from tests.bench import commands
from tests.bench.figures import Figure, wait
from tests.plain.staging import FIXED, PARAMETERS, builds, state
from tests.world import BOT, REPO

LONG_ROUND_TRIP = 0.6  # To both services, so that the time shows how many requests wait for each other.
FOLLOWED_JOBS, FOLLOWED_FOR = 3, 30


@contextmanager
def _with_jobs(bench, count):
    with bench.sides(peer=False, start=False, jobs=0) as (side,):
        stage = side.stage
        stage.members = stage.github.add_team("apache/members", members=[BOT])
        stage.plain = {
            f"job-{n}": stage.jenkins.add_job(f"shared/job-{n}", parameters=PARAMETERS, checkouts=FIXED)
            for n in range(count)
        }
        jobs = {name: job.full_name for name, job in stage.plain.items()}
        stage.config["repos"][REPO]["ci"] = {"jobs": jobs, "trusted": ["apache/members"], "remember_days": 0}
        stage.write_config()
        side.start()
        stage.rest()
        yield side


def push(bench):
    for count in (1, 30):
        jobs = f"{count} job{'s' * (count > 1)}"
        with _with_jobs(bench, count) as side:
            samples = bench.turns([side], lambda side: _push(side, _member(side.stage)), bench.few)
            yield wait(f"A member's push, {jobs}", samples)
            side.stage.github.latency = side.stage.jenkins.latency = LONG_ROUND_TRIP
            for who, login in (("member", _member(side.stage)), ("committer", side.stage.committer())):
                trips = _push(side, login).seconds / LONG_ROUND_TRIP
                yield Figure(f"Round trips for a {who}'s push, {jobs}, one sample", "trips", trips)


def _member(stage):
    stage.members.add(login := stage.someone(), deliver=False)
    return login


def _push(side, login):
    """By someone whom the bot has yet to look up. It lasts until the last job is queued."""
    stage = side.stage
    pr = stage.repo.open_pr(login, deliver=False)
    before = {job: len(job.triggers) for job in stage.plain.values()}
    sample = commands.observe(side, pr.push(deliver=False), lambda: _all_show(stage, pr, "pending"))
    side.expect("builds", lambda: {len(builds(stage, pr, name)) for name in stage.plain}, {1})
    _finish(stage, pr)
    return sample.until(*(job.triggers[count].at for job, count in before.items()))


def _all_show(stage, pr, wanted):
    return all(state(stage, pr.sha, f"ci/{name}") == wanted for name in stage.plain)


def _finish(stage, pr):
    for name in stage.plain:
        builds(stage, pr, name)[-1].finish("SUCCESS")
    stage.wait_for(lambda: _all_show(stage, pr, "success"))
    stage.rest(stage.github.latency + 0.03)


def following(bench, pulls):
    """A look is told from the next by the pause between them, which is at least three seconds."""
    with _with_jobs(bench, FOLLOWED_JOBS) as side:
        stage, login = side.stage, side.stage.committer()
        opened = [stage.repo.open_pr(login) for _ in range(pulls)]
        stage.wait_for(lambda: all(_all_show(stage, pr, "pending") for pr in opened))
        time.sleep(25)  # The looks slow down to their steady pace.
        began = time.time()
        time.sleep(FOLLOWED_FOR)
        made = stage.requests(stage.jenkins, began)
    of_jobs = [began - 1, *(one.at for one in made if "/job/" in one.path)]
    looks = sum(later - earlier > 1 for earlier, later in pairwise(of_jobs))
    assert looks, "the builds were not followed"
    who, count = f"{pulls} pull request{'s' * (pulls > 1)}", len(of_jobs) - 1
    yield Figure(f"Requests a job for each look, {who}", "each", count / looks / FOLLOWED_JOBS)
    yield Figure(f"Requests for Jenkins' queue and executors in those {looks} looks", "", len(made) - count)


def statuses(bench):
    """Each build waits in the queue, runs and passes, and the bot has time to see each of those."""
    with _with_jobs(bench, 3) as side:
        stage = side.stage
        for job in stage.plain.values():
            job.hold()
        trusted, strangers = stage.repo.open_pr(_member(stage)), stage.repo.open_pr(stage.someone())
        stage.wait_for(lambda: _all_show(stage, strangers, "pending"))
        time.sleep(1.1)
        strangers.comment("carla", f"@{BOT} ok to test")
        stage.wait_for(lambda: all(len(job.queued) == 2 for job in stage.plain.values()))
        time.sleep(5)
        for job in stage.plain.values():
            job.release()
        time.sleep(12)
        for who, pr in (("member's push", trusted), ("stranger's push and its approval", strangers)):
            _finish(stage, pr)
            writes = max(status.count for status in stage.repo.statuses[pr.sha].values())
            yield Figure(f"Status writes a job for a {who}", "", writes)
