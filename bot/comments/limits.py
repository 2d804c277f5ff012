"""Bounds on the work that one comment can cause. Each is far above real use."""

from collections.abc import Iterable

from .values import Clause

MAX_LENGTH = 262_144  # Characters up to the last mention. GitHub stores no more bytes than this.
MAX_MARKS = 50_000  # Line ends and Markdown punctuation up to the last mention.
MAX_TAGS = 20_000  # HTML tags that the Markdown becomes, which also bounds how deep quotes and lists nest.
MAX_MENTIONS = 100  # Mentions of the bot in the writer's own prose.
MAX_COMMANDS = 20
MAX_NAMES = 200  # In all of a comment's commands. Without brackets, each word counts.
MAX_COMMAND_LENGTH = 4_000  # Characters from a mention to the end of its last list.
MAX_LISTS_LENGTH = 8_000  # Characters in all of a comment's lists.
MAX_NESTING = 8  # Brackets within brackets.

# These bound a search, and refuse nothing.
MAX_NAME_LENGTH = 255  # Anything longer is unknown without a look-up, and is cut to this for the reply.
MAX_LOOSE_WORDS = 40  # A line without brackets is prose if it has more words than this,
MAX_LOOSE_LENGTH = 600  # or more characters than this.
MAX_MAIL_LENGTH = 12_000  # How far into the prose the heading of a quoted e-mail is looked for.
MAX_TAIL = 6_000  # What is read past the last mention, in a comment that has more than FEW_MARKS.
FEW_MARKS = 5_000
CONTEXT = 200  # Characters of a line, before a mention or after a list, that are enough to tell talk.


class LimitError(Exception):
    """A comment is past a limit. The message names the limit, in words fit for a reply."""


def check(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise LimitError(f"more than {limit:,} {what}")


def within(clauses: Iterable[Clause]) -> list[Clause]:
    """Reads the clauses, and raises as soon as together they pass a limit."""
    kept: list[Clause] = []
    names = length = 0
    for clause in clauses:
        kept.append(clause)
        names += len(clause.loose.replace(",", " ").split()) if clause.listed is None else clause.listed.count(",") + 1
        check(len(kept), MAX_COMMANDS, "commands")
        length += len(clause.listed or clause.loose) + len(clause.excepted or "")
        names += clause.excepted.count(",") + 1 if clause.excepted else 0
        check(length, MAX_LISTS_LENGTH, "characters in lists")
        check(names, MAX_NAMES, "names")
    return kept
