"""The files that `prbot init` writes."""

import os
import re
import sys
import tempfile
import textwrap
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from bot.config import Secrets
from bot.config.schema import SCHEMA_FILE, schema_text
from bot.config.secrets import ENV_FILE, variable
from bot.model import SetupError

_COMMENTS = {
    "names": "What commands mention: accounts that you own.",
    "admins": "Logins or org/team names that may do everything.",
    "project": "The multibranch project that `run ci` starts.",
    "folder": "Each multibranch project in it is a job.",
    "jobs": "Each job's name, and where it is in Jenkins.",
    "all": "What [all] starts. These start the rest.",
    "allow": "Who may label: author, anyone or committer.",
    "protected": "More labels that only committers may set.",
    "welcome": "Or first-time, or never.",
    "status_labels": "Label each pull request with what it awaits.",
    "show_logs": "Quoting build logs: if-private, always, never.",
}


def settings_text(data: Mapping[str, Any]) -> str:
    header = (
        f"# yaml-language-server: $schema={SCHEMA_FILE}\n"
        f"# Secrets are in {ENV_FILE}. After a change, run `prbot doctor`.\n"
    )
    return header + commented(data)


def commented(data: Mapping[str, Any]) -> str:
    """Keys of prbot.yml as YAML, with a comment on each that needs one."""
    return "".join(f"{line}\n" for line in _lines(data, "", _COMMENTS))


def secrets_text(secrets: Secrets) -> str:
    lines = ["# Keep this file out of version control. A variable in the environment wins over its line here."]
    for field, value in secrets.model_dump(exclude_defaults=True).items():
        quoted = "'" + re.sub(r"['\\]", r"\\\g<0>", value) + "'"
        lines.append(f"{variable(field)}={value if re.fullmatch(r'[A-Za-z0-9_./:@+-]+', value) else quoted}")
    return "\n".join([*lines, ""])


def targets(config: Path) -> tuple[Path, Path, Path]:
    return config.with_name(ENV_FILE), config, config.with_name(SCHEMA_FILE)


def write_all(config: Path, text: str, secrets: Secrets) -> list[Path]:
    """Writes the three files, and returns the backups of those that it changed.

    The secrets go first, since a new App's key cannot be had again.
    """
    backups = []
    texts = secrets_text(secrets), text, schema_text()
    for path, new, mode in zip(targets(config), texts, (0o600, 0o644, 0o644), strict=True):
        try:
            if path.name != SCHEMA_FILE and path.exists() and (old := path.read_bytes()) != new.encode():
                names = (path.with_name(f"{path.name}.bak{number or ''}") for number in count())
                backups.append(next(name for name in names if not os.path.lexists(name)))
                _write(backups[-1], old, mode)
            _write(path, new.encode(), mode)
        except OSError as error:
            raise SetupError(f"Cannot write {path}: {error.strerror}.") from None
    return backups


def _write(path: Path, content: bytes, mode: int) -> None:
    """Replaces the file in one step, so that a failure leaves the old one whole."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".prbot-") as private:
        draft = Path(private, path.name)
        draft.touch(mode)
        draft.write_bytes(content)
        os.replace(draft, path)


def _lines(data: Mapping[str, Any], indent: str, comments: Mapping[str, str]) -> list[str]:
    lines = []
    for key, value in data.items():
        is_section = isinstance(value, dict) and bool(value)
        entry = _entry(key, {}).removesuffix(" {}") if is_section else _entry(key, value)
        line = textwrap.indent(entry, indent)
        lines.append(f"{line:30}  # {comments[key]}" if key in comments else line)
        if is_section:
            lines += _lines(value, f"{indent}  ", {} if key == "jobs" else comments)
    return lines


def _entry(key: str, value: object) -> str:
    """One key and its value as YAML. PyYAML writes no comments, so the caller adds them between such entries."""
    flow = None if isinstance(value, list) else False
    return yaml.safe_dump({key: value}, default_flow_style=flow, allow_unicode=True, width=sys.maxsize).rstrip("\n")
