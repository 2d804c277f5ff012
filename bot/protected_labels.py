"""Which labels only committers may add or remove: those that open or hold a gate, or start work. Pure."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

# Each pattern is tried from the start of each word of a label. The words are in lower case, with single spaces.
_KINDS = (
    # It merges, ships or skips something.
    r"merge|automerge|deploy|release|backport|cherry ?pick|publish|skip|bypass|ship ?it\b",
    r"(?:to|auto|can) ?(?:land|ship|submit)\b",
    # It records that a gate was passed, or was not.
    r"approv|lgtm|trusted|(?:un)?(?:verified|reviewed|audited|vetted)\b|(?:cla|dco)(?:signed)?\b|sign(?:ed)? ?off\b",
    r"signed$|(?:qa|security|legal|license|licence|compliance|review) (?:ok|passed|cleared|done)\b",
    # It holds a change back.
    r"hold|block(?:ed|er|ing)\b|do ?not\b|don ?t\b|dnm\b|frozen\b|(?:code|feature) freeze\b",
    # It starts work.
    r"(?:ok)?to ?test|run ?ci|preview|ciflow\b|^(?:run|rerun|trigger|force|allow) (?!time\b)\w",
    r"(?:allow|enable|start|full|for|ok) ?ci\b|ci (?:run|rerun|trigger|force|allow|enable|start|full|all|ok|ready)",
    r"force (?:run|build|test)\b|ready to pull\b",
    r"(?:ok|okay|safe) to (?:run|build)\b|(?:start|request|kick|launch) (?:build|ci|job|pipeline|test)s?$",
    r"(?:kokoro|jenkins|buildkite|prow|azp|bot|gcb) (?:run|rerun|trigger|build|start)\b|(?:commit|submit) queue\b",
)
_BUILT_IN = re.compile(rf"(?:^| )(?:{'|'.join(_KINDS)})")


def matches(label: str, glob: str) -> bool:
    """Letter case makes no difference. A name with `[` in it also matches itself."""
    return label.casefold() == glob.casefold() or fnmatchcase(label.casefold(), glob.casefold())


def is_protected(label: str, globs: Sequence[str]) -> bool:
    """Whether the label is of a built-in kind, or matches a glob. A glob that begins with `!` exempts it from both."""
    if any(matches(label, glob[1:]) for glob in globs if glob.startswith("!")):
        return False
    # `doNotMerge` has three words, but `mErGe` has one, so both readings are tried.
    readings = (
        re.findall(r"[^\W\d_]+", text.casefold()) for text in (label, re.sub("(?<=[a-z])(?=[A-Z])", " ", label))
    )
    built_in = any(_BUILT_IN.search(" ".join(words)) for words in readings)
    return built_in or any(matches(label, glob) for glob in globs if not glob.startswith("!"))
