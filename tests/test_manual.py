"""The manual's links lead somewhere, and its examples of prbot.yml load."""

import re
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urlsplit

import cmarkgfm
import pytest
import yaml

from bot.config import load_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def rendered(page):
    return cmarkgfm.github_flavored_markdown_to_html(page.read_text())


def anchors(page):
    """As GitHub makes them: a heading without its punctuation, with a number after each repeat."""
    found = []
    for heading in re.findall(r"<h\d>(.*?)</h\d>", rendered(page), re.DOTALL):
        found.append(re.sub(r"[^\w -]", "", unescape(re.sub(r"<.*?>", "", heading)).lower()).replace(" ", "-"))
    return {f"{name}-{found[:at].count(name)}" if name in found[:at] else name for at, name in enumerate(found)}


def links(page):
    """Each relative link or image, as the file and the anchor that it leads to."""
    for url in map(urlsplit, re.findall(r'<(?:a href|img src)="(.*?)"', rendered(page))):
        if not url.scheme:
            yield (page.parent / unquote(url.path)).resolve() if url.path else page, unquote(url.fragment)


def examples():
    """Each example of prbot.yml. One that starts at `repos` or `ci` is given the keys that it leaves out."""
    top = {"names": ["acme-bot"], "jenkins": {"url": "https://ci.example.org"}}
    for page in PAGES:
        for number, block in enumerate(re.findall(r'<pre lang="yaml"><code>(.*?)</code>', rendered(page), re.DOTALL)):
            example = yaml.safe_load(unescape(block)) or {}
            if "ci" in example:
                example = {"repos": {"acme/app": example}}
                if not {"project", "folder", "jobs"} & set(ci := example["repos"]["acme/app"]["ci"]):
                    ci["folder"] = "app"
            if "repos" in example:
                yield pytest.param(top | example, id=f"{page.name}-{number}")


@each_page
def test_every_relative_link_and_anchor_resolves(page):
    broken = [(to, at) for to, at in links(page) if not to.exists() or (at and at not in anchors(to))]
    assert broken == []


def test_the_index_leads_to_every_page():
    index = ROOT / "docs/README.md"
    assert {page for page in PAGES if index.parent in page.parents} - {index} <= {to for to, _ in links(index)}


@pytest.mark.parametrize("example", list(examples()))
def test_an_example_of_the_configuration_loads(example, tmp_path):
    (file := tmp_path / "prbot.yml").write_text(yaml.safe_dump(example))
    settings = load_settings(file)
    assert all(settings.repo(name.replace("*", "any")) for name in example["repos"])


def test_the_examples_are_found():
    """An empty list of parameters would skip the test above in silence."""
    assert "first-bot.md-0" in [example.id for example in examples()]
