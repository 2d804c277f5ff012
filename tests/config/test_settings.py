"""Reading `prbot.yml`, and the schema that describes it."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.app import Bot
from bot.cli import main
from bot.config import Secrets, load_settings
from bot.model import SetupError

SCHEMA = Path(__file__).parents[2] / "prbot.schema.json"
EDITOR = jsonschema.Draft202012Validator(json.loads(SCHEMA.read_text()))
GOOD = """\
names: [mxnet-bot]
admins: [adele, apache/ci]
github:
  writes_per_minute: 80
jenkins:
  url: https://ci.example.org
repos:
  apache/mxnet:
    ci:
      folder: validation
      allow: author
      cancel_on_close: true
    labels:
      protected: [P0, "prüfen"]
    welcome_template: |
      Hello,
      {{ author }}
    status_labels: false
  apache/tvm:
    ci:
      jobs:
        check: pulls
        bench: {job: perf/bench, parameters: {PR: "{number}"}, arguments: [SUITE], status: Speed, label: slow}
      groups: {both: [check, bench]}
      trusted: [apache/*]
      retry: [infrastructure]
"""
seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=120, suppress_health_check=list(HealthCheck)
)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("admins", "admin", ":2: admin: unknown key. Did you mean admins?"),
        ("cancel_on_close", "cancel-on-close", "unknown key. Did you mean cancel_on_close?"),
        ("allow: author", "allow: commiter", "ci.allow: 'commiter' is not a choice. Did you mean committer?"),
        ("status_labels: false", "status_labels: {awaiting_merg: x}", "Did you mean awaiting_merge?"),
        ("status_labels: false", "status_labels: maybe", ":18: repos.apache/mxnet.status_labels: this must be true or"),
        ("80", "lots", ":4: github.writes_per_minute: this must be a whole number"),
        ("80", "!!int lots", ":4: could not determine a constructor"),
        ("writes_per_minute: 80", "api_url: https://github.com", "API is at https://api.github.com"),
        ("writes_per_minute: 80", "ca_file: ~nobody-at-all/ca.pem", ":4: github.ca_file: there is no file"),
        ("writes_per_minute: 80", "ca_file: prbot.yml", "is not a certificate"),
        ("[mxnet-bot]", "[@mxnet-bot]", "in quotes"),
        ("[mxnet-bot]", "[]", ":1: names: this must not be empty"),
        ("adele,", "adele smith,", ":2: admins.0: 'adele smith' is not a login"),
        ("https://ci", "https://me:hunter22@ci", ":6: jenkins.url: a URL must not hold credentials"),
        ("  url: https://ci.example.org\n", "", "needs a jenkins section"),
        ("folder: validation", "folder: job/validation", ":10: repos.apache/mxnet.ci.folder: 'job/validation' is not"),
        ("allow: author", "project: app", ":9: repos.apache/mxnet.ci: give only one of"),
        ("allow: author", "folder: other", ":11: 'folder' is there twice"),
        ("url: ", "url:\u00a0", ":6: this line has a no-break space"),
        ("names", "```yaml\nnames", ":1: YAML does not allow a back-tick"),
        ('[P0, "prüfen"]', "P0, P1", ":14: repos.apache/mxnet.labels.protected: put a list in brackets"),
        ("allow: author", "exclude: a-*, b-*", ":11: repos.apache/mxnet.ci.exclude: put a list in brackets"),
        ("[adele, apache/ci]", "adele, apache/ci", ":2: admins: put a list in brackets"),
        ("P0,", "priority: high,", "put it in quotes"),
        ("|\n      Hello,\n      {{ author }}", "docs/welcome.md", "takes the template's text, not a file's name"),
        ("https://ci", "https://*", ":6: jenkins.url: this must be a plain URL"),
        ("https://ci", "https://", ":6: jenkins.url: this must be a plain URL"),
        ("https://ci", "https://${HOST}", ":6: jenkins.url: this must be a plain URL"),
        ("  url", "\turl", ":6: YAML does not allow tabs"),
    ],
)  # fmt: skip
def test_a_mistake_is_named_with_its_place(load, old, new, words):
    with pytest.raises(SetupError, match=re.escape(words)) as error:
        load(GOOD.replace(old, new))
    assert "hunter22" not in str(error.value)


@pytest.mark.parametrize(
    "saved",
    [GOOD.encode("utf-8-sig"), GOOD.encode("utf-16"), GOOD.replace("\n", "\r\n"), GOOD.rstrip(), f"---\n{GOOD}\n\n"],
    ids=["BOM", "UTF-16", "CRLF", "no final newline", "document marker"],
)
def test_it_reads_the_same_however_it_was_saved(load, saved):
    assert load(saved) == load(GOOD)


@pytest.mark.parametrize("url", ["http://[::1]:8080/ci", "https://ci_1.example.org.", "https://prüf.example"])
def test_an_unusual_host_is_a_host(load, url):
    assert load(GOOD.replace("https://ci.example.org", url)).jenkins.url == url


def test_a_no_break_space_in_a_list_leaves_its_label_protected(load):
    assert load(GOOD.replace('P0, "prüfen"', "P0,\u00a0prüfen")) == load(GOOD)


def test_values_that_look_like_numbers_or_switches_stay_as_typed(load):
    loaded = load(GOOD.replace('P0, "prüfen"', "1.10, no, 010").replace("[mxnet-bot]", '"@no"'))
    assert (loaded.names, loaded.repos["apache/mxnet"].labels.protected) == (("no",), ("1.10", "no", "010"))


def test_an_organization_folder_stops_the_start(make_world):
    world = make_world(start=False, ci={"folder": "apache"})
    world.jenkins.add_folder("apache", organization=True)
    with pytest.raises(SetupError, match=r"repos\.apache/mxnet: .*organization folder.*ci\.project"):
        Bot(load_settings(world.write_config()), Secrets(**world.secrets)).start()


def test_the_committed_schema_is_current():
    assert CliRunner().invoke(main, ["schema"]).output == SCHEMA.read_text(), "run: prbot schema > prbot.schema.json"
    EDITOR.check_schema(EDITOR.schema)


def test_the_manual_lists_every_key():
    manual = (SCHEMA.parent / "docs/configuration.md").read_text()
    keys = {key for section in (EDITOR.schema, *EDITOR.schema["$defs"].values()) for key in section["properties"]}
    assert [key for key in keys if not re.search(rf"[`.]{key}[`.]", manual)] == []


@pytest.mark.parametrize(
    ("old", "new", "accepted"),
    [
        ("[mxnet-bot]", "mxnet-bot", True),
        ("[mxnet-bot]", "[1234]", True),
        ('[P0, "prüfen"]', "1.10", True),
        ('[P0, "prüfen"]', "", True),
        ("allow: author", "allow:", True),
        ("true", '"No"', True),
        ("80", '"80"', True),
        ("false", "{awaiting_merge: ready}", True),
        ("Speed", "false", True),
        ('"{number}"', "", True),
        ("Speed", "[a]", False),
        ("repos:", "repos:\n  acme/labels-only:", True),
        ("admins", "admin", False),
        ("allow: author", "allow: anyone", False),
        ("true", "maybe", False),
        ("80", "-1", False),
        ("[mxnet-bot]", "[]", False),
    ],
)
def test_the_schema_and_the_loader_agree(load, old, new, accepted):
    text = GOOD.replace(old, new)
    assert EDITOR.is_valid(yaml.safe_load(text)) == accepted
    if accepted:
        load(text)
    else:
        with pytest.raises(SetupError):
            load(text)


def places(data, above=()):
    for key, value in data.items():
        yield (*above, key)
        yield from places(value, (*above, key)) if isinstance(value, dict) else ()


WORDS = st.sampled_from(["author", "a/b", "on", "0", "", "ci", "allow", "url", "[key]", "http://[", "http://a:b"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 99) | WORDS | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS | st.none(), inner, max_size=2),
    max_leaves=3,
)


@seeded
@given(st.sampled_from(list(places(yaml.safe_load(GOOD)))), VALUES)
def test_any_value_anywhere_is_refused_with_a_line_or_else_fits_the_schema(load, place, value):
    data = section = yaml.safe_load(GOOD)
    for key in place[:-1]:
        section = section[key]
    section[place[-1]] = value
    try:
        load(yaml.safe_dump(data, sort_keys=False))
    except SetupError as error:
        assert re.match(r".*prbot\.yml:\d+: ", str(error))
    else:
        EDITOR.validate(data)


@seeded
@given(
    st.integers(0, len(GOOD)),
    st.integers(0, 12),
    st.binary(max_size=3) | st.text("\n\t :-[]{}&*!|>'\"#%?<~\\").map(str.encode),
)
def test_no_damage_to_the_file_causes_a_crash(load, at, length, typed):
    try:
        assert load(GOOD.encode()[:at] + typed + GOOD.encode()[at + length :]).names
    except SetupError as error:
        assert "prbot.yml" in str(error)
