"""The grammar's tokens. Each pattern takes time in proportion to what it reads."""

import re

from . import limits, words
from .characters import CODE, ETC, GONE, LINK
from .verbs import VERBS


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


def _spelling(verb: str) -> str:
    """A verb of two words may be written without its second."""
    first = verb.removesuffix(" ci")
    return re.escape(first) + (r"(?:[ *_:,-]*+ci(?![/-]|_[^\W_]))?" if first != verb else "")


_END = r"(?![^\W_]|[-_'][^\W_])"  # Of a word.
_SPELLINGS = {verb.name: "|".join(map(_spelling, (verb.value, *usage.aliases))) for verb, usage in VERBS.items()}
VERB = _pattern("(?:" + "|".join(f"(?P<{name}>{source})" for name, source in _SPELLINGS.items()) + ")" + _END)
LEAD = _pattern(rf"(?:[ *_:,/–—-]|(?:{words.PLEASE}){_END})*+")
_LIST_START = rf"{CODE}?\[(?!\^)"  # `[^1]` is a footnote.
TO_LIST = _pattern(rf"(?:[ *_:,=-]|{GONE}|(?:{words.FILLER}){_END})*+(?P<below>\n[ *_]*+)?{_LIST_START}")
TO_BARE_LIST = _pattern(rf"(?:labels{_END}[ *_:,]*+)?{_LIST_START}")
TO_NEXT_LIST = _pattern(rf"(?:[ *_{CODE}]|{GONE})*+(?:(?:,? ?and|[,&+])[ *_]*+\n?[ *_]*+)?{_LIST_START}")
TO_REPLACEMENT = _pattern(rf"[ *_{CODE}]*+(?:with|by|to|for|[-=]+>|→)[ *_]*+{_LIST_START}")
BRACKET = re.compile(rf'(?<=[\[,]) ?(?:{CODE}[^{CODE}]*+{CODE}|"[^"\n]*+"(?= ?[,\]]))|([\[\]])')
_JOIN = rf"(?:(?:and|then|also|but|plus){_END}|[&+])"
CONNECTIVE = _pattern(rf"[ *_,;{CODE}]*+(?P<apart>\n|[.!] )?(?P<joined>(?:(?:{_JOIN})[ *_,]*+\n?)*+)")
LOOSE_CONNECTIVE = _pattern(
    rf"(?:(?<=[ ,;])(?P<word>{_JOIN})[ ,]++|(?:[,;] ?+|[.!] )(?!{_JOIN}))(?:(?:{_JOIN}|{words.PLEASE})[ ,]++){{0,2}}+"
)
REST_OF_LINE = re.compile(r"[^\n|]*")
UNKNOWN_WORDS = _pattern(rf"((?:[^\W_][\w'-]{{0,30}}+[ *:,]*+){{1,6}}+){_LIST_START}")
PROFILE = re.compile(rf" ?[<({LINK}]+https?://[^\s/]+/(?:apps/)?[\w-]+/?[>){LINK}]+")  # Added by mail programs.
HANDLES = _pattern(r"(?:(?:and |& )?@[\w/-]++[ ,:]*+)++")
CLAUSE = _pattern(rf"(?:[\n,;.!?]|\b{_JOIN})(?=[ *_]*+[^\W_])")
NEARBY = re.compile(r"[^\n]*+(?:\n[^\n]++)*+\n*+[^\n]*+")  # The rest of a paragraph, and one more line.
_FEW_NAMES = re.compile(r" *+(?:[^ ]++ *+){0,3}+")
_FEW_WORDS = re.compile(rf"(?:[\s,;\[\]]*+[^\s,;\[\]]++){{0,{limits.MAX_WORDS_AFTER}}}+[\s,;\[\]]*+")


def connective_in(line: str) -> int | None:
    """Where a second command starts, in the words after a verb that has no list."""
    # `but` or punctuation joins commands only close to the verb. In "status is stale, cancel ci" it joins talk.
    names = None if words.continues_talk(line[: limits.CONTEXT]) else _FEW_NAMES.match(line)
    reach = names.end() if names else -1
    for connective in LOOSE_CONNECTIVE.finditer(line, 0, limits.MAX_LOOSE_LENGTH):
        is_firm = (connective["word"] or "").lower() in ("and", "then", "also", "&")
        if not (is_firm or connective.start() <= reach) or not (verb := VERB.match(line, connective.end())):
            continue
        # After mere punctuation a verb needs more to tell it from a name: `add Bug, help wanted`.
        if connective["word"] or verb[0].lower().endswith("ci") or TO_LIST.match(line, verb.end()):
            return connective.start()
        if verb.lastgroup in ("STATUS", "WHY") and not line[verb.end() :].strip(words.PUNCTUATION):
            return connective.start()
    return None


def few_words(text: str) -> str:
    """The start of a text, with a mark if there was more."""
    start = _FEW_WORDS.match(text, 0, limits.MAX_LOOSE_LENGTH)
    return text if not start or start.end() == len(text) else start[0] + ETC


def shortened(line: str) -> str:
    """The start of a long line, ending in a word that is no name, so that it cannot pass for a whole list."""
    tokens = line.replace(",", ", ").split(" ", 2 * limits.MAX_LOOSE_WORDS)
    tokens = [token for token in tokens if token]
    if len(tokens) <= limits.MAX_LOOSE_WORDS and len(line) <= limits.MAX_LOOSE_LENGTH:
        return line
    return " ".join(tokens[:8])[: limits.CONTEXT] + ETC
