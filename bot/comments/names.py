"""Finds the known name for a typed one. Case and separators may differ, but a misspelling only gets a suggestion."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

from rich.emoji import Emoji

from . import limits
from .characters import CODE, LINK, plain, unmarked

QUOTES = f"\"'`{CODE}"
_WRAPPING = f" \n*_{QUOTES}{LINK}"
_SEPARATORS = re.compile(r"[ _–—-]+")
_SPACE_BY_PUNCTUATION = re.compile(r" (?:(?=[,:/])|(?<=[,:/] ))")
_WORD = re.compile(r"[^\s,;]+")
_CONJUNCTIONS = frozenset({"and", "&", "+"})
_STATUS_CONTEXT = re.compile(r"(?:ci|continuous-integration)/jenkins/(.+?)(?:/(?:pr-merge|pr-head|branch))?")
_SHORTEST_STEM = 3
_LONGEST_NAME = 6  # In words, for a name that is looked for in a sentence.
_ALIKE = 0.55  # The share of letters and letter pairs that makes a name worth suggesting.


def _exact(name: str) -> str:
    if name.isascii() and name.isprintable():
        return " ".join(name.lower().split())
    return unicodedata.normalize("NFC", unmarked(plain(name)).casefold())


def _loose(name: str) -> str:
    """The same for `C_API` and `c api`, and for `:rocket:` and the emoji that GitHub shows for it."""
    key = _exact(name)
    if key.count(":") > 1:
        key = plain(Emoji.replace(key))
    return _SPACE_BY_PUNCTUATION.sub("", _SEPARATORS.sub(" ", key)).strip()


def bare(typed: str) -> str:
    """A name without the quotes or emphasis around it."""
    return typed.strip(_WRAPPING)


def _unwrappings(typed: str) -> Iterable[str]:
    """The name as typed, then with less and less around it, since `*`, `_` or a quote may be part of a name."""
    name = typed.strip()
    readings = [name]
    while len(name) > 2 and len(readings) < 5 and name[0] in _WRAPPING + "[" and name[-1] == name[0].replace("[", "]"):
        name = name[1:-1].strip()
        readings.append(name)
    return dict.fromkeys([*readings, bare(name)])


def _sketch(key: str) -> int:
    """A bit for each letter and each pair of letters, so that comparing two names is one `&`."""
    codes = f" {key[:64]} ".encode(errors="replace")
    pairs = {256 + (a * 37 + b) % 769 for a, b in pairwise(codes)}
    return sum([1 << bit for bit in pairs.union(codes[1:-1])])


class NameIndex:
    """Looks up a repository's labels, or its jobs and groups. Each table is built when it is first needed."""

    def __init__(self, names: tuple[str, ...], projects: tuple[str, ...], aliases: tuple[tuple[str, str], ...]) -> None:
        self.names = names
        self._projects = projects
        self._aliases = aliases  # Other spellings, each with the name that it stands for. A name hides one.

    def _index(self, key: Callable[[str], str]) -> dict[str, tuple[str, ...]]:
        index: dict[str, list[str]] = {}
        for name in dict.fromkeys(self.names):
            index.setdefault(key(name), []).append(name)
        taken = set(index)
        for alias, name in self._aliases:
            if name in self.names and key(alias) not in taken:
                index.setdefault(key(alias), []).append(name)
        return {key: tuple(names) for key, names in index.items()}

    @cached_property
    def _by_exact(self) -> dict[str, tuple[str, ...]]:
        return self._index(_exact)

    @cached_property
    def _by_loose(self) -> dict[str, tuple[str, ...]]:
        return self._index(_loose)

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for name in dict.fromkeys(self.names):
            for word in set(_loose(name).split()):
                index.setdefault(word, []).append(name)
        return index

    @cached_property
    def _by_project(self) -> dict[str, tuple[str, ...]]:
        return {_exact(project): (job,) for job, project in zip(self.names, self._projects, strict=False)}

    @cached_property
    def _sketches(self) -> list[tuple[int, int, str]]:
        return [(bits := _sketch(key), bits.bit_count(), key) for key in self._by_loose]

    @cached_property
    def _all_keys(self) -> str:
        return "\n".join(self._by_loose)

    @cached_property
    def most_commas(self) -> int:
        return max((key.count(",") for key in self._by_exact), default=0)

    @cached_property
    def _openings(self) -> frozenset[str]:
        """The first word, first two words and so on of every name."""
        return frozenset(key[: gap.start()] for key in self._by_loose for gap in re.finditer(r"[ ,:/;]|$", key))

    def find(self, typed: str) -> tuple[str, ...]:
        """The names that fit: one, none, or several if what was typed cannot tell them apart."""
        if len(typed) > limits.MAX_NAME_LENGTH:
            return ()
        readings = _unwrappings(typed)
        for reading in readings:
            if found := self._by_exact.get(_exact(reading)):
                return (reading,) if reading in found else found
        for reading in readings:
            if found := self._by_loose.get(_loose(reading)):
                return found
        return self._find_project(_exact(bare(typed))) or self._by_exact.get(f"[{_exact(typed)}]", ())

    def _find_project(self, key: str) -> tuple[str, ...]:
        """The job of a pasted status context, or of a Jenkins full name."""
        if not self._projects or "/" not in key:
            return ()
        context = _STATUS_CONTEXT.fullmatch(key)
        path = context[1] if context else key
        if context and path in ("pr-merge", "pr-head", "branch") and len(self._projects) == 1:
            return self.names[:1]  # Jenkins' default context names no project.
        return self._by_project.get(path) or self._by_exact.get(path, ())

    def leading(self, text: str, keywords: Sequence[str] = ()) -> tuple[list[str], str]:
        """The names and keywords that a text without brackets starts with, as typed, and the rest of it."""
        spans = [word.span() for word in _WORD.finditer(text)]
        items: list[str] = []
        index = 0
        while index < len(spans):
            start = spans[index][0]
            length = 0  # In words, of the longest name that begins here.
            for count, (_, end) in enumerate(spans[index:], 1):
                typed = text[start:end]
                if len(self.find(typed)) == 1 or bare(typed).lower() in keywords:
                    length = count
                if _loose(bare(typed)).rstrip(",:/") not in self._openings:
                    break
            if length:
                items.append(text[start : spans[index + length - 1][1]])
            elif not items or text[start : spans[index][1]].lower() not in _CONJUNCTIONS:
                return items, text[spans[index - 1][1] if index else 0 :]
            index += length or 1  # An "and" between names is skipped.
        return items, ""

    def with_word(self, word: str) -> tuple[str, ...]:
        """The names of which this is one word, as `gpu` is of `linux-gpu`."""
        return tuple(self._by_word.get(_loose(bare(word)), ()))

    def anywhere(self, text: str, keywords: Sequence[str] = ()) -> list[str]:
        """The names and keywords in a sentence, as typed."""
        tokens = [token.strip(".!?:") for token in re.split(r"[\s,;()\[\]]+", text)[: limits.MAX_LOOSE_WORDS]]
        found: list[str] = []
        while tokens:
            items = self.leading(" ".join(tokens[:_LONGEST_NAME]), keywords)[0][:1] if tokens[0] else []
            found += items
            del tokens[: len(items[0].split()) if items else 1]
        return found

    def nearest(self, typed: str) -> str | None:
        """The name to suggest for a misspelling, if any is alike enough."""
        key = _loose(bare(typed[: limits.MAX_NAME_LENGTH]))
        if self._projects:
            key = key.rpartition("/")[2]
        if not key or not self.names:
            return None
        bits = _sketch(key)
        size = bits.bit_count()
        scores = [(bits & other).bit_count() / (size + other_size) for other, other_size, _ in self._sketches]
        best = max(scores)
        match = self._sketches[scores.index(best)][2] if 2 * best >= _ALIKE else self._abbreviated(key)
        return None if match is None else self._by_loose[match][0]

    def _abbreviated(self, key: str) -> str | None:
        """A name with a word that starts with the key, or else one that the key starts with, as with `Doc`."""
        if len(key) >= _SHORTEST_STEM and key in self._all_keys:
            at_a_word = re.compile(rf"(?<![^\W_]){re.escape(key)}")
            if holding := list(filter(at_a_word.search, self._by_loose)):
                return min(holding, key=len)
        stems = (key[:length] for length in range(len(key), _SHORTEST_STEM - 1, -1))
        return next((stem for stem in stems if stem in self._by_loose), None)


@lru_cache(maxsize=128)
def name_index(
    names: tuple[str, ...], projects: tuple[str, ...] = (), aliases: tuple[tuple[str, str], ...] = ()
) -> NameIndex:
    return NameIndex(names, projects, aliases)
