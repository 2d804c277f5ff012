"""Quotes lines of a log in a code block that no line can close, or use to command another bot."""

import re
from collections.abc import Sequence

from bot.replies.text import defused
from bot.triage.ranking import MAX_LINES
from bot.triage.verdicts import FailureFinding

_REPORT_LINES = 15
_GUTTER = "│ "  # No line of a log starts a line of the comment, where other bots look for their commands.
_CLOSERS = re.compile(r"`(?=``)|~(?=~~)|<(?=/?(?:details|summary|pre|code))", re.IGNORECASE)


def lines_of(findings: Sequence[FailureFinding]) -> list[str]:
    """The first tests' errors from the report, and then the log's own lines if they name a cause."""
    build = findings[0].failure.build
    from_log = build.excerpt.splitlines()
    tests = [test for finding in findings if (test := finding.failure.test) and test.message] if build.report else []
    lines = [
        line
        for test in tests
        if not all(line.strip() in build.excerpt for line in test.message.splitlines())
        for line in (f"{test.name}:", *(f"    {line}" for line in test.message.splitlines()))
    ]
    if not lines:
        return from_log[:MAX_LINES]
    return ([*lines[:_REPORT_LINES], "", *from_log] if build.signature else lines)[:MAX_LINES]


def block(lines: Sequence[str], room: int) -> str:
    """`room` is in characters. Long lines are shortened before any line is dropped."""
    safe = [_CLOSERS.sub("\\g<0>\u200b", defused(line.expandtabs(4))) for line in lines]
    width = next((width for width in (400, 200, 120) if sum(min(len(line), width) + 3 for line in safe) <= room), 80)
    shown = [(_GUTTER + (line if len(line) <= width else line[: width - 1] + "…")).rstrip() for line in safe]
    while len(shown) > 1 and sum(map(len, shown)) > room:
        shown.pop()
    return "\n".join(["```text", *shown, "```"])
