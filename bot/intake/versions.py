"""Which texts webhooks have brought, for judging one that is found by catching up. Stored with the webhook itself."""

from dataclasses import dataclass

from bot.comments import essence, scan
from bot.context.services import Services
from bot.events import Said
from bot.model import DAY, digest
from bot.store import Write

KEEP = 2 * DAY  # Catching up looks back one.


@dataclass(frozen=True)
class _Edited:
    spoke_before: bool  # The text before the first edit that was heard was for the bot too.


def note(services: Services, said: Said) -> list[Write]:
    if said.editor == "unknown":
        return []
    writes = [services.store.facts.put(_text_key(services, said), True, KEEP)]
    if said.before is not None and not was_edited(services, said):
        spoke_before = bool(scan(said.before, services.settings.names))
        writes.append(services.store.facts.put(f"edited:{said.source}", _Edited(spoke_before), KEEP))
    return writes


def was_edited(services: Services, said: Said) -> bool:
    """GitHub's times cannot tell, if the edit came in the same second."""
    return services.store.facts.get(f"edited:{said.source}", _Edited) is not None


def nothing_missed(services: Services, said: Said) -> bool:
    """Whether both this version's commands and the first version's have come."""
    store = services.store
    if not store.facts.get(_text_key(services, said), bool):
        return False
    edited = store.facts.get(f"edited:{said.source}", _Edited)
    return not (edited and edited.spoke_before) or bool(store.inbox.known([said.source]))


def _text_key(services: Services, said: Said) -> str:
    return f"text:{said.source}:{digest(essence(scan(said.body, services.settings.names)))}"
