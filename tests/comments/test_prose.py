"""Which parts of a comment are the writer's own words: Markdown, HTML and e-mail."""

import pytest

from bot.comments import Command, Verb

COMMAND = "@bot run ci [lint]"
LINT = Command(Verb.RUN, ("lint",))
ATTRIBUTIONS = [
    "On Mon, Mar 4, 2024 at 8:05 AM Kim ***@***.***> wrote:",
    "On Mon, Mar 4, 2024 at 8:05 AM Kim <\nnotifications@github.com> wrote:",
    "On 4 Mar 2024, at 08:05, Kim wrote:",
    "Am 04.03.2024 um 08:05 schrieb Kim:",
    "Le lun. 4 mars 2024 à 08:05, Kim <kim@example.org> a écrit\u00a0:",
    "El lun, 4 mar 2024 a las 8:05, Kim (<kim@example.org>) escribió:",
    "Op ma 4 mrt. 2024 om 08:05 schreef Kim <kim@example.org>:",
    "пн, 4 мар. 2024 г. в 08:05, Kim <kim@example.org>:",
    "2024年3月4日(月) 8:05 Kim ***@***.***>:",
    "Kim <kim@example.org> 于2024年3月4日周一 08:05写道：",
    "2024년 3월 4일 (월) 오전 8:05, Kim <kim@example.org>님이 작성:",
]
HEADERS = [
    "---Original---",
    "-----Original Message-----",
    "------------------&nbsp;原始邮件&nbsp;------------------",
    "-------- Ursprüngliche Nachricht --------",
    "From: Kim ***@***.***>",
    "**From:** Kim\n**Sent:** Monday\n**To:** acme/app",
    "Von: Kim <kim@example.org>\nGesendet: Montag",
    "发件人：Kim <kim@example.org>\n发送时间：2024年3月4日",
]
FOOTER = "—\nReply to this email directly, view it on GitHub.\nYou are receiving this because you were mentioned."


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "form",
    [
        "# {}",
        "- [x] {}",
        "1. first\n   - {}",
        "| a | b |\n| - | - |\n| c | d |\n{}",
        "make | tee log, then {}",
        "<details><summary>Log</summary>\n{}\n</details>",
        "<p>Once more<br>{}</p>",
        "<b>{}</b>",
        "> quoted\n{}",
        "> > quoted\n> ```\n{}",
        "- > quoted\n  {}",
        "<blockquote>quoted</blockquote>\n{}",
        "<pre>log</pre>\n{}",
        "<!-- note -->{}",
        "A stray ` and then {}",
        "It takes ~5 minutes, {} or ~10",
        "A vector<a> and the <s> token.\n\n{}",
        "As Kim wrote:\n{}",
        "From: 1.2\nTo: 1.3\n{}",
        "From: Kim <kim@example.org>\nSubject: [PATCH] Fix it\n\n{}",
        "2024-03-04 08:05:00 cannot reach git@example.org:\n{}",
        "```\nFrom: Kim <kim@example.org>\nSent: Monday\n```\n{}",
    ],
)
def test_prose(read, form, line_end):
    assert read(form.format(COMMAND).replace("\n", line_end)) == [LINT]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "form",
    [
        "Type `{}` here",
        "Type ``a ` and\n{}`` here",
        "Type:\n```\n{}",
        "~~~\n{}\n~~~",
        "    {}",
        "- item\n\n  ```\n  {}\n  ```",
        "```\n> quoted\n\n\n\n\n{}\n```",
        "<pre>\n\n{}\n\n</pre>",
        "<PRE lang='x'><code>{}</code></PRE>",
        "<code>{}</code>",
        "<kbd>{}</kbd>",
        "<details>\n<summary>How</summary>\n```\n{}\n```\n</details>",
        "<summary>`{}`</summary>",
        "<blockquote><blockquote>a</blockquote>\n\n{}\n\n</blockquote>",
        "text <!-- {} --> text",
        "<!--\n\n{}",
        "[//]: # ({})",
        ">{}",
        "- > {}",
        "text\n     > {}",
        "&gt; {}",
        "[{}](https://example.org)",
        "![{}](https://example.org/a.png)",
        '<img alt="a > {}">',
        "~~{}~~",
        "<del>{}</del>",
        "| a | b |\n| - | - |\n| now | {} |",
        "{} | b\n:-- | --:\nc | d",
        "a | b\n--- | ---\nc | d\n{} | f",
        "<table><tr><td>{}</td></tr></table>",
    ],
)
def test_not_prose(read, form, line_end):
    assert read(form.format(COMMAND).replace("\n", line_end)) == []


@pytest.mark.parametrize("heading", ATTRIBUTIONS + HEADERS)
def test_a_mail_quoted_without_marks_does_not_run_again(read, heading):
    assert read(f"{COMMAND}\n\n{heading}\n\n@bot run ci [all]") == [LINT]


@pytest.mark.parametrize("heading", ATTRIBUTIONS)
def test_an_answer_below_a_marked_quote_is_the_writers(read, heading):
    assert read(f"{heading}\n> @bot run ci [all]\n\n{COMMAND}") == [LINT]


def test_a_mail_that_lost_its_line_ends(read):
    assert read(f"{COMMAND} {ATTRIBUTIONS[0]} @bot run ci [all]") == [LINT]


def test_an_unmarked_mail_may_itself_open_with_a_quote(read):
    assert read(f"{COMMAND}\n\n{ATTRIBUTIONS[0]}\n\n> Red?\n\n@bot run ci [all]\n\n{FOOTER}") == [LINT]


def test_the_footer_reveals_a_quote_with_no_known_heading(read):
    assert read(f"{COMMAND}\n\nKim said\n\n@bot run ci [all]\n\n{FOOTER}") == [LINT]
