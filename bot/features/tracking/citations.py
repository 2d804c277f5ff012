"""Finds the open issues that track some failures."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from bot import parallel
from bot.context.services import Services
from bot.github import Priority
from bot.model import Later, Refused, Repo, Unavailable
from bot.state.tracking import TRACKED
from bot.triage.explanation import Explanation
from bot.triage.identity import FailureIdentity


def open_issues(
    services: Services, repo: Repo, keys: Iterable[str], priority: Priority = Priority.EFFECT
) -> dict[str, int]:
    """Each failure's open issue, by `FailureIdentity.key`. One that GitHub fails to show is left out."""

    def is_open(number: int) -> bool:
        with suppress(Refused, Unavailable, Later):
            return bool((state := services.github.issues.state(repo, number, priority)) and state.open)
        return False

    tracked = TRACKED.get(services.store, repo.id) or {}
    issues = {key: issue for key in keys if key in tracked and (issue := tracked[key].issue)}
    numbers = list(set(issues.values()))
    still_open = dict(zip(numbers, parallel.each(is_open, numbers), strict=True))
    return {key: issue for key, issue in issues.items() if still_open[issue]}


def with_issues(
    services: Services, repo: Repo, explanation: Explanation, priority: Priority = Priority.EFFECT
) -> Explanation:
    """Adds the open issue of each tracked failure. It runs after judging, so tracking cannot change a verdict."""
    keys = {FailureIdentity.of(finding.failure).key for job in explanation.jobs for finding in job.findings}
    return replace(explanation, issues=open_issues(services, repo, keys, priority)) if keys else explanation
