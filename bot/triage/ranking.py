"""Chooses the passages that explain a failure, and from them the lines to show.

A passage counts by its rule's weight and by where it stands: near the end of a step that failed, rather than in a
step that passed or in the clean-up afterwards.
"""

import re
from bisect import bisect_right
from collections import Counter, deque
from dataclasses import dataclass

from bot.triage.passages import FRAME, NOISE, Passage
from bot.triage.rules import Role, Rule
from bot.triage.scanning import Window
from bot.triage.signatures import essence, gist

MAX_LINES = 30

_KEPT = 16
"""How many of a rule's first passages are kept, and how many of its last."""
_LEAD_UP = 40
_MARKS = 5000
_SHAPE = str.maketrans("", "", "0123456789")
_TROUBLE = re.compile(r"(?i:error|fail|exception|expect|assert|actual|fatal)|^E |^>")
_END_OF_LOG = Rule(Role.STEP_FAILED, "", "")


@dataclass(frozen=True)
class Excerpt:
    lines: dict[int, str]
    """The lines to show by number, in order and not yet masked."""
    causes: list[Passage]
    """The passages that explain the failure best, and about equally well."""


class Candidates:
    """Collects, within fixed bounds, the passages and step boundaries of one log."""

    def __init__(self) -> None:
        self._first: dict[Rule, list[Passage]] = {}
        self._last: dict[Rule, deque[Passage]] = {}
        self._marks: dict[Role, deque[int]] = {role: deque(maxlen=_MARKS) for role in Role}

    def add(self, window: Window, index: int, rule: Rule) -> None:
        above = 6
        if rule.role not in (Role.ERROR, Role.FAILED, Role.DETAIL):
            self._marks[rule.role].append(window.first + index)
            if rule.role not in (Role.STEP_FAILED, Role.CLEANUP, Role.VERDICT):
                return
            above = _LEAD_UP
        passage = Passage.around(rule, window.lines, index, window.first, above=above)
        if rule not in self._first:
            self._first[rule], self._last[rule] = [], deque(maxlen=_KEPT)
        first = self._first[rule]
        (first if len(first) < _KEPT else self._last[rule]).append(passage)

    def forget_between(self, start: int, end: int) -> None:
        """Drops the passages of a step that passed, or of an attempt that was run again."""
        for rule, first in self._first.items():
            kept = [passage for passage in (*first, *self._last[rule]) if not start <= passage.number <= end]
            self._first[rule], self._last[rule] = kept[:_KEPT], deque(kept[_KEPT:], maxlen=_KEPT)

    def passages(self) -> list[Passage]:
        found = (passage for rule, first in self._first.items() for passage in (*first, *self._last[rule]))
        return sorted(found, key=lambda passage: passage.number)

    def excerpt(self, tail: list[str], count: int) -> Excerpt:
        """`tail` is the last of the log's `count` lines."""
        passages = self.passages()
        outline = _Outline({role: list(numbers) for role, numbers in self._marks.items()}, count)
        scores = _scores([passage for passage in passages if passage.rule.role in _EXPLAINING], outline)
        values = _Values()
        for passage, score in scores[:40]:
            if score > scores[0][1] * P["floor"]:
                values.add_passage(passage, score)
        ends = [passage for passage in passages if passage.rule.role not in _EXPLAINING]
        if not outline.has_failed_step:
            told = [index for index, line in enumerate(tail[-200:]) if not NOISE.match(line)]
            if told:
                ends.append(
                    Passage.around(_END_OF_LOG, tail[-200:], told[-1], count - len(tail[-200:]) + 1, above=_LEAD_UP)
                )
        for passage in ends:
            if outline.standing(passage.number - 1) == 1:
                values.add_lead_up(passage, P["lead"] if passage.rule.role is not Role.VERDICT else P["leadv"])
        return Excerpt(values.best(), _causes(scores, outline))


P = dict(
    floor=0.3,
    lead=3.2,
    leadv=3.0,
    cut=0.3,
    decay=0.985,
    ldecay=0.96,
    rep=0.9,
    near=0.55,
    nearh=0.25,
    span=40,
    spanh=15,
    cmd=0.6,
    frame=0.9,
    ctx=0.45,
    same=0.6,
)
_EXPLAINING = (Role.ERROR, Role.FAILED, Role.DETAIL)


