"""Guesses which command a sentence was after, so that the reply can show its form. A guess never takes effect."""

import re

from . import limits, words
from .characters import unmarked
from .lists import FEW_ITEMS, ListReader, meant
from .values import Known, Mistake, Problem
from .verbs import FAILED, VERBS, Takes, Verb
from .words import pattern

_ABOUT_LABELS = pattern(r"\b(?:(?:re|un)-?)?(?:label(?:s|l?ed|l?ing)?|tag(?:s|ged|ging)?)\b")
_ABOUT_BUILDS = pattern(
    r"(?<![^\W_])(?:(?:re-?)?(?:test(?:s|ed|ing)?|build(?:s|ing)?|built|trigger(?:ed|ing)?|run)|ci|jobs?|jenkins"
    r"|pipelines?|checks|re-?(?:try|start|check|runs|running|launch|kick|queue)|try again|kick (?:off|it)"
    r"|(?:cancel|stop|abort|kill) (?:the others?|the rest|everything)"
    r"|^\W*(?:try|again|once more|one more time)(?=\W*(?:please\W*)?$))(?![^\W_])"
)
_NO_REQUEST = pattern(r"\W*(?:please )?(?:don'?t|do not|never|no need|thanks?|thx|ty|good|nice|great|well done)\b")
_LABEL_VERB = pattern(r"\b(?:add|mark|flag|apply|set|put|remove|delete|drop|take|clear|rid)\b")
_REMOVES = pattern(r"\b(?:un-?(?:label|tag|mark|set)|remov\w+|delet\w+|drop|clear|off|rid|strip|not|isn't|wrong)\b")
_CANCELS = pattern(r"\b(?:cancel|stop|abort|kill|halt|terminate)\b")
_ASKS_STATUS = pattern(
    r"\b(?:status|state|progress)\b|^\W*(?:is|are|has|have|did|how)\b.*\b(?:done|finish|running|pass)"
)
_ASKS_ONLY_STATUS = pattern(r"\W*(?:what(?:'s| is) the|show(?: me)?(?: the)?|any) (?:status|progress)\W*$")
_ASKS_FOR_HELP = pattern(
    r"\W*(?:what (?:can|do) you do|how do (?:i use you|you work)|(?:what|which|list)\b.*\bcommands)\b"
)
_ORDER = pattern(r"(?:(?:can|could|would|will) you (?:please |also )*)?+([a-z-]++) ([^,;(]*)")
_MORE_VERBS = {"flag": "add", "put": "add", "take": "remove", "clear": "remove", "get": "remove", "kick": "run"}
# Orders that name no job or label, by the verb to offer. The bot has no command for those under HELP.
_OTHER_ORDER = pattern(
    r"(?P<WHY>(?:explain|tell me) (?:why|the fail))|(?P<STATUS>(?:show|tell|give|post)(?: me)? the (?:status|progress))"
    r"|(?P<HELP>(?:merge|close|approve|rebase|assign|deploy)(?: (?:it|this|the pr|me)\b|\W*$))"
)
_STATES = pattern(rf"(?:(?!\b(?:{words.REASON}|that|which)\b).)*?(?<![\w-])(?!failed)(?:{words.FINITE})(?![\w-])")
_SIGNED = re.compile(r"(?<![^\s,\[:])([+-])(?=[^\s\d+>-])")


def guess(sentence: str, known: Known, follows: Verb | None = None) -> Mistake | None:
    """The mistake for a loosely worded request. After another command, it must be an order for something more."""
    if follows and (verb := _other_order(sentence)):
        return Mistake(Problem.NOT_A_COMMAND, verb, unmarked(sentence).strip(words.PUNCTUATION))
    found = _guess(sentence, known)
    if found and follows and (found.verb is not ordered_verb(sentence) or (found.verb is follows and not found.names)):
        return None
    return found


