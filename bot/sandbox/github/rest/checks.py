"""What CI reports about a commit: statuses, check runs, check suites and workflow runs."""

import re

from bot.sandbox.github import action_shapes, commits, shapes
from bot.sandbox.github.actions import WorkflowRun
from bot.sandbox.github.errors import ApiError, invalid, not_found
from bot.sandbox.github.rest.call import Call
from bot.sandbox.github.rest.gateway import route
from bot.sandbox.github.rest.paging import page
from bot.sandbox.server import Response


@route("GET R/commits/{ref}/status")
def combined_status(call: Call) -> object:
    call.need("statuses")
    repo, sha = call.repo, _sha(call)
    statuses = list(repo.statuses.get(sha, {}).values())
    states = {status.state for status in statuses}
    state = "failure" if states & {"error", "failure"} else "success" if states == {"success"} else "pending"
    url = f"{call.site.of(repo)}/commits/{sha}"
    return page(
        call,
        statuses,
        lambda site, it: commits.status_shape(site, repo, it),
        "statuses",
        state=state,
        sha=sha,
        repository=shapes.repo(call.site, repo),
        commit_url=url,
        url=f"{url}/status",
    )


@route("POST R/statuses/{sha}")
def create_status(call: Call) -> object:
    call.need("statuses")
    if not call.has_role("write"):
        raise not_found()
    repo, sha, state, data = call.repo, call.params["sha"], call.text("state"), call.json()
    context, description, url = data.get("context") or "default", data.get("description"), data.get("target_url")
    if sha not in repo.pulls_at and sha not in repo.branches.values() and sha not in repo.statuses:
        raise ApiError(422, f"No commit found for SHA: {sha}")
    latest = repo.statuses.get(sha, {}).get(context.lower())
    full = latest and latest.count >= 1000
    for field, wrong, message in (
        ("state", state not in commits.STATES, "state is not included in the list"),
        ("description", len(description or "") > 140, "description is too long (maximum is 140 characters)"),
        ("description", max(description or " ") > "\uffff", "description doesn't accept 4-byte Unicode"),
        ("target_url", url and not re.match("https?://", url), "target_url must use http(s) scheme"),
        ("context", full, "This SHA and context has reached the maximum number of statuses."),
    ):
        if wrong:
            raise invalid("Status", field, "custom", message)
    repo.set_status(sha, context, state, url, description, by=call.user.login)
    shape = commits.status_shape(call.site, repo, repo.statuses[sha][context.lower()])
    return Response.json(shape | {"creator": shapes.user(call.site, call.user)}, 201)


@route("GET R/commits/{ref}/check-runs")
def check_runs(call: Call) -> object:
    """The latest of each name within each check suite, newest first."""
    jobs = [(run, job) for run in _suites(call) for job in run.check_runs.values()]
    jobs.sort(key=lambda pair: -pair[1].id)
    return page(call, jobs, lambda site, it: action_shapes.check_run(site, *it), "check_runs")


@route("GET R/commits/{ref}/check-suites")
def check_suites(call: Call) -> object:
    more = {"repository": shapes.repo(call.site, call.repo)}
    return page(call, _suites(call), lambda site, it: action_shapes.check_suite(site, it) | more, "check_suites")


@route("GET R/actions/runs")
def workflow_runs(call: Call) -> object:
    """Newest first. A filtered list comes from a search index, which may lack runs."""
    call.need("actions")
    sha = call.request.arg("head_sha")
    runs = [run for runs in call.repo.workflow_runs.values() for run in runs if sha in ("", run.sha)]
    shown = [] if sha and call.gh.quirks.run_search_is_empty else sorted(runs, key=lambda run: -run.id)
    return page(call, shown, action_shapes.workflow_run, "workflow_runs")


def _suites(call: Call) -> list[WorkflowRun]:
    """No fine-grained token may use the Checks API."""
    if call.token and call.token.permissions is not None and not call.is_installation:
        raise call.inaccessible("checks=read")
    call.need("checks")
    return call.repo.workflow_runs.get(_sha(call), [])


def _sha(call: Call) -> str:
    return call.repo.branches.get(call.params["ref"], call.params["ref"])
