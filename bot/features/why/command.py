"""`@bot why`."""

import time
from dataclasses import replace

from bot import parallel
from bot.comments import Command
from bot.context.checks import open_checks
from bot.context.request import Request
from bot.features.why.archive import Archive
from bot.features.why.evidence import explain
from bot.replies import why
from bot.replies.why_tests import shows_logs
from bot.state.progress import Outcome

PATIENCE = 45  # Seconds for reading builds. The thread's later commands wait meanwhile.
STRICT_FOR = 30  # Seconds for which a build that Jenkins fails to send is asked for again, and not left out.


def show_why(request: Request, command: Command) -> Outcome:
    if not (names := request.jobs(command)) and command.unknown:
        return "mistake"
    services, ci, thread = request.services, request.ci, request.thread
    checks = parallel.start(lambda: open_checks(services, thread.repo, request.pull().head))
    archive = Archive(services, ci, time.monotonic() + PATIENCE, strict=request.task.age < STRICT_FOR)
    explanation = replace(explain(archive, thread, request.revision, names), checks=checks())
    logs = shows_logs(request.settings, thread.repo)
    request.step.answer = why.reply(explanation, services.handle, ci.settings, ci.link, logs=logs)
    return "done"
