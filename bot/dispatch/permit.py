"""The checks that every command passes before its handler: the kind of thread, the hourly caps, and permission."""

import time

from bot import permissions
from bot.comments import VERBS, Command, Verb
from bot.context.request import Request
from bot.model import HOUR, Role
from bot.replies import mistakes, refusals
from bot.state import tasks
from bot.state.progress import Outcome
from bot.state.thread import ThreadRecord


def flooding(request: Request, earlier: int) -> bool:
    """Whether a writer with no role has used up their hourly commands, of which they have given `earlier`.

    If so, they are told once an hour. GitHub is asked for their role only once the count is that high.
    """
    if earlier < permissions.MAX_COMMANDS or _has_role(request):
        return False
    request.step.complaints.clear()
    _notice(request, f"flood:{tasks.actor(request.said)}", refusals.TOO_MANY_COMMANDS)
    return True


def permit(request: Request, command: Command) -> Command | Outcome:
    """The part of the command that may go ahead, or the outcome if none may."""
    step, thread, settings, user = request.step, request.thread, request.settings, request.said.user
    usage = VERBS[command.verb]
    if usage.needs_ci and not request.repository.has_ci():
        step.complain(refusals.NO_CI)
        return "refused"
    if usage.needs_ci and not (thread.is_pull and (thread.open or usage.after_close)):
        step.complain(refusals.needs_open_pull(command.verb, is_pull=thread.is_pull))
        return "refused"
    if not may(request, command.verb):
        _refuse(request, refusals.not_permitted(user.login, command.verb, settings))
        return "refused"
    if command.unknown:
        base = request.record.head.branch if request.record.head else None
        known = request.repository.for_base(request.repository.known(labels=False, jobs=False), base)
        step.complain(*mistakes.unknown_names(request.services.handle, command, known))
    if command.verb is Verb.RUN and not step.counted:
        if not (command.names or command.all or command.failed):
            return "mistake"
        if not within_run_cap(request):
            _notice(request, f"flood:{thread.key}:{user.id}", refusals.TOO_MANY_RUNS)
            return "limited"
        step.counted = True
    return command


def may(request: Request, verb: Verb) -> bool:
    """Whether the writer may give this command.

    Someone in `ci.trusted` may give the CI commands that the author may. An App may give only those, and `help`.
    """
    user, settings = request.said.user, request.settings
    as_author = permissions.role_needed(verb, settings, is_author=True)
    needed = as_author if request.by_author else permissions.role_needed(verb, settings, is_author=False)
    if user.bot and not VERBS[verb].needs_ci:
        return verb is Verb.HELP
    if needed is Role.NONE or (not user.bot and request.has(needed)):
        return True
    return VERBS[verb].needs_ci and as_author is Role.NONE and request.repository.trusts(user)


def within_run_cap(request: Request) -> bool:
    """Counts one `run ci` of the writer's on this pull request, unless that would pass their cap."""
    return use(request.record, f"runs:{request.said.user.id}", permissions.MAX_RUNS) or _has_role(request)


def use(record: ThreadRecord, cap: str, most: int) -> bool:
    """Counts one use of an hourly cap, unless it is used up."""
    now = time.time()
    record.uses = {name: kept for name, times in record.uses.items() if (kept := [t for t in times if t > now - HOUR])}
    if len(times := record.uses.setdefault(cap, [])) >= most:
        return False
    times.append(now)
    return True


def _refuse(request: Request, why: str) -> None:
    unseen = request.services.github.people.unseen(request.repository.committers)
    request.step.complain(why, *[refusals.unseen_teams(unseen)] * bool(unseen))


def _has_role(request: Request) -> bool:
    """Whether the writer has any role. A recent no is believed, or a flood would cost a lookup for each comment."""
    return request.repository.has(request.said.user, Role.TRIAGE, recheck=False)


def _notice(request: Request, name: str, text: str) -> None:
    """Adds the text to the reply, at most once an hour for each `name`."""
    if not request.services.store.budget.take(name, {HOUR: 1}):
        request.step.complain(text)
