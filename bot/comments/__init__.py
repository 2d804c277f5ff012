"""Reads commands out of a comment, with no I/O.

`scan` finds the clauses that are addressed to the bot, and says which of a repository's names each one needs.
`resolve` turns a clause into a command or a mistake, given those names. `added` says what is new in an edited comment.
"""

from .edits import added, essence
from .meaning import resolve
from .mentions import Begins, holds_command, may_concern, scan
from .phrases import phrase_commands, phrase_errors
from .values import Clause, Command, Known, Mistake, Problem, Unknown
from .verbs import VERBS, Takes, Usage, Verb, listed_job

__all__ = [
    "VERBS",
    "Begins",
    "Clause",
    "Command",
    "Known",
    "Mistake",
    "Problem",
    "Takes",
    "Unknown",
    "Usage",
    "Verb",
    "added",
    "essence",
    "holds_command",
    "listed_job",
    "may_concern",
    "phrase_commands",
    "phrase_errors",
    "resolve",
    "scan",
]
