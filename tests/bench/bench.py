"""What every case is given: the options, fresh contenders, and turn-taking."""

import tempfile
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from tests.bench import bursts, profiler
from tests.bench.sides import Peer, Prbot
from tests.bench.stage import Stage


class Skipped(Exception):
    """The case needs a program that this machine lacks."""


@dataclass
class Bench:
    folder: Path
    samples: int
    peer: bool
    idle: float
    profile: bool
    profiles: list = field(default_factory=list)

    @property
    def few(self):
        """The number of samples for whatever is slow, or outside the main table."""
        return max(1, self.samples // 3)

    @contextmanager
    def sides(self, *, peer=True, start=True, warm=True, replicas=1, **stage):
        """prbot, and then the peer if it is wanted here and in this run. Other arguments go to each `Stage`."""
        with ExitStack() as stack:
            sides = []
            for kind in (Prbot, Peer) if peer and self.peer else (Prbot,):
                sides.append(side := kind(Stage(Path(tempfile.mkdtemp(dir=self.folder)), **stage), replicas))
                stack.callback(side.close)
                if start:
                    side.start()
                if start and warm:  # Fills caches and pools, and lets Node compile its hot paths.
                    side.stage.rest()
                    bursts.burst(side, 40)
            yield sides
            for side in sides:
                side.check_again()

    def turns(self, sides, sample, count, *, discard=1):
        """A list of `count` samples for each side. Who goes first alternates."""
        for side in sides * discard:
            sample(side)
        results = {side: [] for side in sides}
        with self.profiled(sides[0]):
            for turn in range(count):
                for side in sides[:: -1 if turn % 2 else 1]:
                    results[side].append(sample(side))
        return list(results.values())

    def profiled(self, side):
        return profiler.watching(side, self.profiles) if self.profile else nullcontext()
