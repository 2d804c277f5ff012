"""Whether a timeout, a kill or a crash cut a build short, and which test was running then.

Such an ending reads the same whatever caused it, so only the running test can tell one from another.
"""

import re
from dataclasses import dataclass
from itertools import dropwhile, takewhile
from typing import Literal

from bot.triage.passages import Passage
from bot.triage.tools.servers import COMMAND, SHELL_STEP

Kind = Literal["timeout", "kill", "crash"]

_ENDS_THE_BUILD: dict[Kind, re.Pattern[str]] = {
    "timeout": re.compile(
        r"Cancelling nested steps due to timeout|Timeout has been exceeded|Build timed out|No output has been received"
        r"|exceeded the maximum (?:time|execution)|The action .* has timed out|panic: test timed out"
        r"|script returned exit code 124|There was a timeout (?:or other error )?in the fork"
    ),
    "kill": re.compile(r"(?:script returned|completed with) exit code (?:137|143)|\*\*\* .*(?:Killed|Error 137)$"),
    "crash": re.compile(
        r"(?:script returned|completed with) exit code 13[2-69]\b|\*\*\* .*Error 13[2-69]$|forked VM terminated without"
    ),
}
"""These count wherever they stand among a log's last lines."""
_CUES = (" to timeout", "Timeout has", " timed out", "No output has", "d the max", "exit code 1", ": *** ", " fork")

_ENDS_A_PROCESS: dict[Kind, re.Pattern[str]] = {
    "kill": re.compile(r"\d ++(?:Killed|Terminated)\b|(?:^| )(?:Killed|Terminated)(?:: \d++)?$|\bSIGKILL\b"),
    "crash": re.compile(
        r"^(?!.*compiler error).*(?:Segmentation fault|\(core dumped\)|Bus error|Illegal instruction|Abort trap"
        r"|Fatal Python error: Aborted|\bSIG(?:SEGV|ABRT|BUS|ILL)\b)"
    ),
}
"""These count only in a line that explains the failure, since scripts also kill their own helpers."""

_TEST_STARTS = re.compile(
    r"""(?:\d++:\ )?\s*+(?:
        ([^\s:]++::[^\s\[]++(?:\[.*?\](?=\ |$))?)(?:\ |$)                 # pytest
      | (\w++\ \([\w.]++\)|\w++(?:\.\w++)++)\ \.\.\.(?:\ |$)              # unittest, nose
      | test\ (\S++)\ (?:\.\.\.|has\ been\ running)                       # cargo
      | (?:===\ (?:RUN|CONT)|\[\ RUN\ ++\]|Start\ ++\d++:)\ ++(\S++)      # go test, GoogleTest, CTest
      | Test\ [Cc]ase\ '(.+)'\ started                                    # XCTest
      | (\S++\ >\ .+)\ STARTED$                                           # Gradle
    )""",
    re.VERBOSE,
)
_TEST_ENDS = re.compile(
    r"\b(?:PASSED|FAILED|SKIPPED|XFAIL|XPASS)\b|::\S++ ERROR\b|(?:^|\.\.\. )(?:ok|FAIL|ERROR$|SKIP|skipped|ignored)\b"
    r"|--- (?:PASS|FAIL|SKIP)|\[ ++OK \]|Test +#\d++: |' (?:passed|failed) |\d++ (?:passed|failed)\b|^Ran \d++ test"
)
_STEP_STARTS = re.compile(rf"{COMMAND.pattern}|{SHELL_STEP.pattern}|##\[group\]Run ")
_TEST_FRAME = re.compile(r'\s*+File ".*?([\w.-]++)", line \d++ in (test\w*+)$')
_DUMP_LINES = 300
_TEST_OUTPUT_LINES = 500  # A test that prints more than this is lost from sight.


@dataclass(frozen=True)
class Interruption:
    kind: Kind
    test: str | None
    """The test that was running, if the log shows it."""


def interruption(tail: list[str], first: int, causes: list[Passage]) -> Interruption | None:
    """`tail` is the log's last lines, of which the first has the number `first`."""
    found = [
        (cause.number - first, kind)
        for cause in causes
        for kind, pattern in _ENDS_A_PROCESS.items()
        if pattern.search(cause.head)
    ]
    text = "\n".join(tail)
    cues = [cue for cue in _CUES if cue in text]
    for index in {index for cue in cues for index, line in enumerate(tail) if cue in line}:
        if not COMMAND.match(tail[index]):
            found += [(index, kind) for kind, pattern in _ENDS_THE_BUILD.items() if pattern.search(tail[index])]
    if not found:
        return None
    index, kind = min(found)
    end = max(0, index + 1)
    return Interruption(kind, running_test(tail[:end]) or _test_in_dump(tail[end : end + _DUMP_LINES]))


def _test_in_dump(lines: list[str]) -> str | None:
    """The test in the stack that Python prints as it crashes."""
    stack = dropwhile(lambda line: not line.startswith("Current thread "), lines)
    frames = filter(None, map(_TEST_FRAME.match, takewhile(bool, stack)))
    return next((f"{frame[1]}::{frame[2]}" for frame in frames), None)


def running_test(lines: list[str]) -> str | None:
    """The last test that these lines start, unless a result or another command follows."""
    if "[Pipeline] }" in lines and lines[-1].startswith(("ERROR: ", "Timeout has", "hudson.", "org.jenkinsci.")):
        # A pipeline states its error only after its clean-up.
        cleaning = (at for at, line in enumerate(lines) if "Post Actions" in line or "due to earlier failure" in line)
        lines = lines[: next(cleaning, len(lines))]
    lines = lines[-_TEST_OUTPUT_LINES:]
    for index in reversed(range(len(lines))):
        if _STEP_STARTS.match(lines[index]):
            break
        if start := _TEST_STARTS.match(lines[index]):
            return None if any(map(_TEST_ENDS.search, lines[index:])) else next(filter(None, start.groups()))
    return None
