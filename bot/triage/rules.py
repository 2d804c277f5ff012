"""The parts of the tool table in `tools/`: a rule describes one kind of line, and a tool is a group of rules."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property


class LineRole(Enum):
    ERROR = auto()
    """Says what went wrong."""
    FAILED = auto()
    """Names a failed test, in full."""
    DETAIL = auto()
    """Heads a failed test's error. The name may be only the end of the full one."""
    PASSED = auto()
    """Names a test that passed."""
    TIMED = auto()
    """Gives a test's duration and no outcome."""
    VERDICT = auto()
    """A tool gives up, without saying why: the cause is above."""
    COMMAND = auto()
    """A step or a command starts."""
    STEP_PASSED = auto()
    STEP_FAILED = auto()
    CLEANUP = auto()
    """What follows runs because the build is over."""
    LAST_WORD = auto()
    """The clean-up is over, and the server states the error that ended the build."""
    RETRY = auto()
    """Something that failed is tried again."""
    HARMLESS = auto()
    """Looks like trouble, and healthy builds print it too."""


@dataclass(frozen=True, eq=False)
class Rule:
    """One kind of line.

    `cues` are lower-case pieces of text, separated by `|`; a leading line feed means the start of a line. Only a line
    that holds a cue is tried against `pattern`, which matches from the first character after the indentation.

    A test's name is the groups `suite` and `name`, joined by `joint`. A group `seconds` or `millis` is its duration,
    and `message` is an error on the same line.
    """

    role: LineRole
    cues: str
    pattern: str
    weight: float = 0
    """How surely the line explains a failed build: 10 for a compiler's error, 3 for a hint, 0 for not at all."""
    before: int = 0
    """How many lines above belong to it."""
    after: int = 40
    """The most lines below that belong to it."""
    until: str | None = None
    """Matches the first line below that does not belong. By default, the indented lines below belong."""
    joint: str = "."
    nested: bool = False
    """The test's suites are the less indented lines above it."""
    named_above: str | None = None
    """Matches the line that holds the test's name, where the test's own output came between that and its result."""
    between: tuple[str, str] | None = None
    """Patterns for the line above and the line below, where the line alone is too ordinary to go by."""

    @cached_property
    def is_hint(self) -> bool:
        """Healthy builds print such lines too."""
        return self.role is LineRole.ERROR and self.weight < 5

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(rf"(?:##\[error\])?[ \t]*+(?:{self.pattern})")

    @cached_property
    def end(self) -> re.Pattern[str] | None:
        return None if self.until is None else re.compile(self.until)


class Tool:
    """A row of the table: the lines by which one tool is known."""

    def __init__(self, name: str, *rules: Rule, retries_silently: bool = False) -> None:
        self.name = name
        self.rules = rules
        self.retries_silently = retries_silently
        """It runs a failed test again without saying so, and the pass is the very next result."""


def error(
    cues: str, pattern: str, weight: float = 10, *, before: int = 0, after: int = 40, until: str | None = None
) -> Rule:
    return Rule(LineRole.ERROR, cues, pattern, weight, before, after, until)


def failed(
    cues: str,
    pattern: str,
    weight: float = 10,
    *,
    before: int = 0,
    after: int = 60,
    until: str | None = None,
    joint: str = ".",
) -> Rule:
    return Rule(LineRole.FAILED, cues, pattern, weight, before, after, until, joint)


def detail(cues: str, pattern: str, weight: float = 11, *, after: int = 150, until: str | None = None) -> Rule:
    return Rule(LineRole.DETAIL, cues, pattern, weight, 0, after, until)


def passed(cues: str, pattern: str, *, joint: str = ".", nested: bool = False, named_above: str | None = None) -> Rule:
    return Rule(LineRole.PASSED, cues, pattern, joint=joint, nested=nested, named_above=named_above)


def timed(cues: str, pattern: str) -> Rule:
    return Rule(LineRole.TIMED, cues, pattern)


def harmless(cues: str, pattern: str) -> Rule:
    return Rule(LineRole.HARMLESS, cues, pattern)


def verdict(cues: str, pattern: str) -> Rule:
    return Rule(LineRole.VERDICT, cues, pattern)
