"""Prose to phrases: syntax only, with no knowledge of a repository's names.

addressed = mention command { connective command }
command   = [ verb ] list { list }  |  verb rest-of-line  |  unknown-words list
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from . import limits, words
from .characters import CODE, ETC, GONE, LINK, unmarked
from .values import Fault, Phrase
from .verbs import VERBS, Takes, Verb


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


def _spelling(verb: str) -> str:
    """A verb of two words may be written without its second."""
    first = verb.removesuffix(" ci")
    return re.escape(first) + (r"(?:[ *_:,-]*+ci(?![/-]|_[^\W_]))?" if first != verb else "")


_END = r"(?![^\W_]|[-_'][^\W_])"  # Of a word.
_SPELLINGS = {verb.name: "|".join(map(_spelling, (verb.value, *usage.aliases))) for verb, usage in VERBS.items()}
_VERB = _pattern("(?:" + "|".join(f"(?P<{name}>{source})" for name, source in _SPELLINGS.items()) + ")" + _END)
_LEAD = _pattern(rf"(?:[ *_:,/–—-]|(?:{words.PLEASE}){_END})*+")
_LIST_START = rf"{CODE}?\[(?!\^)"  # `[^1]` is a footnote.
_TO_LIST = _pattern(rf"(?:[ *_:,=-]|{GONE}|(?:{words.FILLER}){_END})*+(?P<below>\n[ *_]*+)?{_LIST_START}")
_TO_BARE_LIST = _pattern(rf"(?:labels{_END}[ *_:,]*+)?{_LIST_START}")
_TO_NEXT_LIST = _pattern(rf"(?:[ *_{CODE}]|{GONE})*+(?:(?:,? ?and|[,&+])[ *_]*+\n?[ *_]*+)?{_LIST_START}")
_TO_REPLACEMENT = _pattern(rf"[ *_{CODE}]*+(?:with|by|to|for|[-=]+>|→)[ *_]*+{_LIST_START}")
_BRACKET = re.compile(rf'(?<=[\[,]) ?(?:{CODE}[^{CODE}]*+{CODE}|"[^"\n]*+"(?= ?[,\]]))|([\[\]])')
_JOIN = r"(?:and|then|also)" + _END + "|&"
_CONNECTIVE = _pattern(rf"[ *_,;{CODE}]*+(?P<apart>\n|[.!] )?(?P<joined>(?:(?:{_JOIN})[ *_,]*+\n?)*+)")
_LOOSE_CONNECTIVE = _pattern(
    rf"(?<=[ ,;])(?:{_JOIN})[ ,]++(?:(?:{_JOIN}|{words.PLEASE})[ ,]++){{0,2}}+"
    r"|(?:^|(?<= ci))[,;] ?(?=\w++ ci *+(?:\[|$))"  # `cancel ci, run ci [a]`
)
_BUT = _pattern("but ")
_SENTENCE_END = re.compile(r"\||(?<!e\.g)(?<!i\.e)[.!?] ")
_REST_OF_LINE = re.compile(r"[^\n|]*")
_UNKNOWN_WORDS = _pattern(rf"((?:[^\W_][\w'-]{{0,30}}+[ *:,]*+){{1,6}}+){_LIST_START}")
_PROFILE = re.compile(rf" ?[<({LINK}]+https?://[^\s/]+/(?:apps/)?[\w-]+/?[>){LINK}]+")  # Added by mail programs.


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
    """Reads the text from one mention to the next, or to the end of its paragraph."""

    def __init__(self, text: str, before: str, below: str = "", *, cut_short: bool = False) -> None:
        self.text = text
        self.position = 0
        self.cut_short = cut_short
        self.below = below  # The start of the next paragraphs.
        self.opens_line = words.is_greeting(_SENTENCE_END.split(before)[-1])
        self.follows_prose = not words.is_greeting(before.rpartition("|")[2])
        self.talked_about = words.introduces_talk(before)

    def phrases(self) -> Iterator[Phrase]:
        self._take(_PROFILE)
        self._take(_LEAD)
        line = self._rest_of_line()
        if not self.follows_prose and line.startswith(CODE) and not line.startswith("[", 1):
            yield from in_backticks(line.replace(CODE, ""))
            return
        phrase = self._below_mention() if self.text.startswith("\n", self.position) else self._first()
        while phrase:
            tail = self.text[self.position :] + self.below
            if not (following := self._next()) and tail.strip():
                needs = _needs(phrase.verb) if phrase.verb is Verb.CANCEL else phrase.needs
                phrase = replace(phrase, needs=needs, after=phrase.after or _start_of(tail))
            yield phrase
            phrase = following

    def at_line_end(self) -> bool:
        return not words.without_courtesy(self._rest_of_line()[: limits.CONTEXT].lstrip(CODE))

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
        return match

    def _rest_of_line(self) -> str:
        line = _REST_OF_LINE.match(self.text, self.position)
        return line[0] if line else ""

    def _first(self) -> Phrase | None:
        if self._take(_TO_BARE_LIST):
            return self._lists(Verb.ADD, "")
        return self._command() or self._unknown_verb() or self._near_miss()

    def _below_mention(self) -> Phrase | None:
        """A mention alone on its line addresses the next line, if that is a whole command."""
        self.position += 1
        self._take(_LEAD)
        phrase = None if self.follows_prose else self._first()
        return phrase if phrase and self.at_line_end() and not words.without_courtesy(phrase.loose) else None

    def _next(self) -> Phrase | None:
        """A further command with no mention of its own."""
        connective = self._take(_CONNECTIVE)
        self._take(_LEAD)
        if not connective or self.position == len(self.text):
            return None
        new_sentence = connective["apart"] and (connective["apart"] != "\n" or not connective["joined"])
        if new_sentence:
            phrase = self._command()
            whole = phrase and phrase.listed is not None and self.at_line_end()
            return replace(phrase, fault=phrase.fault or Fault.NEAR_MISS) if phrase and whole else None
        if not connective["joined"]:
            return self._after_a_comma()
        if phrase := self._command():
            if phrase.verb is Verb.UPDATE and phrase.listed is None:  # "and update docs" must not wipe the labels.
                phrase = replace(phrase, fault=Fault.NEAR_MISS)
            # One word after the verb is an attempt at a name. More may be a plan: "and update the docs".
            return replace(
                phrase, opens_line=len(words.without_courtesy(phrase.loose).split()) == 1 or not phrase.loose
            )
        return self._misspelt()

    def _after_a_comma(self) -> Phrase | None:
        """Or after `but`. Only a list makes this more than a remark, and the weaker forms must end the line too."""
        but = self._take(_BUT)
        if not (phrase := self._command()):
            return misspelt if (misspelt := self._misspelt()) and self.at_line_end() else None
        if phrase.listed is None:
            return phrase if phrase.verb is Verb.STATUS and not phrase.loose else None
        return phrase if not but or self.at_line_end() else None

    def _misspelt(self) -> Phrase | None:
        first = words.words(self._rest_of_line()[: limits.CONTEXT])[:1]
        return self._unknown_verb() if first and words.likely_verb(first[0]) else None

    def _command(self) -> Phrase | None:
        start = self.position
        if not (match := self._take(_VERB)):
            return None
        verb, typed = Verb[str(match.lastgroup)], match[0]
        if opening := self._take(_TO_LIST):
            phrase = self._lists(verb, typed)
            if not opening["below"] or self.at_line_end():  # Otherwise the next line is something else, such as a log.
                return phrase
        self.position = start
        chained = self._connective_in(self._rest_of_line().partition("[")[0])
        if VERBS[verb].takes is not Takes.NOTHING and not chained and (garbled := self._unknown_verb()):
            return garbled
        self.position = match.end()
        return self._loose(verb, typed)

    def _connective_in(self, line: str) -> int | None:
        """Where `and` and another verb start."""
        for connective in _LOOSE_CONNECTIVE.finditer(line):
            if _VERB.match(line, connective.end()):
                return connective.start()
        return None

    def _loose(self, verb: Verb, typed: str) -> Phrase | None:
        line = self._rest_of_line()
        may_ask = verb in (Verb.WHY, Verb.STATUS) or (verb is Verb.RUN and self.opens_line)
        asks = self.follows_prose and line.rstrip(" *_)").endswith("?") and not may_ask
        says_ci = typed.lower().endswith("ci")
        if asks or (self.talked_about and not (says_ci and words.without_courtesy(line[: limits.CONTEXT]))):
            self.position = len(self.text)
            return None
        line = line[: self._connective_in(line)]
        self.position += len(line)
        line = _shortened(line)
        goes_on = (self.text[self.position :] + self.below).strip()
        if verb is Verb.CANCEL and line.strip() == ":" and goes_on:  # Names follow, so it does not mean all.
            return Phrase(verb, fault=Fault.NEAR_MISS, typed=typed, opens_line=True)
        if VERBS[verb].optional and not words.without_courtesy(line):
            return Phrase(verb, typed=typed, opens_line=self.opens_line)
        return Phrase(verb, _needs(verb), loose=line, typed=typed, opens_line=self.opens_line)

    def _lists(self, verb: Verb | None, typed: str) -> Phrase:
        """Reads from just inside an opening bracket, through every list that is joined to that one."""
        lists: list[str] = []
        fault = None
        while True:
            start = self.position
            if not self._close_list():
                lists.append(_shortened(self._rest_of_line()))
                self.position, fault = len(self.text), Fault.UNCLOSED_LIST
                break
            lists.append(self.text[start : self.position - 1])
            limits.check(len(lists), limits.MAX_NAMES, "names")
            if verb in (Verb.REPLACE, Verb.UPDATE) and self._take(_TO_REPLACEMENT):
                if verb is Verb.UPDATE:  # `update [a] to [b]` must not leave `a` as the only label.
                    verb, fault = Verb.REPLACE, Fault.NEAR_MISS
            elif not self._take(_TO_NEXT_LIST):
                break
        listed, after = ",".join(lists), ""
        if (exception := words.EXCEPTION.match(line := self._rest_of_line())) and exception["sure"]:
            self.position, after = self.position + len(line), line[: limits.CONTEXT]  # It is part of the command.
        return Phrase(verb, _needs(verb), listed, fault=fault, typed=typed, opens_line=self.opens_line, after=after)

    def _close_list(self) -> bool:
        depth = 1
        for bracket in _BRACKET.finditer(self.text, self.position):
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
        if self.talked_about or not (match := self._take(_UNKNOWN_WORDS)):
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
        line = words.without_courtesy(_shortened(self._rest_of_line()))
        if words.is_request(line):
            line = words.without_filler(" ".join(line.split()[2:]))
        first, _, rest = line.partition(" ")
        if first.lower() == "ci" and _VERB.match(rest):  # The words are the wrong way round: `ci status`.
            first, _, rest = rest.partition(" ")
        said = words.words(first)
        verb = words.likely_verb(said[0]) if self.opens_line and len(said) == 1 and first[0].isalpha() else None
        if not verb or (rest and said[0].endswith(("ed", "s")) and not words.spelt_verb(said[0])):
            return None
        self.position = len(self.text)
        needs = _needs(verb) if rest else frozenset()
        typed = unmarked(first).strip(words.PUNCTUATION)
        return Phrase(verb, needs, loose=rest, fault=Fault.NEAR_MISS, typed=typed, opens_line=True)


def _start_of(text: str) -> str:
    return text if len(text) <= limits.MAX_LOOSE_LENGTH else text[: limits.MAX_LOOSE_LENGTH] + ETC


def _shortened(line: str) -> str:
    """The start of a long line, ending in a word that is no name, so that it cannot pass for a whole list."""
    tokens = line.replace(",", ", ").split(" ", 2 * limits.MAX_LOOSE_WORDS)
    tokens = [token for token in tokens if token]
    if len(tokens) <= limits.MAX_LOOSE_WORDS and len(line) <= limits.MAX_LOOSE_LENGTH:
        return line
    return " ".join(tokens[:8])[: limits.CONTEXT] + ETC
