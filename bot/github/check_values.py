"""Turns GitHub's lists of statuses, check runs, check suites and workflow runs into checks. No I/O happens here.

Each run of a workflow is one check suite, and each of its jobs is a check run. A workflow can run several times on
one commit, and GitHub goes on listing the jobs of the earlier runs.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from bot.ci.checks import CheckState, CommitCheck
from bot.github.values import moment

UNNAMED_WORKFLOW = "GitHub Actions"


@dataclass(frozen=True)
class ListedRun:
    """A check run."""

    check: CommitCheck
    app: int
    cancelled: bool
    ended: float


@dataclass(frozen=True)
class ListedSuite:
    """A check suite, or the workflow run that it belongs to."""

    id: int
    state: CheckState
    created: float
    of_actions: bool = True
    cancelled: bool = False
    name: str = UNNAMED_WORKFLOW
    url: str = ""
    trigger: tuple[int, str] | None = None  # The workflow's id and the event. Only a workflow run says these.


def statuses(data: Any) -> tuple[CommitCheck, ...]:
    return tuple(
        CommitCheck(
            one["context"], CheckState.of(one["state"]), one.get("target_url") or "", began=_time(one, "created_at")
        )
        for one in data["statuses"] or ()
    )


def check_runs(data: Any) -> tuple[ListedRun, ...]:
    return tuple(
        ListedRun(
            CommitCheck(
                one["name"],
                CheckState.of(one.get("conclusion")),
                one.get("details_url") or one.get("html_url") or "",
                began=_time(one, "started_at"),
                suite=(one.get("check_suite") or {}).get("id", 0),
            ),
            app=(one.get("app") or {}).get("id", 0),
            cancelled=one.get("conclusion") == "cancelled",
            ended=_time(one, "completed_at"),
        )
        for one in data["check_runs"]
    )


def check_suites(data: Any) -> tuple[ListedSuite, ...]:
    return tuple(
        replace(_suite(one["id"], one), of_actions=(one.get("app") or {}).get("slug") == "github-actions")
        for one in data["check_suites"]
    )


def workflow_runs(data: Any) -> tuple[ListedSuite, ...]:
    return tuple(
        replace(
            _suite(one["check_suite_id"], one),
            name=one.get("name") or UNNAMED_WORKFLOW,
            url=one.get("html_url") or "",
            trigger=(one["workflow_id"], one["event"]),
        )
        for one in data["workflow_runs"]
        if one.get("check_suite_id")
    )


def standing(
    runs: Sequence[ListedRun], suites: Sequence[ListedSuite], workflows: Sequence[ListedSuite]
) -> list[CommitCheck]:
    """The checks that no later run has replaced. Any list may be empty because the token cannot read it."""
    by_id = _suites_by_id(suites, workflows)
    runs_by_suite: defaultdict[int, list[ListedRun]] = defaultdict(list)
    for run in runs:
        runs_by_suite[run.check.suite].append(run)
    newest = {workflow.trigger: workflow.id for workflow in sorted(workflows, key=lambda workflow: workflow.id)}
    checks: list[CommitCheck] = []
    for suite_id in sorted({*by_id, *runs_by_suite}):
        suite, jobs = by_id.get(suite_id), runs_by_suite[suite_id]
        if suite and suite.trigger:
            is_replaced = newest[suite.trigger] != suite_id
        elif jobs:
            jobs = _not_repeated(jobs, runs, by_id)
            is_replaced = not jobs
        else:
            is_replaced = suite is not None and _cancelled_for_later_run(suite, suites)
        if not is_replaced:
            checks += _checks_of(suite, [run.check for run in jobs])
    return checks


def _suites_by_id(suites: Sequence[ListedSuite], workflows: Sequence[ListedSuite]) -> dict[int, ListedSuite]:
    """Each suite with what its workflow run says of it. The list of those can be stale, so its own state is kept."""
    named = {workflow.id: workflow for workflow in workflows}
    return named | {
        suite.id: replace(named[suite.id], state=suite.state) if suite.id in named else suite for suite in suites
    }


def _cancelled_for_later_run(suite: ListedSuite, suites: Sequence[ListedSuite]) -> bool:
    """A suite that was cancelled before any job began presumably gave way to a later run, if there is one."""
    return suite.cancelled and any(other.of_actions and other.id > suite.id for other in suites)


def _checks_of(suite: ListedSuite | None, jobs: list[CommitCheck]) -> list[CommitCheck]:
    """A suite's jobs, and its workflow too where they do not show how that stands.

    A workflow has no jobs while it waits for approval or if its file is broken, and none that is unfinished just
    before a job that needs the others begins.
    """
    if not suite or not suite.of_actions:  # Other Apps get a suite for every commit, which stays queued if unused.
        return jobs
    checks = [replace(job, workflow=suite.name, began=suite.created) for job in jobs]
    if not jobs or (not suite.state.finished and all(job.state.finished for job in jobs)):
        checks.append(
            CommitCheck(suite.name, suite.state, suite.url, suite.name, suite.created, suite.id, whole_workflow=True)
        )
    return checks


def _not_repeated(own: list[ListedRun], runs: Sequence[ListedRun], suites: dict[int, ListedSuite]) -> list[ListedRun]:
    """The jobs of a suite whose workflow is unknown, less those that a later suite has run again.

    Different workflows may use one job name, but those that one push sets off begin together. So a job gives way to
    a later one of its name only if it was cancelled, or had ended before the later suite began.
    """

    def repeated(run: ListedRun) -> bool:
        job = run.check
        later = [new.check for new in runs if new.app == run.app and new.check.name == job.name]
        began = [
            suites[new.suite].created if new.suite in suites else new.began for new in later if new.suite > job.suite
        ]
        return any(run.cancelled or 0 < run.ended <= at for at in began)

    left = [run for run in own if not repeated(run)]
    # A cancelled job may have a name that no later run repeats, such as `test (${{ matrix.os }})`.
    return left if len(left) == len(own) else [run for run in left if not run.cancelled]


def _suite(number: int, data: Any) -> ListedSuite:
    result = data.get("conclusion") if data.get("status") == "completed" else None
    return ListedSuite(number, CheckState.of(result), _time(data, "created_at"), cancelled=result == "cancelled")


def _time(data: Any, field: str) -> float:
    return moment(data[field]) if data.get(field) else 0
