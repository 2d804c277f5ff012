"""Which labels only committers may add or remove. Pure."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

_STEMS = ("merge", "automerge", "approve", "lgtm", "deploy", "release", "backport", "hold", "trusted", "skip")
_PHRASES = re.compile(r"(?:^| )(?:(?:ok)?to ?test|run ?ci)")


def matches(label: str, glob: str) -> bool:
    return label.casefold() == glob.casefold() or fnmatchcase(label.casefold(), glob.casefold())


def is_protected(label: str, globs: Sequence[str]) -> bool:
    """Only committers may add or remove such a label. A `!` glob wins over everything."""
    if any(matches(label, glob[1:]) for glob in globs if glob.startswith("!")):
        return False
    # `doNotMerge` has three words, but `mErGe` has one, so both readings are tried.
    readings = (
        re.findall(r"[^\W\d_]+", text.casefold()) for text in (label, re.sub("(?<=[a-z])(?=[A-Z])", " ", label))
    )
    built_in = any(_PHRASES.search(" ".join(words)) or any(w.startswith(_STEMS) for w in words) for words in readings)
    return built_in or any(matches(label, glob) for glob in globs if not glob.startswith("!"))
