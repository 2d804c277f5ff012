"""The text of a list to its items, and the items to a command."""

import re
from collections.abc import Iterable

from . import limits, words
from .characters import unmarked
from .names import QUOTES, Catalogue, bare, catalogue
from .values import Command, Known, Unknown
from .verbs import ALL, FAILED, VERBS, Takes, Verb, listed_job

_OTHER_SEPARATOR = re.compile(r"[;\n|]| (?:and|&|\+) ", re.IGNORECASE)
REPLACEMENT = re.compile(r" (?:with|by|to|[-=]+>|→) ", re.IGNORECASE)
FEW_ITEMS = 12


def meant(command: Command) -> tuple[str, ...]:
    """The list to show in a reply, with each misspelling replaced by its nearest name."""
    spelt = map(listed_job, command.names) if VERBS[command.verb].takes is Takes.JOBS else command.names
    nearest = [name for unknown in command.unknown if (name := unknown.nearest or next(iter(unknown.ambiguous), None))]
    return tuple(dict.fromkeys([*[ALL] * command.all, *[FAILED] * command.failed, *spelt, *nearest]))


class ListReader:
    """Reads names for one verb."""

    def __init__(self, verb: Verb, known: Known) -> None:
        self.verb = verb
        self.usage = VERBS[verb]
        self.known = known
        self.own = self._catalogue(jobs=self.usage.takes is Takes.JOBS)

    def _catalogue(self, *, jobs: bool) -> Catalogue:
        known = self.known
        return catalogue(known.jobs, known.projects or known.jobs) if jobs else catalogue(known.labels)

    def items(self, listed: str) -> list[str]:
        """A list's items. A comma separates them unless it is part of a known name, and the longest name wins."""
        pieces = listed.split(",")
        items: list[str] = []
        while pieces:
            most = min(self.own.most_commas + 1, len(pieces))
            count = next((n for n in range(most, 1, -1) if self.own.find(",".join(pieces[:n]))), 1)
            item = ",".join(pieces[:count])
            del pieces[:count]
            if self.own.find(item):
                items.append(item)
            elif bare(item).strip(words.PUNCTUATION):
                items += self._separated(item)
        return items

    def _separated(self, item: str) -> list[str]:
        """The known names in an item that uses something else for a comma, or else the item itself."""
        if len(item) > limits.MAX_NAME_LENGTH:
            return [item]
        if self.usage.takes is Takes.JOBS:
            parts, rest = self.own.leading(item, self.usage.keywords)
            return [item] if rest else parts
        # Two labels side by side, such as `Windows Build`, may be a third one misremembered, so a space is no comma.
        parts = (REPLACEMENT if self.verb is Verb.REPLACE else _OTHER_SEPARATOR).split(item, FEW_ITEMS)
        parts = [part for part in parts if part.strip()]
        return parts if all(map(self.own.find, parts)) else [item]

    def command(self, items: list[str]) -> Command:
        keywords = [self.keyword(item) for item in items]
        if ALL in keywords:
            return Command(self.verb, all=True)
        names: dict[str, None] = {}
        unknown: dict[str, Unknown] = {}
        for item, keyword in zip(items, keywords, strict=True):
            if keyword:
                continue
            found = self.own.find(item)
            if len(found) == 1:
                names[found[0]] = None
            elif (typed := unmarked(bare(item))[: limits.MAX_NAME_LENGTH]).casefold() not in unknown:
                unknown[typed.casefold()] = Unknown(typed, ambiguous=found) if found else self._unknown(typed)
        return Command(self.verb, tuple(names), tuple(unknown.values()), failed=FAILED in keywords)

    def keyword(self, item: str) -> str | None:
        """A job that is called `all` or `failed` is named in quotes."""
        word = bare(item).lower().removesuffix(" jobs")
        if word not in self.usage.keywords:
            return None
        is_plain = item.strip()[0] not in QUOTES and word == bare(item).lower()
        return word if is_plain or not self.own.find(item) else None

    def _unknown(self, typed: str) -> Unknown:
        other = self._catalogue(jobs=self.usage.takes is not Takes.JOBS).find(typed)
        nearest = self.own.nearest(typed)
        if nearest and self.usage.takes is Takes.JOBS:
            nearest = listed_job(nearest)
        return Unknown(typed, nearest or catalogue(self.usage.keywords).nearest(typed), other[0] if other else None)

    def has_exception(self, pieces: Iterable[str], *, broad: bool) -> bool:
        """Whether a piece takes jobs out of an `all` or `failed` before it. `broad`: one is implied at the start."""
        for piece in map(str.strip, pieces):
            if broad and re.match(r"[-!]\S", piece) and piece not in self.own.names and self.own.find(piece[1:]):
                return True
            named, rest = self.own.leading(piece, self.usage.keywords)
            broad = broad or any(map(self.keyword, named))
            if broad and (exception := words.EXCEPTION.match(rest)):
                tail = words.without_filler(words.without_courtesy(re.sub(r"[][()]", " ", rest[exception.end() :])))
                jobs, more = self.own.leading(tail)
                if exception["sure"] or (jobs and not more):
                    return True
        return False
