"""What an edit added to a comment."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from . import words
from .values import Command, Mistake, Phrase
from .verbs import VERBS, Takes, Verb

_MORE = re.compile(r"[ *_,;]*+(?:[&+]|(?:and|also|plus|or)\b|\s*+\[)", re.IGNORECASE)  # The list may go on.


def added(before: Sequence[Command | Mistake], after: Sequence[Command | Mistake]) -> list[Command | Mistake]:
    """The verb-and-name pairs, unknown names and mistakes of `after` that `before` did not have."""
    mistakes = {_gist(item) for item in before if isinstance(item, Mistake)}
    result: list[Command | Mistake] = []
    for item in after:
        if isinstance(item, Mistake):
            if _gist(item) not in mistakes:
                result.append(item)
        elif new := _new_part(item, [old for old in before if isinstance(old, Command) and old.verb is item.verb]):
            result.append(new)
    return result


def _gist(mistake: Mistake) -> Mistake:
    return replace(mistake, typed=mistake.typed.casefold())


def _unknown(command: Command) -> set[str]:
    return {unknown.typed.casefold() for unknown in command.unknown}


def _whole(command: Command) -> tuple[Sequence[str], set[str]]:
    """A list that only has meaning as a whole. Its order matters to `replace` alone."""
    return command.names if command.verb is Verb.REPLACE else sorted(command.names), _unknown(command)


def _new_part(command: Command, earlier: Sequence[Command]) -> Command | None:
    if not earlier:
        return command
    if VERBS[command.verb].takes is Takes.NOTHING:
        return None
    if command.verb in (Verb.UPDATE, Verb.REPLACE):
        return None if _whole(command) in map(_whole, earlier) else command
    had_all = any(old.all for old in earlier)
    named = dict.fromkeys(name for old in earlier for name in old.names)
    if command.all:
        return None if had_all else replace(command, but=tuple(named))
    reported = set[str]().union(*map(_unknown, earlier))
    new = Command(
        command.verb,
        names=tuple(name for name in command.names if not had_all and name not in named),
        unknown=tuple(unknown for unknown in command.unknown if unknown.typed.casefold() not in reported),
        failed=command.failed and not had_all and not any(old.failed for old in earlier),
    )
    return new if new.names or new.unknown or new.failed else None


def essence(phrases: Iterable[Phrase]) -> str:
    """The same for versions of a comment that differ only in their prose. It needs no catalogue."""

    def tail(after: str) -> str:
        return after.strip().partition("\n")[0] if _MORE.match(after) or words.EXCEPTION.match(after) else ""

    return repr([(one.verb, one.listed, one.loose + tail(one.after)) for one in phrases])
