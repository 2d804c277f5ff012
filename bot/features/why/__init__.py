"""`why`: says whether a pull request caused its failed builds, by comparing them with stored builds ("the memory").

Filling the memory: `finding` asks GitHub and Jenkins which builds there are, and `noting` gives each a row. `archive`
downloads a build's log and report, `summarise` reduces them, and `memory` stores the summary. `reader` runs these steps
for someone who waits, and `background` runs them slowly at other times.

Answering: `evidence` reads the builds that are still missing, and `history` picks those that bear on a failure.
`command` answers a comment, and `automatic` posts unasked. The rules for verdicts are in `bot.triage`.
"""

from bot.features.why.automatic import keep_explained
from bot.features.why.background import BackgroundReader, first_readers, note_watched
from bot.features.why.command import show_why
from bot.features.why.forgetting import forget_old_builds

__all__ = ["BackgroundReader", "first_readers", "forget_old_builds", "keep_explained", "note_watched", "show_why"]
