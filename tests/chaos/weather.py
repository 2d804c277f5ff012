"""Everything that goes wrong: failed requests, lost and repeated deliveries, and kills."""

import itertools
import random
import signal
import threading
import time
from collections import Counter, deque

from bot.sandbox.server import Fault, Response

DROPPED, REPEATED, REDELIVERED = 0.04, 0.1, 0.05  # Shares of the deliveries.
PROXY_ERROR = Response(502, b"<html>Bad gateway</html>", {"Content-Type": "text/html"})


class Weather:
    def __init__(self, world, servers, seed):
        self.servers, self.random, self.counts = servers, random.Random(seed), Counter()
        self.dropping = True
        self.over = threading.Event()
        self._recent = deque(maxlen=500)
        world.github.webhooks.route = self._route
        for service in (world.github, world.jenkins):
            service.latency = 0.02  # So that a kill can fall between an effect and its answer.
            service.chaos = self._every_tenth(type(service).__name__)

    def _every_tenth(self, name):
        numbers = itertools.count(1)

        def spoil(request):
            if next(numbers) % 10:
                return None
            self.counts[f"{name} failures"] += 1
            return Fault(when=self.random.choice(["before", "after"]), response=self.random.choice([PROXY_ERROR, None]))

        return spoil

    def _url(self):
        return f"{self.random.choice(self.servers).url}/webhook"

    def _route(self, delivery):
        luck = self.random.random()
        if luck < DROPPED and self.dropping:
            self.counts["dropped"] += 1
            return []
        self._recent.append(delivery)
        if luck > 1 - REDELIVERED:
            self.counts["repeated"] += 1
            self.random.choice(self._recent).send(self._url())
        if DROPPED <= luck < DROPPED + REPEATED:
            self.counts["repeated"] += 1
            return [self._url(), self._url()]
        return [self._url()]

    def kill(self, moments, given, *, then_drop):
        """Kills a replica within a second of the count of commands given reaching each moment, and starts it again."""
        for number, moment in enumerate(moments, 1):
            latest = time.monotonic() + 10  # Everyone may be waiting for a comment whose delivery was dropped.
            while given() < moment and time.monotonic() < latest and not self.over.wait(0.01):
                pass
            if self.over.wait(self.random.random()):
                return
            self.dropping = then_drop or number < len(moments)
            server = self.random.choice(self.servers)
            if self.random.random() < 0.25:
                server.process.send_signal(signal.SIGKILL)  # gunicorn's master alone.
                server.process.wait()
            server.kill()
            self.counts["kills"] += 1
            server.start(wait=False)
            if self.random.random() < 0.8:  # Otherwise the next kill may come while it starts.
                while not server.ready() and not self.over.wait(0.05):
                    pass
