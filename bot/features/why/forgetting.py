"""Deletes the remembered builds that are older than their repository's `ci.remember_days`."""

from bot.context.services import Services
from bot.model import DAY
from bot.state.explanations import PULLS_LISTED, REMEMBERED, PullsListed

USUAL_DAYS = 90  # For a repository that the configuration no longer has, and for rows that none has claimed.


def forget_old_builds(services: Services) -> None:
    store = services.store
    for repo in store.builds.repos():
        owner = REMEMBERED.get(store, repo)
        settings = services.settings.repo(owner.key) if owner else None
        days = settings.ci.remember_days if settings and settings.ci else USUAL_DAYS
        store.builds.forget(repo, days * DAY)
        store.write(store.listings.forget(repo, days * DAY))
        if not days:  # If the memory is turned on again, it must begin afresh.
            store.write(PULLS_LISTED.put(store, repo, PullsListed()))
