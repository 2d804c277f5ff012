"""Adds what `prbot init` found to an existing prbot.yml, whose other keys and comments stay."""

import io
import sys
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from bot.config import CI, Settings
from bot.config.patterns import overlay
from bot.model import SetupError
from bot.setup.choose_jobs import ChosenJobs
from bot.setup.interview import Answers


def additions(plan: Answers, existing: Settings) -> dict[str, Any]:
    """The part of the plan that the file lacks."""
    new = _new_general_keys(plan.data, existing)
    others_with_ci = [key for key, other in existing.sections.items() if key != plan.repo.lower() and other.ci]
    if others_with_ci and "url" in new.get("jenkins", ()):
        raise SetupError(
            f"A bot has one Jenkins, and {others_with_ci[0]} uses another. Give this one its own --config."
        )

    section, current = dict(plan.data["repos"][plan.repo]), existing.repo(plan.repo.lower())
    if current and current.ci and plan.jobs:
        del section["ci"]
        if ci := _lacking_jobs(plan.jobs, current.ci):
            section = {"ci": ci} | section
    if section or not current:
        new["repos"] = {plan.repo: section}
    return new


def _new_general_keys(data: dict[str, Any], existing: Settings) -> dict[str, Any]:
    """What changes outside `repos`. A list is given whole, since it replaces the file's."""
    new: dict[str, Any] = {}
    for key, old in (("names", existing.names), ("admins", existing.admins)):
        if more := [name for name in data.get(key, ()) if name not in old]:
            new[key] = [*old, *more]
    for key, service in (("github", existing.github), ("jenkins", existing.jenkins)):
        changed = {
            name: value for name, value in data.get(key, {}).items() if value != str(getattr(service, name, None))
        }
        if changed:
            new[key] = changed
    return new


def _lacking_jobs(found: ChosenJobs, ci: CI) -> dict[str, Any]:
    """The jobs that the section does not have yet. Those that it has keep their names and options."""
    named = {path.lower() for path in ci.named.values()}
    folder = (ci.folder or "").lower()

    def is_new(entry: Any) -> bool:
        path = entry["job"] if isinstance(entry, dict) else entry
        in_folder = folder and path not in found.plain and folder in (path.lower(), path.lower().rpartition("/")[0])
        return path.lower() not in named and not in_folder

    lacking = {key: found.ci[key] for key in ("project", "folder") if key in found.ci and is_new(found.ci[key])}
    jobs = {name: entry for name, entry in found.ci.get("jobs", {}).items() if is_new(entry)}
    return lacking | ({"jobs": jobs} if jobs else {})


def merged_text(old: bytes, addition: str) -> str:
    """The old file with the addition laid over it."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, sys.maxsize
    try:
        document, more = yaml.load(old), yaml.load(addition) or {}
    except YAMLError:
        raise SetupError(
            "The file cannot be rewritten safely. Run this without --force, and add the section."
        ) from None
    spelt = {str(key).lower(): key for key in document["repos"]}
    if "repos" in more:
        more["repos"] = {spelt.get(key.lower(), key): section for key, section in more["repos"].items()}
    yaml.dump(overlay(document, more), text := io.StringIO())
    return text.getvalue()
