"""Nothing that the bot writes is a command, a mention, a link or markup, whatever a user put into it."""

import re
from urllib.parse import unquote

import cmarkgfm
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.ci import BuildStatus, Revision, State
from bot.comments import Command, Known, Mistake, resolve, scan
from bot.replies import builds, labels, mistakes
from bot.replies.text import fitted

HANDLE = "mxnet-bot"
PIECES = [
    *("@mxnet-bot", "@mxnet-bot run ci [all]", "@octocat", "@org/team", "#12", "https://evil.example", "www.a.example"),
    *("`", "``", "```", "\\", "\n", "\r", "\n\n", "\u2028", "\x00", "\u202e", " ", "    ", ">", "|", "*", "_", "~~"),
    *(
        "<img src=x>",
        "</code>",
        "<!--",
        "-->",
        "&#64;",
        "[a](b)",
        "[",
        "]",
        ",",
        "/lgtm",
        "] A=",
        " on #1",
        " if ",
        "retest this please",
    ),
]
hostile = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join)
seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)


def assert_inert(text):
    assert all(resolve(clause, Known()) is None for clause in scan(text, [HANDLE]))
    html = cmarkgfm.github_flavored_markdown_to_html(text)
    prose = re.sub(r'<code>[^<]*</code>|</?(p|ul|li|a)>|<a href="https://ci\.example/[^"]*">', "", html)
    assert not re.search(r"[@<`]|#\d", prose), text
    assert not re.search(r"(?m)^\s*/|@(?!mxnet-bot)\w", text), text


@seeded
@given(st.sampled_from(["add", "update", "replace", "run ci", "cancel ci", "frob", ""]), hostile, st.booleans())
def test_replies_to_any_command(verb, typed, bracketed):
    known = Known(("Bug", "Flaky"), ("clang", "edge"), ("f/clang", "f/edge"))
    for clause in scan(f"@{HANDLE} {verb} " + (f"[{typed}]" if bracketed else typed), [HANDLE]):
        match resolve(clause, known):
            case Mistake() as wrong:
                assert_inert(mistakes.mistake(HANDLE, wrong, known))
            case Command() as asked:
                assert_inert("\n\n".join(mistakes.unknown_names(HANDLE, asked, known)))


@seeded
@given(hostile, hostile)
def test_names_and_reasons_from_github_and_jenkins(name, why):
    line = BuildStatus(name, "f/x/PR-1", State.QUEUED, waiting_for=why, commit=why)
    assert_inert(builds.table([line, line], lambda *_: "https://ci.example/job/x/", Revision("head", "main")))
    assert_inert(f"{labels.changed([name], [why])}\n\n{labels.protected([name, why])}")


OBEYED = re.compile(r"(?im)ok\W+to\W+test|test\W+this\W+please|add\W+to\W+whitelist|skip\W+ci|^\s*/\w")


@pytest.mark.parametrize(
    "text",
    [
        *("`retest this please`, bOOk to TEST", "`ok`, `to`, `test`", "ok to test this please", "[skip ci]"),
        *("add-to-whitelist", "a\n/lgtm", "```\n  /retest\n```", "[`ok-to-test`](https://ci.example/job/ok-to-test/)"),
    ],
)
def test_other_bots_phrases_are_broken_up_and_look_the_same(text):
    assert not OBEYED.search(safe := fitted(text, []))
    assert unquote(safe).replace("\u200b", "") == text
    assert all(address.isascii() for address in re.findall(r"https://\S+", safe))


def test_a_projects_own_phrases_are_broken_up():
    safe = fitted("Jenkins  test it.\n`/test unit`, `@ci-jenkins test`", [], ["jenkins test *", "/test *"])
    assert not re.search(r"(?i)(?<!-)jenkins\s+test|/test", safe)
    assert "@ci-jenkins " in safe
    assert fitted("`test.py` has a test", [], ["/test *"]) == "`test.py` has a test"


def test_a_comment_fits_github_and_holds_no_secret():
    text = fitted("- `a hunter22 line`\n" * 9000, ["hunter22"])
    assert len(text) < 65_400
    assert "hunter22" not in text
    assert_inert(text)
