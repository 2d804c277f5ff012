"""Which status label a pull request should have. Pure."""

import re
from collections.abc import Sequence
from typing import Literal

from bot.ci import FAILURES, BuildStatus, Revision, State
from bot.config import StatusLabels
from bot.github import Pull, Review

Result = Literal["pending", "passed", "failed"]


def status_of(names: StatusLabels, pull: Pull, results: Sequence[Result], reviews: Sequence[Review]) -> str:
    """`reviews` holds each committer's latest. The first match wins."""
    on_this_commit = {review.state for review in reviews if review.commit == pull.head}
    if pull.draft or re.search(r"(?<![^\W_])wip(?![^\W_])", pull.title, re.IGNORECASE) or "failed" in results:
        return names.work_in_progress
    if "pending" in results:
        return names.awaiting_testing
    if "CHANGES_REQUESTED" in on_this_commit:
        return names.awaiting_response
    return names.awaiting_merge if "APPROVED" in on_this_commit else names.awaiting_review


def result_of(line: BuildStatus, revision: Revision) -> Result:
    """A build that never said what it fetched, as on a merge conflict, counts if it began after the push."""
    if line.outdated(revision):
        return "pending"
    return (
        "failed" if line.state in (*FAILURES, State.SKIPPED) else "passed" if line.state is State.PASSED else "pending"
    )


def choose(present: Sequence[str], worked_out: str, chosen: str | None, applied: str | None, *, changed: bool) -> str:
    """A label that a person added stays until the pull request's state next changes."""
    if chosen in present and chosen != applied:
        return chosen or worked_out
    if changed or not present:
        return worked_out
    return next((name for name in present if name != applied), present[0])
