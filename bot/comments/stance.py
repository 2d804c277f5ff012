"""Tells from the words before a mention whether its command is given, or only quoted, taught or forbidden."""

import re

from . import words
from .values import Stance

_USE = "use|type|write|comment|post|say|send|enter|put|issue|reply|respond|call|invoke|paste"
_USING = "using|typing|writing|commenting|posting|saying|sending|entering|replying|calling|invoking"
_USED = "used|typed|wrote|written|commented|posted|said|says?|sent|entered|ran|tried|meant|suggested|mentioned"
# What may stand between such a verb and the command: "comment something like this".
_OBJECT = (
    r"(?: (?:this|that|the|a|an|following|comments?|commands?|line|one|something|like|with|just|either|here|below))*"
)
_NOT = (
    r"don'?t|do not|never|avoid|no need (?:to|for)|(?:should|must|need|can|could|would)(?:n'?t| not)|can'?t"
    r"|cannot|not to"
    r"|(?:please|let's|better|rather) not|refrain from|instead of|rather than|no one should|nobody should"
)
_FORBIDS = words.pattern(
    rf"\b(?:(?:{_NOT}|not|(?:^|please )no|no more|without)$"
    rf"|(?:{_NOT}|stop|quit|without)(?: (?:ever|just|simply|really|keep|always|even|need to|have to|want to|to))*"
    rf" (?:{_USE}|{_USING}|(?:re-?)?run(?:ning)?|do(?:ing)?|try(?:ing)?|(?:re-?)?trigger(?:ing)?|spam(?:ming)?|need"
    rf"|ask(?:ing)?|tell(?:ing)?|ping(?:ing)?|repeat(?:ing)?)\b(?P<more>.*))"
)
_ONLY_OBJECT = words.pattern(rf"{_OBJECT}(?: any| more| another| it)*(?: @.*)?")
_COMMANDING = (
    r"(?:^|: |\b(?:can|could|may|might|should|must|to|just|simply|please|then|or|and|you|i|we|always|'ll|would) )"
)
_THE_FORM = r"(?:commands?|syntax|form|format|phrase|usage|examples?)"
_TEACHES = words.pattern(
    rf"(?:{_COMMANDING}(?:{_USE}|(?:add|leave|make) an? (?:new )?comment)|\b(?:{_USING})"
    rf"|(?<!longer )(?<!not )(?<!is )(?<!be )\b(?:{_USED})"
    rf"|\b(?:can|could|may|should|must|need to|have to|just|simply) (?:run|do|try)){_OBJECT}$"
    r"|\b(?:e\.g\.?|i\.e\.?|for (?:example|instance)|such as|like(?: this| so)?|via)$"
    rf"|^(?:(?:the|an?|these|some|available|supported|useful|right|correct|bot) )*{_THE_FORM}$"
    rf"|\b{_THE_FORM} (?:is|are|was)$"
)
_TAKES_AN_OBJECT = words.pattern(r"\b(?:with|by|the|an?|your|my|through)$")
_OPEN_ENDED = words.pattern(
    r"(?:\b(?:can|could|may|might|will|would|should|shall|must|does|did|do|is|are|was|means|if|when|whether|why|how"
    r"|about|of|to|for|from|between|on|in|at|or|than|because|since|where|after|before|until|i|we|you|they|be"
    r"|just|use|write|(?<!return )type|commands?|tips?|hint|todo|^bad|remember|reminder|(?:ask|tell) (?:it|the bot)"
    r"|run|try|trying|running|doing|see|needs?|wants?|prefer|recommend|suggest|maybe|next time)|'ll)$|\[ \]$"
)
_WRITER_ACTS = words.pattern(
    r"\b(?:(?:let me|let's|lets|let us)(?: just)? (?:try|do|run|use|see)(?: this| that| it)?|i meant?(?: to \w+)?"
    r"|(?:worth a|more|another|second|third|last|next|new|\d\w\w) (?:try|run)|thank you|wrong \w+"
    r"|(?:as|way|like|what) (?:\S+ )?(?:wrote|said|suggested|mentioned))$"
)
_ADVISES = words.pattern(
    r"\b(?:(?:you|anyone|one|people|authors?|contributors?|committers?) (?:can|could|may|should|need to)"
    r"|next time|in (?:the )?future|for future reference|how to)\b"
    r"|^to (?:re-?)?(?:run|start|trigger|test|build|try|add|remove|label|cancel|stop)\b"
)
_LEADS_TO_EXAMPLE = words.pattern(r"\b(?:e\.g\.|for example|for instance|next time|in (?:the )?future),$")
_ASKS = words.pattern(r"(?:can|could|would|will|should|does|did|do|is|has|have|why|what|how|who)\b")
_PART_END = re.compile(r"[,;(…]|\.\.\.| [-–—]+ |—|\bso\b", re.IGNORECASE)
_LIST = re.compile(r"\[(?! \])[^][]*+\]")
_OPEN_QUOTE = re.compile(r"""(?:(?<![^\s(:,=*_])"(?!\s)[^"]*+|" |(?<![^\s(:,=*_])'[/*_]*+)$""")
_CREDITS = words.pattern(r"\S \S+ (?:wrote|said|suggested|mentioned)$")  # "Made the change you suggested" is complete.
# A line that the next one completes: it ends in a colon or a comma, or it is a condition with no main clause yet.
_LEADS_ON = words.pattern(r"[:,]$|^(?:if|once|unless) [^.,!?]*$")


