"""What status labels cost in requests. Catch-up's own lists are not counted."""

import re
import time

from tests.bench.figures import Figure

_CATCH_UP = re.compile(r"/(mxnet|mxnet/labels|pulls|issues|comments|graphql)$")


def actions(bench):
    """One push sets off four workflows of five jobs each, which end over ten seconds."""
    with bench.sides(peer=False, warm=False, jobs=0, ci=False, repo={"status_labels": True}) as (side,):
        stage = side.stage
        pr = stage.repo.open_pr(stage.someone())
        stage.wait_for(lambda: pr.labels == ["pr-awaiting-review"])
        stage.rest(1)
        began = time.time()
        pr.push()
        stage.rest(1)
        runs = [stage.repo.workflow_run(pr.sha, f"CI {n}", [f"job {n}.{m}" for m in range(5)]) for n in range(4)]
        for run in runs:
            run.start()
        stage.wait_for(lambda: pr.labels == ["pr-awaiting-testing"])
        for run in runs:
            for job in run.jobs:
                time.sleep(0.5)
                run.report(job, "success")
        stage.wait_for(lambda: pr.labels == ["pr-awaiting-review"])
        stage.rest(7)  # Past the first recheck.
        spent = [one for one in _requests(stage, began) if one.response.status != 304]
    yield Figure("Quota for one push with 20 Actions jobs and status labels", "", len(spent))


def budget_spent(bench):
    """The minute's one write is spent. Thirty pull requests are then pushed to, and report a check each second."""
    options = {"jobs": 0, "ci": False, "repo": {"status_labels": True}}
    with bench.sides(peer=False, warm=False, pace=1, **options) as (side,):
        stage = side.stage
        first = stage.repo.open_pr(stage.someone())
        stage.wait_for(lambda: first.labels)
        stage.rest(7)
        began = time.time()
        pulls = [stage.repo.open_pr(stage.someone(), deliver=False) for _ in range(30)]
        for pr in pulls:
            pr.push()
        for state in ("pending", "failure", "pending", "success"):
            for pr in pulls:
                stage.repo.set_status(pr.sha, "lint", state)
            time.sleep(1)
        stage.rest(3)
        assert not any(pr.labels for pr in pulls), "the budget was not spent"
        made = _requests(stage, began)
    yield Figure("Requests while 30 status labels wait for the write budget", "", len(made))


def _requests(stage, since):
    return [one for one in stage.requests(stage.github, since) if not _CATCH_UP.search(one.path)]
