"""Keeps the record of a pull request's head and base. Pure."""

from dataclasses import dataclass, replace

from bot.events import PullChanged
from bot.state.thread import Head, ThreadRecord

API_LAG = 20  # Seconds to wait for the API to show a change that a webhook has told of.
UNSEEN = ""  # In `ThreadRecord.heads`, stands for a commit whose push the bot never heard of.
_ANNOUNCING = ("opened", "synchronize")  # The actions that say that a head is new. Others only mention it.


def is_awaited_announcement(known: Head, change: PullChanged) -> bool:
    """Whether the change says that the known head is new, after a label or a command has merely mentioned it."""
    return change.action in _ANNOUNCING and known.open and known.commit == change.head and not known.current_since


@dataclass(frozen=True)
class _Difference:
    """How a pull request differs from what the record said of it."""

    pushed: bool
    retargeted: bool
    reopened: bool


def _difference(known: Head | None, change: PullChanged) -> _Difference:
    if known is None:  # Only the event itself can say what is new.
        return _Difference(change.action in _ANNOUNCING, change.retargeted, change.action == "reopened")
    return _Difference(
        pushed=known.commit != change.head or _is_push_back(known, change),
        retargeted=known.branch != change.base if known.branch else change.retargeted,
        reopened=_is_reopening(known, change),
    )


def _is_reopening(known: Head, change: PullChanged) -> bool:
    if not known.open:
        return change.action != "closed"
    # The record may never have shown it closed, if the close was heard of only after the reopening, or not at all.
    return change.action == "reopened" and change.at > known.at


def _is_push_back(known: Head, change: PullChanged) -> bool:
    """Whether this is a new push of the commit that was known as the head. Then another came between, unheard of."""
    return change.action == "synchronize" and known.commit == change.head and change.at > known.at


def note(record: ThreadRecord, change: PullChanged, heard: float) -> bool:
    """Puts a change in the record. True if it brought a new head or base, or reopened the pull request.

    The first that the bot hears of an older pull request is no such change, unless it is the push itself.
    """
    known, happened = record.head, min(heard, change.at + 1)  # GitHub's times are whole seconds.
    difference, is_open = _difference(known, change), change.action != "closed"
    renewed = is_open and (difference.pushed or difference.retargeted or difference.reopened)
    if known:
        renewed |= is_awaited_announcement(known, change)
        if _is_push_back(known, change):
            record.add_head(UNSEEN, known.at, happened)

    head = known or Head(change.head, heard, change.at, late=True)
    by_its_own_webhook = change.action in _ANNOUNCING and not change.late
    if difference.pushed or by_its_own_webhook:  # The webhook counts even if catch-up found the push first.
        head = replace(head, commit=change.head, seen=heard, late=not by_its_own_webhook)
    if difference.retargeted:
        head = replace(head, retargeted=happened)
        record.vouched = {}
    if renewed:
        head = replace(head, current_since=happened)
        record.notices, record.to_start = {}, []
    if difference.reopened or change.action == "reopened":
        record.reopened = heard

    labels = change.info.labels if change.info else head.labels
    record.head = replace(head, at=change.at, open=is_open, branch=change.base, labels=labels)
    last_heard = known.at if known else 0  # A push that was found late may have come at any time since then.
    record.add_head(change.head, last_heard if head.late else happened, happened)
    return renewed


def agrees(head: Head | None, change: PullChanged) -> bool:
    """Whether the record shows the commit, base and state that the change tells of."""
    return head is not None and (head.commit, head.branch, head.open) == (change.head, change.base, change.thread.open)


def builds_count_since(record: ThreadRecord) -> float:
    """From when a build of the head makes another needless. 0 unless the pull request has come back to this state."""
    if (head := record.head) is None:
        return 0
    again = record.reopened or head.retargeted or sum(one.commit == head.commit for one in record.heads) > 1
    return head.current_since if again else 0
