"""`why`: says whose doing a failed build is, from a memory of the repository's builds.

The memory: `memory` stores summaries, `noting` enters finished builds, and `finding` asks GitHub and Jenkins which
there are. `archive` reads them with `summarise`. `reader` does both for someone who waits, and `background` unasked.

The answer: `history` picks from the memory what bears on a build, and `evidence` first fills the gaps in that.
`command` answers when asked, and `automatic` keeps up a comment unasked. The verdicts themselves are in `bot.triage`.
"""

from bot.features.why.automatic import keep_explained
from bot.features.why.background import BackgroundReader, first_readers, note_watched
from bot.features.why.command import show_why
from bot.features.why.forgetting import forget_old_builds

__all__ = ["BackgroundReader", "first_readers", "forget_old_builds", "keep_explained", "note_watched", "show_why"]
