"""The checks of other services that count for a commit. `status`, `why` and the status label all use these."""

from collections.abc import Iterable

from bot.ci import Cause, State
from bot.ci.checks import CheckState, CommitCheck
from bot.context.services import Services
from bot.github import Priority
from bot.model import Later, Refused, Repo, Thread, Unavailable
from bot.protected_labels import matches
from bot.state.commit_statuses import POSTED, Posted
from bot.state.thread import PULLS_OF, load_record
from bot.state.watch import SNAPSHOT


def other_checks(
    services: Services, repo: Repo, commit: str, priority: Priority = Priority.EFFECT
) -> list[CommitCheck]:
    """Reads the commit's checks from GitHub, and returns those that count."""
    return counted(services, repo, services.github.checks.on(repo, commit, priority))


def open_checks(services: Services, thread: Thread, commit: str) -> list[CommitCheck] | None:
    """The checks that have not passed, less those that the pull request's own builds stand for.

    None if GitHub does not tell, which is not worth waiting for.
    """
    try:
        found = [*other_checks(services, thread.repo, commit), *_of_other_pulls(services, thread, commit)]
    except (Refused, Unavailable, Later):
        return None
    return [check for check in found if check.state is not CheckState.PASSED]


def own_open_statuses(services: Services, repo: Repo, commit: str, base: str | None) -> dict[str, Posted]:
    """The bot's own statuses on the commit that count against a pull request into `base`. By context.

    Those are the red ones and, where pull requests share the commit, those of unfinished builds.
    """
    settings, key = services.open(repo).settings, f"{repo.id}:{commit}"
    if not ((ci := settings.ci) and ci.may_have_plain_jobs):
        return {}
    shared = len(PULLS_OF.get(services.store, key) or ()) > 1

    def is_for_base(context: str, posted: Posted) -> bool:
        """Jobs for different branches may post the same status."""
        jobs = [ci.options(name, plain=True) for name in (posted.job, *ci.named)]
        return base is None or any(job.is_for(base) for job in jobs if job.name == posted.job or job.status == context)

    return {
        context: posted
        for context, posted in (POSTED.get(services.store, key) or {}).items()
        if posted.red or (shared and posted.state in (State.QUEUED, State.RUNNING))
        if posted.cause is not Cause.JOB_REMOVED and is_for_base(context, posted)
        if not any(matches(context, glob) for glob in settings.ignore_checks)
    }


def _of_other_pulls(services: Services, thread: Thread, commit: str) -> list[CommitCheck]:
    """A status belongs to the commit, so the build of another pull request at the same commit can decide it."""
    head = load_record(services.store, thread).head
    statuses = own_open_statuses(services, thread.repo, commit, head.branch if head else None)
    if not statuses or (snapshot := SNAPSHOT.get(services.store, thread.key)) is None:
        return []
    link = services.open(thread.repo).ci.link

    def is_anothers(posted: Posted) -> bool:
        runs = snapshot.runs(posted.job)
        if posted.pending:  # It may not name its build, and one of this pull request's own explains it as well.
            return not any(run.live or (run.number and run.number == posted.number) for run in runs)
        return bool(posted.number) and all(run.number != posted.number for run in runs)

    return [
        CommitCheck(
            f"{context}, built for another pull request",
            CheckState.PENDING if posted.pending else CheckState.FAILED,
            link(posted.path, posted.number),
        )
        for context, posted in statuses.items()
        if is_anothers(posted)
    ]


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
    # A multibranch project also builds branches, and the bot does not read those builds.
    read = [job for job in ci.jobs.values() if job.options.plain or job.driver.pull_linked(check.url)]
    return any(ci.server.links_to(check.url, job.path) for job in read)
