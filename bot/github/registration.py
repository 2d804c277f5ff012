"""Registering a GitHub App from a manifest."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from bot.config import GitHubSettings
from bot.github.connections import Connections


@dataclass(frozen=True)
class NewApp:
    id: str
    install_url: str
    private_key: str = field(repr=False)
    webhook_secret: str = field(repr=False)  # Empty if GitHub made none.


def form_url(settings: GitHubSettings, organization: str | None, state: str) -> str:
    """Where a browser posts the manifest."""
    owner = f"/organizations/{organization}" if organization else ""
    return f"{settings.web_url}{owner}/settings/apps/new?state={state}"


def redeem(settings: GitHubSettings, code: str) -> NewApp | None:
    """Exchanges the code that the browser brought back. Returns None for a code that is wrong, old or used."""

    def new_app(data: Any) -> NewApp:
        pages = "github-apps" if settings.enterprise_server else "apps"
        install = f"{settings.web_url}/{pages}/{quote(data['slug'], safe='')}/installations/new"
        return NewApp(str(data["id"]), install, data["pem"], data.get("webhook_secret") or "")

    return Connections(settings).send("POST", f"/app-manifests/{quote(code, safe='')}/conversions", None).read(new_app)
