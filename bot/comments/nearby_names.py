"""Names that stand just after a command: `[a] and b`, or lines below it that hold nothing else.

They join its list if they are written as the list is, in brackets or without, and plainly go on with it. Any others
take no effect, and the reply shows the list that has them.
"""

import re
from dataclasses import dataclass, replace
from itertools import takewhile

from . import limits, words
from .characters import BLOCK, ETC, LINK
from .lists import ListReader, meant
from .values import Clause, Command, Mistake, Problem
from .verbs import ALL

_OPENING = words.pattern(
    r"[ *_.(]*+(?P<joins>(?:[ ,;]|(?P<conjunction>[&+/]|(?:and|also|plus|then|as well as|along with)\b))++)?"
    r"(?P<hedges>(?:or|only|just|maybe|perhaps|probably)\b)?"
)
_AFTER_NAMES = words.pattern(rf" (?:{words.REASON}|to|too|also|as well|while)\b.*")
_OTHER_WORK = words.pattern(r"(?:close|merge|rebase|review|assign|approve|wait|see)$")  # In "and close", no slip.
_MOST_LINES = 60  # Below a command. A longer list is in doubt.
_TASK_BOX = words.pattern(r"\[[ x]\]")
_LIST = re.compile(r"\[[^][]*+\]")
_INSTEAD = words.pattern(r"[ ,]*+(?:instead of|in place of|rather than)\b(.*)")


@dataclass(frozen=True)
class _NameLine:
    """A line, or the rest of the command's own, that holds only names."""

    names: list[str]  # As typed.
    joins: bool  # It plainly goes on with the list.
    bracketed: bool


def with_nearby_names(command: Command, clause: Clause, reader: ListReader) -> Command | Mistake:
    """The command with the names that join it, and with the others in `outside`."""
    if reader.usage.takes not in clause.needs:
        return command
    lines = _name_lines(clause.after, reader, after_failed=command.failed)
    if clause.excepted is not None and lines and lines[0].joins:  # They may belong to either list.
        spared = reader.command([name for line in lines for name in line.names]).names
        return Mistake(Problem.EXCEPTION, command.verb, names=meant(command), but=command.but + spared)
    no_list = clause.listed is None and (clause.shorthand or (command.all and ALL not in words.words(clause.loose)))
    if command.all and not no_list:
        narrowed = _narrowed(clause.after, reader)
        return Mistake(Problem.OUTSIDE, command.verb, names=narrowed) if narrowed else command
    if not lines or (command.failed and not no_list and clause.after.lstrip().startswith("(")):
        return command  # In `[failed] (lint)`, the name only says what failed.
    joining = list(takewhile(lambda line: line.joins and (line.bracketed or clause.listed is None), lines))
    joined = _joined(command, joining, reader, no_list=no_list)
    everything = _joined(command, lines, reader, no_list=no_list)
    outside = tuple(name for name in meant(everything) if name not in meant(joined))
    if outside and (no_list or reader.usage.all_or_nothing):  # Part of it would do something else, not something less.
        return Mistake(Problem.OUTSIDE, command.verb, names=meant(everything))
    return replace(joined, outside=outside)


def replaced_label(after: str, reader: ListReader) -> tuple[str, ...]:
    """The labels in `add [a] instead of b`, which asks for a removal too."""
    match = _INSTEAD.match(words.first_sentence(after[: limits.CONTEXT]))
    return reader.described(match[1]) if match else ()


def _narrowed(after: str, reader: ListReader) -> tuple[str, ...]:
    """The jobs in `[all] gpu jobs`, which does not mean all."""
    follows_directly = re.match(r" (?!and |or )\w", after)
    return reader.described(words.first_sentence(after[: limits.CONTEXT])) if follows_directly else ()


def _name_lines(after: str, reader: ListReader, *, after_failed: bool) -> list[_NameLine]:
    own, *rest = after.split("\n")
    if len(rest) > _MOST_LINES:
        rest[_MOST_LINES:] = [ETC]
    first = _read(own, reader, below=False) or _read_start(own, reader)
    if words.without_courtesy(own) and not first:
        return []
    below = list(takewhile(lambda line: not _signs_off(line), filter(_says_something, rest)))
    lower = [line for line in takewhile(bool, (_read(text, reader, below=True) for text in below)) if line]
    if len(lower) < len(below) or after_failed:  # They may be captions of what follows, or say what failed.
        lower = [replace(line, joins=False) for line in lower]
    return [first, *lower] if first else lower


def _says_something(line: str) -> bool:
    return bool(words.words(line)) or BLOCK in line


def _signs_off(line: str) -> bool:
    return bool(words.words(line)) and not words.without_courtesy(line)


def _joined(command: Command, lines: list[_NameLine], reader: ListReader, *, no_list: bool) -> Command:
    if not lines:
        return command
    more = reader.command([name for line in lines for name in line.names])
    names = tuple(dict.fromkeys(command.names + more.names))
    named = {name for one in (command, more) for name in one.names if name not in one.grouped}
    grouped = tuple(name for name in names if name not in named)
    failed = more.failed or (command.failed and not no_list)
    return replace(command, names=names, grouped=grouped, all=more.all, failed=failed)


def _read(text: str, reader: ListReader, *, below: bool) -> _NameLine | None:
    """None unless the line is known names and the words that lead to them."""
    if len(text) > limits.CONTEXT or LINK in text or _TASK_BOX.search(text) or text.rstrip(" *_").endswith((":", "?")):
        return None
    opening = _OPENING.match(text)
    assert opening
    text = text[opening.end() :]
    names, rest = reader.own.leading(words.without_courtesy(re.sub(r"[][;()]", ", ", text)))
    if rest or not names or any(map(reader.keyword, names)):
        return None
    bracketed = {"and"}.issuperset(words.words(words.without_courtesy(_LIST.sub(" ", text))))
    return _NameLine(names, (below or bool(opening["joins"])) and not opening["hedges"], bracketed)


def _read_start(text: str, reader: ListReader) -> _NameLine | None:
    """The names in "and the docs job too, as it hung". A remark follows or they are loosely put, so they never join."""
    opening = _OPENING.match(text)
    assert opening
    if not (opening["conjunction"] or opening["hedges"]):
        return None
    said = _AFTER_NAMES.sub("", words.first_sentence(text[opening.end() :][: limits.CONTEXT]))
    names: list[str] = []
    for part in re.split(r"[,;(]| [-–—] ", said):
        word = words.without_filler(words.without_courtesy(part)).removesuffix(" ones")
        if not (found := list(reader.described(part)) or [word] * bool(word and reader.keyword(word))):
            may_be_name = not names and word and " " not in word and not _OTHER_WORK.match(word)
            misspelt = reader.own.nearest(word) if may_be_name else None
            names += [misspelt] if misspelt else []
            break
        names += found
    return _NameLine(names, joins=False, bracketed=False) if names else None
