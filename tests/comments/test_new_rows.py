"""A new command needs only its row. A copy of the reader gets two throwaway rows, and reads them."""

import importlib
import shutil
import sys
from pathlib import Path

import pytest

import bot.comments

MEMBERS = '    HELP = "help"\n    PROCEED = "ok to proceed"\n    FILE = "file"\n'
ROWS = """
VERBS[Verb.PROCEED] = Usage(Who.COMMITTERS, "proceed:proceed", Takes.NOTHING, "", "Proceed.", optional=True)
VERBS[Verb.FILE] = Usage(Who.TRIAGERS, "file:file", Takes.ISSUE, "", "File it.", optional=True)
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    verbs = shutil.copytree(Path(bot.comments.__file__).parent, folder / "reader_copy") / "verbs.py"
    verbs.write_text(verbs.read_text().replace('    HELP = "help"\n', MEMBERS) + ROWS)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        copy = importlib.import_module("reader_copy")

    def read(body):
        """Each command's verb and issue. A mistake is None."""
        results = (copy.resolve(one, copy.Known(("Bug",), ("lint", "docs"))) for one in copy.scan(body, ["bot"]))
        return [(one.verb.value, one.issue) if isinstance(one, copy.Command) else None for one in results if one]

    yield read
    for name in [name for name in sys.modules if name.startswith("reader_copy")]:
        del sys.modules[name]


@pytest.mark.parametrize(
    "body",
    ["@bot ok to proceed", "Read it. @bot OK-to-proceed, thanks!", "@bot ok to proceed since it is only docs"],
)
def test_a_verb_with_no_list(read, body):
    assert read(body) == [("ok to proceed", None)]


@pytest.mark.parametrize(
    ("text", "issue"),
    [("file", None), ("file this please", None), ("file #123", 123), ("file this in #5, it is old", 5)],
)
def test_a_verb_with_an_optional_issue(read, text, issue):
    assert read(f"@bot {text}") == [("file", issue)]


def test_they_join_other_commands(read):
    assert read("@bot ok to proceed and add [Bug] and file #1") == [("ok to proceed", None), ("add", None), ("file", 1)]


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"ok to proceed{rest}"
            for rest in ("?", " [lint]", " once it is read", ", if it is safe", " on #3", " is it")
        ),
        *(f"file {rest}" for rest in ("123", "#1 and #2", "#1, #2", "a/b#1", "[#1]", "#1 tomorrow")),
    ],
)
def test_anything_more_gets_a_reply(read, text):
    assert read(f"@bot {text}") == [None]


@pytest.mark.parametrize("body", ["Is it @bot ok to proceed?", "A committer must write @bot ok to proceed"])
def test_talk_is_not_obeyed(read, body):
    assert not any(read(body))
