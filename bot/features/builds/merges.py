"""Builds the base branch after a merge, for projects where Jenkins builds nothing by itself."""

import uuid

from bot.ci import Job, Order
from bot.context.services import Services
from bot.context.turn import Turn
from bot.events import PullChanged
from bot.features.builds.plan import intend
from bot.features.builds.start import Plan, Starter, adopt
from bot.replies import builds
from bot.state.builds import JobRun, Phase, PullProgress
from bot.state.thread import ThreadRecord
from bot.worker import Task


def build_base(services: Services, task: Task) -> None:
    """The handler of a `base-build` task."""
    change, progress = task.payload(PullChanged), task.progress(PullProgress)
    turn = Turn.after(services, task, change, ThreadRecord())

    def plan(job: Job, run: JobRun) -> list[Plan]:
        if (state := job.driver.read_branch(change.base, builds=0)) is None:
            return []
        planned = intend(turn, job, state, Order(uuid.uuid4().hex))
        if state.queued and planned.start.phase is Phase.PLANNED:
            adopt(planned.start, state.queued[0])
        return [planned]

    for name in turn.ci.every:
        if (options := turn.ci.jobs[name].options).start != "jenkins" and not options.plain:
            progress.runs.setdefault(name, JobRun(only_if_needed=True))
    Starter(turn, progress.runs, plan, follow=False).advance()
    if progress.runs:
        statuses = [status for run in progress.runs.values() for status in run.statuses]
        turn.add_to_history("(merged)", builds.summary(statuses) or builds.NO_BASE_JOB)
