"""The type that today's code reads each stored value as. When a type moves, only this file changes."""

from bot.events import CommitChecked, PullChanged, Said
from bot.features.labels import status
from bot.model import Repo
from bot.state.builds import PullProgress
from bot.state.explanations import ExplanationComment, ExplanationProgress
from bot.state.intake import Edited, Served
from bot.state.labels import StatusRecord
from bot.state.progress import Progress
from bot.state.replies import ReplyProgress
from bot.state.tasks import Reaction, Refresh, Reply
from bot.state.thread import ThreadRecord

# By kind of task: the payload, and the progress if it keeps any.
TASKS = {
    "comment": (Said, Progress),
    "reply": (Reply, ReplyProgress),
    "reaction": (Reaction, None),
    "welcome": (PullChanged, None),
    "labels": (Repo, None),
    "pull": (PullChanged, PullProgress),
    "base-build": (PullChanged, PullProgress),
    "commit": (CommitChecked, None),
    "status-label": (Refresh, status._Progress),
    "explain": (Refresh, ExplanationProgress),
    "catch-up": (str, None),
    "prune": (str, None),
}

# By the part of a fact's key before the first colon.
FACTS = {
    "edited": Edited,
    "explanation": ExplanationComment,
    "greeted": bool,
    "labels": str,
    "pulls-of": list[int],
    "ready": str,
    "served": Served,
    "status-label": StatusRecord,
    "text": str | bool,
    "thread": ThreadRecord,
}
