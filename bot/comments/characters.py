"""The marks that stand for markup in prose, and the plain forms of characters that look alike."""

import re

CODE = "\x02"  # On each side of inline code.
LINK = "\x03"  # On each side of a link's text.
INERT_AT = "\x04"  # An @ in code or in a link, which mentions nobody.
GONE = LINK * 2  # In place of an image, or of text that is struck out.
QUOTE = "\x05"  # A paragraph of its own, in place of a quote.
BLOCK = "\x06"  # A paragraph of its own, in place of a block of code or a table.
ETC = " (etc)"  # Ends a text that was cut. It is no name, so the text cannot pass for a whole list.

# Zero-width spaces and joiners, soft hyphens, direction marks, variation selectors and the byte order mark.
INVISIBLE = "\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"

_INVISIBLE = re.compile(f"[{INVISIBLE}]+")
_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN = _FULL_WIDTH | str.maketrans("、､。【】〔〕‐‑‒−“”„‟«»「」‘’‚", ",,.[][]----" + '"' * 8 + "'''")


def plain(text: str) -> str:
    """The text with ASCII punctuation, single spaces and nothing invisible. Line ends stay."""
    if not text.isascii():
        text = _INVISIBLE.sub("", text).translate(_PLAIN)
    return _SPACES.sub(" ", text)


def unmarked(text: str) -> str:
    """The text as a reply may echo it: on one line, and without our marks."""
    return " ".join(text.replace(CODE, "").replace(LINK, "").replace(INERT_AT, "@").split())
