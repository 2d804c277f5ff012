"""What `prbot history` shows: what was recorded, and what is still in the inbox."""

import re
from collections.abc import Iterator, Sequence

from bot.events import PullChanged, Said
from bot.model import SetupError, Thread
from bot.state.tasks import Reaction, Reply
from bot.store import Claimed, Entry, Store
from bot.store.codec import decode
from bot.store.inbox import DRY
from bot.store.migrate import REVISIONS
from bot.store.probe import file_of, format_of


def entries(store: Store, names: Sequence[str], limit: int, repo: str | None, number: int | None) -> list[Entry]:
    """Oldest first, with whatever waits at the end."""
    if (found := format_of(store)) is None:
        raise SetupError(
            f"`prbot serve` has not used the database {file_of(store) or store.database.name}. "
            "Run this in the server's working folder, or with its PRBOT_DATABASE_URL."
        )
    if found != REVISIONS[-1]:
        raise SetupError("The database has an older format. Start `prbot serve`, which upgrades it.")
    waiting = [entry for task in store.inbox.waiting() for entry in _waiting(task, names)]
    ours = [entry for entry in waiting if repo in (None, entry.repo) and number in (None, entry.number)]
    return [*store.history.latest(limit, repo, number), *ours]


def _waiting(task: Claimed, names: Sequence[str]) -> Iterator[Entry]:
    def entry(thread: Thread, login: str, what: str) -> Entry:
        if task.failing_since:
            detail = (
                f"It is failing, as of attempt {task.attempts}. The server's log says why, under the task {task.key}."
            )
        elif task.attempts:
            detail = "Begun. It is running, or waits for Jenkins or for GitHub's rate limit."
        else:
            detail = "Not begun. It is behind earlier work, or `prbot serve` is not running."
        detail = f"Dry run. {detail}" if task.kind.startswith(DRY) else detail
        return Entry(thread.repo.key, thread.number, login, what, "waiting", detail, at=task.created)

    kind = task.kind.removeprefix(DRY)
    if kind == "comment":
        said = decode(Said, task.payload)
        asked = re.search(
            rf"@(?:{'|'.join(map(re.escape, names))})(?![\w-])[\s:,*_]*(\S.{{0,99}})", said.body, re.IGNORECASE
        )
        yield entry(said.thread, said.user.login, asked[1].strip() if asked else "(a comment)")
    elif kind == "welcome":
        yield entry(decode(PullChanged, task.payload).thread, "", "(welcome)")
    elif kind == "reaction":
        yield entry(decode(Reaction, task.payload).place.thread, "", "(reaction)")
    elif kind == "reply" and (task.failing_since or not task.background):  # Otherwise it only follows builds.
        yield entry(decode(Reply, task.payload).place.thread, "", "(reply)")