class _Outline:
    """Where the log's steps start and end."""

    def __init__(self, marks: dict[Role, list[int]], count: int) -> None:
        self._failed = marks[Role.STEP_FAILED]
        self._cleanup = marks[Role.CLEANUP]
        self._commands = marks[Role.COMMAND]
        self._ends = sorted([*self._failed, *marks[Role.VERDICT], *self._cleanup[:1], count + 1])
        self._count = count
        self.has_failed_step = bool(self._failed or self._cleanup)

    def standing(self, number: int) -> float:
        """1 for a line that may have failed the build, and less for one that came when the build had failed."""
        over = self._failed[-1] if self._failed else self._cleanup[0] if self._cleanup else self._count
        return 1 if number <= over else 0.3

    def distance(self, number: int) -> int:
        """How many lines later something gave up."""
        return self._ends[bisect_right(self._ends, number)] - number

    def commands_until_end(self, number: int) -> int:
        """How many commands started before something gave up. A command that is followed by another did not end it."""
        return bisect_right(self._commands, number + self.distance(number)) - bisect_right(self._commands, number)


def _scores(passages: list[Passage], outline: _Outline) -> list[tuple[Passage, float]]:
    """Best first. A repeat counts for less, so that different errors get their turn."""
    scored = []
    shapes: Counter[str] = Counter()
    rules: Counter[Rule] = Counter()
    for passage, score in sorted(((it, _score(it, outline)) for it in passages), key=lambda pair: -pair[1]):
        shape = passage.head.translate(_SHAPE)
        scored.append((passage, score * P["same"] ** min(shapes[shape], 2) * P["rep"] ** min(rules[passage.rule], 3)))
        shapes[shape] += 1
        rules[passage.rule] += 1
    return sorted(scored, key=lambda pair: -pair[1])


def _score(passage: Passage, outline: _Outline) -> float:
    rule = passage.rule
    weight = 2 if passage.is_wrapper or "returned non-zero exit status" in passage.head else rule.weight or 9
    score = weight * outline.standing(passage.number)
    if outline.commands_until_end(passage.number):
        score *= P["cmd"] if weight < 9 else 0.85
    if weight >= 9:
        return score
    floor, span = (P["near"], P["span"]) if weight >= 5 else (P["nearh"], P["spanh"])
    return score * (floor + (1.1 - floor) / (1 + outline.distance(passage.number) / span))


def _causes(scores: list[tuple[Passage, float]], outline: _Outline) -> list[Passage]:
    exact = [(passage, _score(passage, outline)) for passage, _ in scores]
    best = max((score for _, score in exact), default=0)
    if best >= 6:
        return [passage for passage, score in exact if score >= best * 0.8]
    # A weak sign counts only just before the end: one that every build prints would make all faults look alike.
    return [
        passage
        for passage, score in exact
        if score >= best * 0.6 and outline.distance(passage.number + len(passage.below)) <= 12 and score >= 1.2
    ]


def essence_of(passage: Passage) -> str:
    """What a passage contributes to the log's signature."""
    head = passage.head.rstrip()
    if "Traceback (most" in head:
        return essence(gist(passage.below)[:1])
    if head.endswith((":", "]", ")", "!", "_")) or not essence([head]):
        return essence([head, *gist(passage.below)[:3]])
    return essence([head])


class _Values:
    """How much each line is worth showing."""

    def __init__(self) -> None:
        self._lines: dict[int, tuple[float, str]] = {}

    def add_passage(self, passage: Passage, score: float) -> None:
        number, above, below = passage.number, passage.above, passage.below
        self._offer(number, passage.head, score)
        for distance, line in enumerate(reversed(above), 1):
            self._offer(number - distance, line, score * 0.85 * 0.97**distance)
        stated = set(gist(below)) if len(below) > 12 else set()
        value = score
        for distance, line in enumerate(below, 1):
            if NOISE.match(line):
                continue
            value *= P["decay"]
            if line in stated or line.startswith(("E  ", ">  ")):
                self._offer(number + distance, line, score * 0.95)
            else:
                self._offer(number + distance, line, value * (P["frame"] if FRAME.match(line) else 1))
        # An unknown tool's error may go on in ways that no rule describes.
        if passage.rule.end is None and passage.rule.weight < 9:
            for index in range(max(0, passage.index - 3), min(len(passage.nearby), passage.index + 6)):
                distance = index - passage.index
                self._offer(number + distance, passage.nearby[index], score * P["ctx"] * 0.95 ** abs(distance))

    def add_lead_up(self, passage: Passage, value: float) -> None:
        """The last words of a step that failed, back to the command that started it."""
        for index in range(passage.index, -1, -1):
            line = passage.nearby[index]
            if not NOISE.match(line):
                self._offer(passage.number + index - passage.index, line, value)
                value *= P["ldecay"]
                if line.startswith("$ "):
                    break

    def best(self) -> dict[int, str]:
        ranked = sorted(self._lines.items(), key=lambda item: (-item[1][0], item[0]))[:MAX_LINES]
        return {number: line for number, (value, line) in sorted(ranked) if value >= ranked[0][1][0] * P["cut"]}

    def _offer(self, number: int, line: str, value: float) -> None:
        if value > self._lines.get(number, (0, ""))[0] and not NOISE.match(line):
            self._lines[number] = (value, line)
