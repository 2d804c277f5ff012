"""Reduces Markdown to the writer's prose. A CommonMark parser decides what is code, a quote, a link or a comment.

In the prose, a blank line separates blocks, the marks in `characters` stand for markup, and `*` and `_` are as typed.
"""

import html
import re
from collections.abc import Iterator

import pyromark

from . import limits
from .characters import BLOCK, CODE, GONE, INERT_AT, INVISIBLE, LINK, QUOTE

_MARKS = (*"\n*[]<>`&\\", "- ", "+ ", ". ", ") ", "-\t", "+\t", ".\t", ")\t")
_UNDERSCORE = "\ufdd0"  # Stands in while parsing, so that `__init__` is not turned into bold.

# Markdown carries a quote, or raw HTML, on to the next blank line. Writers mean it to end with its own line.
_QUOTE_LINE = r"[ \t]*+(?:(?:[-+*]|\d{1,9}[.)])[ \t]++){0,4}+>.*+\n(?![ \t]*+>)"
_HTML_LINE = r" {0,3}<.*+(?<=>)\n(?= {0,3}[^\s<])"
_RUNS_ON = re.compile(rf"^(?:{_QUOTE_LINE}|{_HTML_LINE})", re.MULTILINE)
# The parser visits every open list for each blank line. The first and last of a run say as much as all of them.
_BLANK_LINES = re.compile(r"(\n[ \t>]*+)(?:\n[ \t>]*+(?=\n[ \t>]*+\n))++")

_BLOCKS = "p|div|li|ul|ol|dl|dt|dd|h1|h2|h3|h4|h5|h6|hr|thead|tbody|tfoot|tr|td|th|details|summary|center|section"
_HIDDEN = {"blockquote": QUOTE, "pre": BLOCK, "script": BLOCK, "style": BLOCK, "textarea": BLOCK, "table": BLOCK}
_SPANS = {"code": CODE, "tt": CODE, "kbd": CODE, "samp": CODE, "a": LINK}
_INLINE = {"em": "*", "strong": "**", "del": "~~", "s": "~~", "strike": "~~", "br": "\n", "img": GONE}
_TAG_TEXT = dict.fromkeys(_BLOCKS.split("|"), "\n\n") | _INLINE
_TAG_TEXT |= dict.fromkeys(("b", "i", "u", "ins", "mark", "span", "font", "small", "sub", "sup"), "")
_TAG = re.compile(r"""<!--(?:-?>|.*?(?:-->|\Z))|<(/?)([a-zA-Z][\w-]*+)(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+>\n?""", re.DOTALL)

_PROFILE_LINK = re.compile(r"@[\w-]+(?:\[bot\])?")
_STRUCK = re.compile(r"(?<!~)~~(?![\s~])(?:[^~\n]++|\n(?!\n))++(?<!\s)~~")
_STILL_QUOTED = re.compile(rf"^(?:[^\S\n]|[{INVISIBLE}])*+[>＞].*", re.MULTILINE)
_TABLE_RULE = re.compile(r"[ \t|]*+:?-++:?(?:[ \t]*+\|[ \t]*+(?::?-++:?)?)*+[ \t]*+")
_SOLE_CODE = re.compile(r"(?:<p>|<pre>)<code[^<>]*>([^<]*)</code>[.!]?(?:</p>|</pre>)\n")


def render(body: str, last_mention: int) -> str:
    """The comment as HTML. What comes long after the last mention, such as a pasted log, may be left off."""
    limits.check(last_mention, limits.MAX_LENGTH, "characters")
    if len(body) > limits.MAX_LENGTH or (len(body) > limits.FEW_MARKS and _marks(body) > limits.FEW_MARKS):
        body = body[: last_mention + limits.MAX_TAIL]
    body = body.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if len(body) > limits.MAX_MARKS:
        limits.check(_marks(body), limits.MAX_MARKS, "lines and Markdown marks")
    body = _BLANK_LINES.sub(lambda run: run[1], body)
    if ">" in body:
        body = _RUNS_ON.sub(lambda line: line[0] + "\n", body)
    source = body.replace("\\_", "_").replace("_", _UNDERSCORE).replace("\0", "\ufffd")
    page = pyromark.html(source.encode(errors="replace").decode()).replace(_UNDERSCORE, "_")  # No lone surrogates.
    limits.check(page.count("<"), limits.MAX_TAGS, "nested or formatted parts")
    return page


