"""A compressed list of tests' names, so that a suite of 200,000 takes a megabyte or two."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass


def compressed(names: list[str]) -> bytes:
    return zlib.compress("\n".join(names).encode(), 1)


@dataclass(frozen=True)
class PassedTests:
    """Iterates over the names of the tests that passed, in the log's order. A test that ran twice may come twice."""

    batches: tuple[bytes, ...] = ()
    failed: frozenset[str] = frozenset()
    """Names to leave out, since they also failed."""

    def __iter__(self) -> Iterator[str]:
        for batch in self.batches:
            yield from (name for name in zlib.decompress(batch).decode().split("\n") if name not in self.failed)

    def __bool__(self) -> bool:
        return any(True for _ in self)
