"""`POST build` and `POST buildWithParameters`, on a job or on a project."""

import json
import re
from urllib.parse import parse_qs

from ..server import Request, Response
from . import causes
from .auth import User
from .jobs import Job, Trigger, Values
from .pages import Refusal, redirect, require_post
from .projects import Project, Scan

_UNITS = {"": 0.001, "ms": 0.001, "sec": 1, "secs": 1, "seconds": 1}


def arguments(request: Request) -> dict[str, list[str]]:
    """Those of the query, and of a form in the body."""
    found = dict(request.query)
    if request.headers.get_content_type() == "application/x-www-form-urlencoded":
        for name, values in parse_qs(request.body.decode(errors="replace"), keep_blank_values=True).items():
            found[name] = found.get(name, []) + values
    return found


def scan(project: Project, request: Request, user: User) -> Response:
    require_post(request)
    project.require(user, "Build")
    if project.disabled:
        raise Refusal(500, f"java.io.IOException: {project.full_name} cannot be recomputed")
    project.scan(_delay(arguments(request)) or 0)
    project.scans.append(Scan(user.name, project.clock.now))
    return redirect(302, project.jenkins.location(request, project.path))


def trigger(job: Job, request: Request, user: User, *, with_parameters: bool) -> Response:
    require_post(request)
    job.require(user, "Build")
    if not job.buildable:
        raise Refusal(409, f"{job.full_name} is not buildable")
    jenkins, given = job.jenkins, arguments(request)
    if with_parameters and not job.parameters:
        raise Refusal(400 if jenkins.version.unparameterized_is_400 else 500, f"{job.full_name} is not parameterized")
    values = _values(job, given if with_parameters or not job.parameters else _submitted_form(given))
    delay = _delay(given)
    if job.veto:
        return redirect(302, jenkins.location(request, job.path))
    item, coalesced = jenkins.queue.schedule(job, causes.by_user(user.name), values, delay)
    job.triggers.append(Trigger(user.name, job.clock.now, values, item.id, coalesced))
    status = 303 if coalesced and with_parameters and jenkins.version.coalesced_is_303 else 201
    return redirect(status, jenkins.location(request, f"queue/item/{item.id}/"))


def _submitted_form(given: dict[str, list[str]]) -> dict[str, list[str]]:
    """On a job with parameters, `build` takes only what the web form sends."""
    if "json" not in given:
        raise Refusal(400, "This page expects a form submission" if given else "Nothing is submitted")
    try:
        fields = json.loads(given["json"][0]).get("parameter", [])
        return {field["name"]: [str(field["value"])] for field in (fields if isinstance(fields, list) else [fields])}
    except (ValueError, AttributeError, KeyError, TypeError):
        raise Refusal(500, "javax.servlet.ServletException: Failed to parse JSON") from None


def _values(job: Job, given: dict[str, list[str]]) -> Values:
    values = job.defaults()
    for name in values.keys() & given.keys():
        spec, (value, *repeats) = job.parameters[name], given[name]
        if repeats or not (isinstance(spec, str | bool) or value in spec):
            raise Refusal(500, f"java.lang.IllegalArgumentException: Illegal value for parameter {name}")
        values[name] = value.lower() == "true" if isinstance(spec, bool) else value
    return values


def _delay(given: dict[str, list[str]]) -> float | None:
    if "delay" not in given:
        return None
    match = re.fullmatch(r"(\d+)([a-z]*)", given["delay"][0].strip().lower())
    if not match or match[2] not in _UNITS:
        raise Refusal(500, "java.lang.NumberFormatException: delay")
    return int(match[1]) * _UNITS[match[2]]
