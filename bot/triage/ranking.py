"""Chooses the passages that explain a failure, and from them the lines to show.

A passage counts by its rule's weight and by where it stands: near the end of a step that failed, rather than in a
step that passed or in the clean-up afterwards.
"""

import re
from bisect import bisect_right
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from functools import partial
from itertools import dropwhile

from bot.triage.passages import FRAME, NOISE, Passage
from bot.triage.rules import LineRole, Rule
from bot.triage.scanning import Window
from bot.triage.signatures import essence_of, gist
from bot.triage.tools.servers import CLEANING_COMMAND

MAX_LINES = 30

_KEPT = 16
"""How many of a rule's first passages are kept, and how many of its last."""
_SETTLED = 400
"""How many passages may be put out of the reach of later ones."""
_MARKS = 5000

_CERTAIN = 9
"""An error of this weight explains a failure from anywhere in its step. A lighter one must stand near the end."""
_CONVINCING = 5.5
"""A passage with this score explains the failure by itself."""
_LAST_WORDS = 3.0
"""What a failed step's last lines are worth, whatever they say."""
_SHARE = 0.26
"""A line worth less than this share of the best line is left out, even where there is room."""

_LEAD_UP = 40
_EXPLAINING = (LineRole.ERROR, LineRole.FAILED, LineRole.DETAIL)
_ENDING = (LineRole.STEP_FAILED, LineRole.CLEANUP, LineRole.VERDICT)
_SILENT = (LineRole.COMMAND, LineRole.LAST_WORD)
_END_OF_LOG = Rule(LineRole.STEP_FAILED, "", "")
_STARTS_WORK = re.compile(rf"\$ |\+ (?!{CLEANING_COMMAND})[a-z./]")
_WITHOUT_DIGITS = str.maketrans("", "", "0123456789")


@dataclass(frozen=True)
class Excerpt:
    lines: dict[int, str]
    """The lines to show by number, in order and not yet masked."""
    causes: list[Passage]
    """The passages that explain the failure best, and about equally well."""


class Candidates:
    """Collects, within fixed bounds, the passages and step boundaries of one log."""

    def __init__(self) -> None:
        self._first: defaultdict[Rule, list[Passage]] = defaultdict(list)
        self._last: defaultdict[Rule, deque[Passage]] = defaultdict(partial(deque, maxlen=_KEPT))
        self._settled: list[Passage] = []
        self._marks: dict[LineRole, deque[int]] = {role: deque(maxlen=_MARKS) for role in (*_ENDING, *_SILENT)}

    def add(self, window: Window, index: int, rule: Rule) -> None:
        if rule.role in self._marks:
            self._marks[rule.role].append(window.first + index)
        if rule.role in _SILENT:
            return
        passage = Passage.around(
            rule, window.lines, index, window.first, above=0 if rule.role in _EXPLAINING else _LEAD_UP
        )
        first = self._first[rule]
        (first if len(first) < _KEPT else self._last[rule]).append(passage)
        if rule.role in (LineRole.STEP_FAILED, LineRole.CLEANUP) and len(self._settled) < _SETTLED:
            # However much is printed after a failed step, it does not crowd that step out.
            self._settled = self._passages()
            self._first.clear()
            self._last.clear()

    def forget_between(self, start: int, end: int) -> None:
        """Drops the passages of a step that passed, or of an attempt that was run again."""
        for rule, first in list(self._first.items()):
            kept = [it for it in (*first, *self._last.pop(rule, ())) if not start <= it.number <= end]
            self._first[rule] = kept[:_KEPT]
            self._last[rule].extend(kept[_KEPT:])
            if not kept:
                del self._first[rule]

    def excerpt(self, tail: list[str], count: int) -> Excerpt:
        """`tail` is the last of the log's `count` lines."""
        passages = self._passages()
        outline = _Outline({role: list(numbers) for role, numbers in self._marks.items()}, count)
        scores = {passage: _score(passage, outline) for passage in passages if passage.rule.role in _EXPLAINING}
        values = _Values()
        ranked = _with_repeats_lowered(scores)
        for passage, score in ranked[:MAX_LINES]:
            if score > ranked[0][1] * _SHARE:
                values.add_passage(passage, score)
        for passage in passages:
            if passage.rule.role in _ENDING and not outline.is_aftermath(passage.number):
                values.add_lead_up(passage, outline, _LAST_WORDS)
        if tail and not outline.has_failed_step:
            # What follows a tool's verdict is more likely the server's reporting than the cause.
            worth = _LAST_WORDS * (0.7 if self._marks[LineRole.VERDICT] else 1)
            last = next((index for index in reversed(range(len(tail))) if not NOISE.match(tail[index])), 0)
            values.add_lead_up(
                Passage.around(_END_OF_LOG, tail, last, count - len(tail) + 1, above=_LEAD_UP), outline, worth
            )
        return Excerpt(values.best(), _causes(scores, outline))

    def _passages(self) -> list[Passage]:
        recent = (passage for rule, first in self._first.items() for passage in (*first, *self._last[rule]))
        return sorted([*self._settled, *recent], key=lambda passage: passage.number)


