"""Which repositories a pattern can cover, for each kind of credentials."""

import pytest

from bot.config import GitHubSettings, Secrets
from bot.github import GitHub
from bot.github.writable import is_writable, writable_repos
from tests.contract.openapi import request_problems, response_problems
from tests.setup.apps import use_app
from tests.world import BOT


def client(world):
    return GitHub(GitHubSettings(api_url=world.github.url), Secrets(**world.secrets), None).rest


@pytest.mark.parametrize("as_app", [False, True])
def test_only_writable_repositories_that_are_not_archived_count(idle, as_app):
    repos = {name: idle.github.add_repo(f"acme/{name}", private=name == "Secret") for name in ("Secret", "old", "read")}
    repos["old"].archived = True
    granted = [repos["Secret"], repos["old"]]
    if as_app:
        use_app(idle).install("acme", granted)
    else:
        for repo in granted:
            repo.grant(BOT, deliver=False)
    rest = client(idle)
    assert [repo.key for repo in writable_repos(rest, "acme")] == ["acme/secret"]
    assert [name for name in (*repos, "none") if is_writable(rest, f"acme/{name.lower()}")] == ["Secret"]
    assert request_problems(idle.github.requests) == response_problems(idle.github.requests) == []


def test_a_persons_repositories_are_listed_too(idle):
    idle.github.user("ana")
    idle.github.add_repo("ana/tool").grant(BOT, deliver=False)
    assert [repo.key for repo in writable_repos(client(idle), "ana")] == ["ana/tool"]
