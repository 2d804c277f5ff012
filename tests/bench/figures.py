"""What a case finds."""

from dataclasses import dataclass
from statistics import median

_SCALES = {"ms": 1000, "%": 100, "min": 1 / 60}


@dataclass
class Figure:
    name: str
    unit: str  # "ms", "s", "min", "MB", "%", "trips", "each", or "" for a count. Times are held in seconds.
    ours: float
    peer: float | None = None
    cost: str = ""

    @classmethod
    def of(cls, name, unit, results, read, **options):
        """The median for each side. `results` has a list of samples for prbot, and one for the peer if it ran."""
        return cls(name, unit, *(median(map(read, samples)) for samples in results), **options)

    @property
    def ratio(self):
        return self.ours / self.peer if self.peer else None

    def show(self, value):
        if value is None:
            return ""
        value *= _SCALES.get(self.unit, 1)
        digits = {"s": 2, "min": 1, "%": 2, "trips": 2, "each": 2, "ms": 1 if value < 10 else 0}.get(self.unit, 0)
        return f"{value:,.{digits}f} {self.unit}".strip()


def wait(name, results, **options):
    """How long single commands took, with what one costs prbot."""
    ours = results[0]
    github, jenkins = median(len(one.github) for one in ours), median(len(one.jenkins) for one in ours)
    cost = f"{_cpu(ours, 1)}; requests: {github:.0f} GitHub, {jenkins:.0f} Jenkins"
    return Figure.of(name, "ms", results, lambda sample: sample.seconds, cost=cost, **options)


def cost_of_each(bursts):
    return _cpu(bursts, len(bursts[0].acks))


def _cpu(samples, commands):
    bot, simulators = median(one.spent.bot for one in samples), median(one.spent.simulators for one in samples)
    return f"CPU {bot / commands * 1000:.1f} ms (simulators {simulators / commands * 1000:.1f})"
