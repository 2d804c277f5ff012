"""Where a test failed, and by how much. Two errors in the same words are one failure only if these agree too."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from math import isfinite

_MAX_PLACES = 8
_WIDTH = 400  # How much of a line is searched for a size.
_LIBRARY = re.compile(
    r"(?i:(?:site|dist)-packages|[/\\]lib[/\\](?:python\d|unittest)|node_modules|/gems/|/rustc/|<frozen )"
    r"|\b(?:node:|internal/)"
    r"|\bat (?:\S*/)?(?:javax?|jdk|sun|com\.sun|kotlinx?|scala|groovy|junit|System|Microsoft|NUnit|Xunit"
    r"|org\.(?:junit|testng|opentest4j|hamcrest|assertj|mockito|scalatest|gradle|springframework|apache\.maven))\."
)
_PYTHON_FRAME = re.compile(r'\s*+(?:File ".*", line \d++, in \S|\S+\.py:\d++: in \S)')
_MARKED_SOURCE = re.compile(r"(?:>   |\s*+> *+\d++ \||\s*+Failure/Error:)(.+)")  # pytest, Jest, RSpec.
_NUMBERED_SOURCE = re.compile(r"\s*+\d++ ?\|(.+)")
_POINTER = re.compile(r"\s*+\| *+\^")  # Vitest puts it under the line that failed.
_NAMED_FRAME = re.compile(r"\s*+at (?:async )?([^\s(]++) ?\(|.*:\d++:in [`']([^']++)'")
_FILE_AND_LINE = re.compile(r"(?<![\w.-])([\w-]++(?:\.[\w-]++)*?\.[A-Za-z]{1,6})(?::(?:line )?|\(|\", line )(\d++)")


def asserting_source(lines: list[str]) -> list[str]:
    """The project's own source lines that a trace quotes as having failed, outermost first."""
    found = []
    for line, below in pairwise([*lines, ""]):
        if _PYTHON_FRAME.match(line):
            if below.startswith("    ") and not _PYTHON_FRAME.match(below) and not _LIBRARY.search(line):
                found.append(below)
        elif quoted := _MARKED_SOURCE.match(line) or (_POINTER.match(below) and _NUMBERED_SOURCE.match(line)):
            found.append(quoted[1])
    return [" ".join(source.split()) for source in found[-_MAX_PLACES:]]


def own_functions(lines: list[str]) -> list[str]:
    """The project's innermost functions in a trace that quotes no source, as the JVM's does not."""
    names = (frame[1] or frame[2] for frame in _own(map(_NAMED_FRAME.match, lines)))
    return [re.sub(r"\d++", "", name) for name in names if "/" not in name]  # Compilers number their lambdas.


def own_line_numbers(lines: list[str]) -> list[str]:
    """The first places in the project's own files that an error names, as `file:line`."""
    return [f"{place[1]}:{place[2]}" for place in _own(map(_FILE_AND_LINE.search, lines))]


def _own(frames: Iterable[re.Match[str] | None]) -> Iterator[re.Match[str]]:
    """The first three frames that are not a library's."""
    return islice((frame for frame in frames if frame and not _LIBRARY.search(frame.string)), 3)


_NUMBER = r"(?<![\w.])[-+]?(?:\d{1,30}+(?:\.\d*+)?(?:e[-+]?\d{1,3}+)?|nan|inf)(?!\w|\.\d)"
_SHARE = re.compile(
    r"(?i)mismatch\D{0,20}(?:(?P<part>\d{1,15}) ?(?:/|of|out of) ?(?P<whole>\d{1,15})|(?P<percent>\d++(?:\.\d++)?) ?%)"
)
_DIFFERENCE = re.compile(
    rf"(?i)(?P<relative>\brel(?:ative)?[ _])?\b(?:diff(?:erence)?|deviation|delta|(?<=max |mum |ute )error"
    rf"|error(?= \S++ exceeds))\b[a-z ]{{0,24}}?[:= ] *+(?P<size>{_NUMBER})"
)
_COMPARISON = re.compile(
    rf"(?i)({_NUMBER})[>\])]?,?\s++(?:(?P<order>[<>]=?|(?:not |to be )?(?:less|greater|below|above)[a-z ]{{0,18}})"
    r"|[=!]==?|to (?:\w++ ){0,2}?(?:equal|be|close to)|(?:but )?(?:was|got|found)|want|expected|actual|received|right)"
    rf":?\s*+[<\[(]?({_NUMBER})"
)
_MANY = 0.2
"""From this share of mismatched elements on, a result is wrong throughout, and not just in a few places."""


def sizes(lines: list[str]) -> list[str]:
    """How far off a result was, in classes so wide that the runs of one flaky test fall into the same ones."""
    text = "\n".join(line[:_WIDTH] for line in lines)
    found = []
    if share := _SHARE.search(text):
        wrong = float(share["percent"]) / 100 if share["percent"] else int(share["part"]) / max(1, int(share["whole"]))
        found.append("many wrong" if wrong >= _MANY else "few wrong")
    # A relative difference leaps about wherever the right value is near zero, so the absolute one is preferred.
    if difference := min(_DIFFERENCE.finditer(text), key=lambda one: bool(one["relative"]), default=None):
        found.append(_magnitude(float(difference["size"])))
    elif not found and (pair := _COMPARISON.search(text)):
        found.append(_distance(float(pair[1]), float(pair[3]), is_limit=bool(pair["order"])))
    return found


def _magnitude(difference: float) -> str:
    if not isfinite(difference):
        return "not finite"
    return "small" if abs(difference) < 0.05 else "medium" if abs(difference) < 100 else "large"


def _distance(one: float, other: float, *, is_limit: bool) -> str:
    if not isfinite(one - other):
        return "not finite"
    smaller, larger = sorted((abs(one), abs(other)))
    fractional = not (one.is_integer() and other.is_integer())
    if fractional and not is_limit and abs(one - other) < 0.05 * (larger if smaller else 1):
        return "small"
    return "medium" if abs(one - other) <= 10 * (smaller or 1) else "large"
