"""Reads commands out of a comment, with no I/O.

`scan` finds the phrases addressed to the bot, and says which catalogues each one needs. `resolve` turns a phrase into a
command or a mistake, given those catalogues. `added` compares two versions of an edited comment.
"""

from .edits import added, essence
from .meaning import resolve
from .mentions import scan
from .values import Command, Fault, Known, Mistake, Phrase, Unknown
from .verbs import VERBS, Takes, Usage, Verb, listed_job

__all__ = [
    "VERBS",
    "Command",
    "Fault",
    "Known",
    "Mistake",
    "Phrase",
    "Takes",
    "Unknown",
    "Usage",
    "Verb",
    "added",
    "essence",
    "listed_job",
    "resolve",
    "scan",
]
