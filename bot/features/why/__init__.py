"""`why`: whose doing a failed build is.

`summarising` reads one build, `archive` keeps what was read, `inquiry` gathers the builds that a verdict needs, and
`command` and `unasked` post the answer. The verdicts themselves are in `bot.triage`.
"""

from bot.features.why.automatic import keep_explained
from bot.features.why.command import show_why

__all__ = ["keep_explained", "show_why"]
