"""Keeps the record of a pull request's head and base. Pure."""

from dataclasses import replace

from bot.ci import PastHead
from bot.events import PullChanged
from bot.state.thread import Head, Memory

MOST_HEADS = 50


def note(memory: Memory, change: PullChanged, heard: float) -> bool:
    """Puts a change in the memory. True if it brought a new head or base, or reopened the pull request.

    The first that the bot hears of an older pull request is no such change, unless it is the push itself.
    """
    known, happened = memory.head, min(heard, change.at + 1)  # GitHub's times are whole seconds.
    announced = change.action in ("opened", "synchronize")
    pushed = known.commit != change.head if known else announced
    retargeted = known.branch != change.base if known and known.branch else change.retargeted
    reopened = change.action != "closed" and (not known.open if known else change.action == "reopened")
    head = known or Head(change.head, heard, change.at, late=True)
    if pushed or change.action == "synchronize" or (announced and not change.late):  # Catch-up may have been first.
        head = replace(head, commit=change.head, seen=heard, late=change.late or not announced)
    if retargeted:
        head, memory.vouched = replace(head, retargeted=happened), {}
    if renewed := change.action != "closed" and (pushed or retargeted or reopened):
        head, memory.notices, memory.to_start = replace(head, current_since=happened), {}, []
    if change.action == "reopened" or reopened:
        memory.reopened = heard
    labels = change.info.labels if change.info else head.labels
    memory.head = replace(head, at=change.at, open=change.action != "closed", branch=change.base, labels=labels)
    if not memory.heads or memory.heads[-1].commit != change.head:
        earliest = (known.at if known else 0) if head.late else happened
        past = [replace(one, until=one.until or happened) for one in memory.heads]
        memory.heads = [*past, PastHead(change.head, earliest)][-MOST_HEADS:]
    return renewed
