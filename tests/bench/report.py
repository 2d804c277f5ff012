"""Figures as Markdown, and the marked places in the manual that hold them."""

import os
import platform
import re
import sqlite3
from pathlib import Path


def table(heads, rows):
    """Columns that are empty throughout are left out."""
    kept = [index for index in range(len(heads)) if any(row[index] for row in rows)]
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(f"| {' | '.join(line[index] for index in kept)} |" for line in lines)


def figures(found):
    """`found` is pairs of a case's name and a figure."""
    heads = ["Case", "", "prbot", "Probot app", "Ratio", "Each costs prbot"]
    return table(heads, [[f"`{case}`", *_cells(figure)] for case, figure in found])


def _cells(figure):
    ratio = "" if figure.ratio is None else f"{figure.ratio:.2f}"
    return [figure.name, figure.show(figure.ours), figure.show(figure.peer), ratio, figure.cost]


def conditions(bench, peer):
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    machine = f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}"
    software = [f"Python {platform.python_version()}", f"SQLite {sqlite3.sqlite_version}", *filter(None, [peer])]
    counts = f"{bench.samples} samples for the main table's single commands, and {bench.few} elsewhere"
    return f"Measured on {machine}, with {', '.join(software)}. Medians of {counts}, unless a row says otherwise."


def rewrite(page, sections):
    """Replaces what stands between `<!-- bench:NAME -->` and `<!-- /bench -->`."""
    text = page.read_text()
    for name, content in sections.items():
        before, mark, rest = text.partition(f"<!-- bench:{name} -->")
        _, end, after = rest.partition("<!-- /bench -->")
        assert end, f"{page} has no place marked bench:{name}"
        text = f"{before}{mark}\n\n{content}\n\n{end}{after}"
    page.write_text(text)
