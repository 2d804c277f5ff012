"""What a label command did, and why it left some labels alone."""

from collections.abc import Sequence

from bot.replies.text import names


def changed(added: Sequence[str], removed: Sequence[str]) -> str:
    """Says which labels were added and removed. It is posted only beside a complaint, or in place of a reaction."""
    said = [f"{verb} {names(labels)}." for verb, labels in (("Added", added), ("Removed", removed)) if labels]
    return " ".join(said) or "The labels were already as you asked."


def protected(labels: Sequence[str]) -> str:
    verb = "is" if len(labels) == 1 else "are"
    return f"{names(labels)} {verb} protected: only committers may add or remove such labels. Please ask one of them."


def set_by_others(labels: Sequence[str]) -> str:
    it = "it" if len(labels) == 1 else "them"
    return f"I left {names(labels)}, since someone else set {it}. Please ask a committer or triager to remove {it}."


def gone(labels: Sequence[str]) -> str:
    was, it = ("was", "it") if len(labels) == 1 else ("were", "them")
    return f"{names(labels)} {was} renamed or deleted, so I did not add {it}."


def too_many(wanted: int, most: int) -> str:
    return (
        f"I changed no labels: {wanted} more would pass your limit of {most} label changes an hour in this repository. "
        "Try again later, or ask a committer or triager."
    )
