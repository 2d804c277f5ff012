"""`run ci`: chooses the jobs and the runs of each, and says what was not started."""

from bot import parallel
from bot.ci import FAILURES, Arguments, BuildStatus, Cause, Job, JobState, State, counted
from bot.comments import Command, Verb
from bot.config import JobOptions
from bot.context.request import Request
from bot.features.builds import arguments, push
from bot.features.builds.approval import Denied, Gate
from bot.features.builds.plan import await_job, plan
from bot.features.builds.reading import read_job
from bot.features.builds.start import OverCap, Plan, Starter
from bot.features.builds.status import report
from bot.replies import builds, refusals
from bot.replies.arguments import without_arguments
from bot.replies.refusals import Denial
from bot.state.builds import JobRun
from bot.state.progress import Outcome, Step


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
    _explain(request, command, step.runs)
    return _outcome(step)


def _chosen(request: Request, command: Command) -> dict[str, JobRun]:
    """`[all]` and groups leave out, in silence, a job for another base. `[all]` also one that lacks its label."""
    named = [name for name in command.names if name in request.ci.jobs]
    if elsewhere := [name for name in named if name not in command.grouped and not request.is_for_base(name)]:
        request.step.complain(refusals.denied(request.services.handle, Denial.OTHER_BASE, elsewhere))
    runs = {name: JobRun() for name in ([*_every(request), *named] if command.all else named)}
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
        for state in read_job(request, job) if run.only_if_needed else await_job(request, job, run):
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
        """For `[failed]`: each run that failed, or else one with no arguments if the head should have a result."""
        revision = self._request.revision()
        newest = counted(job.options, self._request.newest_builds(job.name, state), revision, None)
        if failed := [status for status in newest if status.state in FAILURES]:
            run.failed_on = [status.commit for status in failed if status.commit]
            return self._to_repeat(run, state, failed)
        if any(
            status.state in (State.UNKNOWN, State.CANCELLED) or status.cause is Cause.NOT_A_PASS
            for status in newest
            if not status.arguments
        ):
            return [()]  # It was started on this head, and ended with no result.
        unbuilt = any(map(self._request.lacks_head, newest))
        return [()] if unbuilt and job.options.start != "command" and job.name in _every(self._request) else []

    def _to_repeat(self, run: JobRun, state: JobState, failed: list[BuildStatus]) -> list[Arguments]:
        """The arguments of each failed build, once. One that was given a password or a file cannot be repeated."""
        hiding_values = {build.number for build in state.builds if not build.repeatable}
        wanted: list[Arguments] = []
        for status in failed:
            if status.outdated(self._request.revision()):  # Its arguments were chosen for other code.
                wanted.append(())
            elif status.number in hiding_values and not self._command.arguments:
                run.denials.append(Denial.HIDDEN_VALUES)
            else:
                wanted.append(status.arguments)
        return list(dict.fromkeys(wanted))


def _explain(request: Request, command: Command, runs: dict[str, JobRun]) -> None:
    """Adds to the reply what its list of builds leaves unsaid, such as why that list is empty."""
    step = request.step
    if earlier := [name for name, run in runs.items() if run.starts and _failed_earlier(request, run)]:
        step.answer = builds.failed_earlier(earlier)
    if step.statuses or step.complaints:
        return
    if command.failed:
        nothing = builds.NOTHING_ELSE_FAILED if _started_earlier(request) else builds.NOTHING_FAILED
        step.answer = f"{nothing}\n\n{report(request, list(runs))}" if runs else nothing
    elif not runs and not _started_earlier(request):
        step.complain(builds.NO_JOB_APPLIES if request.ci.every else builds.NO_JOBS)


def _outcome(step: Step) -> Outcome:
    if step.statuses:
        return "failed" if all(status.state is State.NOT_STARTED for status in step.statuses) else "done"
    return "refused" if step.complaints else "done"


def _failed_earlier(request: Request, run: JobRun) -> bool:
    return any(commit != request.pull().head for commit in run.failed_on)
