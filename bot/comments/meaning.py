"""A phrase and a repository's names to a command, a mistake, or nothing."""

import re
from dataclasses import replace

from . import limits, words
from .characters import LINK, unmarked
from .lists import FEW_ITEMS, REPLACEMENT, ListReader, meant
from .names import bare
from .tails import with_tail
from .values import Command, Fault, Known, Mistake, Phrase
from .verbs import ALL, FAILED, Takes, Verb

_NEW_CLAUSE = re.compile(
    rf"[ *_]*(?:(?:{words.PLEASE}|again|now)\b)?(?:[.!?;,…]+[ *_]| ?[-–—]+ | ?\(| ?(?:because|since|as|so)\b)",
    re.IGNORECASE,
)
_THIS_THREAD = re.compile(
    r" *(?:(?:to|from|on|for) )?(?:this|it|here)(?: (?:pr|pull request|issue|one))?", re.IGNORECASE
)
_THIS_AS = re.compile(r"^(?:this|it) as (?:an? )?", re.IGNORECASE)
_WHY_IT_FAILED = re.compile(
    r"(?:did|does|is|are|has|was) (?:(?:the|this|my) (?:build|ci|job|pr|test)s?|(?!you )\S+) (?:fail|red\b|broken)",
    re.IGNORECASE,
)
_RESTRICTIONS = frozenset({"but", "except", "only", "just", "not", "if", "unless", "when", "after", "once"})
_FEW_WORDS = 2  # So few words after a verb are taken for an attempt at a name.


def resolve(phrase: Phrase, known: Known) -> Command | Mistake | None:
    """What a phrase asks for, or None if it was only talk. `known` must hold the catalogues in `phrase.needs`."""
    if phrase.fault is Fault.LIMIT:
        return Mistake(Fault.LIMIT, typed=phrase.typed)
    reader = ListReader(phrase.verb or _verb_for(phrase.listed or "", known), known)
    result = _bracketless(phrase, reader) if phrase.listed is None else _bracketed(phrase, reader)
    if result and _has_exception(phrase, reader, result):
        return Mistake(Fault.EXCEPTION, reader.verb)
    if isinstance(result, Command) and not phrase.fault:
        result = with_tail(result, phrase, reader)
        return _counted(result) if isinstance(result, Command) else result
    if phrase.listed is not None or phrase.fault is None or result is None:
        return result
    if isinstance(result, Mistake):
        return Mistake(phrase.fault, result.verb, phrase.typed, result.names)
    return Mistake(phrase.fault, result.verb, phrase.typed, meant(result) if phrase.loose else ())


def _has_exception(phrase: Phrase, reader: ListReader, result: Command | Mistake) -> bool:
    """Neither the command nor a "did you mean" may then stand: each takes in the very jobs that were to be spared."""
    if reader.verb not in (Verb.RUN, Verb.CANCEL):
        return False
    if phrase.listed is None:
        return isinstance(result, Mistake) and reader.has_exception([phrase.loose], broad=True)
    exact = isinstance(result, Command) and not (result.all or result.failed or result.unknown)
    after = phrase.after.partition("\n")[0][: limits.CONTEXT]
    return not exact and reader.has_exception([*reader.items(phrase.listed), after], broad=False)


def _verb_for(listed: str, known: Known) -> Verb:
    """The verb to show for one that resembles none of ours: `run ci` if the list opens with a job, else `add`."""
    first = listed.partition(",")[0]
    return Verb.RUN if bare(first).lower() in (ALL, FAILED) or ListReader(Verb.RUN, known).own.find(first) else Verb.ADD


def _bracketed(phrase: Phrase, reader: ListReader) -> Command | Mistake:
    verb = reader.verb
    if reader.usage.takes is Takes.NOTHING:
        return Mistake(phrase.fault, verb, phrase.typed) if phrase.fault else Command(verb)
    items = reader.items(phrase.listed or "")
    if phrase.fault:
        names = _likely(reader, items)
        typed = unmarked(f"[{phrase.listed}") if phrase.fault is Fault.UNCLOSED_LIST else phrase.typed
        return Mistake(phrase.fault, verb if phrase.verb or names else None, typed, names)
    return _counted(reader.command(items)) if items else Mistake(Fault.EMPTY_LIST, verb, "[]")


def _likely(reader: ListReader, items: list[str]) -> tuple[str, ...]:
    """The names that were most likely meant, in the order typed."""
    return tuple(dict.fromkeys(name for item in items for name in meant(reader.command([item]))))


def _counted(command: Command) -> Command | Mistake:
    if command.verb is Verb.REPLACE and len(command.names) + len(command.unknown) != 2:
        typed = ", ".join([*command.names, *(unknown.typed for unknown in command.unknown)])
        return Mistake(Fault.NEEDS_TWO, command.verb, typed, command.names[:2])
    return command


