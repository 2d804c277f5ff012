"""Tells a wish from a report, in words after a command that name a job or one of its arguments.

`unix-gpu is flaky` reports and `unix-gpu is not needed` wishes. A wish is about the job itself, and not about the past.
It never takes effect: it stops the command, and the reply shows the form for it.
"""

import re
from collections.abc import Iterable

from . import limits, words
from .characters import unmarked
from .lists import ListReader
from .verbs import Verb
from .words import pattern

_TROUBLE = pattern(
    r"\b(?:flak|fail|error|time[sd]?[ -]?out|crash|hang|hung|stuck|broke|oom|infra|network|agent|issue|problem|hiccup"
    r"|glitch|blip|outage|nois[ey]|unrelated|unstable|spurious|transient|random|dead|died|red\b|bug|typo|fix"
    r"|rebas|abort|kill)"
)
_PAST = pattern(r"\b(?:was|were|had|did|been|got)(?:n't)?\b|\b(?:last|first) (?:time|run)|\byesterday|\bearlier")
_GIVES_REASON = pattern(rf"(?!so\b)(?:{words.REASON})\b(?!.* so )")
_NOT = r"(?:\bnot|n't|\bdont|\bnever|\bno(?: longer)?)(?: \w+ly| even| be| at all)?"
_START = r"(?:be )?(?:re-?)?(?:run|start|build|trigger|test)\w*"
_SKIP = r"(?:skip|exclude|omit(?:ting)?|ignore|drop|spare|avoid|forget|disregard)"
_SKIPPED = r"(?:skipped|excluded|excepted|exempt|omitted|ignored|dropped|disabled|spared|left (?:out|alone|off))"
# What a writer says of a job that the command is to leave alone.
_SPARES = {
    Verb.RUN: pattern(
        rf"{_NOT} (?:necess|requir|relevant|important|matter|bother|worth|interested|care about|ha(?:ve|s) to"
        rf"|need(?! an? (?!re-?run))|want(?!.* to (?!{_START}))|(?:point|reason|use|sense)(?: in| to)? {_START})"
        rf"|(?:should|must|need|please|let's|(?<!\w )do|^) ?{_NOT} (?:{_START}|includ|waste)|^no .*(?:needed|required)"
        r"|\b(?:unnecessary|unneeded|irrelevant|optional|pointless|overkill|out of scope|never ?mind|hold off|leave"
        r"|can (?:wait|stay|sit)|stay (?:off|away)|do without)\b"
        rf"|(?:^|\b(?:can|may|to|just|please|pls|so|but|and|let's|we|i'd|should) ){_SKIP}\b"
        rf"|\bbe {_SKIPPED}|{_SKIPPED}\W*(?:please|this time|for now|$)|^non-"
    ),
    Verb.CANCEL: pattern(
        r"\b(?:keep|leave|spare|still (?:need|want)\w*|let \S+ (?:\w+ )?(?:run|finish|go)"
        r"|(?:can|should|must|may|needs? to) (?:stay|continue|finish|go on|run|carry on)|aside)\b"
        rf"|{_SKIPPED}|{_NOT} (?:cancel|stop|kill|touch)"
    ),
}
_ONLY_NEEDS = pattern(
    r"\bonly (?:need|want|care)|\b(?:need|want) only|\b(?:is|are) (?:enough|all (?:i|we) need)"
    rf"|\bonly\b.* (?:needed|required|matters?|(?:needs?|has|have) (?:to|an?) {_START})\b"
)
# Before those words: "gpu is not optional", "the failure in gpu is irrelevant".
_TAKES_IT_BACK = pattern(rf"{_NOT} $|\b(?:failure|error|warning|flake)s? (?:in|on|of) \S+ (?:\w+ )?$")
_PRONOUN = pattern(r"\b(?:skip|exclude|omit|leave|keep|need|re-?run|run|with) (?:it|that|them|those)\b")
_BRUSHES_ASIDE = pattern(r"\S+(?: jobs| ones)? (?:not|no|off|out|aside|later|tomorrow)(?: please| this time| for now)?")
# Between a command and a job's name, these only point at it. Any other single word may be a way to say "except".
_POINTS = pattern(
    r"\w+(?:ed|ly)|esp\.?|incl\S*|plus|even|or|for|on|in|to|re|see|with|only|just|the|my|same|(?:re-?)?run"
)
# After a job's name, any other word makes it the name of something else: "the gpu failure", "the clang flag".
_AFTER_A_JOB = pattern(
    rf"(?:{words.FINITE}|{words.REASON}|{words.PLEASE}|jobs?|ones?|builds?|tests|stuff|do|dont|must|may|needs?|not|no"
    r"|and|or|but|for|to|in|on|at|this|here|now|today|again|too|also|still|really|though|any\w*|out|aside|alone|un\w+"
    r"|optional|irrelevant|exempt|only|matters?|run|running|finish|go|going|left)\b"
)
_SAYS_NOTHING = pattern(
    rf"(?:{words.REASON}|to|for|just|while|so|sorry|hop\w+|let's|fingers|ok\w*|lgtm|nice|good|yay|oops)\b"
    r"|(?:see|ptal|my bad|take \d|(?:\w+ )?(?:try|attempt))\b"
)
_SETS = pattern(r"(?:(?:i|we) )?(?:use|using|set|want(?! to)|make|pass|turn|enable|disable|switch)\b|.* should be \w+$")
_AROUND_A_VALUE = pattern(r"\b(?:just|only|the|ones?|for|use|run|make it|i|we|this time|instead|now)\b")


