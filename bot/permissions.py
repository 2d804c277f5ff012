"""The role that each command needs, and the hourly caps on one person. No I/O happens here."""

from bot.comments.verbs import VERBS, Verb, Who
from bot.config import RepoSettings
from bot.model import Role

# In an hour, for one person:
MAX_REFUSALS = 10  # Refusals and help texts in a thread, whoever they are.
MAX_COMMANDS = 60  # Commands in a repository, without a role in it.
MAX_RUNS = 10  # `run ci` on a pull request, without a role.
MAX_LABEL_CHANGES = 60  # Labels added or removed in a repository, without a role.
MAX_BUILDS = 60  # Builds in a repository, without a role.


def most_builds(jobs: int) -> int:
    """The hourly cap on builds. It always allows two of each job."""
    return max(MAX_BUILDS, 2 * jobs)


def role_needed(verb: Verb, repo: RepoSettings, *, is_author: bool) -> Role:
    match VERBS[verb].who:
        case Who.ANYONE:
            return Role.NONE
        case Who.LABELLERS:
            allowed = repo.labels.allow == "anyone" or (is_author and repo.labels.allow == "author")
            return Role.NONE if allowed else Role.TRIAGE
        case Who.READERS:
            return Role.NONE if is_author else Role.TRIAGE
        case Who.BUILDERS:
            return Role.NONE if is_author and repo.ci and not repo.ci.committers_only else Role.COMMITTER
        case Who.TRIAGERS:
            return Role.TRIAGE
        case Who.COMMITTERS:
            return Role.COMMITTER