def sole_code(body: str, page: str) -> str | None:
    """The text in back-ticks, if the comment holds nothing else."""
    match = _SOLE_CODE.fullmatch(page)
    return _unescape(match[1]).strip() if match and body.lstrip("\ufeff \r\n").startswith("`") else None


def prose(page: str) -> str:
    """What the writer says in their own voice."""
    text = _unescape(_without_tags(page))
    if "~~" in text:
        text = _STRUCK.sub(GONE, text)
    if "|" in text:
        text = _without_tables(text)
    return _STILL_QUOTED.sub(f"\n{QUOTE}\n", text) if ">" in text or "＞" in text else text


def _without_tags(page: str) -> str:
    """The page's text, with a mark in place of each quote or code block, and marks around inline code and links."""
    parts: list[str] = []
    span, span_start = "", 0  # The tag of the inline code or link being read, and where in `parts` it starts.
    position = 0
    tags = _TAG.finditer(page)
    for tag in tags:
        parts.append(page[position : tag.start()])
        position = tag.end()
        closing, name = bool(tag[1]), (tag[2] or "").lower()  # An HTML comment has no name.
        if span and _ends_span(span, name, closing=closing):
            parts[span_start:] = [_inert("".join(parts[span_start:]), _SPANS[span])]
            span = ""
        if name in _HIDDEN:
            if not closing:
                parts.append(f"\n\n{_HIDDEN[name]}\n\n")
                position = _skip_element(name, tags) or len(page)
        elif name in _SPANS:
            if not closing and not span:
                span, span_start = name, len(parts)
        elif name:  # An unknown tag is text: `cancel ci <clang>` must not read as `cancel ci`.
            parts.append(_TAG_TEXT.get(name, tag[0].rstrip("\n")))
        if name != "br" and tag[0].endswith("\n"):
            parts.append("\n")
    if span:  # It is never closed, so nothing after its start is prose.
        return "".join(parts[:span_start])
    return "".join(parts) + page[position:]


def _ends_span(span: str, name: str, *, closing: bool) -> bool:
    """Whether this tag ends the inline code or link. A link also ends with its block."""
    return (closing and name == span) or (span == "a" and _TAG_TEXT.get(name) == "\n\n")


def _skip_element(name: str, tags: Iterator[re.Match[str]]) -> int | None:
    """Uses up `tags` as far as the one that closes the element just opened. Returns where that ends, if it exists."""
    depth = 1
    for tag in tags:
        if (tag[2] or "").lower() == name:
            depth += -1 if tag[1] else 1
            if not depth:
                return tag.end()
    return None


def _without_tables(text: str) -> str:
    """Replaces the rows of Markdown tables. A line with no `|` ends one, since its writer meant it as prose."""
    lines = text.split("\n")
    in_table = False
    for index, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        is_heading = "|" in below and bool(_TABLE_RULE.fullmatch(below))
        in_table = "|" in line and (in_table or is_heading or line.lstrip().startswith("|"))
        if in_table:
            lines[index] = f"\n{BLOCK}\n"
    return "\n".join(lines)


def _inert(text: str, mark: str) -> str:
    """The text of inline code or a link, between its marks, changed so that no mention in it counts."""
    if mark == LINK and _PROFILE_LINK.fullmatch(text):  # A mention copied from a rendered page.
        return text
    return mark + text.replace("@", INERT_AT).replace("＠", INERT_AT) + mark


def _unescape(text: str) -> str:
    """Undoes the renderer's four escapes. Raw HTML can hold others, of which only white space matters to a command."""
    for entity in ("&lt;", "&gt;", "&quot;", "&nbsp;", "&amp;"):
        if entity in text:
            text = text.replace(entity, html.unescape(entity))
    return text


def _marks(text: str) -> int:
    return sum(map(text.count, _MARKS))
