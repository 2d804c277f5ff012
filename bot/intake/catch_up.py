"""Finds what GitHub failed to deliver. It needs only a write-access token, and costs no quota while nothing changes."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

import structlog

from bot import parallel
from bot.context.services import Services
from bot.events import Said
from bot.intake import routing
from bot.intake.search import LISTS, Found, Search
from bot.model import DAY, MINUTE, Later, Refused, Unavailable
from bot.store import NewTask, Write
from bot.worker import Task

EVERY = MINUTE
SETTLE = 2

log = structlog.get_logger()


@dataclass(frozen=True)
class Served:
    since: float  # Nothing from before this is acted on.
    looked: dict[str, float] = field(default_factory=dict)  # When each list was last read.
    repo_id: int | None = None


def begin_serving(services: Services) -> list[Write]:
    """Notes, for each repository that is new in the configuration, that it is served from now."""
    known = services.store.facts.get_many([f"served:{key}" for key in services.repositories.keys], Served)
    new = Served(int(time.time()))
    services.repositories.since = {key: known.get(f"served:{key}", new).since for key in services.repositories.keys}
    return [_note(services, key, new) for key in services.repositories.keys if f"served:{key}" not in known]


def catch_up(services: Services, task: Task) -> None:
    key, began = task.payload(str), time.time()
    served = services.store.facts.get(f"served:{key}", Served)
    if key not in services.repositories.keys or served is None or services.dry_run:
        return
    repo = services.github.repo(key)
    if served.repo_id not in (None, repo.id):
        if repo.id not in services.repositories.heard_from:  # Anyone can take a name that was given up.
            raise Refused("GitHub", f"has another repository under the name {key}; if yours was renamed, change it")
        served = Served(int(began))
    horizon = max(served.since, began - routing.MAX_AGE)
    looked, troubles = dict(served.looked), []

    def search(look: Callable[[Search], Found]) -> Found:
        """One list's trouble does not keep the others from being read, and it does not lose its place."""
        try:
            found = look(Search(services, repo, horizon, looked.get(look.__name__, 0)))
        except (Later, Unavailable) as error:
            troubles.append(error)
        except Refused as error:
            log.error("a list cannot be searched", repo=key, list=look.__name__, reason=str(error))
        else:
            looked[look.__name__] = began
            return found
        return []

    events = [event for found in parallel.each(search, LISTS) for event in found]
    events.sort(key=lambda event: (event.at, event.id if isinstance(event, Said) else 0))
    # The webhooks of the very newest are still on their way, and one of them may tell of an edit.
    ripe = [event for event in events if not isinstance(event, Said) or event.at < began - SETTLE]
    work = [one for event in ripe for one in routing.work_for(services, event)]
    if missed := [one.key for one in work if isinstance(one, NewTask) and one.kind == "comment"]:
        log.warning("found comments whose webhooks have not arrived", repo=key, comments=missed[:20])
    task.stage(*work, _note(services, key, Served(served.since, looked, repo.id)))
    if troubles:
        raise troubles[0]
    raise Later(max(1, began + (EVERY if len(ripe) == len(events) else SETTLE) - time.time()), hold=False)


def _note(services: Services, key: str, served: Served) -> Write:
    return services.store.facts.put(f"served:{key}", served, keep=30 * DAY)
