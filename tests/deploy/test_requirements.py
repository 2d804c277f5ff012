"""requirements.txt, which App Engine and the image install from. `make requirements` mends it."""

import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.deploy.installs import ROOT, pins


def test_every_dependency_is_pinned_to_a_version_that_the_project_accepts():
    pinned = {name: str(pin.specifier).removeprefix("==") for name, pin in pins().items()}
    for needed in map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]):
        version = pinned.get(canonicalize_name(needed.name))
        assert version and version in needed.specifier, f"{needed} is not covered: run `make requirements`"


def test_it_holds_only_exact_versions_and_no_address():
    assert "://" not in (ROOT / "requirements.txt").read_text()
    assert {tuple(one.operator for one in pin.specifier) for pin in pins().values()} == {("==",)}
