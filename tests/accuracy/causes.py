"""What can make a build of the generated project fail: flakes, true faults, a broken base and the machines."""

from dataclasses import dataclass
from enum import StrEnum

# How often a flaky test fails, at every twentieth of the 500 such tests that fail less than one run in ten. From
# Alshammari, Ammann, Hilton and Bell, "230,439 Test Failures Later", who ran 22 projects' suites 10,000 times each.
FLAKE_RATES = (
    0.0001, 0.0001, 0.0001, 0.0001, 0.0002, 0.0003, 0.0004, 0.0005, 0.0013, 0.0043, 0.0047,
    0.0065, 0.0065, 0.0071, 0.0091, 0.0145, 0.0145, 0.0151, 0.0156, 0.0245, 0.0974,
)  # fmt: skip
SECOND_WAY = 0.33  # In the same study, this share of flaky tests fails in more than one way,
MAIN_WAY = 0.64  # and the commonest way makes this share of such a test's failures.

MODULES = ("cart", "tax", "stock", "search", "billing", "export")
ACTIONS = ("create", "update", "merge", "round", "parse", "expire", "sync", "sort")
TESTS = tuple(f"tests.test_{module}.test_{action}" for module in MODULES for action in ACTIONS)
SNAPSHOT = "tests.test_api.test_snapshot"

FLAKY_ERRORS = ("tolerance", "deadline", "count", "refused", "port", "timeout")
SIZED_ERRORS = ("tolerance", "deadline", "count")  # Assertions that say how far off the result was.
OTHER_ERRORS = ("tolerance", "count", "key", "type", "attribute")
MACHINE_FAULTS = ("agent", "disk", "dns", "mirror", "memory", "daemon")


class Cause(StrEnum):
    FLAKE = "flake"
    MACHINE = "machine"
    BASE = "broken base"
    LINT = "style or type error"
    COMPILER = "compiler's error"
    SNAPSHOT = "snapshot test"
    REGRESSION = "regression"
    IN_FLAKY_TEST = "regression in a flaky test"
    TWIN = "a flake's exact twin"

    @property
    def is_true_fault(self):
        """Whether it is the pull request's own doing."""
        return self not in (Cause.FLAKE, Cause.MACHINE, Cause.BASE)


@dataclass(frozen=True)
class Failure:
    """One way to fail. Its numbers, ports and paths are drawn anew each time that it happens."""

    cause: Cause
    error: str  # Which of the texts in `output` it prints.
    test: str | None = None  # None if it ends the build before any test runs.
    name: str = ""  # The variable in the failing line, which tells one assertion from another.
    gross: bool = False  # The result is off by far more than a flake's.
    rate: float = 1.0  # For a flake, how often its test fails.


@dataclass(frozen=True)
class FlakyTest:
    rate: float
    ways: tuple[Failure, ...]

    def draw_way(self, rng):
        return self.ways[0] if rng.random() < MAIN_WAY else self.ways[-1]


def draw_flaky_tests(rng, count):
    found = {}
    for test in rng.sample(TESTS, count):
        step, between = divmod(rng.random() * (len(FLAKE_RATES) - 1), 1)
        low, high = FLAKE_RATES[int(step) : int(step) + 2]
        rate = low * (high / low) ** between
        errors = rng.sample(FLAKY_ERRORS, 2 if rng.random() < SECOND_WAY else 1)
        found[test] = FlakyTest(rate, tuple(Failure(Cause.FLAKE, it, test, _name(rng), rate=rate) for it in errors))
    return found


def draw_true_fault(rng, flaky):
    """The failures that one faulty commit has in every build."""
    kind = rng.choices(("lint", "compiler", "snapshot", "steady test", "flaky test"), (15, 15, 20, 35, 15))[0]
    if kind == "lint":
        return (Failure(Cause.LINT, rng.choice(("unused import", "wrong type")), name=_name(rng)),)
    if kind == "compiler":
        return (Failure(Cause.COMPILER, "compiler", name=_name(rng)),)
    if kind == "snapshot":
        return (Failure(Cause.SNAPSHOT, "snapshot", SNAPSHOT),)
    if kind == "steady test":
        return _regression(rng, flaky, Cause.REGRESSION)
    test = rng.choice(sorted(flaky))
    way = flaky[test].draw_way(rng)
    likeness = rng.choices(("twin", "same exception", "none"), (10, 25, 65))[0]
    if likeness == "twin":
        return (Failure(Cause.TWIN, way.error, test, way.name),)
    if likeness == "none":
        return (Failure(Cause.IN_FLAKY_TEST, rng.choice(("key", "type", "attribute")), test, _name(rng)),)
    if way.error in SIZED_ERRORS and rng.random() < 0.5:
        return (Failure(Cause.IN_FLAKY_TEST, way.error, test, way.name, gross=True),)
    return (Failure(Cause.IN_FLAKY_TEST, way.error, test, f"other_{way.name}"),)


def draw_broken_base(rng, flaky):
    if rng.random() < 0.3:
        return (Failure(Cause.BASE, "compiler", name=_name(rng)),)
    return _regression(rng, flaky, Cause.BASE)


def draw_machine_fault(rng):
    return Failure(Cause.MACHINE, rng.choice(MACHINE_FAULTS))


def _regression(rng, flaky, cause):
    """One mistake, which shows in up to three tests that are not flaky."""
    tests = rng.sample([test for test in TESTS if test not in flaky], rng.choices((1, 2, 3), (70, 20, 10))[0])
    error, name, gross = rng.choice(OTHER_ERRORS), _name(rng), rng.random() < 0.5
    return tuple(Failure(cause, error, test, name, gross) for test in tests)


def _name(rng):
    first = rng.choice(("net", "gross", "daily", "open", "last", "cached", "local", "raw"))
    return f"{first}_{rng.choice(('total', 'orders', 'price', 'items', 'weight', 'rows', 'limit', 'score'))}"
