"""`help`."""

from bot.comments import Command
from bot.features.progress import Outcome
from bot.features.request import Request
from bot.replies.help import help_text


def show_help(request: Request, command: Command) -> Outcome:
    known = request.services.known_if_possible(request.thread.repo)
    request.step.answer = help_text(request.services.handle, request.settings, known)
    return "done"
