"""Finds the failed downloads that a build got over, so that they cast no doubt on a later error in the code."""

import re

from bot.triage.faults import TRANSIENT, has_weak_sign, reported
from bot.triage.passages import Passage
from bot.triage.rules import LineRole
from bot.triage.tools import BUILD_ERRORS
from bot.triage.tools.servers import COMMAND

_WILL_RETRY = re.compile(r"(?i)\bretrying\b|\bwill (?:retry|try again)|trying again|\bretry in \d|tries remaining")
_GAVE_UP = re.compile(r"(?i)giving up|gave up|max(?:imum)? retries|after \d++ (?:attempts|retries|tries)|\bnot retry")
_ABOUT_A_DOWNLOAD = re.compile(r"(?i)connect|remote|server|host|https?://|download|fetch|timed out")
_SOMETHING_IS_MISSING = re.compile(
    r"(?i)no such file|not found|(?:cannot|can't|could not|couldn't|unable to) (?:find|open|locate|resolve|load)"
    r"|does not exist|no module named|no matching|no required module|no rule to make|unresolved (?:import|reference)"
)
_NEAR = 8  # Lines between a failure and its next try.


def survived_downloads(tail: list[str], first: int, causes: list[Passage]) -> set[int]:
    """The numbers of the lines that report a download which was tried again, before a tool or a test found an error.

    `first` is the number of the tail's first line. A last try can fail in silence, so nothing counts as survived if
    the error says that something is missing.
    """
    errors = list(filter(_is_in_the_code, causes))
    if not errors or any(_SOMETHING_IS_MISSING.search(line) for one in errors for line in (one.head, *one.below)):
        return set()
    before = tail[: max(0, min(one.number for one in errors) - first)]
    retries = [index for index in range(len(before)) if _is_a_retry(before, index)]
    if not retries or any(map(_GAVE_UP.search, before[retries[-1] :])):
        return set()
    faults = reported(before)
    return {
        first + index
        for retry in retries
        for index in range(max(0, retry - _NEAR), retry + 1)
        if faults.get(index) in TRANSIENT
        or (has_weak_sign([before[index]]) and _ABOUT_A_DOWNLOAD.search(before[index]))
    }


def _is_in_the_code(cause: Passage) -> bool:
    found_by_a_tool = cause.rule in BUILD_ERRORS or cause.rule.role in (LineRole.FAILED, LineRole.DETAIL)
    return found_by_a_tool and not reported([cause.head])


def _is_a_retry(lines: list[str], index: int) -> bool:
    """Whether a line announces another try, or is a command that has just been run already."""
    line = lines[index]
    if COMMAND.match(line):
        return line in lines[max(0, index - _NEAR) : index]
    return bool(_WILL_RETRY.search(line))
