"""Loosely worded commands get an effect or a reply. Talk that looks like them gets neither."""

import pytest

from bot.comments import Command, Known, Mistake, Problem, Verb

BUG = Command(Verb.ADD, ("Bug",))
ONE_JOB = Known(jobs=("app",))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("@bot why did this fail?", [Command(Verb.WHY, all=True)]),
        ("Rebased. @bot why is the build red?", [Command(Verb.WHY, all=True)]),
        ("@bot status of this PR", [Command(Verb.STATUS, all=True)]),
        ("@bot add [Bug] but remove [Docs]", [BUG, Command(Verb.REMOVE, ("Docs",))]),
        ("@bot add [Bug]; status", [BUG, Command(Verb.STATUS, all=True)]),
        ("@bot add [Bug], remvoe [Docs]", [BUG, Mistake(Problem.UNKNOWN_VERB, Verb.REMOVE, "remvoe", ("Docs",))]),
        ("@bot cancel ci, run ci [lint]", [Command(Verb.CANCEL, all=True), Command(Verb.RUN, ("lint",))]),
    ],
)
def test_commands(read, body, expected):
    assert read(body) == expected


@pytest.mark.parametrize("body", ["Looks flaky. @bot run ci?", "@bot run ci on this PR"])
def test_the_only_job_starts(read, body):
    assert read(body, ONE_JOB) == [Command(Verb.RUN, all=True)]


def test_the_only_job_needs_no_list(read):
    assert [mistake.problem for mistake in read("@bot run ci when you can", ONE_JOB)] == [Problem.NEAR_MISS]


@pytest.mark.parametrize("word", ["rerun", "Re-run", "retry", "please retest"])
@pytest.mark.parametrize("rest", ["", " this", " ci", " this please", " it again!", " please, the agent went away"])
def test_a_word_for_once_more_starts_what_failed_or_the_only_job(read, word, rest):
    assert read(f"@bot {word}{rest}") == [Command(Verb.RUN, failed=True)]
    assert read(f"Fixed. @bot {word}{rest}", ONE_JOB) == [Command(Verb.RUN, all=True)]


@pytest.mark.parametrize(
    "question",
    [
        *("is this my fault?", "what broke?", "what went wrong", "did I break something?", "was it me?"),
        *(
            "is the failure related to my change?",
            "can you tell me why lint is red?",
            "why did it fail after I rebased?",
        ),
    ],
)
def test_a_short_question_about_a_failure_is_why(read, question):
    assert read(f"@bot {question}") == [Command(Verb.WHY, all=True)]


@pytest.mark.parametrize("body", ["@bot", " **@bot** ?\n"])
def test_the_mention_alone_is_help(read, body):
    assert read(body) == [Command(Verb.HELP)]


@pytest.mark.parametrize(
    ("text", "verb", "names"),
    [
        ("lint once more please", Verb.RUN, ("lint",)),
        ("do a full build", Verb.RUN, ()),
        ("kick off whatever failed", Verb.RUN, ("failed",)),
        ("I want the docs build stopped, kill it", Verb.CANCEL, ("docs",)),
        ("has the build finished?", Verb.STATUS, ()),
        ("@kim run ci [docs]", Verb.RUN, ("docs",)),
        ("this deserves the good first issue label", Verb.ADD, ("good first issue",)),
        ("take the Bug label off", Verb.REMOVE, ("Bug",)),
        ("label -Bug", Verb.REMOVE, ("Bug",)),
        ("change labels: -Bug", Verb.REMOVE, ("Bug",)),
    ],
)
def test_a_sentence_about_builds_or_labels_is_shown_the_form(read, text, verb, names):
    [mistake] = read(f"@bot {text}")
    assert isinstance(mistake, Mistake)
    assert (mistake.verb, mistake.names) == (verb, names)


@pytest.mark.parametrize("text", ["label +Bug -Docs", "add [+Bug, -Docs]", "[Bug, -Docs]", "add [Bug] instead of Docs"])
def test_a_label_that_was_to_go_is_never_added_or_offered(read, text):
    [mistake] = read(f"@bot {text}")
    assert (mistake.verb, mistake.names, mistake.remove) == (Verb.ADD, ("Bug",), ("Docs",))


@pytest.mark.parametrize(
    ("rest", "names"),
    [
        ("\nrun ci [lint] since it hung", ("lint",)),
        ("\n\nPlease run ci lint", ("lint",)),
        (" as it crashes, and run ci [lint]", ("lint",)),
        (". Also run ci [lint], it hung", ("lint",)),
        ("\nretest this please", ("failed",)),
    ],
)
def test_a_later_command_with_no_mention_is_not_dropped(read, rest, names):
    first, second = read(f"@bot add [Bug]{rest}")
    assert (first, second.problem, second.verb, second.names) == (BUG, Problem.NO_MENTION, Verb.RUN, names)


@pytest.mark.parametrize(
    ("body", "verb", "names"),
    [
        ("Fixed. @bot restart please", Verb.RUN, ()),
        ("@bot run it again", Verb.RUN, ()),
        ("@bot label this as Bug", Verb.ADD, ("Bug",)),
    ],
)
def test_near_misses(read, body, verb, names):
    [mistake] = read(body)
    assert (mistake.problem, mistake.verb, mistake.names) == (Problem.NEAR_MISS, verb, names)


@pytest.mark.parametrize(
    "remark",
    [
        *(", remove flaky test", ", status is stale", "\nUpdate: it also crashes"),
        *("\nI'll fix it and run ci again.", "\nNot sure what is wrong. Please help.", "\n- add test\n- update docs"),
    ],
)
def test_a_remark_is_no_second_command(read, remark):
    assert read(f"@bot add [Bug]{remark}") == [BUG]


@pytest.mark.parametrize(
    "body",
    [
        *("Great, @bot rerun fixed it", "@bot why seems broken", "@bot why is broken", "@bot why did you fail me?"),
    ],
)
def test_talk_gets_no_reply(read, body):
    assert read(body) == []


@pytest.mark.parametrize("greeting", ["thanks,", "Thank you!", "hi,", "ok, please"])
def test_a_greeting_after_the_mention_hides_no_command(read, greeting):
    assert read(f"@bot {greeting} add [Bug]") == [BUG]
    assert read(f"@bot {greeting} rerun") == [Command(Verb.RUN, failed=True)]


@pytest.mark.parametrize("opening", ["the agent died.", "don't run ci [all],"])
def test_a_command_after_other_words_to_the_bot_gets_its_form(read, opening):
    [mistake] = read(f"@bot {opening} run ci [lint]")
    assert (mistake.problem, mistake.names) == (Problem.NO_MENTION, ("lint",))


@pytest.mark.parametrize("rest", ["thanks, the build passed", "thanks, status is green", "is nice. Add [Bug] worked"])
def test_thanks_and_praise_get_no_reply(read, rest):
    assert read(f"@bot {rest}") == []
