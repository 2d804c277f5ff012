"""Names that stand just outside a command's list: each joins the list, or gets a reply, or is part of a remark.

`update`, and `cancel ci` with no list, sweep: they act on what is not named, so a doubt stops them. Any other list
takes effect, and the reply names what was left out.
"""

import re
from dataclasses import dataclass, field, replace

from . import words
from .characters import CODE, ETC, LINK, unmarked
from .lists import ListReader, meant
from .names import bare
from .values import Command, Fault, Mistake, Phrase, Unknown
from .verbs import ALL, Verb

_GAP = re.compile(  # What may come before a name, by kind.
    r"(?P<joins>[,&+]|(?:and|also|plus|as well as|then)(?![\w-]))|(?P<either>or\b)"
    r"|(?P<spares>(?:except|excluding|other than|apart from|keep|keeping|leave|but"
    r"|(?:don't|do not) \w+|without \w+ing)\b)"
    r"|(?P<denies>(?:not|without)\b)|(?P<hedges>[(:=>→–—-]|(?:only|just|maybe|with|to|for|i mean)\b)"
    rf"|[ *_;./•]|(?:the|these|{words.PLEASE})\b|{CODE}(?=\[)",
    re.IGNORECASE,
)
_LIST = re.compile(rf"\[(?!\^)([^\[\]]*+)(?:(\]){CODE}?|$)")
# A task's box, a log's level or time, or a caption such as "Example:".
_NO_LIST = re.compile(r" ?(?:\[(?:[ xX]|ERROR|FATAL|WARN(?:ING)?|INFO|DEBUG|TRACE|\d[\d :.TZ/-]*+)\]|.*:[ *_]*+$)")
_STOP = re.compile(r"[.!?](?= )|\)$")
_PADDING = re.compile(r"(?:[ *_,.)]|(?:too|as well|also|only|labels?|jobs?|running)\b)*+", re.IGNORECASE)
_FEW_WORDS = 2


@dataclass
class _Line:
    """The names that a line starts with."""

    below: bool  # It is not the command's own line.
    items: list[str] = field(default_factory=list)
    gaps: set[str] = field(default_factory=set)  # The kinds of word, from `_GAP`, that come before them.
    bracketed: bool = False  # Some are in brackets,
    loose: bool = False  # and some are not.
    faulty: bool = False  # The last is misspelt, or its list is not closed.
    rest: str = ""


def with_strays(command: Command, phrase: Phrase, reader: ListReader) -> Command | Mistake:
    """The command, once the names after it are accounted for."""
    verb = command.verb
    if reader.usage.takes not in phrase.needs:
        return command
    unlisted = verb is Verb.CANCEL and command.all and phrase.listed is None and ALL not in words.words(phrase.loose)
    strays = _Strays(reader, phrase, unlisted=unlisted)
    if strays.spared and (command.all or command.failed):
        return Mistake(Fault.EXCEPTION, verb)
    if not (strays.sure or strays.unsure) or (command.all and not unlisted):
        return Mistake(Fault.NEAR_MISS, verb, phrase.typed) if unlisted and phrase.loose == ":" else command
    more = reader.command(strays.sure)
    if more.all:
        return more
    names = tuple(dict.fromkeys(command.names + more.names))
    command = replace(command, names=names, all=False, failed=command.failed or more.failed)
    left_out = {name: unmarked(bare(item)) for item in strays.unsure for name in reader.likely([item]) or [""]}
    left_out = {name: typed for name, typed in left_out.items() if name not in meant(command)}
    if left_out and (strays.sweeps or verb is Verb.REPLACE):
        names = () if "" in left_out else (*meant(command), *(left_out if strays.sweeps else ()))
        return Mistake(Fault.OUTSIDE, verb, ", ".join(left_out.values()), names)
    outside = (Unknown(typed, name or None, outside=True) for name, typed in left_out.items())
    return replace(command, unknown=(*command.unknown, *outside))


