"""`why`: says whose doing a failed build is.

`summarise` reads one build, `archive` keeps what was read, and `evidence` gathers the builds that a verdict needs.
`command` answers when asked, and `automatic` keeps up a comment unasked. The verdicts themselves are in `bot.triage`.
"""

from bot.features.why.automatic import keep_explained
from bot.features.why.command import show_why

__all__ = ["keep_explained", "show_why"]
