"""`POST build` and `POST buildWithParameters`, on a job or on a project."""

import re

from ..server import Request, Response
from . import causes
from .auth import User
from .jobs import Job, Trigger
from .organizations import OrganizationFolder
from .pages import Refusal, redirect, require_post, uncaught
from .parameters import Values, definitions
from .projects import Project, Scan
from .versions import Version


def scan(project: Project | OrganizationFolder, request: Request, user: User) -> Response:
    require_post(request)
    project.require(user, "Build")
    if not project.buildable:
        raise Refusal(500, f"{project.full_name} cannot be recomputed")
    project.scan(_delay(request, project.jenkins.version) or 0)
    project.scans.append(Scan(user.name, project.clock.now))
    return redirect(302, project.jenkins.location(request, project.path))


def trigger(job: Job, request: Request, user: User, *, with_parameters: bool) -> Response:
    jenkins = job.jenkins
    delay = _delay(request, jenkins.version)
    if with_parameters or job.buildable:  # `build` says that a job is disabled before it asks who is calling.
        require_post(request)
        job.require(user, "Build")
    if not job.buildable:
        raise Refusal(409, f"{job.full_name} is not buildable")
    if with_parameters and not job.parameters:
        if jenkins.version.unparameterized_is_400:
            raise Refusal(400, f"{job.full_name} is not parameterized")
        raise uncaught(jenkins.version, "IllegalStateException: This build is not parameterized!")
    if job.parameters and not with_parameters:  # There, `build` takes only what the web form sends.
        raise Refusal(400, "This page expects a form submission" if request.arguments else "Nothing is submitted")
    values = _values(job, request.arguments)
    if job.vetoed:
        return redirect(302, jenkins.location(request, job.path))
    item, coalesced = jenkins.queue.schedule(job, causes.by_user(user.name), values, delay)
    job.triggers.append(Trigger(user.name, job.clock.now, values, item.id, coalesced))
    status = 303 if coalesced and with_parameters and jenkins.version.coalesced_is_303 else 201
    return redirect(status, jenkins.location(request, f"queue/item/{item.id}/"))


def _values(job: Job, given: dict[str, list[str]]) -> Values:
    values, defined = job.defaults(), definitions(job.parameters)
    for name in values.keys() & given.keys():
        try:
            [text] = given[name]  # A repeated parameter is an error too.
            values[name] = defined[name].accept(text)
        except ValueError:
            problem = f"IllegalArgumentException: Illegal value for parameter {name}"
            raise uncaught(job.jenkins.version, problem) from None
    return values


def _delay(request: Request, version: Version) -> int | None:
    """In whole seconds. A bare number is milliseconds."""
    if "delay" not in request.arguments:
        return None
    if not (match := re.fullmatch(r"\s*(\d+)\s*(secs?)?\s*", request.arg("delay"))):
        raise uncaught(version, "IllegalArgumentException: Invalid time duration value")
    return int(match[1]) if match[2] else int(match[1]) // 1000
