"""Makes text inert, and small helpers for sentences."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from bot.comments.verbs import Verb
from bot.model import masked

MAX_COMMENT = 65_000
_GAP = "\u200b"
# Other bots search a comment's raw text, code or not: for a mention, or for one of these phrases.
_TRIGGERS = re.compile(
    r"@|o(?=k\W+to\W+test)|t(?=est\W+this\W+please)|a(?=dd\W+to\W+whitelist)|s(?=kip\W+ci)|<(?=!--)",
    re.IGNORECASE,
)


def defused(text: str) -> str:
    """One line with no control characters, in which no bot finds a command."""
    return _TRIGGERS.sub(rf"\g<0>{_GAP}", _one_line(text))


def as_text(text: str, limit: int = 80) -> str:
    """Anything that a user or a log wrote, as a code span."""
    return _span(defused(text if len(text) <= limit else text[: limit - 1] + "…"))


def as_name(name: str) -> str:
    """A label or a job, as the repository's own maintainers spelt it."""
    return _span(_name(name))


def command(handle: str, verb: Verb, names: Iterable[str] = ()) -> str:
    """A line to type. It is code, so it runs nothing and mentions nobody."""
    listed = ", ".join(map(_name, names))
    return _span(f"@{handle} {verb.value}" + (f" [{listed}]" if listed else ""))


def login(name: str) -> str:
    """Not a mention, which would notify."""
    return name if re.fullmatch(r"[A-Za-z0-9-]+", name) and not re.match(r"(?i)gh-\d", name) else as_text(name)


def fitted(text: str, secrets: Iterable[str]) -> str:
    """A whole comment, with none of the bot's secrets, cut between lines to what GitHub takes."""
    text = masked(text, secrets)
    if len(text) <= MAX_COMMENT:
        return text
    return text[:MAX_COMMENT].rpartition("\n")[0] + "\n\nThe rest does not fit in a comment."


def series(items: Sequence[str], word: str = "and") -> str:
    return "".join(items) if len(items) < 2 else f"{', '.join(items[:-1])} {word} {items[-1]}"


def names(items: Sequence[str], word: str = "and") -> str:
    return series([as_name(item) for item in items], word)


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def _name(name: str) -> str:
    return _one_line(name).replace("@", "@" + _GAP).replace("<!--", f"<{_GAP}!--")


def _one_line(text: str) -> str:
    """Joiners stay, since emoji and some scripts need them."""
    hidden = ("Cc", "Cf", "Cs", "Zl", "Zp")
    return "".join(" " if unicodedata.category(c) in hidden and c not in "\u200c\u200d" else c for c in text)


def _span(text: str) -> str:
    text = text.strip() or "…"
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"
