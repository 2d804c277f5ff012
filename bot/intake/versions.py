"""Records each version of a comment that the bot has handled, so that catch-up can tell whether it missed an edit."""

from bot.comments import essence
from bot.context.services import Services
from bot.events import Said
from bot.model import digest
from bot.state.intake import EDITED, VERSION, Edited
from bot.store import Write


def note(services: Services, said: Said) -> list[Write]:
    """The writes to store together with the comment's task."""
    if said.editor == "unknown":
        return []
    writes = [VERSION.put(services.store, _version(services, said), digest(said.body))]
    if said.before is not None and not was_edited(services, said):
        spoke_before = bool(services.clauses(said, said.before))
        writes.append(EDITED.put(services.store, said.source, Edited(spoke_before)))
    return writes


def held_back(services: Services, said: Said) -> Write:
    """Marks this version as not fully handled, so that catch-up checks who added the commands that did not run."""
    return VERSION.put(services.store, _version(services, said), False)


def was_edited(services: Services, said: Said) -> bool:
    """Whether a webhook has told of an edit. GitHub's times cannot show one that came in the same second."""
    return EDITED.get(services.store, said.source) is not None


def nothing_missed(services: Services, said: Said) -> bool:
    """Whether both this version and the first one have been handled.

    Any change of words can turn talk into a command. But a text whose editor is unknown runs nothing anyway, and its
    writer is told so only if the commands themselves differ.
    """
    store = services.store
    handled = VERSION.get(store, _version(services, said))
    if not handled or (said.editor != "unknown" and handled not in (True, digest(said.body))):
        return False
    edited = EDITED.get(store, said.source)
    return not (edited and edited.spoke_before) or bool(store.inbox.known([said.source]))


def _version(services: Services, said: Said) -> str:
    return f"{said.source}:{digest(essence(services.clauses(said, said.body)))}"