def _bracketless(phrase: Phrase, reader: ListReader) -> Command | Mistake | None:
    """A verb without brackets is a command only if the rest of its line is known names, or a new clause."""
    line = phrase.loose
    if reader.verb is Verb.REPLACE:
        line = REPLACEMENT.sub(", ", line, count=1)
    trimmed = words.without_courtesy(line)
    text = words.without_filler(trimmed)
    if reader.usage.takes is Takes.NOTHING:
        brief = phrase.opens_line and len(text.split()) <= _FEW_WORDS and not words.continues_talk(text)
        return Command(reader.verb) if brief or not text or _NEW_CLAUSE.match(line) else None
    readings = [line.strip(" :,"), trimmed]
    if reader.usage.takes is Takes.JOBS or "label" in trimmed.lower():  # "update the docs" names no label.
        readings.append(text)
    for reading in dict.fromkeys(readings) if LINK not in line else ():
        items, rest = reader.own.leading(reading, reader.usage.keywords)
        if items and not rest:
            return _counted(reader.command(items))
    if not text or (reader.usage.takes is Takes.JOBS and _THIS_THREAD.fullmatch(text)):
        return _without_list(phrase, reader)
    if reader.verb is Verb.WHY and phrase.opens_line and _WHY_IT_FAILED.match(text):
        return Command(Verb.WHY, all=True)
    return _among_prose(phrase, reader, _THIS_AS.sub("", text))


def _without_list(phrase: Phrase, reader: ListReader) -> Command | Mistake | None:
    verb = reader.verb
    if verb.value.endswith(" ci") and not _says_ci(phrase):
        return Mistake(Fault.NEAR_MISS, verb, phrase.typed) if phrase.opens_line else None
    if reader.usage.optional or (verb is Verb.RUN and len(reader.known.jobs) <= 1):
        return Command(verb, all=True)
    return Mistake(Fault.NO_LIST, verb, phrase.typed) if phrase.opens_line or verb is Verb.RUN else None


def _says_ci(phrase: Phrase) -> bool:
    return phrase.typed.lower().endswith("ci") or "ci" in words.words(phrase.loose)[:2]


def _among_prose(phrase: Phrase, reader: ListReader, text: str) -> Command | Mistake | None:
    """Tells a command with a remark after it, and a failed attempt at one, from a sentence about the bot."""
    said = words.words(text)
    items, rest = reader.own.leading(text.replace(LINK, ""), reader.usage.keywords)
    pieces = [piece for piece in rest.split(",", FEW_ITEMS) if piece.strip()]
    brief = all(len(piece.split()) <= _FEW_WORDS for piece in pieces)
    may_stand_alone = reader.usage.optional or reader.verb is Verb.RUN
    new_clause = _NEW_CLAUSE.match(phrase.loose)
    if may_stand_alone and not items and new_clause and _is_remark(phrase, reader, text):
        return _without_list(replace(phrase, loose=""), reader)

    goes_on = not items and words.continues_talk(text) and not (new_clause and _says_ci(phrase))
    if goes_on or not (phrase.opens_line or _says_ci(phrase)):
        return None
    guesses = _likely(reader, pieces) if len(said) <= FEW_ITEMS or brief else ()
    if items:
        attempt = brief or _says_ci(phrase) or bool(_NEW_CLAUSE.match(rest) or _THIS_THREAD.fullmatch(rest))
    else:
        is_question = reader.verb is Verb.WHY or phrase.loose.rstrip().endswith("?")
        attempt = bool(guesses) or (phrase.opens_line and (_says_ci(phrase) or (brief and not is_question)))
    if not attempt:
        return None
    names = tuple(dict.fromkeys([*_likely(reader, items), *guesses]))
    fault = Fault.NO_LIST if reader.verb is Verb.RUN and not names and len(reader.known.jobs) != 1 else Fault.NEAR_MISS
    return Mistake(fault, reader.verb, unmarked(text)[: limits.MAX_NAME_LENGTH], names)


def _is_remark(phrase: Phrase, reader: ListReader, text: str) -> bool:
    """Whether the clause after a verb leaves its meaning alone. In "cancel ci, but only clang" it does not."""
    if reader.verb in (Verb.STATUS, Verb.WHY):
        return not phrase.loose.rstrip().endswith("?") or phrase.loose.lstrip(" *_")[:1] in ".!?"
    said = words.words(text)
    if len(said) <= _FEW_WORDS and (len(said) < _FEW_WORDS or reader.own.nearest(text)):
        return False
    if reader.verb is Verb.RUN:
        return _says_ci(phrase)
    return _RESTRICTIONS.isdisjoint(said) and not any(map(reader.own.find, said))
