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
from .verbs import ALL, Verb

_OPENING = words.pattern(
    r"[ *_.(]*+(?P<joins>(?:[ ,;]|(?P<conjunction>[&+/]|(?:and|also|plus|then|as well as|along with"
    r"|same (?:for|with)|ditto(?: for)?|including|incl\.?)(?!\w)))++)?"
    r"(?P<hedges>(?:or|only|just|maybe|perhaps|probably)\b)?"
)
_AFTER_NAMES = words.pattern(rf" (?:{words.REASON}|to|too|also|as well|while)\b.*")
_OTHER_WORK = words.pattern(r"(?:close|merge|rebase|review|assign|approve|wait|see)$")  # Never a misspelt name.
_MOST_LINES = 60  # Lines of names that are read below a command. If there are more, none joins its list.
_TASK_BOX = words.pattern(r"\[[ x]\]")
_LIST = re.compile(r"\[[^][]*+\]")
_NEEDS_IT_TOO = words.pattern(r"(.+?) (?:also )?needs? (?:an? |to (?:be )?)?(?:re-?(?:run|start|try)|one|it\b)")
_INSTEAD = words.pattern(r"[ ,]*+(?:instead of|in place of|rather than|minus)\b(.*)")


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
        spared = reader.command(_names_in(lines)).names
        return Mistake(Problem.EXCEPTION, command.verb, names=meant(command), but=command.but + spared)
    if not _list_is_implied(command, clause):
        if command.all and (narrowed := _narrowed(clause.after, reader)):
            return Mistake(Problem.OUTSIDE, command.verb, names=narrowed)
        if command.failed and clause.after.lstrip().startswith("("):
            return command  # In `[failed] (lint)`, the name only says what failed.
    return _with_lines(command, clause, lines, reader) if lines else command


def _list_is_implied(command: Command, clause: Clause) -> bool:
    """Whether the command's `all` or `failed` is only a default, as in `cancel ci` or `retest`."""
    if clause.listed is not None:
        return False
    return clause.shorthand or (command.all and ALL not in words.words(clause.loose))


def _with_lines(command: Command, clause: Clause, lines: list[_NameLine], reader: ListReader) -> Command | Mistake:
    """Adds the first lines, for as long as they go on with the list. The names in the rest go into `outside`."""
    implied = _list_is_implied(command, clause)
    joining = list(takewhile(lambda line: line.joins and (line.bracketed or clause.listed is None), lines))
    joined = _joined(command, joining, reader, list_is_implied=implied)
    every_name = meant(_joined(command, lines, reader, list_is_implied=implied))
    outside = tuple(name for name in every_name if name not in meant(joined))
    if joined.all and not implied:  # The other names are in `[all]`, so nothing is left out.
        outside = tuple(name for name in outside if command.verb is Verb.RUN and name in reader.known.beyond_all)
    if outside and (implied or reader.usage.all_or_nothing):  # Without them it would do something else, not just less.
        return Mistake(Problem.OUTSIDE, command.verb, names=every_name)
    return replace(joined, outside=outside)


def replaced_label(after: str, reader: ListReader) -> tuple[str, ...]:
    """The labels in `add [a] instead of b`, which asks for a removal too."""
    match = _INSTEAD.match(words.first_sentence(after[: limits.CONTEXT]))
    return reader.described(match[1]) if match else ()


def signed_labels(after: str, reader: ListReader) -> str:
    """The `-b` of `add [a] -b`, if the sentence holds nothing but labels with signs."""
    text = re.sub(r"^ (?:- |!)", " -", words.first_sentence(after[: limits.CONTEXT].lstrip("\n")))
    unsigned = re.sub(r"(?<![^ ,])[+-]", "", text)
    return text if unsigned != text and reader.described(unsigned) else ""


def _narrowed(after: str, reader: ListReader) -> tuple[str, ...]:
    """The jobs in `[all] gpu jobs`, which does not mean all."""
    follows_directly = re.match(r" (?!and |or |plus |incl)\w", after)
    return reader.described(words.first_sentence(after[: limits.CONTEXT])) if follows_directly else ()


