"""Recognises a short question about a failure, such as "is this my fault?"."""

from . import words
from .words import pattern

_QUESTION = pattern(
    r"(?:my fault|flak[ey]|(?:un)?related)\?|(?:why|what|which|whose|who|how come|any idea|do you know|(?:can"
    r"|could) you (?:tell|explain)|is|was|are|did)\b"
    r"(?! is broken| seems|(?<=^is) broken)"
    r"(?=.*\b(?:fail(?:s|ed|ing|ures?)?|fault|broken?|break|red|flak[ey]|wrong|errors?"
    r"|crash(?:ed)?|(?:un)?related|caused?|happened|(?:it|this|that) (?:on )?(?:me|mine|my \w+))\b)"
)
# A question that holds one of these is about the bot, or asks for something else.
_OTHER_QUESTION = pattern(
    r"(?<!^do)(?<!^can)(?<!^could) your?\b|\b(?:re-?(?:run|try|start|test)|labels?|command|bot)\b"
)
_LONGEST_QUESTION = 14  # In words.


def asks_about_failure(sentence: str) -> bool:
    """A sentence with a list, as in `why [lint]` or `why failed`, is an ordinary command and not such a question."""
    said = words.words(sentence)
    is_question = sentence.endswith("?") or sentence.lower().startswith(("wh", "any idea", "how come"))
    has_list = "[" in sentence or (said[:1] == ["why"] and len(said) <= 2)
    if not is_question or has_list or len(said) > _LONGEST_QUESTION:
        return False
    return bool(_QUESTION.match(sentence)) and not _OTHER_QUESTION.search(sentence)
