"""Patterns under `repos`, and what other sections inherit from them."""

import pytest
import yaml

from bot.model import SetupError
from tests.config.test_settings import EDITOR

FILE = """\
names: [acme-bot]
jenkins: {url: https://ci.example.org}
repos:
  Acme/App:
    status_labels: true
    labels: {protected: [P0]}
    ci:
      jobs: {check: app-check, docs: app-docs}
  "acme/*":
    ci:
      project: "org/{name}"
      allow: committer
      jobs:
        docs: {job: "docs/{name}", start: command, base_job: "docs/{name}/{base}"}
    labels: {allow: anyone, protected: [P1]}
    welcome: first-time
  acme/lib-*:
    welcome: never
  acme/mono:
    ci: {folder: mono}
  acme/site:
    ci: false
"""


def test_a_pattern_covers_its_owners_repositories_and_no_others(load):
    EDITOR.validate(yaml.safe_load(FILE))
    settings = load(FILE)
    assert (list(settings.repos), settings.patterns) == (
        ["acme/app", "acme/mono", "acme/site"],
        ("acme/*", "acme/lib-*"),
    )
    ci = settings.repo("acme/new").ci
    assert ci.named == {"new": "org/new", "docs": "docs/new"}
    assert ci.unconfirmed == {"org/new", "docs/new"}
    assert ci.options("docs", plain=False).base_job == "docs/new/{base}"
    assert settings.repo("acme/other").ci.project == "org/other"
    assert settings.repo("acme-evil/new") is settings.repo("evil/acme") is None


def test_own_keys_win_mapping_by_mapping(load):
    settings = load(FILE)
    app = settings.repo("acme/app")
    assert (app.welcome, app.labels.allow, app.labels.protected) == ("first-time", "anyone", ("P0",))
    assert app.ci.named == {"app": "org/app", "docs": "app-docs", "check": "app-check"}
    assert app.ci.unconfirmed == {"org/app"}
    docs = app.ci.options("docs", plain=True)
    assert (docs.allow, docs.start) == ("committer", "command")
    assert (settings.repo("acme/mono").ci.folder, settings.repo("acme/mono").ci.project) == ("mono", None)
    assert settings.repo("acme/site").ci is None


def test_a_narrower_pattern_inherits_from_a_wider_one(load):
    lib = load(FILE).repo("acme/lib-x")
    assert (lib.welcome, lib.ci.project) == ("never", "org/lib-x")


def test_a_fixed_path_in_a_pattern_is_unconfirmed_unless_the_file_names_the_repository(load):
    settings = load(FILE.replace("org/{name}", "shared"))
    assert "shared" in settings.repo("acme/new").ci.unconfirmed
    assert settings.repo("acme/app").ci.unconfirmed == set()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("first-time", "first", ":16: repos.acme/*.welcome: 'first' is not a choice"),
        ("org/{name}", "org/{repo}", ":10: repos.acme/*.ci: in 'org/{repo}', the only placeholder is {name}"),
        ("acme/lib-*", '"*/*"', ":17: repos.*/*: '*/*' is not a repository's owner/name, or a pattern such as"),
        ("P0]}", "P0], alow: anyone}", ":6: repos.Acme/App.labels.alow: unknown key. Did you mean allow?"),
    ],
)
def test_a_mistake_is_named_once_at_its_own_line(load, old, new, words):
    with pytest.raises(SetupError) as error:
        load(FILE.replace(old, new))
    (line,) = str(error.value).splitlines()
    assert words in line
