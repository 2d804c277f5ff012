"""Credentials: from variables, from the files that `PRBOT_..._FILE` names, or from `prbot.env`."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from dotenv import dotenv_values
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
        """The values that no log or reply may show."""
        passwords = re.findall(r"(?:://[^:/]*:(?=.*@)|password=)([^@&]+)", self.database_url)
        values = [self.webhook_secret, self.github_token, self.github_private_key, self.jenkins_token]
        return [value for value in (*values, *passwords, *map(unquote, passwords)) if len(value) >= 6]

    def problems(self, settings: Settings, *, serving: bool) -> list[str]:
        found = []
        app = (self.github_app_id, self.github_private_key)
        if serving and not self.webhook_secret:
            found.append("PRBOT_WEBHOOK_SECRET is not set. Set it to the secret of the GitHub webhook.")
        if self.github_token and any(app):
            found.append("Both PRBOT_GITHUB_TOKEN and GitHub App credentials are set. Keep one of them.")
        elif not self.github_token and not all(app):
            found.append("Set PRBOT_GITHUB_TOKEN, or PRBOT_GITHUB_APP_ID with PRBOT_GITHUB_PRIVATE_KEY.")
        if not re.fullmatch(r"[!-~]*", self.github_token):
            found.append("PRBOT_GITHUB_TOKEN holds a space or a character that no token has. Copy it again.")
        if settings.jenkins and not (self.jenkins_user and self.jenkins_token):
            found.append("The configuration names a Jenkins, so set PRBOT_JENKINS_USER and PRBOT_JENKINS_TOKEN.")
        return found


def load_secrets(folder: Path) -> Secrets:
    """Reads the environment, and `prbot.env` in the configuration's folder for what the environment lacks."""
    try:
        saved = dotenv_values(folder / ENV_FILE, encoding="utf-8-sig", interpolate=False)
    except (OSError, UnicodeError):
        raise SetupError(f"Cannot read {folder / ENV_FILE}. It must be UTF-8 text that this user may read.") from None
    values = {}
    for field in Secrets.model_fields:
        name = f"PRBOT_{field.upper()}"
        for source, base in ((os.environ, Path()), (saved, folder)):
            value, file = source.get(name), source.get(f"{name}_FILE")
            if value and file:
                raise SetupError(f"Both {name} and {name}_FILE are set. Keep one of them.")
            if value := (_read(name, base / file) if file else value or "").strip():
                values[field] = value
                break
    return Secrets(**values)


def _read(name: str, path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:  # The path is left out: it may be the secret itself, put in the wrong variable.
        raise SetupError(f"Cannot read the file that {name}_FILE names: {error.strerror}.") from None
    except UnicodeError:
        raise SetupError(f"The file that {name}_FILE names is not UTF-8 text.") from None
