"""Rereads the labels and jobs of busy repositories every minute, so that no command waits for them.

Each replica does it on a thread of its own, since each has its own caches.
"""

import threading
from collections.abc import Callable
from functools import partial

import structlog

from bot import parallel
from bot.context.services import Services
from bot.context.share import QuotaShare
from bot.intake.activity import BusyRepositories
from bot.model import MINUTE, Later, Refused, Unavailable
from bot.store import StoreDown

MOST_REPOSITORIES = 25  # The first command in any other costs one more request to each service.

log = structlog.get_logger()


class Warmer:
    def __init__(self, services: Callable[[], Services], activity: BusyRepositories) -> None:
        self._services, self._activity = services, activity
        self._stopped = False
        self._woken = threading.Event()
        self.warm = threading.Event()  # Set once the first round has ended.

    def start(self) -> None:
        threading.Thread(target=self._run, name="warmer", daemon=True).start()

    def wake(self) -> None:
        """Starts the next round now."""
        self._woken.set()

    def stop(self) -> None:
        self._stopped = True
        self.wake()

    def _run(self) -> None:
        while not self._stopped:
            _log_failure(self._round)
            self.warm.set()
            self._woken.wait(MINUTE)
            self._woken.clear()

    def _round(self) -> None:
        services = self._services()
        with QuotaShare(services) as share:
            with share.spending(""):
                _log_failure(services.github.people.me)
            busy = list(self._activity.busy(services.repositories.keys))[:MOST_REPOSITORIES]
            parallel.in_turns(lambda key: _log_failure(partial(self._reread, key, share)), busy)

    def _reread(self, key: str, share: QuotaShare) -> None:
        services = self._services()
        if share.has(key):
            with share.spending(key):
                repo = services.github.repo(key, fresh=False)
                services.repositories.learn(repo.id, key)
                services.repositories.renew_reach(repo)
                services.open(repo).labels(fresh=True)
                services.open(repo).known(labels=False, jobs=True, fresh=True)


def _log_failure(call: Callable[[], object]) -> None:
    """Nothing depends on this work, and the next round tries again."""
    try:
        call()
    except (Later, Refused, StoreDown, Unavailable) as error:
        log.warning("a routine read failed", reason=str(error))
    except Exception:
        log.exception("a routine read crashed")
