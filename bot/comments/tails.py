"""Names that stand just after a command's list: `[a] and b`, or lines below that hold nothing else.

`update`, and `cancel ci` with no list, sweep: they act on what is not named. So a doubt stops them.
"""

import re
from dataclasses import dataclass, replace
from itertools import takewhile

from . import limits, words
from .characters import BLOCK, LINK
from .lists import ListReader, meant
from .values import Command, Fault, Mistake, Phrase
from .verbs import ALL, Takes, Verb

_OPENING = re.compile(
    r"[ *_.(]*+(?:(?P<joins>(?:[ ,;&+]|(?:and|also|plus)\b)++)?(?P<hedges>(?:or|only|just|keep)\b)?)", re.IGNORECASE
)
_TASK_BOX = re.compile(r"\[[ x]\]", re.IGNORECASE)


@dataclass(frozen=True)
class _Line:
    names: list[str]
    joins: bool  # It plainly goes on with the list.
    spares: bool  # Its names are to be left alone.


def with_tail(command: Command, phrase: Phrase, reader: ListReader) -> Command | Mistake:
    if reader.usage.takes not in phrase.needs:
        return command
    own, *rest = phrase.after.split("\n")
    below = list(takewhile(lambda line: not _signs_off(line), filter(_says_something, rest)))
    first = _read(own, reader, below=False)
    if words.without_courtesy(own) and not first:
        return command
    lower = [line for line in takewhile(bool, (_read(text, reader, below=True) for text in below)) if line]
    lines = [first, *lower] if first else lower
    if any(line.spares for line in lines) and reader.usage.takes is Takes.JOBS and (command.all or command.failed):
        return Mistake(Fault.EXCEPTION, command.verb)
    unlisted = command.all and phrase.listed is None and ALL not in words.words(phrase.loose)
    if not lines or (command.all and not unlisted):
        return command
    if len(lower) < len(below) or command.failed:  # They may be captions of what follows, or say what failed.
        lower = [replace(line, joins=False) for line in lower]
    sure = list(takewhile(lambda line: line.joins, [first, *lower] if first else lower))
    if len(sure) < len(lines) and (unlisted or command.verb is Verb.UPDATE):
        return Mistake(Fault.OUTSIDE, command.verb, names=meant(_joined(command, lines, reader)))
    return _joined(command, sure, reader) if sure else command


def _says_something(line: str) -> bool:
    return bool(words.words(line)) or BLOCK in line


def _signs_off(line: str) -> bool:
    return bool(words.words(line)) and not words.without_courtesy(line)


def _joined(command: Command, lines: list[_Line], reader: ListReader) -> Command:
    more = reader.command([name for line in lines for name in line.names]).names
    return replace(command, names=tuple(dict.fromkeys(command.names + more)), all=False)


def _read(text: str, reader: ListReader, *, below: bool) -> _Line | None:
    """None unless the line is known names and the words that lead to them."""
    if len(text) > limits.CONTEXT or LINK in text or _TASK_BOX.search(text) or text.rstrip(" *_").endswith((":", "?")):
        return None
    exception = words.EXCEPTION.match(text := text.lstrip(". "))
    opening = _OPENING.match(text, exception.end() if exception else 0)
    assert opening
    names, rest = reader.own.leading(words.without_courtesy(re.sub(r"[][;()]", ", ", text[opening.end() :])))
    if rest or not names or any(map(reader.keyword, names)):
        return None
    if exception and not exception["sure"] and reader.verb is Verb.UPDATE:  # `update [a], not b` says it twice.
        return None
    spares = bool(exception) or (opening["hedges"] or "").lower() == "keep"
    return _Line(names, (below or bool(opening["joins"])) and not (spares or opening["hedges"]), spares)
