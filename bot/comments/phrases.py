"""A project's own phrases, such as `retest this please`: lines that are commands with no mention."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from . import limits, markdown
from .characters import plain, unmarked
from .grammar import Parser
from .meaning import resolve
from .values import Clause, Command, Known, Mistake, Problem

STAR = "*"
_SAMPLE = "sample"  # Stands for the `*`, and for the only job, when a configured command is tried out.
_SHORTEST = 2  # Letters or digits in a phrase.


@dataclass(frozen=True)
class PhraseLine:
    """A line of prose that is one of the phrases."""

    start: int
    end: int
    command: str  # With the rest of the line in place of its `*`.
    unused: str  # The whole line, if the command has no `*` to take the rest of it.

    def clauses(self) -> list[Clause]:
        limits.check(len(self.command + self.unused), limits.MAX_COMMAND_LENGTH, "characters in a command")
        clauses = Parser(self.command, "").clauses()
        return [replace(clause, from_phrase=True, phrase_line=self.unused, sentence="") for clause in clauses]


def _normal(phrase: str) -> str:
    return plain(phrase).strip().removesuffix(".").rstrip().lower()


class _Matcher:
    """Finds any of a project's phrases in one pass over a text."""

    def __init__(self, phrases: tuple[str, ...]) -> None:
        self._phrases = sorted(phrases, key=lambda one: (-len(_normal(one).removesuffix(STAR)), STAR in one))
        in_prose, in_markdown = [], []
        for text in map(_normal, self._phrases):
            words = " ++".join(map(re.escape, text.removesuffix(STAR).split(" ")))
            in_prose.append(words + (r"([^\s.].*?)" if text.endswith(STAR) else "()"))
            in_markdown.append(words + (r"\S" if text.endswith(STAR) else r"[ .\\#]*+(?:<|$)"))
        flags = re.IGNORECASE | re.MULTILINE
        self._in_prose = re.compile(rf"(?:{'|'.join(in_prose)}) ?\.?", flags)
        # Lines of Markdown that may turn out to be a phrase. It looks ahead, so that one match hides no other.
        self.in_markdown = re.compile(rf"(?:^|>)(?=[ \d.)#*+-]{{0,12}}?({'|'.join(in_markdown)}))", flags)

    def match(self, line: str) -> tuple[str, str] | None:
        """The longest phrase that is this whole line, and the text that its `*` stands for."""
        found = self._in_prose.fullmatch(line)
        return (self._phrases[found.lastindex - 1], found[found.lastindex]) if found and found.lastindex else None


_matcher = lru_cache(maxsize=256)(_Matcher)


def last_phrase(body: str, phrases: Mapping[str, str]) -> int | None:
    """A position in the comment's Markdown at or after the last line that may be a phrase. It parses nothing."""
    if not phrases:
        return None
    text = plain(body.replace("\r\n", "\n").replace("\r", "\n"))
    ends = [match.end(1) for match in _matcher(tuple(phrases)).in_markdown.finditer(text)]
    return max(ends) + len(body) - len(text) if ends else None


def phrase_lines(prose: str, phrases: Mapping[str, str]) -> Iterator[PhraseLine]:
    """The lines that are nothing but a phrase. Where several phrases fit a line, the longest wins."""
    if not phrases:
        return
    matcher = _matcher(tuple(phrases))
    for line in re.finditer(r".+", prose):
        text = plain(line[0]).strip()
        if found := matcher.match(text):
            phrase, rest = found
            command = phrases[phrase]
            unused = unmarked(text) if rest and STAR not in command else ""
            if rest.startswith("[") and (
                rest.endswith("]") or command.endswith(f"[{STAR}]")
            ):  # It has its own brackets.
                command = command.replace(f"[{STAR}]", STAR)
            yield PhraseLine(line.start(), line.end(), plain(command).replace(STAR, rest), unused)


def phrase_commands(command: str, known: Known) -> list[Command]:
    """What a phrase's command comes to in a repository, for `doctor`. One with a `*` depends on what is typed."""
    clauses = [] if STAR in command else Parser(plain(command).strip(), "").clauses()
    meanings = [resolve(clause, known) for clause in clauses]
    return [meaning for meaning in meanings if isinstance(meaning, Command)]


def phrase_errors(phrases: Mapping[str, str]) -> list[str]:
    """What is wrong with a `ci.phrases` mapping, as one sentence for each entry at fault. Names are not checked."""
    errors = []
    seen: set[str] = set()
    for phrase, command in phrases.items():
        if _normal(phrase) in seen:
            errors.append(f"the phrase {phrase!r} is given twice, as letter case, spacing and a full stop do not count")
        elif error := _phrase_error(phrase) or _command_error(phrase, command):
            errors.append(f"the phrase {phrase!r} {error}")
        seen.add(_normal(phrase))
    return errors


def _phrase_error(phrase: str) -> str | None:
    stem = _normal(phrase).removesuffix(STAR)
    if "\n" in stem or sum(map(str.isalnum, stem)) < _SHORTEST:
        return f"must be one line, with at least {_SHORTEST} letters"
    if STAR in stem:
        return "may have a * only at its end"
    typed = phrase.replace(STAR, _SAMPLE)
    if not any(phrase_lines(markdown.prose(markdown.render(typed, len(typed))), {phrase: ""})):
        return "holds Markdown, so no line of a comment would match it"
    return None


def _command_error(phrase: str, command: str) -> str | None:
    if STAR in command and STAR not in phrase:
        return "has no * for the one in its command"
    known = Known(labels=(_SAMPLE,), jobs=(_SAMPLE,))
    try:
        clauses = limits.within(Parser(plain(command).replace(STAR, _SAMPLE).strip(), "").clauses())
    except limits.LimitError as error:
        return f"has a command with {error}"

    def is_sound(clause: Clause) -> bool:
        """Only the repository can tell whether a name is known, or how many of them the `*` will hold."""
        meaning = resolve(clause, known)
        if isinstance(meaning, Mistake):
            return meaning.problem is Problem.NEEDS_TWO and STAR in command
        return meaning is not None

    if "\n" in command.strip() or not clauses or not all(map(is_sound, clauses)):
        return f"stands for {command!r}, which is no command; write one with no mention, such as 'run ci [all]'"
    return None
