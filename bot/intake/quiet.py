"""Finds the quiet repositories in which something has happened although no webhook came.

One GraphQL query covers fifty repositories. Where that is not offered, each gets one conditional request in its turn.
"""

import math
import random
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping

import structlog

from bot import parallel
from bot.context.services import Services
from bot.context.share import PLENTY, QuotaShare
from bot.github.graphql import REPOSITORIES_PER_QUERY
from bot.model import HOUR, MINUTE, Later, Refused, Unavailable

# For each round, which is a minute.
MOST_QUERIES = 10
MOST_POLLS = 30
MOST_SURE_POLLS = 4  # Those that are made even while busy repositories want the whole allowance.

SURE_CYCLE = 12 * HOUR  # Well inside the day after which a missed command is too old to run.

log = structlog.get_logger()


class QuietRepositories:
    def __init__(self, services: Services) -> None:
        self._services = services
        # When each repository last had its turn, by the monotonic clock.
        self._queried: dict[str, float] = {}
        self._polled: dict[str, float] = {}

    def changed(self, quiet: Mapping[str, float], share: QuotaShare) -> dict[str, bool]:
        """For the repositories whose turn it is, whether any thread has changed since the time that `quiet` gives."""
        by_owner = defaultdict(list)
        for key in _longest_waiting_first(quiet, self._queried):
            by_owner[self._services.github.quota_owner(key)].append(key)
        size = REPOSITORIES_PER_QUERY
        groups = [keys[first : first + size] for keys in by_owner.values() for first in range(0, len(keys), size)]
        groups = sorted(groups, key=lambda keys: self._queried.get(keys[0], 0))[:MOST_QUERIES]
        latest: dict[str, float] = {}
        for answer in parallel.in_turns(lambda keys: self._query(keys, share), groups, width=2):
            latest |= answer
        # With no answer at all, GraphQL is absent or failing, and polling must cover everything.
        untold = [key for keys in groups for key in keys if key not in latest] if latest else list(quiet)
        sure = min(MOST_SURE_POLLS, math.ceil(len(untold) * MINUTE / SURE_CYCLE))
        turns = _longest_waiting_first(untold, self._polled)[:MOST_POLLS]

        def poll(key: str) -> bool | None:
            affordable = share.has(key, keep=0 if key in turns[:sure] else PLENTY)
            return self._poll(key, quiet[key], share) if affordable else None

        polled = dict(zip(turns, parallel.in_turns(poll, turns, width=4), strict=True))
        told = {key: at >= quiet[key] for key, at in latest.items()}
        return told | {key: changed for key, changed in polled.items() if changed is not None}

    def _query(self, keys: list[str], share: QuotaShare) -> dict[str, float]:
        if not share.has(keys[0], api="graphql"):
            return {}
        self._queried |= dict.fromkeys(keys, time.monotonic())
        try:
            with share.spending(keys[0], "graphql"):
                return self._services.github.graphql.last_activity(keys)
        except (Later, Refused, Unavailable) as error:
            log.warning("quiet repositories could not be checked together", reason=str(error))
            return {}

    def _poll(self, key: str, since: float, share: QuotaShare) -> bool | None:
        self._polled[key] = time.monotonic()
        try:
            with share.spending(key):
                return self._services.github.changed_since(key, since)
        except (Later, Refused, Unavailable) as error:
            log.warning("a quiet repository could not be checked", repo=key, reason=str(error))
            # A token that may not list issues can still read the other lists.
            return True if isinstance(error, Refused) and error.status != 404 else None


def _longest_waiting_first(keys: Iterable[str], last_turn: Mapping[str, float]) -> list[str]:
    """Those that have waited longest first. Ties are broken by chance, so that restarts do not starve the last ones."""
    return sorted(keys, key=lambda key: (last_turn.get(key, 0), random.random()))