class _Strays:
    """Sorts the names after a command, line by line."""

    def __init__(self, reader: ListReader, phrase: Phrase, *, unlisted: bool) -> None:
        self.reader = reader
        self.unlisted = unlisted
        self.sweeps = unlisted or reader.verb is Verb.UPDATE
        self.sure: list[str] = []
        self.unsure: list[str] = []
        self.spared = False  # Some name was to be left alone.
        self._sort(phrase)

    def _sort(self, phrase: Phrase) -> None:
        in_step = not (self.unlisted and words.without_courtesy(phrase.loose))  # No prose has come between.
        near = True  # Nor has a whole line of it.
        unfinished = False
        for index, text in enumerate(phrase.after.removesuffix(ETC).split("\n")):
            if not text.strip():
                continue
            line = self._line(text.partition("|")[0], below=index > 0, near=near)
            unfinished = in_step and (not line.rest or len(text.split()) <= 2 * _FEW_WORDS)
            if near and line.items and line.gaps & {"spares", "denies"} and (self.unlisted or not line.rest):
                self.spared = True
            if in_step and self._is_plain(line):
                self.sure += line.items
            elif (in_step or self.sweeps) and (near or not line.rest) and self._is_doubtful(line):
                self.unsure += line.items
            near = near and not (line.below and line.rest)
            in_step = in_step and not line.rest and line.gaps <= {"joins", "either"}
            if line.faulty or not (in_step or self.sweeps or near):
                return
        if unfinished and phrase.after.endswith(ETC):  # The list may go on past what was read.
            self.sure, self.unsure = [], self.sure + self.unsure

    def _is_plain(self, line: _Line) -> bool:
        """The line holds nothing but more of the list."""
        if line.rest or line.faulty or not line.gaps <= {"joins"}:
            return False
        return self.unlisted or not line.loose or "joins" in line.gaps

    def _is_doubtful(self, line: _Line) -> bool:
        """The line's names may be more of the list. In "[a], b is flaky" or a log's "[b] passed" they are not."""
        if "denies" in line.gaps:
            return False
        if self.sweeps:
            return self.unlisted or not (line.below and line.rest) or line.bracketed or bool(line.gaps)
        if not line.gaps <= {"joins", "either"}:
            return False
        ends = words.NEW_CLAUSE.match(line.rest) or words.EXCEPTION.match(line.rest)
        return not line.rest or (line.bracketed and not line.below) or bool(line.gaps and ends)

    def _line(self, whole: str, *, below: bool, near: bool) -> _Line:
        line = _Line(below)
        if below and (_NO_LIST.match(whole) or (whole.startswith("**") and not self.sweeps)):  # Or a title in bold.
            return replace(line, rest=whole)
        prose, link, _ = whole.partition(LINK)
        text = rest = _STOP.sub(r" \g<0>", words.without_courtesy(prose))
        gaps = {"joins"} if prose.lstrip(" *_").startswith(",") else set()
        while text and not line.faulty:
            listed = _LIST.match(text)
            items, remainder = (self.reader.items(listed[1]), text[listed.end() :]) if listed else self._leading(text)
            if not items and (gap := _GAP.match(text)):
                if gap.lastgroup in ("spares", "denies") and line.items and not self.sweeps:
                    break
                gaps.update(filter(None, [gap.lastgroup]))
                text = text[gap.end() :]
                continue
            known = [item for item in items if self.reader.keyword(item) or len(self.reader.own.find(item)) == 1]
            odd = [item for item in items if item not in known][:1] if listed else [text] * (not items)
            odd = odd if near and not _PADDING.fullmatch(text) else []
            if odd and listed and not remainder:
                line.faulty = self.sweeps or not below or self._is_near(odd[0])
            elif odd and not listed and (self.sweeps or "joins" in gaps):
                is_one_more = self.sweeps and "joins" in gaps and not below and len(words.words(text)) == 1
                line.faulty = not any(map(words.spelt_verb, words.words(text))) and (is_one_more or self._is_near(text))
            if not known and not line.faulty:
                break
            line.items += known + odd * line.faulty
            line.gaps |= gaps
            line.bracketed, line.loose = line.bracketed or bool(listed), line.loose or not listed
            text = rest = "" if line.faulty else remainder
            line.faulty = line.faulty or bool(listed and not listed[2])
        line.gaps = line.gaps if line.items else gaps
        line.rest = link or ("" if _PADDING.fullmatch(text) else rest)
        return line

    def _leading(self, text: str) -> tuple[list[str], str]:
        """Known names without brackets. There, `all` and `failed` are only English."""
        head = text.partition("[")[0]
        items, rest = ([], head) if text[0] in " ,;" else self.reader.own.leading(head)
        return [item for item in items if not self.reader.keyword(item)], rest + text[len(head) :]

    def _is_near(self, typed: str) -> bool:
        return len(words.words(typed)) <= _FEW_WORDS and self.reader.own.nearest(typed) is not None
