"""Opens a failure's issue exactly once, through lost answers, crashes and several pull requests that ask together.

GitHub has no idempotency key. So a task first stores its claim to the failure, and the issue carries a marker. Whoever
finds a claim without an issue looks for that marker, and takes the claim over only once no request can be under way.
"""

from collections.abc import Callable
from dataclasses import replace

from bot.context.request import Request
from bot.model import MINUTE, Later, Refused, Unavailable
from bot.state.tasks import MARKER
from bot.state.tracking import TRACKED, Filing, Tracked
from bot.triage.identity import FailureIdentity
from bot.worker.task import TIME_LIMIT

OWN_REQUEST_ENDS = 15  # Seconds after a claim by which its request has ended. GitHub aborts one after ten.


def file_issue(
    request: Request, identity: FailureIdentity, found: Tracked | None, write: Callable[[str], tuple[str, str]]
) -> Tracked:
    """Gives the failure an issue, or raises `Later`.

    `found` is what was stored for it: nothing, a claim, or an issue that no longer exists.
    `write` is given the marker, and returns the issue's title and description.
    """
    github, repo, task = request.services.github, request.thread.repo, request.task
    marker = f"{MARKER}failure:{identity.key} -->"
    if found and found.filing and not found.issue:
        if number := github.issues.find(repo, marker, github.from_local(found.filing.at) - 5 * MINUTE):
            return _settle(request, found, number)
        lasts = OWN_REQUEST_ENDS + (0 if found.filing.task == task.row.id else TIME_LIMIT)
        if 0 <= (age := task.now - found.filing.at) < lasts:
            raise Later(min(1 + age / 2, lasts - age))
    title, body = write(marker)
    claim = Tracked(identity, filing=Filing(task.row.id, task.now, asked_on(request)))
    if not _swap(request, identity, found, claim):
        raise Later(0.2)
    try:
        return _settle(request, claim, github.issues.create(repo, title, body))
    except (Refused, Later, Unavailable) as error:
        if not (isinstance(error, Unavailable) and error.maybe_done):
            _swap(request, identity, claim, None)
        raise


def asked_on(request: Request) -> str:
    """Names the pull request and its head commit, for the cap on issues that `track` opens there."""
    return f"{request.thread.number}:{request.pull().head}"


def _settle(request: Request, claim: Tracked, number: int) -> Tracked:
    """Completes a claim with its issue's number."""
    _swap(request, claim.identity, claim, settled := replace(claim, issue=number))
    return settled


def _swap(request: Request, identity: FailureIdentity, old: Tracked | None, new: Tracked | None) -> bool:
    """Stores `new` at once, unless another task has changed the failure's entry since it was `old`."""
    swapped = False

    def change(stored: dict[str, Tracked] | None) -> dict[str, Tracked]:
        nonlocal swapped
        stored = stored or {}
        if not (swapped := stored.get(identity.key) == old):
            return stored
        return {key: one for key, one in (stored | {identity.key: new}).items() if one}

    request.task.stage(TRACKED.update(request.services.store, request.thread.repo.id, change))
    request.task.save()
    return swapped
