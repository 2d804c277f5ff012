"""`help`: lists the commands, with this repository's own jobs and labels as examples."""

from contextlib import suppress

from bot import parallel
from bot.ci import Job, parameters
from bot.comments import Command
from bot.config.jobs import JobOptions
from bot.context.request import Request
from bot.model import Refused, Unavailable
from bot.replies import arguments
from bot.replies.help import help_text
from bot.state.progress import Outcome


def show_help(request: Request, command: Command) -> Outcome:
    """Answers at once. Whatever GitHub or Jenkins cannot tell just now is left out."""
    settings = request.settings
    with suppress(Refused, Unavailable):
        if not request.repository.has_ci():
            settings = settings.model_copy(update={"ci": None})
    known = request.repository.known_if_possible()
    jobs = list(request.ci.at_hand.values()) if settings.ci else []
    with suppress(Refused, Unavailable):
        if request.thread.is_pull and any(job.options.branches for job in jobs):
            known = request.repository.for_base(known, request.pull().base)
    jobs = [job for job in jobs if job.name in known.jobs]
    details = parallel.each(lambda job: _arguments(request, job), [job for job in jobs if job.options.arguments])
    approvals = any(_may_wait_for_approval(job.options) for job in jobs)
    reserved = [job.name for job in jobs if job.options.allow == "committer"]
    request.step.answer = help_text(
        request.services.handle, settings, known, list(filter(None, details)), approvals=approvals, reserved=reserved
    )
    return "done"


def _may_wait_for_approval(options: JobOptions) -> bool:
    """A committers' job that starts on a push also starts by itself once its commit is approved."""
    return options.allow == "approved" or (options.allow == "committer" and options.start == "push")


def _arguments(request: Request, job: Job) -> str | None:
    with suppress(Refused, Unavailable):
        for state in job.driver.read(request.ref, builds=0):
            return arguments.takes(job.name, parameters.offered(state.parameters, job.options.arguments))
    return None
