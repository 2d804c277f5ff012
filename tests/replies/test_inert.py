"""Nothing that the bot writes is a command, a mention, a link or markup, whatever a user put into it."""

import re

import cmarkgfm
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.comments import Command, Known, Mistake, resolve, scan
from bot.replies import builds, labels, mistakes
from bot.replies.text import as_text, fitted

HANDLE = "mxnet-bot"
PIECES = [
    *("@mxnet-bot", "@mxnet-bot run ci [all]", "@octocat", "@org/team", "#12", "https://evil.example", "www.a.example"),
    *("`", "``", "```", "\\", "\n", "\r", "\n\n", "\u2028", "\x00", "\u202e", " ", "    ", ">", "|", "*", "_", "~~"),
    *("<img src=x>", "</code>", "<!--", "-->", "&#64;", "[a](b)", "[", "]", ",", "/lgtm", "retest this please"),
]
hostile = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join)
seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)


def assert_inert(text):
    assert all(resolve(phrase, Known()) is None for phrase in scan(text, [HANDLE]))
    html = cmarkgfm.github_flavored_markdown_to_html(text)
    prose = re.sub(r'<code>[^<]*</code>|</?(p|ul|li|a)>|<a href="https://ci\.example/[^"]*">', "", html)
    assert not re.search(r"[@<`]|#\d", prose), text
    assert not re.search(r"(?m)^\s*/|@(?!mxnet-bot)\w", text), text


@seeded
@given(st.sampled_from(["add", "update", "replace", "run ci", "cancel ci", "frob", ""]), hostile, st.booleans())
def test_replies_to_any_command(verb, typed, bracketed):
    known = Known(("Bug", "Flaky"), ("clang", "edge"), ("f/clang", "f/edge"))
    for phrase in scan(f"@{HANDLE} {verb} " + (f"[{typed}]" if bracketed else typed), [HANDLE]):
        match resolve(phrase, known):
            case Mistake() as wrong:
                assert_inert(mistakes.mistake(HANDLE, wrong, known))
            case Command() as asked:
                assert_inert("\n\n".join(mistakes.unknown_names(HANDLE, asked, known)))


@seeded
@given(hostile, hostile)
def test_names_and_reasons_from_github_and_jenkins(name, why):
    line = builds.Line(name, "f/x/PR-1", builds.State.QUEUED, why=why, commit=why)
    assert_inert(builds.table([line, line], lambda *_: "https://ci.example/job/x/", "head"))
    assert_inert(f"{labels.changed([name], [why])}\n\n{labels.protected([name, why])}")


def test_other_bots_phrases_are_broken_up():
    assert not re.search("test this please|ok to test", as_text("retest this please, book to test"))


def test_a_comment_fits_github_and_holds_no_secret():
    text = fitted("- `a hunter22 line`\n" * 9000, ["hunter22"])
    assert len(text) < 65_400
    assert "hunter22" not in text
    assert_inert(text)
