"""What the reader is given, and what it returns."""

from dataclasses import dataclass
from enum import Enum, auto

from .verbs import Takes, Verb


class Fault(Enum):
    NO_LIST = auto()
    EMPTY_LIST = auto()
    UNCLOSED_LIST = auto()
    UNKNOWN_VERB = auto()
    NEAR_MISS = auto()
    IN_BACKTICKS = auto()
    NEEDS_TWO = auto()
    EXCEPTION = auto()  # `[all] except docs`
    OUTSIDE = auto()  # `update [a] or b`
    LIMIT = auto()


@dataclass(frozen=True)
class Phrase:
    """Words addressed to the bot, before any name in them is looked up."""

    verb: Verb | None  # With a fault, the verb that was most likely meant.
    needs: frozenset[Takes] = frozenset()  # The catalogues that `resolve` must be given.
    listed: str | None = None  # What stood in brackets, with several lists joined.
    loose: str = ""  # The rest of the line, where there were no brackets.
    fault: Fault | None = None  # What is wrong with it whatever the names turn out to be.
    typed: str = ""  # The verb as it was written.
    opens_line: bool = False  # Nothing but a greeting comes before it.
    after: str = ""  # What follows it: on its line, and below if it is its mention's last.


@dataclass(frozen=True)
class Known:
    """A repository's names. `projects[i]` is the Jenkins full name of `jobs[i]`."""

    labels: tuple[str, ...] = ()
    jobs: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()
    archived: frozenset[str] = frozenset()  # These labels,
    protected: tuple[str, ...] = ()  # and the ones that these entries of `labels.protected` cover, make poor examples.


@dataclass(frozen=True)
class Unknown:
    """An item of a list that names nothing, or more than one thing."""

    typed: str
    nearest: str | None = None
    other_kind: str | None = None  # The job that it names in a label command, or the label in a CI command.
    ambiguous: tuple[str, ...] = ()


@dataclass(frozen=True)
class Command:
    verb: Verb
    names: tuple[str, ...] = ()  # In the repository's spelling, once each, in order. Empty with `all`.
    unknown: tuple[Unknown, ...] = ()
    all: bool = False
    failed: bool = False
    but: tuple[str, ...] = ()  # Left out of `all`, since the comment named them before it was edited.


@dataclass(frozen=True)
class Mistake:
    """Something meant for the bot that has no effect, and gets a reply."""

    fault: Fault
    verb: Verb | None = None  # With `names`, the command that was most likely meant.
    typed: str = ""  # The offending words, or for LIMIT our own phrase that names the limit.
    names: tuple[str, ...] = ()  # Known names, `all` or `failed`: never the writer's own text.
