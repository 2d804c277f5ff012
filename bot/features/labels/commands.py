"""`add`, `remove`, `update` and `replace`."""

from contextlib import suppress

from bot import parallel
from bot.comments import Command, Verb
from bot.context.request import Request
from bot.context.services import Services
from bot.features.labels.access import LabelAccess
from bot.model import Refused, Repo, Role, Unavailable
from bot.protected_labels import is_protected
from bot.replies import mistakes, refusals
from bot.state import tasks
from bot.state.progress import LabelPlan, Outcome
from bot.state.thread import EVERY
from bot.worker import Task


def change_labels(request: Request, command: Command) -> Outcome:
    access = LabelAccess(request)
    if not (permitted := access.permitted(command)):
        return "refused"
    command = permitted
    step, whole = request.step, command.verb in (Verb.UPDATE, Verb.REPLACE)
    add, remove = _named(access, command)
    if gone := _gone(request, step.labels.add if step.labels else add):
        step.complain(refusals.labels_gone(gone))
        add = [name for name in add if name not in gone]
        step.labels = None  # Nothing is removed before the labels are added, so it can be planned anew.
    if step.labels is None:
        if archived := [name for name in add if name in request.repository.labels().archived]:
            if archived := [name for name in archived if name not in access.current]:
                step.complain(mistakes.archived(archived))
            add = [name for name in add if name not in archived]
        if whole and step.complaints:
            step.complain(mistakes.all_or_nothing(command.verb))
            return "mistake"
        if not add and not remove:
            return "mistake"
        _plan(access, command, add, remove)
    assert step.labels
    wanted = len(step.labels.add) + len(step.labels.remove)
    step.labels.add = [name for name in step.labels.add if not _overtaken(access, name)]
    step.labels.remove = [name for name in step.labels.remove if not _overtaken(access, name)]
    if step.labels.add or step.labels.remove:
        _carry_out(request, step.labels)
    _remember(access, command, [*add, *remove], step.labels)
    return "overtaken" if wanted and not step.labels.added and not step.labels.removed else "done"


def reread(services: Services, task: Task) -> None:
    """After a change to the repository's labels, so that the next command need not wait for the list."""
    with suppress(Refused, Unavailable):  # That command will try again.
        services.open(task.payload(Repo)).labels()


def _gone(request: Request, names: list[str]) -> list[str]:
    """Those that were renamed or deleted while the command waited. Adding one would create it."""
    if not names or request.task.row.attempts == 1:
        return []
    known = {name.casefold() for name in request.repository.labels().names}
    return [name for name in names if name.casefold() not in known]


def _named(access: LabelAccess, command: Command) -> tuple[list[str], list[str]]:
    names = list(command.names)
    if command.verb is Verb.REMOVE:
        return [], names
    if command.verb is Verb.REPLACE:
        return names[1:], [name for name in names[:1] if name not in names[1:]]
    status = access.last_status(names)
    return [name for name in names if name == status or not access.is_status(name)], []


def _plan(access: LabelAccess, command: Command, add: list[str], remove: list[str]) -> None:
    request = access.request
    new_status = any(access.is_status(name) for name in add)
    if command.verb in (Verb.ADD, Verb.REMOVE) and not new_status:
        request.step.labels = LabelPlan(add, remove)
        return

    def goes(name: str) -> bool:
        if name in add or name in remove:
            return name in remove
        if access.is_status(name):
            return new_status
        return command.verb is Verb.UPDATE and access.may_touch(name)

    current = access.current
    missing = [name for name in add if name not in current and access.may_touch(name)]
    going = list(filter(goes, current))
    if command.verb is Verb.UPDATE and going and request.late:
        added = request.services.github.labels.added_since(request.thread, request.said.written)
        newer = {name for name, user in added if not request.services.github.people.is_me(user)}
        going = [name for name in going if name not in newer]
    request.step.labels = plan = LabelPlan(missing, going)
    if command.verb is Verb.UPDATE and plan.remove:  # Planned again after a crash, it would take a label added since.
        plan.attempts.clear_after = request.task.row.cut
        request.task.save()


def _overtaken(access: LabelAccess, name: str) -> bool:
    """Whether a newer command has had its say on this label."""
    request = access.request
    memory, stamp = request.memory, request.stamp
    if stamp.older_than(memory.labels.get(name)):
        return True
    if access.is_status(name):
        return any(stamp.older_than(newer) for other, newer in memory.labels.items() if access.is_status(other))
    if not memory.updater or not stamp.older_than(memory.labels.get(EVERY)):
        return False
    protected = is_protected(name, request.settings.labels.protected)
    return not protected or request.repository.has(memory.updater, Role.COMMITTER)


def _carry_out(request: Request, plan: LabelPlan) -> None:
    labels, thread = request.services.github.labels, request.thread

    def added(names: list[str]) -> None:
        plan.added += names
        plan.add = [name for name in plan.add if name not in names]

    def removed(name: str) -> None:
        plan.removed.append(name)
        plan.remove.remove(name)

    def remove(name: str) -> None:
        labels.remove(thread, name)
        removed(name)

    def send() -> bool:
        if plan.add:  # First, so that nothing is removed if GitHub refuses it.
            labels.add(thread, plan.add)
            added(plan.add)
        parallel.each(remove, plan.remove)
        return True

    def find() -> bool | None:
        current = labels.on(thread)
        added([name for name in plan.add if name in current])
        for name in [name for name in plan.remove if name not in current]:
            removed(name)
        return None if plan.add or plan.remove else True

    request.task.once(plan.attempts, send, find)


def _remember(access: LabelAccess, command: Command, named: list[str], plan: LabelPlan) -> None:
    request = access.request
    memory, stamp = request.memory, request.stamp
    for name in named:
        stamp.mark(memory.labels, name)
    if command.verb is Verb.UPDATE and not stamp.older_than(memory.labels.get(EVERY)):
        memory.labels[EVERY], memory.updater = stamp, request.said.user
    if request.thread.open and any(access.is_status(name) for name in (*plan.added, *plan.removed)):
        chosen = next((name for name in plan.added if access.is_status(name)), None)
        request.task.stage(tasks.status_label(request.thread, chosen))
