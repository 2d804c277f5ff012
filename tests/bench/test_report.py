"""The benchmark's tables, and their places in the manual."""

import shutil

from tests.bench import chart, report
from tests.bench.cases import BACKGROUND, CASES, GROUPS, UNTIMED
from tests.bench.figures import Figure
from tests.bench.sides import ROOT

LABEL = Figure("Label applied", "ms", 0.05, 0.2)


def test_every_group_has_its_place_in_the_manual_and_is_rewritten_alone(tmp_path):
    page = shutil.copy(ROOT / "docs/performance.md", tmp_path / "page.md")
    report.rewrite(page, {name: f"all of {name}." for name in ("conditions", *GROUPS)})
    before = page.read_text()
    assert before.count("<!-- bench:") == before.count("\nall of ") == len(GROUPS) + 1
    report.rewrite(page, {"load": "again."})
    assert page.read_text() == before.replace("all of load.", "again.")


def test_the_cases_that_are_run_apart_exist():
    assert set(CASES) >= BACKGROUND | UNTIMED


def test_a_figure_is_shown_with_the_peers_and_the_ratio():
    assert report.figures([("label", LABEL)]).endswith("| `label` | Label applied | 50 ms | 200 ms | 0.25 |")
    assert "0.25×" in chart.draw([LABEL])
