"""Finds each mention of the bot in a comment's prose, and hands the words after it to the grammar."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from . import limits, mail, markdown
from .characters import ETC, INVISIBLE, plain
from .grammar import Parser, in_backticks
from .values import Fault, Phrase


@lru_cache(maxsize=16)
def _mention(handles: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Patterns for any mention, and for a text up to its last one. An address, a URL or `@org/team` is none."""
    names = "|".join(map(re.escape, handles))
    source = (
        rf"[@＠](?<![a-z0-9/@].)(?<![a-z0-9]_.)(?:{names})"
        rf"(?![{INVISIBLE}]*+[-_]++[a-z0-9]|[./]?[a-z0-9])(?:\[bot\])?"
    )
    flags = re.IGNORECASE | re.ASCII | re.DOTALL
    return re.compile(source, flags), re.compile(".*" + source, flags)


def scan(body: str, handles: Sequence[str]) -> list[Phrase]:
    """The phrases addressed to any of `handles`, in order. Past a limit, one phrase that says so."""
    mention, up_to_last = _mention(tuple(handles))
    if not (last := up_to_last.match(body)):
        return []
    try:
        page = markdown.render(body, last.end())
        if (code := markdown.sole_code(body, page)) is not None:
            opening = mention.match(code)
            return in_backticks(plain(code[opening.end() :][: limits.MAX_COMMAND_LENGTH])) if opening else []
        return limits.within(_phrases(mail.own_words(markdown.prose(page)), mention))
    except limits.LimitError as error:
        return [Phrase(None, fault=Fault.LIMIT, typed=str(error))]


def _phrases(prose: str, mention: re.Pattern[str]) -> Iterator[Phrase]:
    found: list[re.Match[str]] = []
    for match in mention.finditer(prose):
        found.append(match)
        limits.check(len(found), limits.MAX_MENTIONS, "mentions")
    for index, match in enumerate(found):
        stop = found[index + 1].start() if index + 1 < len(found) else len(prose)
        before = plain(prose[max(0, match.start() - limits.CONTEXT) : match.start()].rpartition("\n")[2])
        after = prose[match.end() : min(stop, match.end() + limits.MAX_COMMAND_LENGTH + 1)]
        text = after.partition("\n\n")[0]
        if before.endswith("`") and "`" in text:  # In raw HTML, where back-ticks are not parsed.
            continue
        cut_short = len(text) > limits.MAX_COMMAND_LENGTH
        below = plain(after[len(text) :][: limits.MAX_LOOSE_LENGTH + 1])
        if stop < len(prose) and not after.endswith("\n"):  # Its last line goes on with the next mention.
            below += ETC
        yield from Parser(plain(text), before, below, cut_short=cut_short).phrases()
