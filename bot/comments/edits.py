"""What an edit added to a comment."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from . import limits, words
from .values import Clause, Command, Known, Mistake
from .verbs import VERBS, Verb

_NO_NAMES = Known()
# Words after a list that may add to it or change its meaning, so that an edit to them is an edit to the command.
_MATTERS = words.pattern(
    r"[ *_,;(]*+(?:[&+]|\s*+\[|\S+="
    r"|(?:and|also|plus|or|but|except|excluding|without|not|only|if|when|once|after|unless|until|on|with)\b)"
)


def added(
    before: Sequence[Command | Mistake], after: Sequence[Command | Mistake], known: Known = _NO_NAMES
) -> list[Command | Mistake]:
    """What `after` asks for or gets wrong, and `before` did not."""
    mistakes = {_ignoring_case(item) for item in before if isinstance(item, Mistake)}
    result: list[Command | Mistake] = []
    for item in after:
        if isinstance(item, Mistake):
            if _ignoring_case(item) not in mistakes:
                result.append(item)
            continue
        earlier = [old for old in before if isinstance(old, Command) and _kind(old) == _kind(item)]
        if new := _new_part(item, earlier, known):
            result.append(new)
    return result


def _ignoring_case(mistake: Mistake) -> Mistake:
    return replace(mistake, typed=mistake.typed.casefold())


def _kind(command: Command) -> object:
    """Commands that differ in any of this are different requests, whatever they name."""
    return command.verb, sorted(command.arguments), command.phrase_line, command.issue


def _unknown(command: Command) -> set[str]:
    return {unknown.typed.casefold() for unknown in command.unknown}


def _whole(command: Command) -> tuple[Sequence[str], set[str]]:
    """What to compare of a list that has meaning only as a whole. Its order matters only in a pair."""
    return command.names if VERBS[command.verb].takes_pair else sorted(command.names), _unknown(command)


def _named(commands: Sequence[Command]) -> list[str]:
    return [name for command in commands for name in command.names]


def _left_out(broad: Sequence[Command], named: Iterable[str]) -> set[str]:
    """The jobs that every one of these `[all]` or `[failed]` commands left out, less those in `named`."""
    return set(broad[0].but).intersection(*(old.but for old in broad)).difference(named)


def _new_part(command: Command, earlier: Sequence[Command], known: Known) -> Command | None:
    """The part of a command that is new, if any. `earlier` has the commands of its kind from before the edit."""
    if not earlier:
        return command
    usage = VERBS[command.verb]
    if not usage.takes_list:
        return None
    if usage.all_or_nothing:
        return None if _whole(command) in map(_whole, earlier) else command
    beyond_all = known.beyond_all if command.verb is Verb.RUN else frozenset()
    new = _with_new_names(command, earlier, beyond_all)
    if new.all:
        new = _with_new_part_of_all(new, earlier, beyond_all)
    if not new.all:
        new = _with_new_part_of_failed(new, earlier, known.jobs) if new.failed else replace(new, but=())
    return new if new.all or new.names or new.unknown or new.failed or new.outside else None


def _with_new_part_of_all(command: Command, earlier: Sequence[Command], beyond_all: frozenset[str]) -> Command:
    """A first `[all]` skips the jobs named before. A repeated one is only the jobs that it no longer leaves out."""
    skipped = tuple(dict.fromkeys([*command.but, *_named(earlier)]))
    earlier_all = [old for old in earlier if old.all]
    if not earlier_all:
        return replace(command, but=skipped)
    names = tuple(sorted(_left_out(earlier_all, [*skipped, *command.names, *beyond_all])))
    return replace(command, all=False, names=command.names + names, grouped=command.grouped + names)


def _with_new_names(command: Command, earlier: Sequence[Command], beyond_all: frozenset[str]) -> Command:
    """The command without the names that were asked for, or complained about, before the edit."""
    new_names = set(command.names).difference(_named(earlier))
    if earlier_all := [old for old in earlier if old.all]:
        new_names &= _left_out(earlier_all, ()) | beyond_all
    old_unknown = set[str]().union(*map(_unknown, earlier))
    old_outside = set[str]().union(*(old.outside for old in earlier))
    return replace(
        command,
        names=tuple(name for name in command.names if name in new_names),
        grouped=tuple(name for name in command.grouped if name in new_names),
        unknown=tuple(unknown for unknown in command.unknown if unknown.typed.casefold() not in old_unknown),
        outside=tuple(name for name in command.outside if name not in old_outside),
    )


def _with_new_part_of_failed(command: Command, earlier: Sequence[Command], jobs: Sequence[str]) -> Command:
    """Narrows `[failed]` to the jobs that no earlier command covered, and drops it if there are none."""
    skipped = tuple(dict.fromkeys([*command.but, *_named(earlier)]))
    broad = [old for old in earlier if old.all or old.failed]
    if not broad:
        return replace(command, but=skipped)
    uncovered = _left_out(broad, skipped)
    if not uncovered:
        return replace(command, failed=False, but=())
    return replace(command, but=tuple(job for job in jobs if job not in uncovered and job not in command.names))


def essence(clauses: Iterable[Clause]) -> str:
    """A text that is the same for versions of a comment that differ only in their prose.

    It needs none of the repository's names. Its digest is stored, so its form must not change.
    """

    def beyond_list(clause: Clause) -> str:
        after = clause.after.strip().partition("\n")[0][: limits.CONTEXT] if _MATTERS.match(clause.after) else ""
        details = (clause.excepted, clause.arguments, clause.issue, clause.phrase_line)
        return clause.loose + after + (repr(details) if any(details) else "")

    commands = [clause for clause in clauses if clause.verb or clause.listed or clause.typed]
    return repr([(clause.verb, clause.listed, beyond_list(clause)) for clause in commands])
