"""Splits a list into its items, and looks them up to make a command."""

import re

from . import limits, words
from .characters import unmarked
from .names import QUOTES, NameIndex, bare, name_index
from .values import Command, Known, Unknown
from .verbs import ALL, FAILED, VERBS, Takes, Verb, listed_job

_OTHER_SEPARATOR = re.compile(r"[;\n|]| (?:and|&|\+) ", re.IGNORECASE)
REPLACEMENT = re.compile(r" (?:with|by|to|[-=]+>|→) ", re.IGNORECASE)
_NOT_NAMES = re.compile(
    r"(?<!\S)(?:the|any|all|of|on|for|and|or|ones?|jobs?|builds?|tests|labels?|running|alone|out|going)(?!\S)",
    re.IGNORECASE,
)
FEW_ITEMS = 12


def meant(command: Command) -> tuple[str, ...]:
    """The list to show in a reply, with each misspelling replaced by its nearest name."""
    spelt = map(listed_job, command.names) if VERBS[command.verb].takes is Takes.JOBS else command.names
    keywords = [word for word, is_given in ((ALL, command.all), (FAILED, command.failed)) if is_given]
    nearest = [unknown.nearest or next(iter(unknown.ambiguous), None) for unknown in command.unknown]
    return tuple(dict.fromkeys([*keywords, *spelt, *filter(None, nearest)]))


class ListReader:
    """Reads names for one verb. `own` finds those of the kind that the verb takes: jobs and groups, or labels."""

    def __init__(self, verb: Verb, known: Known) -> None:
        self.verb = verb
        self.usage = VERBS[verb]
        self.known = known
        self.own = self._index(jobs=self.usage.takes is Takes.JOBS)

    def _index(self, *, jobs: bool) -> NameIndex:
        known = self.known
        if not jobs:
            return name_index(known.labels)
        return name_index((*known.jobs, *known.groups), known.projects or known.jobs, known.statuses)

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
        """The command for a list's items, with each group replaced by its jobs."""
        keywords = [self.keyword(item) for item in items]
        found_names: list[str] = []
        unknown: dict[str, Unknown] = {}
        for item, keyword in zip(items, keywords, strict=True):
            if keyword:
                continue
            found = self.own.find(item)
            if len(found) == 1:
                found_names += found
            elif (typed := unmarked(bare(item))[: limits.MAX_NAME_LENGTH]).casefold() not in unknown:
                unknown[typed.casefold()] = Unknown(typed, ambiguous=found) if found else self._unknown(typed)
        names = tuple(dict.fromkeys(job for name in found_names for job in self.jobs_of(name)))
        grouped = tuple(name for name in names if name not in found_names)
        return Command(self.verb, names, tuple(unknown.values()), ALL in keywords, FAILED in keywords, grouped=grouped)

    def keyword(self, item: str) -> str | None:
        """The keyword that an item is, if any. A job that is called `all` or `failed` is named in quotes."""
        word = bare(item).lower().removesuffix(" jobs")
        if word not in self.usage.keywords:
            return None
        is_plain = item.strip()[0] not in QUOTES and word == bare(item).lower()
        return word if is_plain or not self.own.find(item) else None

    def _unknown(self, typed: str) -> Unknown:
        other = self._index(jobs=self.usage.takes is not Takes.JOBS).find(typed)
        nearest = self.own.nearest(typed)
        if nearest and self.usage.takes is Takes.JOBS:
            nearest = listed_job(nearest)
        return Unknown(typed, nearest or name_index(self.usage.keywords).nearest(typed), other[0] if other else None)

    def jobs_of(self, name: str) -> tuple[str, ...]:
        """A group's jobs, or else the name itself. A job hides a group of the same name."""
        is_group = self.usage.takes is Takes.JOBS and name in self.known.groups and name not in self.known.jobs
        return tuple(self.known.groups[name]) if is_group else (name,)

    def mentioned(self, text: str) -> tuple[str, ...]:
        """The jobs that a text names anywhere, in full or by one of their words, as "gpu" names `linux-gpu`."""
        items = self.own.anywhere(text)
        others = set(words.words(_NOT_NAMES.sub(" ", text))).difference(words.words(" ".join(items)))
        by_word = [job for word in sorted(others) for name in self.own.with_word(word) for job in self.jobs_of(name)]
        return tuple(dict.fromkeys([*self.command(items).names, *by_word]))

    def described(self, text: str) -> tuple[str, ...]:
        """The names that a text describes, as "the gpu ones" does. Empty if it says anything else too."""
        text = _NOT_NAMES.sub(" ", words.without_courtesy(re.sub(r"[][()]", " ", text)))
        names: list[str] = []
        while text.strip(words.PUNCTUATION):
            items, text = self.own.leading(text)
            if items:
                names += self.command(items).names
                continue
            word, _, text = text.strip(words.PUNCTUATION).partition(" ")
            if self.usage.takes is not Takes.JOBS or not (some := self.own.with_word(word.strip(words.PUNCTUATION))):
                return ()
            names += [job for name in some for job in self.jobs_of(name)]
        return tuple(dict.fromkeys(names))
