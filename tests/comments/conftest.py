import pytest

from bot.comments import Known, resolve, scan

JOBS = ("linux-cpu", "linux-gpu", "lint", "docs")
LABELS = (
    *("Bug", "Docs", "CI", "C++", "C#", "Test", "Windows", "Build", "good first issue", "needs-review", "help wanted"),
    *("area/io", "size: L", "🚀 launch", ":bug: crash", "⚠️ risk", "[WIP]", "[Type] Task", "red, green", "a]b", "Q & A"),
    *("__init__", "init", "a*b*c", "won't fix", "café", "all", "failed", "on hold", "on-hold", "缺陷", "v1.x"),
)


@pytest.fixture(scope="session")
def known():
    return Known(LABELS, JOBS, tuple(f"checks/{job}" for job in JOBS))


@pytest.fixture(scope="session")
def read(known):
    """What a comment means to a bot that is called `bot` and `label-bot`."""

    def read(body, known=known):
        results = (resolve(clause, known) for clause in scan(body, ["bot", "label-bot"]))
        return [result for result in results if result is not None]

    return read
