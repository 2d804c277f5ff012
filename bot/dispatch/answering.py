"""The one reply, or the reaction, that a comment gets, and what the history says of it."""

from dataclasses import replace

from bot import permissions
from bot.ci import Cause
from bot.comments import VERBS, Verb
from bot.dispatch.permit import use
from bot.events import Said
from bot.github import Place
from bot.model import Unavailable, digest
from bot.replies import builds, labels, refusals
from bot.replies.text import defused
from bot.state import tasks
from bot.state.progress import Progress, Step
from bot.state.tasks import Reaction, Reply
from bot.state.thread import ThreadRecord
from bot.store import Entry, NewTask
from bot.store.codec import encode
from bot.worker import HOLD

SLOW = 5  # Seconds after which the jobs that have started are shown, without waiting for the others.


def final(said: Said, progress: Progress, record: ThreadRecord) -> list[NewTask]:
    """The tasks that answer a comment once all its commands have ended: a reply, a thumbs-up, both or neither."""
    steps = progress.steps or []
    faultless = not any(step.complaints for step in steps)
    if any(map(_is_capped, steps)) and not progress.told and not _within_cap(said, record):
        steps = [step for step in steps if not _is_capped(step)]
    reply, work = _reply(said, steps), []
    if faultless and said.kind != "review" and any(map(_changed_labels, steps)):  # A review takes no reaction.
        whole, reply = reply, _reply(said, [step for step in steps if not step.labels])
        work.append(_thumbs_up(said, instead=whole if reply.is_empty else replace(whole, parts=[])))
    if not reply.is_empty:
        work.append(tasks.reply(replace(reply, refusal=not faultless and all(map(_is_capped, steps)))))
    elif progress.told:
        work.append(tasks.reply(replace(reply, parts=[refusals.NO_LONGER_WAITING])))
    return work


def _within_cap(said: Said, record: ThreadRecord) -> bool:
    """Counts one refusal or `help` for this writer in this thread, unless they have had too many in the hour."""
    return use(record, f"refusals:{said.user.id}", permissions.MAX_REFUSALS)


def _changed_labels(step: Step) -> bool:
    return step.labels is not None and step.outcome == "done"


def _thumbs_up(said: Said, *, instead: Reply) -> NewTask:
    return tasks.reaction(Reaction(instead.place, None if said.kind == "description" else said.id, instead))


def interim(said: Said, progress: Progress, age: float, wait: Exception) -> list[NewTask]:
    """The task for a provisional reply while a CI command waits. There is none if nothing is worth saying yet."""
    steps = progress.steps or []
    reply = replace(_reply(said, steps), final=False)
    stuck = isinstance(wait, Unavailable) and age >= HOLD and any(map(_waits_for_ci, steps))
    if stuck:
        reply.parts.append(refusals.still_trying(str(wait)))
    awaits_job = any(one.cause in (Cause.AWAITING_JOB, Cause.AWAITING_REVIVAL) for one in reply.builds)
    some_started = any(one.live for one in reply.builds) and age > SLOW
    told = digest(encode(reply))
    if not (stuck or awaits_job or some_started or progress.told) or told == progress.told:
        return []
    progress.told = told
    return [] if reply.is_empty else [tasks.reply(reply)]


def entry(said: Said, step: Step) -> Entry:
    """What `prbot history` shows for one command."""
    asked = defused(step.typed) or "(a comment)"
    if command := step.command:
        names = [*["all"] * command.all, *["failed"] * command.failed, *command.names]
        names += [defused(one.typed[:50]) for one in command.unknown[:10]]
        asked = command.verb.value + (f" [{', '.join(names)}]" if names else "")
        asked += "".join(f" {defused(name[:50])}={defused(value[:50])}" for name, value in command.arguments[:10])
    details = [*step.complaints, _labels_text(step), builds.summary(step.statuses)]
    details.append(builds.summary([one for stop in step.stops.values() for one in stop.statuses]))
    if step.outcome == "ignored":
        details.append(refusals.NO_COMMAND)
    counts = step.outcome not in ("limited", "ignored")
    thread, actor = said.thread, tasks.actor(said) if counts else None
    detail = " ".join(filter(None, details))[:4000]
    return Entry(thread.repo.key, thread.number, said.user.login, asked, step.outcome or "", detail, actor)


def _reply(said: Said, steps: list[Step]) -> Reply:
    parts = [part for step in steps for part in (_labels_text(step), *step.complaints, step.answer) if part]
    statuses = {(one.path, one.arguments): one for step in steps for one in step.statuses}
    return Reply(Place(said.thread, said.under), said.key, list(dict.fromkeys(parts)), list(statuses.values()))


def _labels_text(step: Step) -> str:
    if not (plan := step.labels) or not step.outcome:
        return ""
    if step.outcome == "overtaken":
        return refusals.OVERTAKEN
    return labels.changed(plan.added, plan.removed) if plan.added or plan.removed or step.outcome == "done" else ""


def _is_capped(step: Step) -> bool:
    """Whether the step's answer is a refusal or `help`. Those are capped, so that nobody can make the bot flood."""
    is_help = step.command is not None and step.command.verb is Verb.HELP and step.outcome == "done"
    is_refusal = step.outcome in ("mistake", "refused") or (step.labels is not None and step.outcome == "partly")
    return (is_help or is_refusal) and bool(step.complaints or step.answer)


def _waits_for_ci(step: Step) -> bool:
    return step.outcome is None and (step.command is None or VERBS[step.command.verb].needs_ci)
