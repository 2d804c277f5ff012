"""`run ci`: chooses the jobs and the runs of each, and says what was not started."""

from collections import defaultdict

from bot import parallel
from bot.ci import FAILURES, Arguments, BuildStatus, Job, JobState, State, latest
from bot.comments import Command, Verb
from bot.context.request import Request
from bot.features.builds import status
from bot.features.builds.approval import Denied, Gate
from bot.features.builds.plan import await_job, plan
from bot.features.builds.start import OverCap, Starter
from bot.replies import builds, refusals
from bot.replies.refusals import Denial
from bot.state.builds import JobRun, Start
from bot.state.progress import Outcome


def run_ci(request: Request, command: Command) -> Outcome:
    step = request.step
    if step.runs is None:
        step.runs = _chosen(request, command)
    if command.failed:
        parallel.start(request.pull)
    planner = _Planner(request)
    try:
        Starter(request, step.runs, planner.plan).advance()
    except OverCap as cap:
        step.complain(refusals.too_many_builds(cap.wanted, cap.most))
        return "limited"
    finally:
        for denial, jobs in planner.denied.items():
            step.complain(refusals.denied(request.services.handle, denial, sorted(jobs)))
    planner.gate.note_vouching()
    return _outcome(request, command, step.runs)


def _chosen(request: Request, command: Command) -> dict[str, JobRun]:
    runs = {name: JobRun() for name in (request.ci.every if command.all else command.names)}
    if command.failed:
        runs = {name: JobRun(only_if_needed=True) for name in request.ci.jobs} | runs
    left_out = {*command.but, *(one.job for one in _started_earlier(request))}
    return {name: run for name, run in runs.items() if name not in left_out}


def _started_earlier(request: Request) -> list[BuildStatus]:
    """What the same comment has started since its last `cancel ci`. A job that it names twice runs once."""
    statuses: list[BuildStatus] = []
    for step in request.earlier_steps:
        statuses = [] if step.command and step.command.verb is Verb.CANCEL else statuses + step.statuses
    return statuses


class _Planner:
    def __init__(self, request: Request) -> None:
        self._request = request
        self.gate = Gate(request)
        self.denied: dict[Denial, set[str]] = defaultdict(set)

    def plan(self, job: Job, run: JobRun) -> list[tuple[Start, JobState]]:
        request, plans = self._request, []
        for state in job.driver.read(request.ref) if run.only_if_needed else await_job(request, job, run):
            for arguments in self._needed(job, run, state) if run.only_if_needed else [()]:
                try:
                    approved = self.gate.commit_for(job, state) if state.buildable else None
                    if arguments and not self.gate.is_committer():
                        raise Denied(Denial.OTHERS_ARGUMENTS)
                    plans.append((plan(request, job, run, state, arguments, approved), state))
                except Denied as error:
                    self.denied[error.denial].add(job.name)
        return plans

    def _needed(self, job: Job, run: JobRun, state: JobState) -> list[Arguments]:
        """For `[failed]`: each run that failed, or else a plain one if the head commit should have a build."""
        revision = self._request.revision()
        newest = latest(job.name, state, revision)
        if failed := [one for one in newest if one.state in FAILURES]:
            run.failed_on = [one.commit for one in failed if one.commit]
            return [one.arguments for one in failed]
        unbuilt = newest[0].state is State.NEVER or newest[0].outdated(revision)
        return [()] if unbuilt and job.options.start != "command" and job.name in self._request.ci.every else []


def _outcome(request: Request, command: Command, runs: dict[str, JobRun]) -> Outcome:
    step = request.step
    if earlier := [name for name, run in runs.items() if run.starts and _failed_earlier(request, run)]:
        step.answer = builds.failed_earlier(earlier)
    if command.failed and not step.statuses and not step.complaints:
        nothing = builds.NOTHING_ELSE_FAILED if _started_earlier(request) else builds.NOTHING_FAILED
        step.answer = "\n\n".join([nothing, *([status.report(request, list(runs))] if runs else [])])
    elif command.all and not request.ci.every:
        step.complain(builds.NO_JOBS)
    if step.statuses and all(one.state is State.NOT_STARTED for one in step.statuses):
        return "failed"
    return "refused" if step.complaints and not step.statuses else "done"


def _failed_earlier(request: Request, run: JobRun) -> bool:
    return any(commit != request.pull().head for commit in run.failed_on)
