"""Guesses which command a sentence was after, so that the reply can show its form. A guess never takes effect."""

import re
from dataclasses import replace

from . import limits, words
from .characters import unmarked
from .lists import FEW_ITEMS, ListReader, meant
from .values import Known, Mistake, Problem
from .verbs import FAILED, Verb
from .words import pattern

_ABOUT_LABELS = pattern(r"\b(?:(?:re|un)-?)?(?:label(?:s|l?ed|l?ing)?|tag(?:s|ged|ging)?)\b")
_ABOUT_BUILDS = pattern(
    r"(?<![^\W_])(?:(?:re-?)?(?:test(?:s|ed|ing)?|build(?:s|ing)?|built|trigger(?:ed|ing)?|run)|ci|jobs?|jenkins"
    r"|pipelines?|checks|re-?(?:try|start|check|runs|running|launch|kick|queue)|try again|kick (?:off|it)"
    r"|^\W*(?:try|again|once more|one more time)(?=\W*(?:please\W*)?$))(?![^\W_])"
)
_NO_REQUEST = pattern(r"\W*(?:please )?(?:don'?t|do not|never|no need|thanks?|thx|ty|good|nice|great|well done)\b")
_LABEL_VERB = pattern(r"\b(?:add|mark|apply|set|put|remove|delete|drop|take|clear)\b")
_REMOVES = pattern(r"\b(?:un-?(?:label|tag|mark|set)|remov\w+|delet\w+|drop|clear|off|rid|strip|not|isn't|wrong)\b")
_CANCELS = pattern(r"\b(?:cancel|stop|abort|kill|halt|terminate)\b")
_ASKS_STATUS = pattern(
    r"\b(?:status|state|progress)\b|^\W*(?:is|are|has|have|did|how)\b.*\b(?:done|finish|running|pass)"
)
_ASKS_ONLY_STATUS = pattern(r"\W*(?:what(?:'s| is) the|show(?: me)?(?: the)?|any) (?:status|progress)\W*$")
_ASKS_FOR_HELP = pattern(
    r"\W*(?:what (?:can|do) you do|how do (?:i use you|you work)|(?:what|which|list)\b.*\bcommands)\b"
)
_SIGNED = re.compile(r"(?<![^\s,\[:])([+-])(?=[^\s\d+>-])")


def guess(sentence: str, known: Known) -> Mistake | None:
    """The mistake for a sentence that begins with the mention, if it speaks of testing, building, labels or a job."""
    if _NO_REQUEST.match(sentence):
        return None
    text = re.sub(r"https?://\S+|@[\w/-]+", " ", sentence)
    typed = unmarked(sentence).strip(words.PUNCTUATION)[: limits.MAX_NAME_LENGTH]
    labels, jobs = _names(text, Verb.ADD, known), _names(text, Verb.RUN, known)
    jobs = jobs or ListReader(Verb.RUN, known).described(text)  # "gpu again"
    only_labels = ListReader(Verb.ADD, known).described(_SIGNED.sub("", text)) and not _ABOUT_BUILDS.search(text)
    if _ABOUT_LABELS.search(text) or (not jobs and (only_labels or (labels and _LABEL_VERB.search(text)))):
        verb = Verb.REMOVE if _REMOVES.search(text) else Verb.ADD
        clear = verb is Verb.ADD or len(labels) == 1  # In "drop a and add b" the names go different ways.
        return signed(text, known) or Mistake(Problem.NOT_A_COMMAND, verb, typed, labels if clear else ())
    if not (jobs or _ABOUT_BUILDS.search(text) or _ASKS_ONLY_STATUS.match(text)):
        return Mistake(Problem.NOT_A_COMMAND, Verb.HELP, typed) if _ASKS_FOR_HELP.match(text) else None
    verb = Verb.CANCEL if _CANCELS.search(text) else Verb.STATUS if _ASKS_STATUS.search(text) else Verb.RUN
    if verb is Verb.RUN and not jobs and re.search(r"(?i)\bfail(?:ed|ing)\b", text):
        jobs = (FAILED,)
    return Mistake(Problem.NOT_A_COMMAND, verb, typed, jobs)


def signed(text: str, known: Known) -> Mistake | None:
    """The mistake for labels with signs, as in `+Bug -Flaky`. Read as a plain list, they would all be added."""
    reader = ListReader(Verb.ADD, known)
    unsigned, *pieces = _SIGNED.split(text[: limits.MAX_LOOSE_LENGTH], FEW_ITEMS)
    if not pieces:
        return None
    names = {"+": list(_names(unsigned, Verb.ADD, known)), "-": []}
    found = False
    for sign, piece in zip(pieces[::2], pieces[1::2], strict=True):
        if first := reader.own.leading(re.split(r"[]!?]|\.(?!\w)", piece)[0][: limits.CONTEXT])[0][:1]:
            labels = reader.command(first).names
            found = found or not labels[0].startswith(sign)  # A label's own name may begin with the sign.
            names[sign] += labels
    mistake = Mistake(Problem.SIGNS, Verb.ADD, names=tuple(names["+"]), remove=tuple(names["-"]))
    if not found:
        return None
    return mistake if mistake.names else replace(mistake, verb=Verb.REMOVE, names=mistake.remove, remove=())


def _names(text: str, verb: Verb, known: Known) -> tuple[str, ...]:
    reader = ListReader(verb, known)
    return meant(reader.command(reader.own.anywhere(text)))
