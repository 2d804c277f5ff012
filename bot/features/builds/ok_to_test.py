"""`ok to test`."""

from dataclasses import replace

from bot.comments import Command
from bot.context.request import Request
from bot.features.builds import push, trust
from bot.features.builds.approval import Denied, Gate
from bot.replies import builds, refusals
from bot.state.progress import Outcome
from bot.state.thread import EVERY, Approval


def approve(request: Request, command: Command) -> Outcome:
    """Approves the commit that its writer could see, and starts the jobs that would have started by themselves."""
    step, record = request.step, request.record
    step.runs = step.runs or {}
    try:
        commit = Gate(request).seen_commit()
    except Denied as error:
        step.complain(refusals.denied(request.services.handle, error.denial, []))
        return "refused"
    request.note_head()
    info, jobs = request.info(), request.ci.jobs.values()
    lasting = request.ci.settings.approval == "pull-request"
    record.approval = Approval(commit, info.base, lasting)
    names = [job.name for job in jobs if job.options.start == "push" or job.name in request.ci.every]
    names = [name for name in names if request.ci.jobs[name].options.start != "command"]
    record.vouched |= {name: commit for name in names if request.ci.jobs[name].options.allow == "author"}
    record.notices = {name: notice for name, notice in record.notices.items() if name in names}
    if record.head and record.head.open and request.stamp.older_than(record.cancelled.get(EVERY)):
        # It came late, after a close and a reopening. The jobs wait since that reopening, so the close withdraws none.
        request.stamp = replace(request.stamp, at=record.head.current_since)
    push.start_by_itself(request, step.runs, names, cleared=trust.is_cleared(request, info))
    step.answer = builds.approved(commit, lasting=lasting, started=bool(step.statuses), skipped=info.skips_ci)
    return "done"
