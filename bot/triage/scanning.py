"""Finds the lines of a log that a rule of the tool table fits.

One search finds every cue in a block, and only the lines that hold a cue meet a pattern.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise
from operator import itemgetter

from ahocorasick_rs import BytesAhoCorasick, Implementation

from bot.triage.cleaning import blocks
from bot.triage.rules import LineRole, Rule

MATCH_WIDTH = 600
"""Patterns see this much of a line, which bounds the cost of any backtracking."""

LINES_ABOVE = 200
LINES_BELOW = 400

_EFFORT = 60
"""How many errors of one kind are kept at each end of a block. Test results are never skipped."""

Match = tuple[int, Rule, re.Match[str]]


@dataclass(frozen=True)
class Window:
    """A block's lines, with some of their neighbours on each side."""

    lines: list[str]
    first: int
    """The number of `lines[0]` in the log."""
    own: range
    """The indexes of the block's own lines."""
    matches: list[Match]
    """The block's lines that a rule fits, by index and in order."""
    block: bytes


def scan(chunks: Iterable[bytes], rules: tuple[Rule, ...]) -> Iterator[Window]:
    above: list[str] = []
    number = 1
    decoded = ((block, block.decode(errors="replace").split("\n")[:-1]) for block in blocks(chunks))
    for (block, lines), (_, below) in pairwise(chain(decoded, [(b"", [])])):
        window = above + lines + below[:LINES_BELOW]
        own = range(len(above), len(above) + len(lines))
        yield Window(window, number - len(above), own, _matches(rules, block, window, own.start), block)
        number += len(lines)
        above = window[: own.stop][-LINES_ABOVE:]


@cache
def _cues(rules: tuple[Rule, ...]) -> tuple[BytesAhoCorasick, list[list[int]]]:
    """A searcher for all cues, and for each cue the positions of its rules."""
    rules_by_cue = defaultdict(list)
    for position, rule in enumerate(rules):
        for cue in rule.cues.split("|"):
            rules_by_cue[cue.encode()].append(position)
    return BytesAhoCorasick(list(rules_by_cue), implementation=Implementation.DFA), list(rules_by_cue.values())


def _matches(rules: tuple[Rule, ...], block: bytes, lines: list[str], offset: int) -> list[Match]:
    searcher, rules_of_cue = _cues(rules)
    text = b"\n" + block.lower()
    lines_by_cue = defaultdict(list)
    index, counted = offset - 1, 0
    for cue, _, end in searcher.find_matches_as_indexes(text, overlapping=True):
        # A cue may begin or end with a line feed, so its last byte but one places it.
        index += text.count(b"\n", counted, end - 1)
        counted = end - 1
        lines_by_cue[cue].append(index)

    candidates: defaultdict[int, set[int]] = defaultdict(set)
    for cue, indexes in lines_by_cue.items():
        for position in rules_of_cue[cue]:
            candidates[position].update(indexes)

    found: list[Match] = []
    taken: set[int] = set()
    for position in sorted(candidates):
        rule = rules[position]
        indexes = sorted(candidates[position] - taken)
        if rule.is_hint:
            del indexes[_EFFORT:-_EFFORT]
        fits = rule.regex.match
        fitting = [(i, rule, match) for i in indexes if (match := fits(lines[i], 0, MATCH_WIDTH))]
        if rule.between:
            fitting = [one for one in fitting if _stands_between(rule.between, lines, one[0])]
        taken.update(map(itemgetter(0), fitting))
        if rule.role is LineRole.ERROR:
            del fitting[_EFFORT:-_EFFORT]
        found += fitting
    return sorted(found, key=itemgetter(0))


def _stands_between(patterns: tuple[str, str], lines: list[str], index: int) -> bool:
    above, below = patterns
    return 0 < index < len(lines) - 1 and bool(re.match(above, lines[index - 1]) and re.match(below, lines[index + 1]))
