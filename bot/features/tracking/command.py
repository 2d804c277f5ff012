"""`@bot track` and `@bot track #123`."""

from collections.abc import Mapping
from functools import partial

from bot.comments import Command
from bot.context.request import Request
from bot.features.tracking import hits
from bot.features.tracking.filing import asked_on, file_issue
from bot.features.why.command import explain_now
from bot.model import Thread
from bot.replies import tracking as words
from bot.replies.text import fitted
from bot.replies.tracking import Result, TrackingOutcome
from bot.replies.why_tests import shows_logs
from bot.state.progress import Outcome
from bot.state.tracking import TRACKED, Tracked
from bot.triage.explanation import Explanation
from bot.triage.identity import FailureIdentity
from bot.triage.trackable import MOST_ISSUES, Occurrence, Trackable, trackable


def track(request: Request, command: Command) -> Outcome:
    services, repo, step = request.services, request.thread.repo, request.step
    if command.issue is not None:
        state = services.github.issues.state(repo, command.issue)
        if not state or state.is_pull or not state.open:
            step.complain(
                words.unusable(
                    services.handle, command.issue, exists=bool(state), is_pull=bool(state and state.is_pull)
                )
            )
            return "mistake"
    explanation = explain_now(request, list(filter(request.is_for_base, request.ci.jobs)))
    if not (failures := trackable(explanation)):
        step.answer = words.nothing_to_track(services.handle, explanation)
        return "done"
    if services.dry_run:
        return "done"
    # It may have been made public since the comment was written.
    logs = shows_logs(request.settings, services.github.repo(repo.key))
    if command.issue:
        outcomes = _link(request, failures, command.issue)
    else:
        outcomes = _open_issues(request, explanation, failures, logs=logs)
    step.answer = words.tracked(services.handle, outcomes, explanation, logs=logs)
    return "done"


def _link(request: Request, failures: list[Trackable], issue: int) -> list[TrackingOutcome]:
    """A failure that had another issue moves to this one, as it should when that was a duplicate."""
    store, repo = request.services.store, request.thread.repo

    def linked(stored: dict[str, Tracked] | None) -> dict[str, Tracked]:
        stored = stored or {}
        moved = [one.identity for one in failures if _issue_of(stored, one.identity) != issue]
        return stored | {identity.key: Tracked(identity, issue) for identity in moved}

    before = TRACKED.get(store, repo.id) or {}
    request.task.stage(TRACKED.update(store, repo.id, linked))
    _note_hits(request, issue, failures)
    formers = [_issue_of(before, one.identity) for one in failures]
    return [
        TrackingOutcome(one, Result.KNOWN if former == issue else Result.LINKED, issue, former)
        for one, former in zip(failures, formers, strict=True)
    ]


def _open_issues(
    request: Request, explanation: Explanation, failures: list[Trackable], *, logs: bool
) -> list[TrackingOutcome]:
    """Gives each failure an open issue, as far as this commit has room for new ones."""
    issues, repo, store = request.services.github.issues, request.thread.repo, request.services.store
    stored, here = TRACKED.get(store, repo.id) or {}, asked_on(request)
    known = {one.identity.key: _issue_of(stored, one.identity) for one in failures}
    states = {number: issues.state(repo, number) for number in set(known.values()) if number}
    filed_here = {key for key, one in stored.items() if one.filing and one.filing.asked_on == here}
    outcomes, noted = [], set()
    for failure in failures:
        key = failure.identity.key
        if state := states.get(known[key] or 0):
            tracked, closed = stored[key], not state.open
        elif key in filed_here or len(filed_here) < MOST_ISSUES:
            filed_here.add(key)
            write = partial(_issue_text, request, explanation, failure, logs=logs)
            tracked, closed = file_issue(request, failure.identity, stored.get(key), write), False
        else:
            outcomes.append(TrackingOutcome(failure, Result.NO_ROOM))
            continue
        assert tracked.issue
        if tracked.issue not in noted:  # At once, since a later failure may end the command.
            noted.add(tracked.issue)
            if closed:
                issues.reopen(repo, tracked.issue)
            sharing = [one for one in failures if one is failure or known[one.identity.key] == tracked.issue]
            _note_hits(request, tracked.issue, sharing)
        outcomes.append(TrackingOutcome(failure, _result(request, tracked, was_closed=closed), tracked.issue))
    return outcomes


def _result(request: Request, tracked: Tracked, *, was_closed: bool) -> Result:
    if tracked.filing and tracked.filing.task == request.task.row.id:  # Perhaps before this task was interrupted.
        return Result.OPENED
    return Result.REOPENED if was_closed else Result.KNOWN


def _issue_text(
    request: Request, explanation: Explanation, failure: Trackable, marker: str, *, logs: bool
) -> tuple[str, str]:
    """The title and the description."""
    safe = partial(fitted, secrets=request.services.secrets, phrases=request.services.phrases(request.thread.repo))
    asker, number = request.said.user.login, request.thread.number
    body = words.description(failure, explanation, number, asker, request.ci.link, logs=logs)
    return safe(words.title(failure, logs=logs)), f"{safe(body)}\n\n{marker}"


def _issue_of(stored: Mapping[str, Tracked], identity: FailureIdentity) -> int | None:
    return found.issue if (found := stored.get(identity.key)) else None


def _note_hits(request: Request, issue: int, failures: list[Trackable]) -> None:
    """Adds this pull request to the issue's list. Without this, it would be missing where the memory is off."""
    found = [
        Occurrence(job.status.job, job.build.path, job.build.number, job.build.started, request.thread.number)
        for failure in failures
        for job in failure.jobs
        if job.build
    ]
    request.task.stage(*hits.note(request.services.store, Thread(request.thread.repo, issue, is_pull=False), found))
