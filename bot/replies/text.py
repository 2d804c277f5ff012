"""Escapes what others wrote, so that it cannot mention, link or command anyone. Also small helpers for sentences."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from bot.comments.verbs import Verb
from bot.model import masked

MAX_COMMENT = 65_000
_GAP = "\u200b"  # A zero-width space. It hides a word from other bots, and this bot reads a pasted line without it.
_MENTION_OR_MARKER = re.compile(r"@|<(?=!--)")
# Other bots obey these anywhere in a comment's raw text, code or not, and they trust this bot's account.
_OBEYED_ANYWHERE = ("ok to test", "test this please", "retest this please", "add to whitelist", "skip ci", "ci skip")
_SLASH_COMMAND = re.compile(r"^[^\S\n]*+(?=/\w)", re.MULTILINE)
_URL = re.compile(r"""(?:(?<=\]\()|(?<=href="))https?://[^\s)"]++""")


def defused(text: str) -> str:
    """One line with no control characters, no mention and no HTML comment."""
    return _MENTION_OR_MARKER.sub(rf"\g<0>{_GAP}", _one_line(text))


def as_text(text: str, limit: int = 80) -> str:
    """Anything that a user or a log wrote, as a code span."""
    return _span(defused(text if len(text) <= limit else text[: limit - 1] + "…"))


def as_name(name: str) -> str:
    """A label or a job, as the repository's own maintainers spelt it."""
    return _span(defused(name))


def command(handle: str, verb: Verb, names: Iterable[str] = (), *, then: str = "") -> str:
    """A line to type, with `then` after its list. It is code, so it runs nothing and mentions nobody."""
    return _span(" ".join(filter(None, [f"@{handle} {verb.value}", bracketed(names), defused(then)])))


def bracketed(names: Iterable[str]) -> str:
    """A command's list, or nothing if it is empty."""
    listed = ", ".join(map(defused, names))
    return f"[{listed}]" if listed else ""


def login(name: str) -> str:
    """Someone's login as plain text. It is not a mention, which would notify them."""
    return name if re.fullmatch(r"[A-Za-z0-9-]+", name) and not re.match(r"(?i)gh-\d", name) else as_text(name)


def fitted(text: str, secrets: Iterable[str], phrases: Iterable[str] = ()) -> str:
    """Makes a whole comment safe to post. It is the last step for every comment.

    It masks the bot's secrets, breaks up whatever another bot would obey and the project's own `phrases`, and cuts the
    text between lines to what GitHub takes.
    """
    text = _without_phrases(masked(text, secrets), phrases)
    if len(text) <= MAX_COMMENT:
        return text
    return text[:MAX_COMMENT].rpartition("\n")[0] + "\n\nThe rest does not fit in a comment."


def series(items: Sequence[str], word: str = "and") -> str:
    return "".join(items) if len(items) < 2 else f"{', '.join(items[:-1])} {word} {items[-1]}"


def names(items: Sequence[str], word: str = "and") -> str:
    return series([as_name(item) for item in items], word)


def duration(seconds: float, *, rough: bool = False) -> str:
    """With `rough`, the seconds are left out once there are minutes."""
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{rest} s" if not minutes else f"{minutes} min" if rough else f"{minutes} min {rest} s"


def _without_phrases(text: str, phrases: Iterable[str]) -> str:
    """Puts a gap after the first letter of each phrase. In a link's address, it percent-encodes that letter instead."""
    sources = [r"\W+".join(phrase.split()) for phrase in _OBEYED_ANYWHERE]
    for phrase in phrases:
        # Only as words of their own, so that a mention or a tag stays whole. `/test` leaves the word "test" whole too.
        if parts := re.findall(r"\w+", phrase):
            slash = "(?<=/)" if re.match(r"/\w", phrase) else ""
            sources.append(slash + r"(?<![\w@<-])(?<!</)" + r"\W+".join(parts))
    addresses = [range(*url.span()) for url in _URL.finditer(text)]

    def broken(letter: re.Match[str]) -> str:
        return (
            f"%{letter[0].encode().hex('%').upper()}"
            if any(letter.start() in a for a in addresses)
            else letter[0] + _GAP
        )

    text = re.sub(rf"(?={'|'.join(sources)})\w", broken, text, flags=re.IGNORECASE)
    return _SLASH_COMMAND.sub(rf"\g<0>{_GAP}", text)


def _one_line(text: str) -> str:
    """Joiners stay, since emoji and some scripts need them."""
    hidden = ("Cc", "Cf", "Cs", "Zl", "Zp")
    return "".join(" " if unicodedata.category(c) in hidden and c not in "\u200c\u200d" else c for c in text)


def _span(text: str) -> str:
    text = text.strip() or "…"
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"
