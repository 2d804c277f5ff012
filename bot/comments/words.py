"""The English around a command: courtesies, filler, and the signs that a line is only talk."""

import re
from difflib import get_close_matches
from functools import lru_cache

from .characters import CODE, LINK
from .verbs import VERBS, Verb


def pattern(source: str) -> re.Pattern[str]:
    """A regular expression for which letter case makes no difference."""
    return re.compile(source, re.IGNORECASE)


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


PLEASE = "please|pls|plz|kindly"
FILLER = f"{PLEASE}|label(?:s|[(]s[)])?|jobs?|ci|the|these|again|for|on|of|as"  # May stand between a verb and its list.
REASON = r"because|b/c|bc|cause|cuz|since|as(?! well| soon as| long as)|so(?! long as)|due to|given|now that|in case"
EXCEPT = r"except(?: for)?|excl(?:uding|\.)?|but not|without|minus|other than|apart from"
# Where the verb's own words end and a new part of the sentence begins.
NEW_PART = re.compile(
    rf"[ *_]*(?:(?:{PLEASE}|again|now)\b)?(?:[.!?;,…]+[ *_]| ?[-–—]+ | ?\(| ?(?:{REASON})\b)", re.IGNORECASE
)
SENTENCE_END = re.compile(
    r"[.!?](?<!e\.g.|i\.e.)(?<!\bexcl.|\bincl.)(?<!\bexc.|\besp.)(?<!\..)[!?]*+[*_)]*+(?: |$)|\n", re.IGNORECASE
)
SUBJECT = r"i|we|it|you|they|he|she|there|that|which"
FINITE = (
    r"is|are|was|were|has|have|had|\w+n't|does|did|will|would|should|could|can|might|seems?|looks?|keeps?|got|went"
    r"|ran|pass(?:es)?|fails?|works?|broke|hung|hangs|(?<!the )(?<!and )[a-z]{2,}ed"
)
HAS_VERB = pattern(rf"\b(?:{SUBJECT}|{FINITE})(?![\w-])")

_COURTESY = _set("please pls plz kindly thanks thank thx ty tia cheers again now cc and then")
_GREETING = _COURTESY | _set("hi hey hello dear ok okay so also x")  # `x` is a ticked box.
_AUXILIARY = _set(
    "can can't cannot could couldn't do don't does doesn't did didn't will won't would wouldn't should shouldn't"
    " may might must has hasn't have had is isn't are was wasn't were"
)
# Before a mention, these make the bot the subject of a sentence: "Can @bot help?"
_INTRODUCES = _AUXILIARY | _set("let lets make makes made the a if when whether that why how of about with to")
# After a mention or a verb, these go on with a sentence about it: "@bot is down", "@bot status works".
_CONTINUES = _AUXILIARY | _set(
    "seems seemed looks works worked says said shows gives keeps never always still only just command commands"
    " and or but for in at to of with from by about that which who it i we not no"
)
_REQUEST = re.compile(r"(?:can|could|would|will) (?:you|u|we)\b", re.IGNORECASE)
_THANKS = re.compile(r"\b(?:many thanks|thank(?:s| you))(?: (?:a lot|so much|very much|in advance))?\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")
_DECORATION = re.compile(r":[\w+-]+:|[:;]-?[DPp]|/?@[\w/-]+\W*")  # A shortcode, a smiley or someone's handle.
_LEADING_FILLER = re.compile(rf"(?:(?:{FILLER})(?:[ *_:,]+|$))+", re.IGNORECASE)
_TRAILING_FILLER = re.compile(r" (?:labels?|jobs?)$", re.IGNORECASE)
PUNCTUATION = " .!?,;:*_…"

_SPELLINGS = {
    word.removesuffix(" ci").replace("-", ""): verb
    for verb, usage in VERBS.items()
    for word in (verb.value, *usage.aliases, *usage.lookalikes)
    if usage.takes_list or " " not in word
} | {"ci": Verb.RUN, "build": Verb.RUN}


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def without_courtesy(text: str) -> str:
    """The text without the thanks, emoji and punctuation that end it."""
    tokens = _THANKS.sub("thanks", text).split()
    while tokens and (_DECORATION.fullmatch(tokens[-1]) or _is_courtesy(tokens[-1])):
        tokens.pop()
    return " ".join(tokens).strip(PUNCTUATION)


def _is_courtesy(token: str) -> bool:
    return _COURTESY.issuperset(words(token)) and not any(mark in token for mark in (CODE, LINK, "[", "]"))


def without_filler(text: str) -> str:
    """`Bug` from "the Bug label"."""
    filler = _LEADING_FILLER.match(text)
    return _TRAILING_FILLER.sub("", text[filler.end() :] if filler else text)


def is_greeting(text: str) -> bool:
    """Whether the start of a line holds nothing but greetings and other people's handles."""
    return all(token.startswith("@") or _GREETING.issuperset(words(token)) for token in text.split())


def thanks_or_copies(greeting: str) -> bool:
    """Whether a greeting only thanks the bot or copies it in, and so asks nothing of it."""
    return not _set("thanks thank thx ty cheers cc").isdisjoint(words(greeting))


def first_sentence(text: str) -> str:
    """Up to and with the mark that ends it."""
    end = SENTENCE_END.search(text)
    return text[: end.end() if end else None].rstrip()


def introduces_talk(before: str) -> bool:
    """Whether the word before a mention makes the bot the subject or object of a sentence."""
    last = before.rstrip(" *_").rpartition(" ")[2]
    return last.lower().lstrip("*_(") in _INTRODUCES


def continues_talk(text: str) -> bool:
    """Whether the words after a mention or a verb go on with a sentence about it."""
    first = _WORD.search(text)
    return first is not None and first[0].lower() in _CONTINUES and not _REQUEST.match(text)


def is_request(text: str) -> bool:
    return _REQUEST.match(text) is not None


def spelt_verb(word: str) -> Verb | None:
    """The verb that a word is, or is a synonym of."""
    return _SPELLINGS.get(word.replace("-", ""))


@lru_cache(maxsize=256)
def likely_verb(word: str) -> Verb | None:
    """The verb that a word is a synonym or a slip of the fingers for."""
    if verb := spelt_verb(word):
        return verb
    if word in _CONTINUES or word in _GREETING:
        return None
    alike = [spelling for spelling in _SPELLINGS if abs(len(spelling) - len(word)) <= 1 and spelling[0] == word[0]]
    swapped = [spelling for spelling in alike if sorted(spelling) == sorted(word)]
    match = swapped or get_close_matches(word, alike, n=1, cutoff=0.75)
    return _SPELLINGS[match[0]] if match else None