def _name_lines(after: str, reader: ListReader, *, after_failed: bool) -> list[_NameLine]:
    """The names on the rest of the command's own line, and on the lines below unless other words come between."""
    own, *below = after.split("\n")
    first = _read(own, reader, below=False) or _read_start(own, reader)
    if words.without_courtesy(own) and not first:
        return []
    lower = _lines_below(below, reader)
    if after_failed:  # They may only say what failed.
        lower = _not_joining(lower)
    return [first, *lower] if first else lower


def _lines_below(texts: list[str], reader: ListReader) -> list[_NameLine]:
    """The lines of names with which `texts` begins."""
    if len(texts) > _MOST_LINES:
        texts = [*texts[:_MOST_LINES], ETC]
    lines: list[_NameLine] = []
    for text in filter(_says_something, texts):
        if _signs_off(text):
            break
        line = _read(text, reader, below=True)
        if not line:  # The names may be captions of what follows.
            return _not_joining(lines)
        lines.append(line)
    return lines


def _not_joining(lines: list[_NameLine]) -> list[_NameLine]:
    return [replace(line, joins=False) for line in lines]


def _names_in(lines: list[_NameLine]) -> list[str]:
    return [name for line in lines for name in line.names]


def _says_something(line: str) -> bool:
    return bool(words.words(line)) or BLOCK in line


def _signs_off(line: str) -> bool:
    return bool(words.words(line)) and not words.without_courtesy(line)


def _joined(command: Command, lines: list[_NameLine], reader: ListReader, *, list_is_implied: bool) -> Command:
    """The command with these lines' names added. They take the place of an implied `all` or `failed`."""
    if not lines:
        return command
    more = reader.command(_names_in(lines))
    names = tuple(dict.fromkeys(command.names + more.names))
    named_outright = {name for part in (command, more) for name in part.names if name not in part.grouped}
    grouped = tuple(name for name in names if name not in named_outright)
    failed = more.failed or (command.failed and not list_is_implied)
    every = more.all or (command.all and not list_is_implied)
    return replace(command, names=names, grouped=grouped, all=every, failed=failed)


def _read(text: str, reader: ListReader, *, below: bool) -> _NameLine | None:
    """None unless the line is known names and the words that lead to them."""
    if len(text) > limits.CONTEXT or LINK in text or _TASK_BOX.search(text) or text.rstrip(" *_").endswith((":", "?")):
        return None
    opening = _OPENING.match(text)
    assert opening
    text = text[opening.end() :]
    names, rest = reader.own.leading(words.without_courtesy(re.sub(r"[][;()]", ", ", text)))
    if rest or not names or any(map(reader.keyword, names)) or _has_minus(names, reader):
        return None
    bracketed = {"and"}.issuperset(words.words(words.without_courtesy(_LIST.sub(" ", text))))
    return _NameLine(names, (below or bool(opening["joins"])) and not opening["hedges"], bracketed)


def _has_minus(names: list[str], reader: ListReader) -> bool:
    """Whether a name is written as `-docs`. To offer a list that has it would be the opposite of what was meant."""
    return any(name.startswith("-") and name[1:2] != " " and name not in reader.own.names for name in names)


def _read_start(text: str, reader: ListReader) -> _NameLine | None:
    """The names in "and the docs job too, as it hung". A remark follows or they are loosely put, so they never join."""
    opening = _OPENING.match(text)
    assert opening
    if needed := _NEEDS_IT_TOO.match(text[: limits.CONTEXT], opening.end()):
        return _NameLine(list(reader.described(needed[1])), joins=False, bracketed=False)
    if not (opening["conjunction"] or opening["hedges"]):
        return None
    said = _AFTER_NAMES.sub("", words.first_sentence(text[opening.end() :][: limits.CONTEXT]))
    names: list[str] = []
    for part in re.split(r"[,;(]| [-–—] ", said):
        word = words.without_filler(words.without_courtesy(part)).removesuffix(" ones")
        if described := reader.described(part):
            names += described
        elif word and reader.keyword(word):
            names.append(word)
        else:
            names = names or _corrected(word, reader)
            break
    return _NameLine(names, joins=False, bracketed=False) if names else None


def _corrected(word: str, reader: ListReader) -> list[str]:
    """The name that a single word misspells, as a list of one or none."""
    may_be_name = word and " " not in word and not _OTHER_WORK.match(word)
    nearest = reader.own.nearest(word) if may_be_name else None
    return [nearest] if nearest else []
