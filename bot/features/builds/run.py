"""`run ci`: chooses the jobs and the runs of each, and says what was not started."""

from bot import parallel
from bot.ci import FAILURES, Arguments, BuildStatus, Job, JobState, State, counted
from bot.comments import Command, Verb
from bot.config import JobOptions
from bot.context.request import Request
from bot.features.builds import arguments, push, status
from bot.features.builds.approval import Denied, Gate
from bot.features.builds.plan import await_job, plan
from bot.features.builds.start import OverCap, Plan, Starter
from bot.replies import builds, refusals
from bot.replies.arguments import without_arguments
from bot.replies.refusals import Denial
from bot.state.builds import JobRun
from bot.state.progress import Outcome


def run_ci(request: Request, command: Command) -> Outcome:
    step = request.step
    planner = _Planner(request, command)
    if step.runs is None:
        runs = _chosen(request, command)
        if wrong := arguments.mistakes(request, planner.gate, command, list(runs)):
            step.complain(*wrong, without_arguments(request.services.handle, command))
            return "mistake"
        step.runs = runs
    has_plain = any(job.options.plain for job in map(request.ci.jobs.get, step.runs) if job)
    if command.failed or has_plain:
        parallel.start(request.pull)
    if has_plain:
        push.read_ahead(request, list(step.runs))
        if not request.by_author:
            parallel.start(planner.gate.is_committer)
        request.note_head()
    try:
        Starter(request, step.runs, planner.plan).advance()
    except OverCap as cap:
        step.complain(refusals.too_many_builds(cap.wanted, cap.most, partly=bool(step.statuses)))
        return "limited"
    finally:
        for denial in Denial:
            if jobs := sorted(name for name, run in step.runs.items() if denial in run.denials):
                step.complain(refusals.denied(request.services.handle, denial, jobs))
    planner.gate.note_vouching()
    return _outcome(request, command, step.runs)


def _chosen(request: Request, command: Command) -> dict[str, JobRun]:
    """`[all]` and groups leave out, in silence, a job for another base. `[all]` also one that lacks its label."""
    named = [name for name in command.names if name in request.ci.jobs]
    if elsewhere := [name for name in named if name not in command.grouped and not request.is_for_base(name)]:
        request.step.complain(refusals.denied(request.services.handle, Denial.OTHER_BASE, elsewhere))
    runs = {name: JobRun() for name in (_every(request) if command.all else named)}
    if command.failed:
        runs = {name: JobRun(only_if_needed=True) for name in request.ci.jobs} | runs
    again = {one.job for one in _started_earlier(request) if not one.arguments and not command.arguments}
    return {name: run for name, run in runs.items() if name not in {*command.but, *again} and request.is_for_base(name)}


def _every(request: Request) -> list[str]:
    def has_label(options: JobOptions) -> bool:
        return not options.label or options.is_due(None, request.pull().labels)

    return [name for name in request.ci.every if has_label(request.ci.jobs[name].options)]


def _started_earlier(request: Request) -> list[BuildStatus]:
    """What the same comment has started since its last `cancel ci`. A job that it names twice runs once."""
    statuses: list[BuildStatus] = []
    for step in request.earlier_steps:
        statuses = [] if step.command and step.command.verb is Verb.CANCEL else statuses + step.statuses
    return statuses


class _Planner:
    def __init__(self, request: Request, command: Command) -> None:
        self._request, self._command = request, command
        self.gate = Gate(request)

    def plan(self, job: Job, run: JobRun) -> list[Plan]:
        request, plans, run.denials = self._request, [], []
        for state in job.driver.read(request.ref) if run.only_if_needed else await_job(request, job, run):
            typed = arguments.of_command(self.gate, self._command, job, state)
            for wanted in self._needed(job, run, state) if run.only_if_needed else [typed]:
                try:
                    approved = self.gate.commit_for(job, state) if state.buildable else None
                    if run.only_if_needed and not typed and not arguments.may_repeat(self.gate, job, state, wanted):
                        raise Denied(Denial.OTHERS_ARGUMENTS)
                    plans.append(plan(request, job, run, state, typed or wanted, approved))
                except Denied as error:
                    run.denials.append(error.denial)
        return plans[:1] if run.only_if_needed and self._command.arguments else plans

    def _needed(self, job: Job, run: JobRun, state: JobState) -> list[Arguments]:
        """For `[failed]`: each run that failed, or else one with no arguments if the head should have a build."""
        revision = self._request.revision()
        newest = counted(job.options, self._request.newest_builds(job.name, state), revision, None)
        if failed := [one for one in newest if one.state in FAILURES]:
            run.failed_on = [one.commit for one in failed if one.commit]
            hiding = {build.number for build in state.builds if not build.repeatable and not self._command.arguments}
            repeatable = [one for one in failed if one.outdated(revision) or one.number not in hiding]
            if repeatable != failed:
                run.denials.append(Denial.HIDDEN_VALUES)
            return list(dict.fromkeys(() if one.outdated(revision) else one.arguments for one in repeatable))
        unbuilt = any(one.state in (State.NEVER, State.UNKNOWN) or one.outdated(revision) for one in newest)
        return [()] if unbuilt and job.options.start != "command" and job.name in _every(self._request) else []


def _outcome(request: Request, command: Command, runs: dict[str, JobRun]) -> Outcome:
    step = request.step
    if earlier := [name for name, run in runs.items() if run.starts and _failed_earlier(request, run)]:
        step.answer = builds.failed_earlier(earlier)
    if command.failed and not step.statuses and not step.complaints:
        nothing = builds.NOTHING_ELSE_FAILED if _started_earlier(request) else builds.NOTHING_FAILED
        step.answer = "\n\n".join([nothing, *([status.report(request, list(runs))] if runs else [])])
    elif not runs and not step.complaints and not _started_earlier(request):
        step.complain(builds.NO_JOB_APPLIES if request.ci.every else builds.NO_JOBS)
    if step.statuses and all(one.state is State.NOT_STARTED for one in step.statuses):
        return "failed"
    return "refused" if step.complaints and not step.statuses else "done"


def _failed_earlier(request: Request, run: JobRun) -> bool:
    return any(commit != request.pull().head for commit in run.failed_on)
