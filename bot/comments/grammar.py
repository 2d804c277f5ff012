"""Prose to phrases: syntax only, with no knowledge of a repository's names.

addressed = mention command { connective command }
command   = [ verb ] list { list }  |  verb rest-of-line  |  unknown-words list
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from . import limits, patterns, words
from .characters import CODE, unmarked
from .values import Fault, Phrase
from .verbs import VERBS, Takes, Verb

_CLAUSES = 6  # After a command, so many are looked at for another.
_FEW_WORDS = 8


def in_backticks(text: str) -> list[Phrase]:
    """The mistake to report, if the text is a command and nothing more."""
    parser = Parser(text, "")
    phrases = limits.within(parser.phrases())
    if "\n" in text or not parser.at_line_end() or any(phrase.fault for phrase in phrases):
        return []
    return [replace(phrase, fault=Fault.IN_BACKTICKS) for phrase in phrases]


def _needs(verb: Verb | None) -> frozenset[Takes]:
    return frozenset({VERBS[verb].takes} - {Takes.NOTHING} if verb else {Takes.JOBS, Takes.LABELS})


class Parser:
    """Reads the text from one mention to the next. What follows a command may qualify it, even paragraphs later."""

    def __init__(self, text: str, before: str, *, cut_short: bool = False, goes_on: bool = False) -> None:
        self.text = text
        self.position = 0
        self.end = 0  # Of the last command's own words.
        self.addressed = True  # Every command so far is joined to the mention.
        self.cut_short = cut_short
        self.goes_on = goes_on  # There is more prose below the mention's line.
        self.opens_line = words.is_greeting(words.last_clause(before))
        self.follows_prose = not words.is_greeting(before.rpartition("|")[2])
        self.talked_about = words.introduces_talk(before)

    def phrases(self) -> Iterator[Phrase]:
        self._take(patterns.PROFILE)
        self._take(patterns.LEAD)
        line = self._rest_of_line()
        if not self.follows_prose and line.startswith(CODE) and not line.startswith("[", 1):
            yield from in_backticks(line.replace(CODE, ""))
            return
        phrase = self._below_mention() if self.text.startswith("\n", self.position) else self._first()
        while phrase:
            end = self.end
            following = self._next()
            after = patterns.few_words(self.text[end : self.position if following else None])
            needs = _needs(phrase.verb) if phrase.verb is Verb.CANCEL and after.strip() else phrase.needs
            yield replace(phrase, needs=needs, after=after)
            phrase = following

    def at_line_end(self) -> bool:
        return not words.without_courtesy(self._rest_of_line()[: limits.CONTEXT].lstrip(CODE))

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
        return match

    def _rest_of_line(self) -> str:
        line = patterns.REST_OF_LINE.match(self.text, self.position)
        return line[0] if line else ""

    def _first(self) -> Phrase | None:
        if self._take(patterns.HANDLES):  # The words may be meant for the other person.
            return None if self.talked_about else self._unaddressed()
        if self._take(patterns.TO_BARE_LIST):
            return self._lists(Verb.ADD, "")
        return self._command() or self._unknown_verb() or self._near_miss()

    def _below_mention(self) -> Phrase | None:
        """A mention alone on its line addresses the next line, if that is a whole command."""
        self.position += 1
        self._take(patterns.LEAD)
        phrase = None if self.follows_prose else self._first()
        return phrase if phrase and self.at_line_end() and not words.without_courtesy(phrase.loose) else None

    def _next(self) -> Phrase | None:
        """A further command with no mention of its own. It takes effect only if it is joined to the last."""
        start = self.position
        if self.addressed and (phrase := self._joined()):
            return phrase
        nearby = patterns.NEARBY.match(self.text, start, start + limits.MAX_LOOSE_LENGTH)
        for clause in islice(patterns.CLAUSE.finditer(self.text, start, nearby.end() if nearby else start), _CLAUSES):
            self.position = clause.end()
            if phrase := self._unaddressed():
                return phrase
        self.position = start
        return None

    def _joined(self) -> Phrase | None:
        connective = self._take(patterns.CONNECTIVE)
        self._take(patterns.LEAD)
        if not connective or (connective["apart"] and (connective["apart"] != "\n" or not connective["joined"])):
            return None
        if not (phrase := self._command()):
            return self._misspelt()
        if phrase.listed is not None:
            return phrase
        if not connective[0].strip(" *_"):
            return None
        if phrase.verb is Verb.UPDATE:  # "and update docs" must not wipe the labels.
            phrase = replace(phrase, fault=Fault.NEAR_MISS)
        # One word after the verb is an attempt at a name. More may be a plan: "and update the docs".
        most = 0 if phrase.verb is Verb.HELP else 1
        brief = len(words.without_courtesy(phrase.loose).split()) <= most
        return replace(phrase, opens_line=brief, tentative=not connective["joined"])

    def _misspelt(self) -> Phrase | None:
        first = words.words(self._rest_of_line()[: limits.CONTEXT])[:1]
        return self._unknown_verb() if first and words.likely_verb(first[0]) else None

    def _unaddressed(self) -> Phrase | None:
        """What would be a command if it came straight after the mention."""
        self._take(patterns.LEAD)
        line = self._rest_of_line().rstrip(" *_")
        phrase = self._command() or self._misspelt()
        if not phrase or (phrase.fault and not self.at_line_end()):  # A log has lines like "Test [lint] failed".
            return None
        if phrase.listed is None and (line.endswith(("?", "!", ":")) or len(phrase.loose.split()) > _FEW_WORDS):
            return None
        self.addressed = False
        tentative = phrase.listed is None or bool(phrase.fault) or not self.at_line_end()
        return replace(phrase, fault=phrase.fault or Fault.UNADDRESSED, opens_line=False, tentative=tentative)

    def _command(self) -> Phrase | None:
        start = self.position
        if not (match := self._take(patterns.VERB)):
            return None
        verb, typed = Verb[str(match.lastgroup)], match[0]
        opening = self._take(patterns.TO_LIST)
        if opening and not (VERBS[verb].takes is Takes.LABELS and "ci" in words.words(opening[0])):  # It is a label.
            phrase = self._lists(verb, typed)
            if not opening["below"] or self.at_line_end():  # Otherwise the next line is something else, such as a log.
                return phrase
        self.position = match.end()
        chained = patterns.connective_in("".join(self._rest_of_line().partition("[")[:2])) is not None
        self.position = start
        if VERBS[verb].takes is not Takes.NOTHING and not chained and (garbled := self._unknown_verb()):
            return garbled
        self.position = match.end()
        return self._loose(verb, typed)

    def _loose(self, verb: Verb, typed: str) -> Phrase | None:
        line = self._rest_of_line()
        asks = self.follows_prose and line.rstrip(" *_)").endswith("?") and verb not in (Verb.WHY, Verb.STATUS)
        says_ci = typed.lower().endswith("ci")
        is_talk = self.talked_about and not (says_ci and words.without_courtesy(line[: limits.CONTEXT]))
        if is_talk or (asks and not self.opens_line):
            self.position = len(self.text)
            return None
        line = line[: patterns.connective_in(line)]
        self.position = self.end = self.position + len(line)
        line = patterns.shortened(line)
        if verb is Verb.CANCEL and line.strip() == ":" and self.goes_on:
            return Phrase(verb, _needs(verb), loose=":", typed=typed, opens_line=True)
        fault = Fault.NEAR_MISS if asks and verb not in (Verb.RUN, Verb.HELP) else None  # It may be only a thought.
        if VERBS[verb].optional and not words.without_courtesy(line):
            return Phrase(verb, fault=fault, typed=typed, opens_line=self.opens_line)
        tentative = self.follows_prose and verb is not Verb.RUN and bool(words.without_courtesy(line))
        return Phrase(verb, _needs(verb), None, line, fault, typed, self.opens_line, tentative=tentative)

    def _lists(self, verb: Verb | None, typed: str) -> Phrase:
        """Reads from just inside an opening bracket, through every list that is joined to that one."""
        lists: list[str] = []
        fault = None
        while True:
            start = self.position
            if not self._close_list():
                lists.append(patterns.shortened(self._rest_of_line()))
                self.position, fault = len(self.text), Fault.UNCLOSED_LIST
                break
            lists.append(self.text[start : self.position - 1])
            limits.check(len(lists), limits.MAX_NAMES, "names")
            if verb in (Verb.REPLACE, Verb.UPDATE) and self._take(patterns.TO_REPLACEMENT):
                if verb is Verb.UPDATE:  # `update [a] to [b]` must not leave `a` as the only label.
                    verb, fault = Verb.REPLACE, Fault.NEAR_MISS
            elif not self._take(patterns.TO_NEXT_LIST):
                break
        self.end, after = self.position, self._rest_of_line()
        if (exception := words.EXCEPTION.match(after)) and exception["sure"]:  # It is part of the command.
            self.position += len(after)
        return Phrase(verb, _needs(verb), ",".join(lists), fault=fault, typed=typed, opens_line=self.opens_line)

    def _close_list(self) -> bool:
        depth = 1
        paragraph = self.text[self.position :].partition("\n\n")[0]
        for bracket in patterns.BRACKET.finditer(self.text, self.position, self.position + len(paragraph)):
            depth += {"[": 1, "]": -1, None: 0}[bracket[1]]
            limits.check(depth, limits.MAX_NESTING, "levels of brackets")
            if not depth:
                self.position = bracket.end()
                return True
        if self.cut_short and "\n" not in self.text[self.position :]:
            raise limits.LimitError(f"more than {limits.MAX_COMMAND_LENGTH:,} characters in a command")
        return False

    def _unknown_verb(self) -> Phrase | None:
        """A few words that are no command, and then a list."""
        start = self.position
        if self.talked_about or not (match := self._take(patterns.UNKNOWN_WORDS)):
            return None
        typed = match[1].strip(words.PUNCTUATION)
        said = words.words(typed)
        spelt = [verb for word in said if word not in ("ci", "label") and (verb := words.spelt_verb(word))]
        verb = spelt[0] if spelt else next(filter(None, map(words.likely_verb, said)), None)
        phrase = self._lists(verb, typed)
        whole_line = not self.follows_prose and self.at_line_end()
        if words.continues_talk(typed):
            meant = whole_line and said[0] == "just"
        elif len(said) == 1:
            meant = whole_line or not said[0].endswith(("ed", "s"))
        else:
            ordered = words.spelt_verb(said[0]) and (len(said) <= 3 or whole_line) and verb is not Verb.WHY
            meant = bool(ordered) or words.is_request(typed) or (whole_line and len(said) <= 3)
        if not meant:
            self.position = start
            return None
        return replace(phrase, fault=Fault.UNKNOWN_VERB)

    def _near_miss(self) -> Phrase | None:
        """A line that is only a misspelt verb or another bot's word for one, perhaps with names."""
        line = words.without_courtesy(patterns.shortened(self._rest_of_line()))
        if words.is_request(line):
            line = words.without_filler(" ".join(line.split()[2:]))
        first, _, rest = line.partition(" ")
        if first.lower() == "ci" and patterns.VERB.match(rest):  # The words are the wrong way round: `ci status`.
            first, _, rest = rest.partition(" ")
        said = words.words(first)
        verb = words.likely_verb(said[0]) if self.opens_line and len(said) == 1 and first[0].isalpha() else None
        if not verb or (rest and said[0].endswith(("ed", "s")) and not words.spelt_verb(said[0])):
            return None
        self.position = self.end = len(self.text)
        needs = _needs(verb) if rest else frozenset()
        tentative = self.follows_prose and verb is not Verb.RUN and bool(rest)
        typed = unmarked(first).strip(words.PUNCTUATION)
        return Phrase(verb, needs, loose=rest, fault=Fault.NEAR_MISS, typed=typed, opens_line=True, tentative=tentative)