class _Outline:
    """Where the log's steps start and end."""

    def __init__(self, marks: dict[LineRole, list[int]], count: int) -> None:
        failed = marks[LineRole.STEP_FAILED] or marks[LineRole.CLEANUP][:1]
        self._commands = marks[LineRole.COMMAND]
        self._ends = sorted([*failed, *marks[LineRole.VERDICT], count + 1])
        self._over = max(failed, default=count)
        self._last_word = max(marks[LineRole.LAST_WORD], default=count)
        self.has_failed_step = bool(failed)

    def is_aftermath(self, number: int) -> bool:
        """The build had failed before this line, and was cleaning up."""
        return self._over < number <= self._last_word

    def distance(self, number: int) -> int:
        """How many lines later something gave up."""
        return self._ends[bisect_right(self._ends, number)] - number

    def was_survived(self, number: int) -> bool:
        """Another command started before anything gave up."""
        return bisect_right(self._commands, number + self.distance(number)) > bisect_right(self._commands, number)


def _score(passage: Passage, outline: _Outline) -> float:
    # A numbered failure has no weight of its own, and gets here only from a list of failures.
    weight = 2 if passage.is_wrapper else passage.rule.weight or _CERTAIN
    score = weight * (0.15 if outline.is_aftermath(passage.number) or passage.is_tidying else 1)
    if weight >= _CERTAIN:
        return score
    if outline.was_survived(passage.number):
        score *= 0.6
    reach = 40 if weight >= 5 else 15
    return score * (0.45 + 0.65 / (1 + outline.distance(passage.number) / reach))


def _with_repeats_lowered(scores: dict[Passage, float]) -> list[tuple[Passage, float]]:
    """Best first. A repeat counts for less, so that the first is shown whole and other errors get their turn."""
    lowered = []
    shapes: Counter[str] = Counter()
    rules: Counter[Rule] = Counter()
    for passage, score in sorted(scores.items(), key=lambda pair: -pair[1]):
        shape = passage.head.translate(_WITHOUT_DIGITS)
        lowered.append((passage, score * 0.8 ** min(shapes[shape], 2) * 0.9 ** min(rules[passage.rule], 3)))
        shapes[shape] += 1
        rules[passage.rule] += 1
    return sorted(lowered, key=lambda pair: -pair[1])


def _causes(scores: dict[Passage, float], outline: _Outline) -> list[Passage]:
    # A heading or a count may score well, and yet tell no fault from another.
    in_time = [passage for passage in scores if not outline.is_aftermath(passage.number)]
    ranked = sorted(in_time, key=lambda passage: -scores[passage])[:_SETTLED]
    scores = {passage: scores[passage] for passage in dropwhile(lambda it: not essence_of(it), ranked)}
    best = max(scores.values(), default=0)
    strong = [passage for passage, score in scores.items() if score >= max(_CONVINCING, best * 0.8)]
    if not all(outline.was_survived(passage.number) for passage in strong):
        return strong
    # A weak sign counts only just before the end: one that every build prints would make all faults look alike.
    last = {
        passage: score
        for passage, score in scores.items()
        if score >= 1.2
        and not outline.was_survived(passage.number)
        and outline.distance(passage.number) <= len(passage.below) + (25 if passage.rule.weight >= 3 else 8)
    }
    best = max(last.values(), default=0)
    return strong + [passage for passage, score in last.items() if score >= best * 0.6]


class _Values:
    """How much each line is worth showing."""

    def __init__(self) -> None:
        self._lines: dict[int, tuple[float, str]] = {}

    def add_passage(self, passage: Passage, score: float) -> None:
        number, below = passage.number, passage.below
        self._offer(number, passage.head, score)
        for distance, line in enumerate(reversed(passage.above), 1):
            self._offer(number - distance, line, score * 0.85 * 0.97**distance)
        # The point of a long error is often at its end.
        point = set(gist(below)) if len(below) > 12 else set()
        value = score
        for distance, line in enumerate(below, 1):
            if line in point or line.startswith(("E  ", ">  ")):
                self._offer(number + distance, line, score * 0.95)
            elif line and distance <= 2 * MAX_LINES:
                value *= 0.985
                self._offer(number + distance, line, value * (0.9 if FRAME.match(line) else 1))
        # An unknown tool's error may go on in ways that no rule describes.
        if passage.rule.end is None and 0 < passage.rule.weight < _CERTAIN:
            for distance in range(max(-3, -passage.index), min(6, len(passage.nearby) - passage.index)):
                self._offer(
                    number + distance, passage.nearby[passage.index + distance], score * 0.45 * 0.95 ** abs(distance)
                )

    def add_lead_up(self, passage: Passage, outline: _Outline, worth: float) -> None:
        """The last words of a step that failed, back to the command or stage that started it."""
        value = worth
        for index in range(passage.index, -1, -1):
            line, number = passage.nearby[index], passage.number + index - passage.index
            if not NOISE.match(line) and not outline.is_aftermath(number):
                self._offer(number, line, value)
                value *= 0.98
            if _STARTS_WORK.match(line) or (line.startswith("[Pipeline] { (") and value < worth * 0.98):
                break

    def best(self) -> dict[int, str]:
        ranked = sorted(self._lines.items(), key=lambda item: (-item[1][0], item[0]))[:MAX_LINES]
        return {number: line for number, (value, line) in sorted(ranked) if value >= ranked[0][1][0] * _SHARE}

    def _offer(self, number: int, line: str, value: float) -> None:
        if value > self._lines.get(number, (0, ""))[0] and not NOISE.match(line):
            self._lines[number] = (value, line)