def _guess(sentence: str, known: Known) -> Mistake | None:
    """The mistake for a sentence that begins with the mention, if it speaks of testing, building, labels or a job."""
    if _NO_REQUEST.match(sentence):
        return None
    text = re.sub(r"https?://\S+|@[\w/-]+", " ", sentence)
    typed = unmarked(sentence).strip(words.PUNCTUATION)[: limits.MAX_NAME_LENGTH]
    labels = _names(text, Verb.ADD, known)
    jobs = _names(text, Verb.RUN, known) or ListReader(Verb.RUN, known).described(text)  # "gpu again"
    if _ABOUT_LABELS.search(text) or (not jobs and _asks_for_labels(text, labels, known)):
        return signed(text, known) or _label_guess(text, typed, labels)
    if jobs or _ABOUT_BUILDS.search(text) or _ASKS_ONLY_STATUS.match(text):
        return _job_guess(text, typed, jobs)
    return Mistake(Problem.NOT_A_COMMAND, Verb.HELP, typed) if _ASKS_FOR_HELP.match(text) else None


def ordered_verb(sentence: str) -> Verb | None:
    """The verb of a sentence that opens as an order does: `mark it as flaky`, but not `test timed out`."""
    if other := _other_order(sentence):
        return other
    match = _ORDER.match(sentence)
    if not match or re.match(r"(?i)(?:ci|build|test) (?!it\b|this\b)", sentence):
        return None
    verb = words.spelt_verb(_MORE_VERBS.get(word := match[1].lower(), word))
    if not verb or _STATES.match(match[2]):
        return None
    return Verb.ADD if VERBS[verb].takes is Takes.LABELS and verb is not Verb.REMOVE else verb


def _other_order(sentence: str) -> Verb | None:
    match = _OTHER_ORDER.match(sentence)
    return Verb[str(match.lastgroup)] if match else None


def _asks_for_labels(text: str, labels: tuple[str, ...], known: Known) -> bool:
    """Whether the text has a label and a verb such as "add", or is nothing but labels."""
    if labels and _LABEL_VERB.search(text):
        return True
    return bool(ListReader(Verb.ADD, known).described(_SIGNED.sub("", text))) and not _ABOUT_BUILDS.search(text)


def _label_guess(text: str, typed: str, labels: tuple[str, ...]) -> Mistake:
    if not _REMOVES.search(text):
        return Mistake(Problem.NOT_A_COMMAND, Verb.ADD, typed, labels)
    # Several names may go different ways, as in "drop a and add b".
    return Mistake(Problem.NOT_A_COMMAND, Verb.REMOVE, typed, labels if len(labels) == 1 else ())


def _job_guess(text: str, typed: str, jobs: tuple[str, ...]) -> Mistake:
    if _CANCELS.search(text):
        return Mistake(Problem.NOT_A_COMMAND, Verb.CANCEL, typed, jobs)
    if _ASKS_STATUS.search(text):
        return Mistake(Problem.NOT_A_COMMAND, Verb.STATUS, typed, jobs)
    if not jobs and re.search(r"(?i)\bfail(?:ed|ing)\b", text):
        jobs = (FAILED,)
    return Mistake(Problem.NOT_A_COMMAND, Verb.RUN, typed, jobs)


def signed(text: str, known: Known, verb: Verb = Verb.ADD) -> Mistake | None:
    """The mistake for labels with signs, as in `+Bug -Flaky`. Read as a plain list, they would all go one way."""
    reader = ListReader(Verb.ADD, known)
    unsigned, *pieces = _SIGNED.split(text[: limits.MAX_LOOSE_LENGTH], FEW_ITEMS)
    if not pieces:
        return None
    names: dict[str, list[str]] = {"+": [], "-": []}
    names["-" if verb is Verb.REMOVE else "+"] += _names(unsigned, Verb.ADD, known)
    has_sign = False
    for sign, piece in zip(pieces[::2], pieces[1::2], strict=True):
        items, _ = reader.own.leading(re.split(r"[]!?]|\.(?!\w)", piece)[0][: limits.CONTEXT])
        if items:
            labels = reader.command(items[:1]).names
            has_sign = has_sign or not labels[0].startswith(sign)  # A label's own name may begin with the sign.
            names[sign] += labels
    if not has_sign:
        return None
    if not names["+"]:
        return Mistake(Problem.SIGNS, Verb.REMOVE, names=tuple(names["-"]))
    return Mistake(Problem.SIGNS, Verb.ADD, names=tuple(names["+"]), remove=tuple(names["-"]))


def _names(text: str, verb: Verb, known: Known) -> tuple[str, ...]:
    reader = ListReader(verb, known)
    return meant(reader.command(reader.own.anywhere(text)))
