"""Which status label a pull request should have. No I/O happens here."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum

from bot.ci import FAILURES, BuildStatus, Revision, State
from bot.ci.checks import CheckState
from bot.config import StatusLabels
from bot.features.labels.setters import latest
from bot.github import Pull, Review
from bot.github.labels import HistoryEntry
from bot.model import DAY, MINUTE

# WIP in brackets, before a colon, or at either end of a title where no sentence goes on with it.
_WIP_MARKER = re.compile(
    r"""[\[({<【] (?: [^\[\](){}<>]* [,/|] )? \W* wip \W* (?: [,/|:] [^\[\](){}<>]* )? [\])}>】]
    | (?<![\w-]) wip [:：]
    | ^ [\W_]* (?: \[ [^\]]* \] \s* )* (?: wip (?! \w | \s+\w | -\w ) | (?-i:WIP) \s )
    | [-–—|:,]\s+ wip \W* $""",
    re.IGNORECASE | re.VERBOSE,
)


class Reviewed(StrEnum):
    """Where committers' reviews stand."""

    AWAITED = "awaited"
    CHANGES_REQUESTED = "changes-requested"
    APPROVED = "approved"


def status_of(names: StatusLabels, pull: Pull, ci: CheckState, reviewed: Reviewed, *, conflict: bool) -> str:
    """The first rule that fits wins. A conflict comes before CI, since builds then fail or never start."""
    if pull.draft or _WIP_MARKER.search(pull.title):
        return names.work_in_progress
    if conflict:
        return names.awaiting_response
    if ci is not CheckState.PASSED:
        return names.work_in_progress if ci is CheckState.FAILED else names.awaiting_testing
    if reviewed is Reviewed.CHANGES_REQUESTED:
        return names.awaiting_response
    return names.awaiting_merge if reviewed is Reviewed.APPROVED else names.awaiting_review


def state_of(build: BuildStatus, revision: Revision) -> CheckState:
    """A job with no result for this commit and base is unfinished. One that had nothing to build has passed."""
    if build.outdated(revision):
        return CheckState.PENDING
    if build.state in FAILURES:
        return CheckState.FAILED
    return CheckState.PASSED if build.state in (State.PASSED, State.SKIPPED) else CheckState.PENDING


def reviewed(
    head: str, reviews: Sequence[Review], requests: Mapping[str, int], history: Sequence[HistoryEntry]
) -> Reviewed:
    """`reviews` has each committer's latest. `requests` is as in `StatusRecord`."""

    def asked_since(review: Review) -> bool:
        def is_later(reviewer: str) -> bool:
            entry = latest(history, reviewer, "review_requested")
            if entry and entry.at != review.at:
                return entry.at > review.at
            return requests[reviewer] >= review.id  # Within one second, the order in which the bot saw them decides.

        # A review ends the request that its writer had, so one that stands must be newer.
        return review.user.login in requests or any(map(is_later, requests))

    current = {review.state for review in reviews if review.commit == head and not asked_since(review)}
    if "CHANGES_REQUESTED" in current:
        return Reviewed.CHANGES_REQUESTED
    # After a push or a new request it is the reviewer's turn, but GitHub shows their objection until they withdraw it.
    objection = any(review.state == "CHANGES_REQUESTED" for review in reviews)
    return Reviewed.APPROVED if "APPROVED" in current and not objection else Reviewed.AWAITED


def approval_reopened(head: str, reviews: Sequence[Review], history: Sequence[HistoryEntry]) -> bool:
    """Whether a review that was requested after the last approval is still owed.

    It is owed until that reviewer approves or asks for changes, or the request is withdrawn. GitHub's own list cannot
    tell, since it drops a request even after a mere comment. `reviews` has everyone's, not only committers'.
    """
    approved_at = max(review.at for review in reviews if review.state == "APPROVED" and review.commit == head)
    by_reviewer = {entry.subject: entry for entry in history if entry.kind.startswith("review_request")}

    def is_answered(asked: HistoryEntry) -> bool:
        return any(review.user.login == asked.subject and review.at >= asked.at for review in reviews)

    requests = [entry for entry in by_reviewer.values() if entry.kind == "review_requested"]
    return any(asked.at > approved_at and not is_answered(asked) for asked in requests)


def recheck_after(quiet: float, running_for: float, *, unsettled: bool, pressing: bool) -> float:
    """Seconds until GitHub is read again unasked, for changes that send no webhook or whose webhook was lost.

    `quiet` is how long nothing has happened, and `running_for` how long CI had been running by then, if it still is:
    the longer a run, the longer the silences in it that mean nothing. `unsettled` says that GitHub is about to know
    more, and `pressing` that a check is unfinished or that the label invites a merge.
    """
    if unsettled and quiet < MINUTE:
        return max(5, quiet)
    pause = max(2 * MINUTE, quiet / 4) if pressing else max(5 * MINUTE, quiet)
    return min(DAY, max(pause, min(2 * running_for, 30 * MINUTE)))
