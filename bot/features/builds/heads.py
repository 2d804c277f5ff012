"""Keeps the record of a pull request's head and base. Pure."""

from dataclasses import replace

from bot.events import PullChanged
from bot.state.thread import Head, ThreadRecord

API_LAG = 20  # Seconds to wait for the API to show a change that a webhook has told of.
UNSEEN = ""  # In `ThreadRecord.heads`, stands for a commit whose push the bot never heard of.
_ANNOUNCING = ("opened", "synchronize")  # The actions that say that a head is new. Others only mention it.


def is_awaited_announcement(known: Head, change: PullChanged) -> bool:
    """Whether the change says that the known head is new, after a label or a command has merely mentioned it."""
    return change.action in _ANNOUNCING and known.open and known.commit == change.head and not known.current_since


def note(record: ThreadRecord, change: PullChanged, heard: float) -> bool:
    """Puts a change in the record. True if it brought a new head or base, or reopened the pull request.

    The first that the bot hears of an older pull request is no such change, unless it is the push itself.
    """
    known, happened = record.head, min(heard, change.at + 1)  # GitHub's times are whole seconds.
    announced = change.action in _ANNOUNCING
    pushed = known.commit != change.head if known else announced
    if known and not pushed and change.action == "synchronize" and change.at > known.at:
        record.add_head(UNSEEN, known.at, happened)  # A push back to the same commit, so there was another between.
        pushed = True
    retargeted = known.branch != change.base if known and known.branch else change.retargeted
    reopened = change.action != "closed" and (not known.open if known else change.action == "reopened")
    is_new = pushed or retargeted or reopened or (known is not None and is_awaited_announcement(known, change))
    head = known or Head(change.head, heard, change.at, late=True)
    if pushed or (announced and not change.late):  # Catch-up may have been first.
        head = replace(head, commit=change.head, seen=heard, late=change.late or not announced)
    if retargeted:
        head, record.vouched = replace(head, retargeted=happened), {}
    if renewed := is_new and change.action != "closed":
        head, record.notices, record.to_start = replace(head, current_since=happened), {}, []
    if change.action == "reopened" or reopened:
        record.reopened = heard
    labels = change.info.labels if change.info else head.labels
    record.head = replace(head, at=change.at, open=change.action != "closed", branch=change.base, labels=labels)
    record.add_head(change.head, (known.at if known else 0) if head.late else happened, happened)
    return renewed


def builds_count_since(record: ThreadRecord) -> float:
    """From when a build of the head makes another needless. 0 unless the pull request has come back to this state."""
    if (head := record.head) is None:
        return 0
    again = record.reopened or head.retargeted or sum(one.commit == head.commit for one in record.heads) > 1
    return head.current_since if again else 0
