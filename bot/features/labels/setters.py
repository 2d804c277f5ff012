"""Who set a label, from the thread's events and the bot's record of commands. No I/O happens here."""

from collections.abc import Sequence

from bot.github.labels import HistoryEntry
from bot.model import User
from bot.state.labels import Addition, CommandedLabels

MAX_ADDITIONS = 20  # For one label. The first is kept, and the latest ones.


def latest(history: Sequence[HistoryEntry], label: str, *kinds: str) -> HistoryEntry | None:
    """The newest entry of one of these kinds about a label."""
    about_it = (entry for entry in reversed(history) if entry.subject.casefold() == label.casefold())
    return next((entry for entry in about_it if entry.kind in kinds), None)


def standing(history: Sequence[HistoryEntry]) -> dict[str, HistoryEntry]:
    """The entry that put each label on the thread, by its case-folded name, unless a later one took it off."""
    last = {entry.subject.casefold(): entry for entry in history if entry.kind in ("labeled", "unlabeled")}
    return {name: entry for name, entry in last.items() if entry.kind == "labeled"}


def commanded_by(label: str, history: Sequence[HistoryEntry], record: CommandedLabels) -> User | None:
    """Whose command set a label that the bot added: the first one since the label was last taken off.

    The later ones changed nothing. The bot could not tell at the time, since it adds a label without reading first.
    """
    removal = latest(history, label, "unlabeled")
    since = removal.at if removal else 0
    additions = record.added.get(label.casefold(), [])
    later = [addition for addition in additions if addition.at > since]
    if later:
        return later[0].user
    # Times are whole seconds. If no command is clearly later than the removal, the very last one must have been.
    return additions[-1].user if additions else None


def note(record: CommandedLabels, addition: Addition, added: Sequence[str], removed: Sequence[str]) -> CommandedLabels:
    """Adds what one command did to the record."""
    for name in map(str.casefold, added):
        first, *rest = [*record.added.get(name, []), addition]
        record.added[name] = [first, *rest[1 - MAX_ADDITIONS :]]
        record.removed.pop(name, None)
    for name in map(str.casefold, removed):
        record.added.pop(name, None)
        record.removed[name] = addition.user
    return record
