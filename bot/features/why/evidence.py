"""Gathers the builds that the verdicts need, and no others."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from bot import parallel
from bot.ci import Build, BuildStatus, Cause, Job, JobState, PullRef, State
from bot.ci import latest as latest_of
from bot.features.why.ahead import Ahead
from bot.features.why.archive import BRANCH, PULL, Archive
from bot.features.why.neighbours import Neighbours
from bot.github import Pull
from bot.model import Refused, Thread
from bot.replies.why import Account, Explanation
from bot.triage import trends
from bot.triage.summaries import Summary, needs_green_logs
from bot.triage.verdicts import History, Verdict, judge, judge_alone, placed

BASE_LISTED = 50  # How far back the build that a pull request was based on is looked for.
BASE_READ = 20


def explain(archive: Archive, thread: Thread, get_pull: Callable[[], Pull], names: Sequence[str]) -> Explanation:
    """The pull request's own builds are read while GitHub is asked for its base."""
    pull = Ahead(get_pull)
    pull.start()
    jobs, ref = archive.services.open(thread.repo).ci.jobs, PullRef(thread.number, time.time())
    neighbours = Neighbours(archive, thread, pull)

    def look(name: str) -> list[Account]:
        project = jobs[name]
        try:
            found = project.driver.read(ref, builds=PULL.slots)
            accounts = [_account(archive, neighbours, project, pull, latest_of(name, it)[0], it) for it in found]
        except Refused as error:
            return [Account(BuildStatus(name, project.path, State.UNKNOWN, cause=Cause.REFUSED, detail=str(error)))]
        return accounts or [Account(BuildStatus(name, project.path, State.NO_JOB))]

    accounts = [account for found in parallel.each(look, names) for account in found]
    return Explanation(pull.result().head, pull.result().base, accounts, len(archive.gaps))


def branch_history(
    archive: Archive, project: Job, branch: str, count: int, commit: str | None = None, *, green_logs: bool = True
) -> list[Summary]:
    """A branch's latest builds, those of one commit with what followed them, and as many older ones as are stored."""
    depth = max(count, BASE_LISTED)
    if (job := project.driver.read_branch(branch, builds=depth)) is None:
        return archive.remembered(BRANCH, project.driver.branch_path(branch))[:depth]
    ended = [build for build in job.builds if build.result and build.result != "NOT_BUILT"]
    based_on = [build for build in ended[count:] if commit and build.commit == commit]
    return archive.history(BRANCH, job, ended[:count] + based_on, depth, green_logs=green_logs)


def _account(
    archive: Archive, neighbours: Neighbours, project: Job, pull: Ahead[Pull], line: BuildStatus, job: JobState
) -> Account:
    if (last := _last_word(job)) is None:
        return Account(line)
    ended = [build for build in job.builds if build.result and build.number <= last.number]
    if not last.failed:
        ended = [build for build in ended if build is last or (build.failed and build.commit == last.commit)]
    own = [one for one in archive.history(PULL, job, ended, PULL.slots) if one.number <= last.number]
    latest = own[0]
    # Where a rerun has passed, the failure before it is still worth a word.
    failed = latest if last.failed else next((one for one in own if one.red and one.commit == last.commit), None)
    if failed and (finding := judge_alone(failed, own)):
        if failed is latest:
            return Account(line, failed, [finding])
        failed = None
    branch = pull.result().base
    if not failed:
        timed = latest.log.slow or latest.tests.slow
        base = (
            branch_history(archive, project, branch, trends.SAMPLES, green_logs=needs_green_logs(latest))
            if timed
            else []
        )
        return Account(line, slower=trends.slower(latest, base))
    neighbours.expect()
    mended, green_logs = failed is not latest, needs_green_logs(failed) or needs_green_logs(latest)
    base = branch_history(archive, project, branch, BASE_READ, failed.base, green_logs=green_logs)
    history = History(placed(own, base), base)
    failed = history.own[own.index(failed)]
    findings = judge(failed, history)
    if faults := [finding.fault for finding in findings if finding.depends_on_neighbours]:
        others = [replace(one, builds=placed(one.builds, base)) for one in neighbours.around(project, failed, faults)]
        findings = judge(failed, replace(history, neighbours=others))
    neighbours.note(project.path, job.path)
    if mended:
        findings = [finding for finding in findings if finding.verdict is Verdict.FLAKY]
    slower = trends.slower(latest, history.base)
    return Account(line, failed if findings else None, findings, history.base, slower, mended=mended)


def _last_word(job: JobState) -> Build | None:
    """The newest build that has ended, unless it was stopped to make way for another."""
    for index, build in enumerate(job.builds):
        superseded = build.result == "NOT_BUILT" or (build.result == "ABORTED" and (index > 0 or job.queued))
        if build.result and not superseded:
            return build
    return None
