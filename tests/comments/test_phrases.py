"""A project's own phrases."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.comments import Command, Problem, Verb, added, may_concern, phrase_errors, resolve, scan

PHRASES = {
    "retest this please": "run ci [all]",
    "/test *": "run ci [*]",
    "/test everything": "run ci [all]",
    "jenkins test *": "run ci [lint]",
    "jenkins test docs *": "run ci [docs] SUITE=*",
    "@bot test this": "run ci [docs]",
}
EVERYTHING = Command(Verb.RUN, all=True, from_phrase=True)


@pytest.fixture
def read(known):
    return lambda body, **how: [m for c in scan(body, ["bot"], PHRASES, **how) if (m := resolve(c, known))]


@pytest.mark.parametrize(
    "body",
    [
        *("retest this please", "Retest  this\u00a0PLEASE.", "Rebased.\r\nretest this please\r\nThanks"),
        *("- retest this please", "> red\nretest this please", "/test everything", "/test all", "/test [all]"),
    ],
)
def test_a_line_that_is_a_phrase_is_its_command(read, body):
    assert read(body) == [EVERYTHING]


@pytest.mark.parametrize(
    "body",
    [
        *("Could you retest this please", "retest this please when it is green", "retest this please?"),
        *("`retest this please`", "> retest this please", "```\nretest this please\n```", '"retest this please"'),
        *("| retest this please |", "Never write:\nretest this please", "/test", "/testing lint", "a/test lint"),
    ],
)
def test_any_other_line_is_not(read, body):
    assert read(body) == []


def test_the_star_stands_for_the_rest_of_the_line_and_the_longest_phrase_wins(read):
    assert read("/test lint docs.") == [Command(Verb.RUN, ("lint", "docs"), from_phrase=True)]
    assert read("jenkins test docs Fast")[0].arguments == (("SUITE", "Fast"),)
    assert [mistake.problem for mistake in read("/test lint, once main is green")] == [Problem.CONDITION]


def test_a_star_that_the_command_does_not_use_keeps_the_line(read):
    first, second = read("Jenkins test  sanity xlinux"), read("jenkins test sanity win")
    assert first == [Command(Verb.RUN, ("lint",), from_phrase=True, phrase_line="Jenkins test sanity xlinux")]
    assert added(first, second) == second


def test_phrases_and_mentions_run_in_order_and_a_phrase_may_hold_the_mention(read):
    verbs = [
        (one.verb, one.from_phrase) for one in read("@bot add [Bug]\nretest this please\n@bot test this\n@bot help")
    ]
    assert verbs == [(Verb.ADD, False), (Verb.RUN, True), (Verb.RUN, True), (Verb.HELP, False)]


def test_no_phrase_counts_where_a_command_must_begin_the_comment(read):
    assert read("retest this please", begins="comment") == []
    assert read("Fixes it.\nretest this please", begins="line") == [EVERYTHING]


def test_the_quick_test_passes_over_ordinary_comments():
    assert not any(may_concern(text, ["bot"], PHRASES) for text in ("LGTM", "see src/test a.py", "me@bot.example"))


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from([*PHRASES, "/test a", "@bot help", *"\n\r .>-#`", "<p>", "\u200b", "1. "]), max_size=6))
def test_the_quick_test_misses_nothing_and_no_text_raises(pieces):
    body = "".join(pieces)
    assert may_concern(body, ["bot"], PHRASES) or not scan(f"{body}\n\n<!-- @bot -->", ["bot"], PHRASES)


def test_sound_phrases_have_no_errors():
    assert (
        phrase_errors(
            PHRASES | {"/label *": "add *", "/swap *": "replace [*]", "again": "rerun", "/cancel": "cancel ci"}
        )
        == []
    )


@pytest.mark.parametrize(
    ("phrases", "error"),
    [
        ({"*": "run ci [*]"}, "at least 2 letters"),
        ({"test * now": "run ci [*]"}, "only at its end"),
        ({"`go`": "run ci [all]"}, "holds Markdown"),
        ({"go": "run ci [*]"}, "has no *"),
        ({"go": "rnu ci [all]"}, "no command"),
        ({"go": "@bot run ci [all]"}, "no command"),
        ({"go": "run ci [all] when green"}, "no command"),
        ({"go": ""}, "no command"),
        ({"go": "help", "GO.": "status"}, "given twice"),
    ],
)
def test_a_faulty_phrase_is_named(phrases, error):
    [message] = phrase_errors(phrases)
    assert error in message and repr(list(phrases)[-1]) in message


def test_each_of_hundreds_of_phrases_is_its_own_command(known):
    phrases = {f"test suite {number} *": f"run ci [docs] N={number} REST=*" for number in range(500)}
    for number in (0, 49, 499):
        [clause] = scan(f"Rebased.\ntest suite {number} fast", ["bot"], phrases)
        assert resolve(clause, known).arguments == (("N", str(number)), ("REST", "fast"))
