"""`help`."""

from bot.comments import Command
from bot.context.request import Request
from bot.replies.help import help_text
from bot.state.progress import Outcome


def show_help(request: Request, command: Command) -> Outcome:
    known = request.repository.known_if_possible()
    request.step.answer = help_text(request.services.handle, request.settings, known)
    return "done"
