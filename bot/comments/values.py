"""What the reader is given, and what it returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum

from .verbs import Takes, Verb


class Problem(Enum):
    """Why something that was meant for the bot has no effect. The numbers are ids: never reuse or change one."""

    NO_LIST = 1
    EMPTY_LIST = 2
    UNCLOSED_LIST = 3
    UNKNOWN_VERB = 4
    NEAR_MISS = 5
    IN_BACKTICKS = 6
    NEEDS_TWO = 7
    EXCEPTION = 8  # `run ci [all] without docs`
    OUTSIDE = 9  # `update [a] or b`
    LIMIT = 10
    CONDITION = 11  # `run ci [a] when master is fixed`
    TARGET = 12  # `run ci [a] on #12`
    ARGUMENT = 13  # `run ci [a] with a clean cache`
    MAYBE_TALK = 14  # `Try @bot run ci [a]`
    NO_MENTION = 15  # A second command, in a sentence of its own.
    NOT_A_COMMAND = 16  # `@bot please smoke test`
    SIGNS = 17  # `label +a -b`
    NOTHING_LEFT = 18  # `run ci [a] except [a]`
    LOOSE_ARGUMENT = 19  # `run ci [a] SUITE: fast`


class Stance(Enum):
    """What the words before a mention make of the command after it."""

    ORDER = 1  # The writer gives it.
    UNCLEAR = 2  # They may be giving it, or talking about it.
    EXAMPLE = 3  # They show it to others, after a colon.
    TALK = 4  # They quote, teach or forbid it.


@dataclass(frozen=True)
class Clause:
    """One command's words, before any name in them is looked up."""

    verb: Verb | None  # With a problem, the verb that was most likely meant.
    needs: frozenset[Takes] = frozenset()  # The kinds of name that `resolve` must be given.
    listed: str | None = None  # What stood in brackets, with several lists joined.
    loose: str = ""  # The rest of the line, where there were no brackets.
    problem: Problem | None = None  # What is wrong with it whatever the names turn out to be.
    typed: str = ""  # The verb as it was written.
    opens_line: bool = False  # Nothing but a greeting comes before it in its sentence.
    after: str = ""  # What follows it: on its line, and below if it is its mention's last.
    excepted: str | None = None  # What stood in the brackets of `except [...]`.
    arguments: tuple[tuple[str, str], ...] = ()
    issue: int | None = None
    shorthand: bool = False  # A word such as `retest`, which stands for a whole command.
    stance: Stance = Stance.ORDER
    before: str = ""  # Its sentence, up to the mention.
    shared: str = ""  # What follows the last command of its sentence. A condition there holds for this one too.
    sentence: str = ""  # The whole sentence after the mention, if that begins with the mention and this clause.
    follows: Verb | None = None  # The command before it, if its `sentence` may be a second request.
    from_phrase: bool = False
    phrase_line: str = ""


@dataclass(frozen=True)
class Known:
    """A repository's names. `projects[i]` is the Jenkins full name of `jobs[i]`."""

    labels: tuple[str, ...] = ()
    jobs: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()
    archived: frozenset[str] = frozenset()  # Labels that examples avoid, since they cannot be added.
    protected: tuple[str, ...] = ()  # The project's globs for protected labels. Examples avoid those labels too.
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # Each group's jobs, by their names in `jobs`.
    thread: int | None = None  # The number of the comment's own thread, for which `on #12` is no other target.
    statuses: tuple[tuple[str, str], ...] = ()  # Each plain job's commit status, and the job that it names.
    beyond_all: frozenset[str] = frozenset()  # The jobs that `run ci [all]` leaves out.
    parameters: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # By job: what it takes as arguments.


@dataclass(frozen=True)
class Unknown:
    """An item of a list that names nothing, or more than one thing."""

    typed: str
    nearest: str | None = None
    other_kind: str | None = None  # The job that it names in a label command, or the label in a CI command.
    ambiguous: tuple[str, ...] = ()


@dataclass(frozen=True)
class Command:
    """What a writer asks for. It is stored, so a new field needs a default."""

    verb: Verb
    names: tuple[str, ...] = ()  # In the repository's spelling, once each, in order.
    unknown: tuple[Unknown, ...] = ()
    all: bool = False
    failed: bool = False
    but: tuple[str, ...] = ()  # Jobs left out of `all` or `failed`: by `except`, or as an earlier version ran them.
    grouped: tuple[str, ...] = ()  # Those of `names` that the writer gave only through a group.
    arguments: tuple[tuple[str, str], ...] = ()  # Names and values as typed, in order. Nothing has checked them.
    issue: int | None = None  # For a verb that takes an issue's number.
    outside: tuple[str, ...] = ()  # Known names that stood beside the brackets. They take no effect.
    from_phrase: bool = False  # The writer typed one of the project's phrases, with no mention.
    phrase_line: str = ""  # The whole line, if that phrase ends in a `*` that its command does not use.


@dataclass(frozen=True)
class Mistake:
    """Something meant for the bot that has no effect, and gets a reply."""

    problem: Problem
    verb: Verb | None = None  # With `names`, the command that was most likely meant.
    typed: str = ""  # The offending words, or for LIMIT our own words that name the limit.
    names: tuple[str, ...] = ()  # Known names, `all` or `failed`: never the writer's own text.
    but: tuple[str, ...] = ()  # The jobs that were most likely to be left out of `names`.
    remove: tuple[str, ...] = ()  # The labels that were most likely to be removed, besides adding `names`.
    arguments: tuple[tuple[str, str], ...] = ()  # As the writer typed them, for the line that the reply offers.
