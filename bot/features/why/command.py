"""`@bot why`."""

import time

from bot.comments import Command
from bot.config import RepoSettings
from bot.context.request import Request
from bot.features.why.archive import Archive
from bot.features.why.evidence import explain
from bot.model import Repo
from bot.replies import why
from bot.state.progress import Outcome

PATIENCE = 45  # Seconds for reading builds. The thread's later commands wait meanwhile.
STRICT_FOR = 30  # Seconds for which a build that Jenkins fails to send is asked for again, and not left out.


def show_why(request: Request, command: Command) -> Outcome:
    if not (names := request.jobs(command)) and command.unknown:
        return "mistake"
    services, server, thread = request.services, request.ci.server, request.thread
    archive = Archive(services, server, time.monotonic() + PATIENCE, strict=request.task.age < STRICT_FOR)
    explanation = explain(archive, thread, request.pull, names)
    logs = shows_logs(request.settings, thread.repo)
    request.step.answer = why.reply(explanation, services.handle, request.ci.settings, server.link, logs=logs)
    return "done"


def shows_logs(settings: RepoSettings, repo: Repo) -> bool:
    return settings.show_logs == "always" or (settings.show_logs == "if-private" and repo.private)
