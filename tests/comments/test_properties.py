from unittest import mock

import cmarkgfm
from cmarkgfm.cmark import Options
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.comments import Command, Known, Mistake, Takes, Verb, added, markdown, resolve, scan

quick = settings(derandomize=True, database=None, deadline=None, max_examples=200)

PIECES = [
    *(f"@bot {verb.value} " for verb in Verb),
    *("@bot ", "lint", "Bug", "all", "failed", "red, green", " and ", "remove ", "retest", "please", " with ", "ci"),
    *(" except ", " when ", "A=1", " on #1", "don't use ", "-", "+", "is it my fault?", " only ", "(", ")", " label "),
    *("<pre>", "</pre>", "<code>", "<a>", "<!--", "-->", "```", "~~", "](x)", "\n\n", "From: a@b.c", " wrote:"),
    *'[[]],, \n`*_>|"\\?.:\0\x02\x03\u200b\ud800',
]
comments = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map("".join)


@quick
@given(comments)
def test_no_text_raises_or_invents_a_name(read, known, text):
    for result in read(text) + read(f"@bot {text}") + read(f"@bot add [{text}]"):
        assert isinstance(result, Command | Mistake)
        assert set(result.names) <= {*known.labels, *known.jobs, "all", "failed"}


@quick
@given(comments)
def test_nothing_quoted_or_fenced_is_read(read, text):
    quoted = "".join(f"> {line}\n" for line in text.replace("\r", "\n").split("\n"))
    assert read(f"Earlier:\n{'`' * 80}\n{text}\n{'`' * 80}\n{quoted}") == []


@quick
@given(comments)
def test_an_edit_that_changes_nothing_adds_nothing(read, text):
    assert added(read(text), read(text)) == []


@quick
@given(comments)
def test_the_names_that_a_clause_needs_decide_its_effect(known, text):
    def effect(result):
        return (result.verb, result.names, result.all, result.failed) if isinstance(result, Command) else None

    for clause in scan(text, ["bot"]):
        labels = known.labels if Takes.LABELS in clause.needs else ()
        jobs = (known.jobs, known.projects) if Takes.JOBS in clause.needs else ((), ())
        assert effect(resolve(clause, Known(labels, *jobs))) == effect(resolve(clause, known))


@quick
@given(st.data())
def test_any_list_of_labels_comes_back_in_order(read, known, data):
    usable = [label for label in known.labels if label != "a]b"]
    labels = data.draw(st.lists(st.sampled_from(usable), min_size=1, unique=True))
    comma = data.draw(st.sampled_from([",", ", ", " ,\t", "] [", "], [", "，"]))
    assert read(f"@bot update [{comma.join(labels)}]") == [Command(Verb.UPDATE, tuple(labels))]


@quick
@given(comments)
def test_code_and_quotes_are_what_githubs_own_parser_takes_for_such(text):
    body = f"{text} @bot help"
    ours = markdown.prose(markdown.render(body, len(body))).count("@bot")
    with mock.patch("pyromark.html", lambda source: cmarkgfm.markdown_to_html(source, Options.CMARK_OPT_UNSAFE)):
        assert markdown.prose(markdown.render(body, len(body))).count("@bot") == ours
