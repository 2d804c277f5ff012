"""`add`, `remove`, `update` and `replace`."""

from contextlib import suppress

from bot import parallel
from bot.comments import VERBS, Command, Verb
from bot.context.request import Request
from bot.context.services import Services
from bot.features.labels import setters
from bot.features.labels.access import LabelAccess, named_for_removal
from bot.features.labels.status import note_change
from bot.model import Refused, Repo, Role, Unavailable
from bot.permissions import MAX_LABEL_CHANGES
from bot.replies import labels as wording
from bot.replies import mistakes
from bot.state import tasks
from bot.state.labels import COMMANDED, Addition, CommandedLabels
from bot.state.progress import LabelPlan, Outcome
from bot.state.thread import EVERY
from bot.worker import Task


def change_labels(request: Request, asked: Command) -> Outcome:
    """Makes a plan, or resumes the stored one. Carries out what is still allowed, and no newer command has decided."""
    access, step = LabelAccess(request), request.step
    if not (command := access.permitted(asked)):
        return "refused"
    add = _without_gone(request, _named_for_adding(access, command))
    remove = named_for_removal(command)
    if step.labels is None:
        add = _without_archived(access, add)
        if step.complaints and VERBS[command.verb].all_or_nothing:
            step.complain(mistakes.all_or_nothing(command.verb))
            return "mistake"
        if not add and not remove:
            return "mistake"

    plan = step.labels or _plan(access, command, add, remove)
    access.restrict(plan, add)
    had_changes = bool(plan.add or plan.remove)
    _drop_overtaken(access, plan)
    if step.labels is None:
        if not _within_limit(request, plan):
            return "limited"
        _keep_plan(request, command, plan)

    _carry_out(request, plan)
    if plan.created:
        _take_back(request, command, plan)
        if not plan.added:
            return "mistake"
    _stamp_labels(access, command, [*add, *remove], plan)
    return "done" if plan.added or plan.removed or not had_changes else "overtaken"


def reread(services: Services, task: Task) -> None:
    """Reads the repository's labels after they have changed, so that the next command need not wait."""
    with suppress(Refused, Unavailable):  # That command will try again.
        services.open(task.payload(Repo)).labels()


def _without_gone(request: Request, add: list[str]) -> list[str]:
    """Leaves out the labels that were renamed or deleted while the command waited. Adding one would create it."""
    step = request.step
    pending = step.labels.add if step.labels else add
    if not pending or request.task.row.attempts == 1:
        return add
    known = {name.casefold() for name in request.repository.labels().names}
    gone = [name for name in pending if name.casefold() not in known]
    if gone:
        step.complain(wording.gone(gone))
        step.labels = None  # Nothing is removed before the labels are added, so it can be planned anew.
    return [name for name in add if name not in gone]


def _without_archived(access: LabelAccess, add: list[str]) -> list[str]:
    """Leaves out the archived labels that the thread does not have already, and says so."""
    request = access.request
    archived = [name for name in add if name in request.repository.labels().archived and name not in access.current]
    if archived:
        request.step.complain(mistakes.archived(archived))
    return [name for name in add if name not in archived]


def _named_for_adding(access: LabelAccess, command: Command) -> list[str]:
    if command.verb is Verb.REMOVE:
        return []
    if command.verb is Verb.REPLACE:
        return list(command.names[1:])
    status = access.last_status(command.names)
    return [name for name in command.names if name == status or not access.is_status(name)]


def _plan(access: LabelAccess, command: Command, add: list[str], remove: list[str]) -> LabelPlan:
    """A plain `add` or `remove` needs no read. The other commands depend on the labels that the thread has."""
    request, new_status = access.request, any(map(access.is_status, add))
    if command.verb in (Verb.ADD, Verb.REMOVE) and not new_status:
        return LabelPlan(add, remove)

    def should_remove(name: str) -> bool:
        if name in add or name in remove:
            return name in remove
        if access.is_status(name):
            return new_status
        return command.verb is Verb.UPDATE and access.may_touch(name) and not added_since(name)

    def added_since(name: str) -> bool:
        """Whether someone added it by hand after the command was written."""
        entry = setters.latest(access.history, name, "labeled") if request.late else None
        if not entry or entry.at <= request.said.written:
            return False
        return not (entry.user and request.services.github.people.is_me(entry.user))

    missing = [name for name in add if name not in access.current]
    return LabelPlan(missing, [name for name in access.current if should_remove(name)])


