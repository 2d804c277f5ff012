"""The checks of other services that count for a commit. `status`, `why` and the status label all use these."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from bot.ci.checks import CommitCheck
from bot.context.services import Services
from bot.model import Repo
from bot.protected_labels import matches

# What follows Jenkins' own address in a link to a pull request's job or build. A link may pass through views.
_PULL_JOB = re.compile(r"(?:/view/[^/]+)*((?:/job/[^/]+)+)/job/PR-\d+(?:-head|-merge)?(?:[/?#]|$)", re.IGNORECASE)


def other_checks(services: Services, repo: Repo, commit: str) -> list[CommitCheck]:
    """Reads the commit's checks from GitHub, and returns those that count."""
    return counted(services, repo, services.github.checks.on(repo, commit))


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
    repository, jenkins = services.open(repo), services.settings.jenkins
    if not (repository.settings.ci and jenkins):
        return False
    project = "" if check.url else check.name.partition("jenkins/")[2]
    for address in filter(None, (jenkins.url, jenkins.public_url)):
        if check.url.lower().startswith(address.lower()) and (link := _PULL_JOB.match(check.url, len(address))):
            project = "/".join(map(unquote, link[1].split("/")[2::2]))
    return bool(project) and project.lower() in map(str.lower, repository.ci.projects.values())