def sentence_before(before: str) -> str:
    """The part of the mention's sentence that stands before it. That may be a line above, if that leads on to it."""
    above = _sentence_above(before)
    return above if _LEADS_ON.search(above) else words.SENTENCE_END.split(before)[-1]


def _sentence_above(before: str) -> str:
    """The unfinished sentence above a mention that begins its line, or else ""."""
    above, _, line = before.rpartition("\n")
    return "" if words.words(line) or "[ ]" in line else words.SENTENCE_END.split(above.rstrip("\n *_"))[-1]


def stance(before: str, after: str) -> Stance:
    """`before` is the text up to the mention, with the lines above it. `after` is the rest of its paragraph."""
    if not before.strip():
        return Stance.ORDER
    if _is_quoted(before.rpartition("\n\n")[2], after):
        return Stance.TALK
    meant = _of_sentence(sentence_before(before), is_question=words.first_sentence(after).endswith("?"))
    # "Restart it with" on the line above may go on in this one. It is not certain, as people leave out full stops.
    above = _sentence_above(before)
    may_go_on = not _CREDITS.search(above) and _of_sentence(above, is_question=False) is Stance.TALK
    return Stance.UNCLEAR if meant is Stance.ORDER and may_go_on else meant


def _is_quoted(before: str, after: str) -> bool:
    if not (opening := _OPEN_QUOTE.search(before)) or (opening[0] == '" ' and not before.count('"') % 2):
        return False
    return opening[0][0] in after


def _of_sentence(sentence: str, *, is_question: bool) -> Stance:
    """Judges by the words that lead up to the mention, and mostly by those since the last comma or dash."""
    sentence = _LIST.sub("[]", sentence).replace("*", "").strip(" _/")
    colon = sentence.endswith(":")
    part = _PART_END.split(sentence.rstrip(":( "))[-1].strip(" _")
    if _WRITER_ACTS.search(part):
        return Stance.ORDER
    if forbids := _FORBIDS.search(part):
        return Stance.TALK if _ONLY_OBJECT.fullmatch(forbids["more"] or "") else Stance.UNCLEAR
    if _TEACHES.search(part) or _LEADS_TO_EXAMPLE.search(sentence):
        return Stance.EXAMPLE if colon else Stance.TALK
    if _TAKES_AN_OBJECT.search(part):
        return Stance.UNCLEAR if colon else Stance.TALK
    asks = is_question and _ASKS.match(part)
    return Stance.UNCLEAR if asks or _advises(sentence, part) or _OPEN_ENDED.search(part) else Stance.ORDER


def _advises(sentence: str, last_part: str) -> bool:
    """Whether it tells others what they could do: "you can now @bot ...", or "To rerun it, @bot ..."."""
    if last_part:
        return bool(_ADVISES.search(last_part))
    return sentence[:2].lower() == "to" and bool(_ADVISES.match(sentence))