def jobs_after_unknown_word(part: str, reader: ListReader) -> tuple[str, ...]:
    """The jobs in `[all] exept gpu` or `[all] ohne gpu`, where one word parts them from the command."""
    first, _, rest = part.partition(" ")
    is_unknown = first.isalpha() and not (_POINTS.fullmatch(first) or _TROUBLE.match(first))
    return reader.described(rest) if reader.verb is Verb.RUN and is_unknown and not reader.mentioned(first) else ()


def spared_jobs(part: str, previous: str, reader: ListReader) -> tuple[str, ...]:
    """The jobs that a part of the sentence asks to leave out: `gpu excluded`, or `skip it` after `previous`."""
    if reader.verb not in _SPARES or _GIVES_REASON.match(part):
        return ()
    if _BRUSHES_ASIDE.fullmatch(part):
        return reader.mentioned(part)
    if not (wish := _SPARES[reader.verb].search(part)) or _PAST.search(part, 0, wish.end()):
        return ()
    if _TAKES_IT_BACK.search(part, 0, wish.start()):
        return ()
    part = part.removeprefix("non-")
    return _jobs_spoken_of(part, reader) or (_jobs_spoken_of(previous, reader) if _PRONOUN.search(part) else ())


def wanted_jobs(part: str, reader: ListReader) -> tuple[str, ...]:
    """The jobs in `only cpu is needed`."""
    return _jobs_spoken_of(part, reader) if _ONLY_NEEDS.search(part) and not _GIVES_REASON.match(part) else ()


def _jobs_spoken_of(text: str, reader: ListReader) -> tuple[str, ...]:
    """The jobs that the text speaks of themselves."""
    kept: list[str] = []
    following = ""
    for token in reversed(text[: limits.CONTEXT].split()):
        ends_name = not (token[-1].isalnum() and following[:1].isalpha()) or _AFTER_A_JOB.match(following)
        if ends_name or (kept[-1:] == [following] and reader.mentioned(following)):
            kept.append(token)
        following = token
    return reader.mentioned(" ".join(reversed(kept)))


def is_remark(part: str) -> bool:
    """Whether a few words can be told to ask for nothing, though they may have no verb."""
    # One word alone is no statement: `extended` and `nightly` only look like a verb and an adverb.
    is_statement = " " in part and (words.HAS_VERB.search(part) or re.search(r"(?<!on)ly$", part))
    return bool(is_statement or _SAYS_NOTHING.match(part) or _TROUBLE.search(part))


def may_be_value(part: str) -> bool:
    """Whether the part may be a value with no name: `fast`, `just the fast one`, `fast is enough`."""
    core = _AROUND_A_VALUE.sub("", _ONLY_NEEDS.sub("", part)).strip()
    return 0 < len(words.words(core)) < 3 and not is_remark(core)


def sets_parameter(part: str, parameters: Iterable[str]) -> bool:
    """Whether the part asks for a value of one of these, as `the fast suite` does and `the suite hung` does not."""
    if _GIVES_REASON.match(part) or _PAST.search(part):
        return False
    for name in parameters:
        if found := re.search(rf"(?i)(?<![\w-]){re.escape(name)}(?![\w-])", part):
            is_wish = _SETS.match(part) or _ONLY_NEEDS.search(part)
            return found[0].isupper() or bool(is_wish) or (len(part.split()) < 5 and not is_remark(part))
    return False


def settings(text: str, parameters: Iterable[str]) -> dict[str, str]:
    """The arguments that a text spells in some other way, as `SUITE: fast` and `suite = fast` do."""
    found = {}
    for name in parameters:
        spelt = rf"(?i:\b{re.escape(name)})(?: ?(?::|[-=]+>|=) ?| (?:to|should be) )|\b{re.escape(name)} (?=\S+$)"
        if match := re.search(rf"""(?:{spelt})(?:"([^"]+)"|([\w./-]*\w))""", unmarked(text)):
            found[name] = match[1] or match[2]
    return found
