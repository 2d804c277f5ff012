"""Sections under `repos` whose key is a pattern, such as `acme/*`, and how other sections inherit from them."""

from collections.abc import Iterable
from typing import Any

from bot.config.ci import name_matches, specificity


def is_pattern(key: str) -> bool:
    return "*" in key


def covering(name: str, keys: Iterable[str]) -> list[str]:
    """The patterns among `keys` that cover a repository or a narrower pattern, the widest first."""
    return sorted((key for key in keys if is_pattern(key) and key != name and name_matches(name, key)), key=specificity)


def with_inherited(sections: dict[Any, Any]) -> dict[Any, Any]:
    """Lays each section, as it was typed, over those of the patterns that cover it."""
    patterns = [key for key in sections if is_pattern(str(key))]
    merged = {}
    for key, own in sections.items():
        section = None
        for pattern in covering(str(key), patterns):
            section = overlay(section, sections[pattern])
        merged[key] = overlay(section, own)
    return merged


def overlay(base: Any, own: Any, key: str = "") -> Any:
    """`own` laid over `base`: mappings are merged key by key, a blank keeps the base, and any other value wins.

    `key` is the key that both stand under.
    """
    if own is None:
        return base
    if not (isinstance(base, dict) and isinstance(own, dict)):
        return own
    merged = base.copy()
    if key == "ci":  # `project` and `folder` cannot stand together, so the one that is given drops the other.
        if own.get("project"):
            merged.pop("folder", None)
            merged.pop("exclude", None)
        elif own.get("folder"):
            merged.pop("project", None)
    for name, value in own.items():
        inherited = merged.get(name)
        if key == "jobs" and (isinstance(inherited, dict) or isinstance(value, dict)):
            inherited, value = _job_entry(inherited), _job_entry(value)
        merged[name] = overlay(inherited, value, name)
    return merged


def _job_entry(entry: Any) -> Any:
    """A path alone is short for `job: PATH`."""
    return {"job": entry} if isinstance(entry, str) else entry
