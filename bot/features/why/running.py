"""The tests that have already failed in a build that is still running."""

from collections.abc import Sequence
from contextlib import closing
from itertools import islice

from bot.ci.records import CaseResult, Records, TooLarge
from bot.model import Refused, Unavailable, masked
from bot.triage.reports import printable

NAMED = 3


def failed_so_far(records: Records, secrets: Sequence[str]) -> list[str]:
    """The first few names, with secrets masked. Empty if the report cannot be read: the build still has their count."""
    try:
        with closing(records.tests()) as results:
            failed = (one.name for one in results if isinstance(one, CaseResult) and not one.passed)
            return [printable(masked(name, secrets)) for name in islice(failed, NAMED)]
    except (Unavailable, Refused, TooLarge):
        return []
