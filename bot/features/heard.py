"""What webhooks have told the bot, for judging commands that come late. It is stored with the webhook itself."""

from collections.abc import Iterable
from dataclasses import dataclass

from bot.events import LabelAdded, Said
from bot.model import DAY
from bot.store import Store, Write


@dataclass(frozen=True)
class _Edited:
    spoke_before: bool  # The text before the first edit that was heard was for the bot too.


def note_edit(store: Store, said: Said, *, spoke_before: bool) -> list[Write]:
    return [] if was_edited(store, said) else [store.facts.put(f"edited:{said.source}", _Edited(spoke_before))]


def was_edited(store: Store, said: Said) -> bool:
    """GitHub's times cannot tell, if the edit came in the same second."""
    return store.facts.get(f"edited:{said.source}", _Edited) is not None


def nothing_missed(store: Store, said: Said) -> bool:
    """Whether webhooks have brought every command of a text that was found late."""
    edited = store.facts.get(f"edited:{said.source}", _Edited)
    return bool(store.inbox.known([said.source]) or (edited and not edited.spoke_before))


def note_label(store: Store, added: LabelAdded, received: float) -> Write:
    return store.facts.put(f"labelled:{added.thread.key}:{added.name}", (added.at, received), keep=2 * DAY)


def labelled_since(store: Store, said: Said, received: float, names: Iterable[str]) -> set[str]:
    """Which of the labels were added after the comment, by anyone but the bot."""
    keys = {f"labelled:{said.thread.key}:{name}": name for name in names}
    times = store.facts.get_many(keys, tuple[float, float])
    return {keys[key] for key, when in times.items() if when > (said.at, received)}
