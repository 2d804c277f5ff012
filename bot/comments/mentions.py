"""Finds each mention of the bot and each of a project's phrases in a comment, and hands their words to the grammar."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from types import MappingProxyType
from typing import Literal, NamedTuple

from . import limits, mail, markdown, words
from .characters import ETC, INVISIBLE, plain
from .grammar import Parser, in_backticks
from .phrases import PhraseLine, last_phrase, phrase_lines
from .stance import sentence_before, stance
from .values import Clause, Problem, Stance
from .verbs import Verb

# What a command's mention must begin. With "comment", only the first mention counts, and no phrase does.
Begins = Literal["anywhere", "line", "comment"]

_NO_PHRASES: Mapping[str, str] = MappingProxyType({})
_MARKS = " \n*_"  # Emphasis and spacing, which may stand before a mention that begins a line.
_ENUMERATES = words.pattern(r"(?:(?:\]|^@\S+ \w+(?: ci)?)[ *_]*[,/]|\b(?:or|and|then))[ *_]*$")
_CHANGES_COURSE = words.pattern(r"(?:\b(?:so|but|now|anyway|please)|;)[ ,:*_]*$")


class _Place(NamedTuple):
    """Where a mention or a phrase stands in the prose."""

    start: int
    end: int
    phrase: PhraseLine | None = None


@lru_cache(maxsize=16)
def _mention(handles: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Patterns for any mention, and for a text up to its last one. An address, a URL or `@org/team` is none."""
    names = "|".join(map(re.escape, handles))
    source = (
        rf"[@＠](?<![a-z0-9/@].)(?<![a-z0-9]_.)(?:{names})"
        rf"(?![{INVISIBLE}]*+[-_]++[a-z0-9]|[./]?[a-z0-9])(?:\[bot\])?"
    )
    flags = re.IGNORECASE | re.ASCII | re.DOTALL
    return re.compile(source, flags), re.compile(".*" + source, flags)


def may_concern(body: str, handles: Sequence[str], phrases: Mapping[str, str] = _NO_PHRASES) -> bool:
    """A quick test that parses no Markdown. Where it is false, `scan` finds nothing."""
    return bool(_mention(tuple(handles))[0].search(body)) or last_phrase(body, phrases) is not None


def holds_command(body: str, handles: Sequence[str]) -> bool:
    """Whether the text gives the bot a command or nearly does, and does not merely speak of the bot."""
    return any(clause.problem is not Problem.NOT_A_COMMAND for clause in scan(body, handles))


def scan(
    body: str, handles: Sequence[str], phrases: Mapping[str, str] = _NO_PHRASES, *, begins: Begins = "anywhere"
) -> list[Clause]:
    """The clauses addressed to any of `handles`, and those of `phrases`, in order. Past a limit, one that says so."""
    mention, up_to_last = _mention(tuple(handles))
    phrases = _NO_PHRASES if begins == "comment" else phrases
    last_mention = up_to_last.match(body)
    last = max(last_mention.end() if last_mention else 0, last_phrase(body, phrases) or 0)
    if not last:
        return []
    try:
        page = markdown.render(body, last)
        if (code := markdown.sole_code(body, page)) is not None:
            opening = mention.match(code)
            return in_backticks(plain(code[opening.end() :][: limits.MAX_COMMAND_LENGTH])) if opening else []
        prose = mail.own_words(markdown.prose(page))
        if mention.fullmatch(prose.strip(_MARKS + "?!.")):
            return [Clause(Verb.HELP)]
        return limits.within(_clauses(prose, _places(prose, mention, phrases), begins))
    except limits.LimitError as error:
        return [Clause(None, problem=Problem.LIMIT, typed=str(error))]


def _places(prose: str, mention: re.Pattern[str], phrases: Mapping[str, str]) -> list[_Place]:
    """Each phrase, and each mention that is not in a phrase's line, in order."""
    of_phrases: list[_Place] = []
    for line in phrase_lines(prose, phrases):
        of_phrases.append(_Place(line.start, line.end, line))
        limits.check(len(of_phrases), limits.MAX_COMMANDS, "commands")
    places = of_phrases.copy()
    for count, match in enumerate(mention.finditer(prose), 1):
        limits.check(count, limits.MAX_MENTIONS, "mentions")
        if not any(phrase.start <= match.start() < phrase.end for phrase in of_phrases):
            places.append(_Place(match.start(), match.end()))
    return sorted(places, key=lambda place: place.start)


def _clauses(prose: str, places: list[_Place], begins: Begins) -> Iterator[Clause]:
    """The clauses at each place that is more than talk, and that stands where `begins` allows."""
    previous_start, previous_stance = 0, Stance.ORDER
    line_is_addressed = False  # The line begins with a mention or a phrase: this one, or an earlier one.
    for index, (start, end, phrase) in enumerate(places):
        if begins == "comment" and (index or prose[:start].strip(_MARKS)):
            return
        before = plain(prose[max(0, start - limits.CONTEXT) : start])
        own_line = before.rpartition("\n")[2]
        line_is_addressed = not own_line.strip(_MARKS) or (
            line_is_addressed and "\n" not in prose[previous_start:start]
        )
        meant = stance(before, plain(prose[start : start + limits.MAX_LOOSE_LENGTH].partition("\n\n")[0]))
        if previous_stance is not Stance.ORDER and meant is not Stance.TALK:
            since_previous = plain(prose[max(previous_start, start - limits.CONTEXT) : start])
            meant = _carried_over(previous_stance, since_previous) or meant
        previous_start, previous_stance = start, meant
        if meant is Stance.TALK or (begins == "line" and not line_is_addressed):
            continue
        stop = places[index + 1].start if index + 1 < len(places) else len(prose)
        for clause in phrase.clauses() if phrase else _after_mention(prose, end, stop, own_line):
            yield replace(clause, stance=meant, before=sentence_before(before))


def _carried_over(earlier: Stance, between: str) -> Stance | None:
    """The stance of a mention that goes on with the talk about the one before it, in the same sentence or list."""
    if earlier is Stance.EXAMPLE and "\n" not in between.rstrip(_MARKS) and between.rstrip(" *_").endswith("\n"):
        return earlier
    if words.SENTENCE_END.search(between + "@") or _CHANGES_COURSE.search(between):
        return None
    if _ENUMERATES.search(between):
        return earlier
    return None if earlier is Stance.UNCLEAR else Stance.UNCLEAR


def _after_mention(prose: str, start: int, stop: int, before: str) -> list[Clause]:
    after = prose[start : min(stop, start + limits.MAX_COMMAND_LENGTH + 1)]
    text = after.partition("\n\n")[0]
    if before.endswith("`") and "`" in text:  # In raw HTML, where back-ticks are not parsed.
        return []
    below = plain(after[len(text) :][: limits.MAX_LOOSE_LENGTH + 1])
    if stop < len(prose) and not after.endswith("\n"):  # Its last line goes on with the next mention.
        below += ETC
    return Parser(plain(text), before, below, cut_short=len(text) > limits.MAX_COMMAND_LENGTH).clauses()
