"""Keeps track of when the bot began to serve each repository, since it acts on nothing from before."""

import time
from collections.abc import Sequence

from bot.context.services import Services
from bot.state.intake import SERVED, Served


def load(services: Services, keys: Sequence[str], *, appeared_within: float = 0) -> dict[str, Served]:
    """What is stored about these repositories. It asks GitHub nothing.

    Any that is new is stored as served from now, or from `appeared_within` seconds ago.
    """
    store, github = services.store, services.github
    now, clock_known = github.now(), github.clock.known
    served = SERVED.get_many(store, keys)
    changed = [key for key, one in served.items() if clock_known and _correct(one, now)]
    for key in keys:
        if key not in served:
            served[key] = Served(int(now - appeared_within), by_own_clock=not clock_known)
            changed.append(key)
        if repo_id := served[key].repo_id:
            services.repositories.learn(repo_id, key)
    if changed and not services.dry_run:
        store.write(*(SERVED.put(store, key, served[key]) for key in changed))
    services.repositories.since |= {key: one.since for key, one in served.items()}
    return served


def _correct(served: Served, now: float) -> bool:
    """Puts times that came from our own clock on GitHub's, and says whether there were any."""
    if not served.by_own_clock and max([served.since, *served.looked.values()]) <= now + 2:
        return False
    if served.by_own_clock and (ahead := round(now - time.time())):
        served.since += ahead - 2  # GitHub's lead is known only to a second or so.
    # A time that has not come yet was noted by a fast clock.
    served.since, served.by_own_clock = min(served.since, int(now)), False
    served.looked = {name: at for name, at in served.looked.items() if at <= now}
    return True
