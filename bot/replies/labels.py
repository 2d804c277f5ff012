"""What a label command did. It is said only beside a complaint, or where GitHub allows no reaction."""

from collections.abc import Sequence

from bot.replies.text import names


def changed(added: Sequence[str], removed: Sequence[str]) -> str:
    said = [f"{verb} {names(labels)}." for verb, labels in (("Added", added), ("Removed", removed)) if labels]
    return " ".join(said) or "The labels were already as you asked."
