"""What an edit added to a comment."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from . import limits, words
from .values import Clause, Command, Mistake
from .verbs import VERBS

# After a list, these may go on with it, or change what it means.
_MATTERS = words.pattern(
    r"[ *_,;(]*+(?:[&+]|\s*+\[|\S+="
    r"|(?:and|also|plus|or|but|except|excluding|without|not|only|if|when|once|after|unless|until|on|with)\b)"
)


def added(
    before: Sequence[Command | Mistake], after: Sequence[Command | Mistake], jobs: Sequence[str] = ()
) -> list[Command | Mistake]:
    """What `after` asks for or gets wrong, and `before` did not. `jobs` are the repository's."""
    mistakes = {_gist(item) for item in before if isinstance(item, Mistake)}
    result: list[Command | Mistake] = []
    for item in after:
        if isinstance(item, Mistake):
            if _gist(item) not in mistakes:
                result.append(item)
            continue
        earlier = [old for old in before if isinstance(old, Command) and _kind(old) == _kind(item)]
        if new := _new_part(item, earlier, jobs):
            result.append(new)
    return result


def _gist(mistake: Mistake) -> Mistake:
    return replace(mistake, typed=mistake.typed.casefold())


def _kind(command: Command) -> object:
    """Commands that differ in any of this are different requests, whatever they name."""
    return command.verb, sorted(command.arguments), command.phrase_line, command.issue


def _unknown(command: Command) -> set[str]:
    return {unknown.typed.casefold() for unknown in command.unknown}


def _whole(command: Command) -> tuple[Sequence[str], set[str]]:
    """A list that only has meaning as a whole. Its order matters only in a pair."""
    return command.names if VERBS[command.verb].takes_pair else sorted(command.names), _unknown(command)


def _left_out(commands: Sequence[Command], named: Iterable[str]) -> set[str]:
    """The jobs that each of these `[all]` or `[failed]` commands left out, and that none has named."""
    return set(commands[0].but).intersection(*(old.but for old in commands)).difference(named)


def _new_part(command: Command, earlier: Sequence[Command], jobs: Sequence[str]) -> Command | None:
    if not earlier:
        return command
    usage = VERBS[command.verb]
    if not usage.takes_list:
        return None
    if usage.all_or_nothing:
        return None if _whole(command) in map(_whole, earlier) else command
    named = dict.fromkeys(name for old in earlier for name in old.names)
    had_all = [old for old in earlier if old.all]
    if command.all and not had_all:
        return replace(command, but=tuple(dict.fromkeys([*command.but, *named])))
    if command.all:
        left = tuple(sorted(_left_out(had_all, named).difference(command.but)))
        return replace(command, all=False, but=(), names=left, grouped=left) if left else None

    names = tuple(
        name for name in command.names if name not in named and (not had_all or name in _left_out(had_all, named))
    )
    failed, but = command.failed, tuple(dict.fromkeys([*command.but, *named]))
    if failed and (broad := [old for old in earlier if old.all or old.failed]):
        still_open = _left_out(broad, but)
        failed, but = bool(still_open), tuple(job for job in jobs if job not in still_open and job not in names)
    reported = set[str]().union(*map(_unknown, earlier))
    new = replace(
        command,
        names=names,
        grouped=tuple(name for name in command.grouped if name in names),
        unknown=tuple(unknown for unknown in command.unknown if unknown.typed.casefold() not in reported),
        failed=failed,
        but=but if failed else (),
        outside=tuple(name for name in command.outside if not any(name in old.outside for old in earlier)),
    )
    return new if new.names or new.unknown or new.failed or new.outside else None


def essence(clauses: Iterable[Clause]) -> str:
    """The same for versions of a comment that differ only in their prose. It needs no names. Its digest is stored."""

    def rest(one: Clause) -> str:
        after = one.after.strip().partition("\n")[0][: limits.CONTEXT] if _MATTERS.match(one.after) else ""
        details = (one.excepted, one.arguments, one.issue, one.phrase_line)
        return one.loose + after + (repr(details) if any(details) else "")

    return repr([(one.verb, one.listed, rest(one)) for one in clauses if one.verb or one.listed or one.typed])
