"""A passage is a line that a rule fits, with the lines around it that belong to it."""

import re
from dataclasses import dataclass
from functools import cached_property

from bot.triage.rules import Rule

NOISE = re.compile(
    r"\s*+(?:$|\[Pipeline\] |travis_(?:time|fold):|\[\w++\] *+-*+$|```$"
    r"|at (?:hudson|jenkins|org\.jenkinsci|com\.cloudbees)\.|Stage .* skipped due to"
    r"|GitHub has been notified|Finished: [A-Z_]++$)"
)
"""Lines that are never worth showing."""

FRAME = re.compile(
    r"""\s*+(?:at\ async\ |at\ [^\s(]++(?:\ \[as\ \w++\])?(?:\ ?\(|$)|at\ .*:(?:line\ )?\d++\)?$|from\ \S+:\d
    |File\ ".*",\ line\ \d|\#\d++\ |\#\ \S+:\d++:in\b
    |\.\.\.\ \d++\ (?:more|common)|\S+:\d++(?::in\ .*'|\ \+0x\w++)?$|\d++:\ +\S++$)""",
    re.VERBOSE,
)
"""A line of a stack trace."""

_BOUNDARY = re.compile(r'\$ |\[Pipeline\] |travis_time:|The command "|Build step \'|\S*make(?:\[\d+\])?: \*\*\*')
_OPENS_A_RESULT = re.compile(r"(?:\d++: )?(?:\[ RUN  |=== RUN|Test [Cc]ase .* started)")
_STOPS_THINGS = re.compile(r"\++ (?:sudo )?(?:p?kill|killall|docker\b.{0,40} (?:rmi?|kill|stop|down|prune)\b)")
TRACEBACK = "Traceback (most recent call last)"


@dataclass(frozen=True, eq=False)
class Passage:
    rule: Rule
    number: int
    """The number of the line that the rule fits."""
    nearby: list[str]
    index: int
    """Where that line is in `nearby`."""

    @classmethod
    def around(cls, rule: Rule, lines: list[str], index: int, first: int, *, above: int = 0) -> "Passage":
        start = max(0, index - max(above, rule.before, 3))
        return cls(rule, first + index, lines[start : index + max(rule.after, 6) + 1], index - start)

    @property
    def head(self) -> str:
        return self.nearby[self.index]

    @cached_property
    def above(self) -> list[str]:
        """The lines that lead up to the head."""
        lines = self.nearby[max(0, self.index - self.rule.before) : self.index]
        for index in reversed(range(len(lines))):
            if _OPENS_A_RESULT.match(lines[index]) or _BOUNDARY.match(lines[index]):
                return lines[index + 1 :]
        return lines

    @cached_property
    def below(self) -> list[str]:
        """The lines that continue the head."""
        lines = self.nearby[self.index + 1 : self.index + 1 + self.rule.after]
        if TRACEBACK in self.head:
            return _traceback(lines)
        depth, end = indent(self.head), self.rule.end
        for index, line in enumerate(lines):
            if _BOUNDARY.match(line) or (end.match(line) if end else line.strip() and indent(line) <= depth):
                return lines[:index]
        return lines

    @property
    def is_tidying(self) -> bool:
        """The complaint of a command that stops or removes things, which scripts run whatever became of the build."""
        return self.rule.weight < 9 and any(map(_STOPS_THINGS.match, self.nearby[max(0, self.index - 2) : self.index]))

    @property
    def is_wrapper(self) -> bool:
        """A script that only reports that some other command failed."""
        lines = self.below if TRACEBACK in self.head else [self.head]
        return any("returned non-zero exit status" in line for line in lines)


def _traceback(lines: list[str]) -> list[str]:
    """Python's frames, the exception that is stated less deeply than they are, and the rest of its message."""
    depth = indent(lines[0]) if lines else 0
    stated = next((index for index, line in enumerate(lines) if line and indent(line) < depth), len(lines))
    if stated < len(lines) and lines[stated].endswith(":"):
        return lines[: stated + 4]
    return lines[: stated + 1]


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())
