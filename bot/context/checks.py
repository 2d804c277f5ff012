"""The checks of other services that count for a commit. `status`, `why` and the status label all use these."""

from collections.abc import Iterable

from bot.ci.checks import CheckState, CommitCheck
from bot.context.services import Services
from bot.github import Priority
from bot.model import Later, Refused, Repo, Unavailable
from bot.protected_labels import matches


def other_checks(
    services: Services, repo: Repo, commit: str, priority: Priority = Priority.EFFECT
) -> list[CommitCheck]:
    """Reads the commit's checks from GitHub, and returns those that count."""
    return counted(services, repo, services.github.checks.on(repo, commit, priority))


def open_checks(services: Services, repo: Repo, commit: str) -> list[CommitCheck] | None:
    """Other services' checks that have not passed. None if GitHub does not tell, which is not worth waiting for."""
    try:
        return [check for check in other_checks(services, repo, commit) if check.state is not CheckState.PASSED]
    except (Refused, Unavailable, Later):
        return None


def counted(services: Services, repo: Repo, checks: Iterable[CommitCheck]) -> list[CommitCheck]:
    """Leaves out what `ignore_checks` names, and what Jenkins reports about the jobs that the bot reads itself.

    Such reports overwrite each other and can stay pending for good, so the builds themselves are used instead.
    """
    globs = services.open(repo).settings.ignore_checks
    return [check for check in checks if not _ignored(check, globs) and not _is_own_job(services, repo, check)]


def _ignored(check: CommitCheck, globs: Iterable[str]) -> bool:
    names = (check.name, check.workflow, f"{check.workflow} / {check.name}") if check.workflow else (check.name,)
    return any(matches(name, glob) for name in names for glob in globs)


def _is_own_job(services: Services, repo: Repo, check: CommitCheck) -> bool:
    """Whether the link leads to one of the repository's jobs or, with no link, the name holds that job's full name.

    A name alone proves little, since every job of every Jenkins has the same one by default.
    """
    if not (repository := services.open(repo)).settings.ci:
        return False
    ci = repository.ci
    if any(check.name.casefold() == (job.options.status or "").casefold() for job in ci.jobs.values()):
        return True  # The bot posts it itself.
    if not check.url:
        named = check.name.partition("jenkins/")[2].lower()
        return bool(named) and any(job.path.lower() == named for job in ci.jobs.values())
    if check.url.startswith(f"{services.settings.github.web_url}/") or "/job/" not in check.url:
        return False  # Plainly no build's page, so the list of jobs is not needed.
    return any(
        job.driver.pull_linked(check.url) and ci.server.links_to(check.url, job.path) for job in ci.jobs.values()
    )