def _drop_overtaken(access: LabelAccess, plan: LabelPlan) -> None:
    plan.add = [name for name in plan.add if not _overtaken(access, name)]
    plan.remove = [name for name in plan.remove if not _overtaken(access, name)]


def _overtaken(access: LabelAccess, name: str) -> bool:
    """Whether a newer command has already decided about this label, so that this one must leave it alone."""
    request = access.request
    record, stamp = request.record, request.stamp
    if stamp.older_than(record.labels.get(name)):
        return True
    if access.is_status(name):
        return any(stamp.older_than(newer) for other, newer in record.labels.items() if access.is_status(other))
    if not record.updater or not stamp.older_than(record.labels.get(EVERY)):
        return False
    return not access.is_protected(name) or request.repository.has(record.updater, Role.COMMITTER)


def _within_limit(request: Request, plan: LabelPlan) -> bool:
    """Counts the plan's changes against the limit on them, or says that they are too many."""
    changes = len(plan.add) + len(plan.remove)
    if changes and not request.spend("labels", changes, MAX_LABEL_CHANGES):
        request.step.complain(wording.too_many(changes, MAX_LABEL_CHANGES))
        return False
    return True


def _keep_plan(request: Request, command: Command, plan: LabelPlan) -> None:
    """Makes a new plan the one that a later attempt resumes."""
    request.step.labels = plan
    if command.verb is Verb.UPDATE and plan.remove:
        # Stored at once, since a plan that was made again after a crash would remove labels added in between.
        plan.attempts.clear_after = request.task.row.cut
        request.task.save()


def _carry_out(request: Request, plan: LabelPlan) -> None:
    """Moves each label from what is left to do to what is done, and records whose command it was."""
    if not plan.add and not plan.remove:
        return
    labels, thread = request.services.github.labels, request.thread

    def note_writer(added: list[str], removed: list[str]) -> None:
        services = request.services
        by = Addition(request.said.user, int(services.github.now()))
        request.task.stage(
            COMMANDED.update(
                services.store, thread.key, lambda old: setters.note(old or CommandedLabels(), by, added, removed)
            )
        )

    def added(names: list[str]) -> None:
        note_writer(names, [])
        plan.added += names
        plan.add = [name for name in plan.add if name not in names]

    def removed(name: str) -> None:
        note_writer([], [name])
        plan.removed.append(name)
        plan.remove.remove(name)

    def remove(name: str) -> None:
        labels.remove(thread, name)
        removed(name)

    def send() -> bool:
        if plan.add:  # First, so that nothing is removed if GitHub refuses it.
            plan.created = labels.add_known(thread, plan.add, request.repository.labels())
            added([name for name in plan.add if name not in plan.created])
            if plan.created:
                plan.add, plan.remove = [], []
        parallel.each(remove, plan.remove)
        return True

    def find() -> bool | None:
        """After a lost answer, notes what did take effect. None if something is left to send."""
        current = labels.on(thread)
        added([name for name in plan.add if name in current])
        for name in [name for name in plan.remove if name not in current]:
            removed(name)
        return None if plan.add or plan.remove else True

    request.task.once(plan.attempts, send, find)


def _take_back(request: Request, command: Command, plan: LabelPlan) -> None:
    """Undoes the creation of labels that had been renamed or deleted with no webhook to say so."""
    labels, all_or_nothing = request.services.github.labels, VERBS[command.verb].all_or_nothing
    for name in plan.created:
        labels.take_back(request.thread, name)
    while all_or_nothing and plan.added:
        labels.remove(request.thread, plan.added[-1])
        plan.added.pop()
    request.task.stage(request.repository.new_label_edition())
    request.step.complain(wording.gone(plan.created))
    if all_or_nothing:
        request.step.complain(mistakes.all_or_nothing(command.verb))


def _stamp_labels(access: LabelAccess, command: Command, named: list[str], plan: LabelPlan) -> None:
    """Notes when each label was last named, so that an older command which comes late cannot undo this one."""
    request = access.request
    record, stamp = request.record, request.stamp
    for name in named:
        stamp.mark(record.labels, name)
    if command.verb is Verb.UPDATE and not stamp.older_than(record.labels.get(EVERY)):
        record.labels[EVERY], record.updater = stamp, request.said.user
    if request.thread.open and any(access.is_status(name) for name in (*plan.added, *plan.removed)):
        chosen = next((name for name in plan.added if access.is_status(name)), None)
        request.task.stage(note_change(request.services, request.thread), tasks.status_label(request.thread, chosen))
