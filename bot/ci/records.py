"""What a build leaves behind."""

from collections.abc import Iterator
from typing import Protocol


class Records(Protocol):
    def log(self) -> Iterator[bytes]:
        """The console log, in pieces."""
