"""Credentials: from variables, from the files that `PRBOT_..._FILE` names, or from `prbot.env`."""

import os
import re
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import unquote

from dotenv.parser import parse_stream
from pydantic import BaseModel, ConfigDict

from bot.config.settings import Settings
from bot.model import SetupError

ENV_FILE = "prbot.env"


class Secrets(BaseModel):
    model_config = ConfigDict(frozen=True)

    webhook_secret: str = ""
    github_token: str = ""
    github_app_id: str = ""
    github_private_key: str = ""
    jenkins_user: str = ""
    jenkins_token: str = ""
    database_url: str = "sqlite:///prbot.db"

    def __repr_args__(self) -> list[tuple[str, str]]:
        return []

    @property
    def hidden(self) -> list[str]:
        """The values that no log or reply may show. The longest come first, since one may hold another."""
        url = self.database_url
        passwords = re.findall(r"://[^:/]*:([^@]+)@", url) + re.findall(r"password=([^&]+)", url)
        values = [self.webhook_secret, self.github_token, self.github_private_key, self.jenkins_token]
        values += [*passwords, *map(unquote, passwords)]
        return sorted((value for value in values if len(value) >= 6), key=len, reverse=True)

    @property
    def has_jenkins(self) -> bool:
        return bool(self.jenkins_user and self.jenkins_token)

    def problems(self, settings: Settings | None, *, serving: bool) -> list[str]:
        found = []
        if serving and not self.webhook_secret:
            found.append("PRBOT_WEBHOOK_SECRET is not set. Set it to the secret of the GitHub webhook.")
        found += self.github_problems()
        if settings and settings.jenkins and not self.has_jenkins:
            found.append("The configuration names a Jenkins, so set PRBOT_JENKINS_USER and PRBOT_JENKINS_TOKEN.")
        return found

    def github_problems(self) -> list[str]:
        found = []
        app = (self.github_app_id, self.github_private_key)
        if self.github_token and any(app):
            found.append("Both PRBOT_GITHUB_TOKEN and GitHub App credentials are set. Keep one of them.")
        elif not self.github_token and not all(app):
            found.append("Set PRBOT_GITHUB_TOKEN, or PRBOT_GITHUB_APP_ID with PRBOT_GITHUB_PRIVATE_KEY.")
        if not re.fullmatch(r"[!-~]*", self.github_token):
            found.append("PRBOT_GITHUB_TOKEN holds a space or a character that no token has. Copy it again.")
        if self.github_private_key and "PRIVATE KEY" not in self.github_private_key:
            found.append(
                "PRBOT_GITHUB_PRIVATE_KEY is not the whole text of the App's .pem file, from -----BEGIN on. To give "
                "the file's path, set PRBOT_GITHUB_PRIVATE_KEY_FILE in its place."
            )
        return found


def where_secrets_go(folder: Path) -> str:
    return f"Secrets come from the environment, or from {folder / ENV_FILE}. No other file is read."


def variable(field: str) -> str:
    return f"PRBOT_{field.upper()}"


def load_secrets(folder: Path) -> Secrets:
    """Reads the environment, and `prbot.env` in the configuration's folder for what the environment lacks."""
    saved = _saved(folder / ENV_FILE)
    values = {}
    for field in Secrets.model_fields:
        name = variable(field)
        for source, base in ((os.environ, Path()), (saved, folder)):
            value, file = source.get(name), source.get(f"{name}_FILE")
            if value and file:
                raise SetupError(f"Both {name} and {name}_FILE are set. Keep one of them.")
            if file:
                value = _read(name, base / os.path.expanduser(file))
            if value and value.strip():
                values[field] = _checked(name, value.strip())
                break
            if file:  # If it counted as unset, a database's URL that failed to arrive would mean a new SQLite file.
                raise SetupError(f"The file that {name}_FILE names is empty.")
    return Secrets(**values)


def _checked(name: str, value: str) -> str:
    if re.search("[\udc80-\udcff]", value):  # How Python hands over a variable's stray bytes.
        raise SetupError(f"{name} is not UTF-8 text.")
    # What follows the first @ would be taken for the host: looked up, and shown in messages.
    address = re.sub(r"[?&](?:user|password)=[^&]*", "", value)
    if name == variable("database_url") and re.match(r"[^:]+://[^:/]*:[^@]*@.*@", address):
        raise SetupError(f"The password in {name} holds an @. Write it as %40.")
    return value


def _saved(path: Path) -> dict[str, str]:
    """The bot's variables in `prbot.env`. A line that is meant for the bot and would have no effect is an error.

    No message repeats a line, which may be a secret.
    """
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = list(parse_stream(file))
    except FileNotFoundError:
        return {}
    except (OSError, UnicodeError):
        raise SetupError(f"Cannot read {path}. It must be UTF-8 text that this user may read.") from None
    known = [variable(field) + ending for field in Secrets.model_fields for ending in ("", "_FILE")]
    saved: dict[str, str] = {}
    for line in lines:
        place = f"{path}:{_line_number(line.original.string, line.original.line)}"
        if line.error or (line.key and line.value is None):
            raise SetupError(f"{place}: this is not NAME=value. Put a value of several lines in quotes.")
        if line.key in saved:
            raise SetupError(f"{place}: {line.key} is there twice.")
        if line.key in known:
            saved[line.key] = line.value or ""
        elif line.key and "PRBOT" in line.key.upper():  # Other programs may share the file.
            raise SetupError(f"{place}: unknown variable. {_advice(line.key, known)}")
    return saved


def _line_number(text: str, start: int) -> int:
    """Where an entry's own text begins. python-dotenv counts the blank lines before an entry as part of it."""
    blank = text[: len(text) - len(text.lstrip())]
    return start + blank.count("\n")


def _advice(unknown: str, known: list[str]) -> str:
    if nearest := get_close_matches(unknown.upper(), known, n=1, cutoff=0.8):
        return f"Did you mean {nearest[0]}?"
    return f"The bot reads only {', '.join(map(variable, Secrets.model_fields))}."


def _read(name: str, path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:  # The path is left out: it may be the secret itself, put in the wrong variable.
        raise SetupError(f"Cannot read the file that {name}_FILE names: {error.strerror}.") from None
    except ValueError:
        raise SetupError(f"The file that {name}_FILE names is not UTF-8 text.") from None
