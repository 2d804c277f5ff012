"""A command runs only where its writer gives it: not where they quote, teach or forbid it, or ask for more."""

from dataclasses import replace

import pytest

from bot.comments import Command, Mistake, Problem, Verb, resolve, scan

COMMAND = "@bot run ci [lint]"
LINT = Command(Verb.RUN, ("lint",))


@pytest.mark.parametrize(
    "form",
    [
        *("Nothing of mine, {}", "Nothing of mine {}", "I don't see a link to my change {}", "Do not merge this. {}"),
        *("Good comment {}", "Let me try again: {}", "Another try {}", "Sorry, I meant {}", "If you don't mind, {}"),
        *('It says "no space left", so {}', 'A 5" disk? {} "again"', "To be safe, {}", "Now that #3 is in, {}"),
        *("If I run it here it passes, so {}", "I typed @bot run ci [lnit], so {}", "Done with your comments:\n{}"),
        *("{} because it dies when the disk is full", "{} to see if it is flaky", "{}, it failed on #3 too"),
        *("{} (see #3)", "{} - timed out after an hour", "{} once more", "{} when you get a chance", "{} on #7"),
        *("{}, if it fails again I'll dig in", "{}. If it fails, I give up.", "{}, on main it passes", "{} on this PR"),
        *("{} before we merge", "{} after #3 was merged", "{}, not sure why it broke", "{} should pass now"),
        *("When I looked, it was down, {}", "Wrong syntax:\n{}", "{} network error on the agent", "{} - works here"),
        *("Mended the return type {}", "Added an example:\n{}", "Oh no {}", "My bad {}", "It is no longer used {}"),
        *("{} error: 502", "{} note: no space left", "{} for the 2nd time", "{} if it's not too much trouble"),
        *("{} and tell me when it is done", "{} since A=1 was wrong", "{}, HTTP 502", "{} https://a.example/?b=c"),
    ],
)
def test_a_reason_or_a_remark_changes_nothing(read, known, form):
    assert read(form.format(COMMAND), replace(known, thread=7)) == [LINT]


@pytest.mark.parametrize(
    "form",
    [
        *("Do not run {} today", "Kindly avoid {}", "Never ever type {}", "No need for {}", "Stop spamming {}"),
        *("Don't use {0} or {0}", "Don't use @bot run ci [all], use {}", "Don't do this:\n{}", "Instead of {} push"),
        *('Comment "{}" to start it', "“{}”", "The words '{}' do it", 'Kim wrote "please, {}" there'),
        *("You can comment {} for that", "Restart it with {}", "To restart, write: {}", "Post the following:\n\n{}"),
        *("The command is {}", "For example, {}", "I typed {} and nothing happened", "The guide says {}"),
        *("Use @bot help, @bot status or {}", "Commands:\n- @bot add [Bug]\n- @bot cancel ci\n- {}"),
    ],
)
def test_a_command_that_is_quoted_taught_or_forbidden_is_none(read, form):
    assert read(form.format(COMMAND)) == []


@pytest.mark.parametrize(
    ("problem", "form"),
    [
        *((Problem.MAYBE_TALK, form) for form in ("Try {}", "Should I {}?", "Ask a committer to {}", "- [ ] {}")),
        *((Problem.MAYBE_TALK, f"{{}}{rest}") for rest in (" does not work", " wipes the queue", ": starts the job")),
        *(
            (Problem.MAYBE_TALK, form)
            for form in ("Can someone {}?", "Tip: {}", "FYI, {} saves time", "{} had no effect")
        ),
        *(
            (Problem.CONDITION, form)
            for form in ("Fine, but once it is in, {}", "When it is in:\n{}", "{}, but first rebase")
        ),
        (Problem.CONDITION, "{} because it hung but only after #3 is in"),
        *(
            (Problem.ARGUMENT, f"{{}} {rest}")
            for rest in ("under valgrind", "in debug", "together with a/b#9", "for Python 3.12", "for CUDA 11")
        ),
        *((Problem.ARGUMENT, f"{{}} {rest}") for rest in ("{{DEBUG: 1}}", '{{"a": "b"}}', "debug: true", "(gcc: 12)")),
        (Problem.MAYBE_TALK, "TODO: {}"),
        *((Problem.MAYBE_TALK, form) for form in ("{} <- type this", "{} (just kidding)", "{}... never mind")),
        (Problem.MAYBE_TALK, "Yesterday {} took ages"),
        *((Problem.CONDITION, f"{{}}{rest}") for rest in (" once #3 lands", ", if main is green", "\nwhen I say so")),
        *((Problem.CONDITION, f"{{}}{rest}") for rest in (" in 10 minutes", " (the slow one) tonight", " until green")),
        *((Problem.CONDITION, f"{{}}{rest}") for rest in (". But only after #3.", ", it is flaky, but not yet")),
        *((Problem.CONDITION, form) for form in ("When main is green, {}", "If it fails again {}", "{} A=1 if it can")),
        *((Problem.TARGET, f"{{}} {rest}") for rest in ("on #3", "on #7 and #3", "for PR 3", "in a/b#7", "on main")),
        *((Problem.TARGET, form) for form in ("{} here and on the other PR", "{} for commit 1a2b3c4", "On #3, {}")),
        *((Problem.ARGUMENT, f"{{}}{rest}") for rest in (" with debug", " --verbose", " (A=1)", "\nA=1", " twice")),
        *((Problem.ARGUMENT, f"{{}}{rest}") for rest in (" without the cache", ' A="open', " A = 1")),
    ],
)
def test_what_cannot_be_honoured_stops_the_command(read, known, problem, form):
    [mistake] = read(form.format(COMMAND), replace(known, thread=7))
    assert (mistake.problem, mistake.verb, mistake.names) == (problem, Verb.RUN, ("lint",))


@pytest.mark.parametrize(
    "text",
    [
        *("add [Bug] if it reproduces", "remove [Bug] from #3", "update [Bug] but keep the rest", "add [Bug] A=1"),
        *("cancel ci, if it hangs", "cancel ci (on #3)", "status on #3", "why did #3 fail?", "retry when it is green"),
        *("cancel ci [lint, A=1]", "run ci [lint, -docs]", "run ci [all] gpu only", "run ci [failed], but just lint"),
        *("run ci [all] linux jobs", "run ci [all] that failed", "run ci [all], but don't start the slow ones"),
        "add [Bug] and run ci [lint] once main is green",
    ],
)
def test_that_holds_for_every_verb_and_for_the_whole_sentence(read, text):
    assert {type(result) for result in read(f"@bot {text}")} == {Mistake}


@pytest.mark.parametrize(
    ("body", "in_description", "from_app"),
    [
        ("**{}**", 1, 1),
        ("<!-- marker -->\n{} and status", 2, 2),
        ("Fixes a crash.\n\n- {}", 1, 0),
        ("{} @bot status\n@bot help", 3, 1),
        ("Fixes a crash, so {}", 0, 0),
        ("- [x] {}", 0, 0),
    ],
)
def test_a_command_can_be_required_to_begin_its_line_or_comment(known, body, in_description, from_app):
    for begins, count in (("line", in_description), ("comment", from_app)):
        clauses = scan(body.format(COMMAND), ["bot"], begins=begins)
        assert [type(resolve(clause, known)) for clause in clauses] == [Command] * count


@pytest.mark.parametrize(
    ("body", "verb", "names"),
    [
        ("run ci [lint] @bot", Verb.RUN, ("lint",)),
        ("Rebased. Could you rerun the failed tests, @bot?", Verb.RUN, ("failed",)),
        ("retest this please @bot", Verb.RUN, ()),
        ("please add the Bug label @bot thanks", Verb.ADD, ("Bug",)),
        ("@bot gpu again", Verb.RUN, ("linux-gpu",)),
        ("@bot Bug", Verb.ADD, ("Bug",)),
        ("@bot +Bug", Verb.ADD, ("Bug",)),
        ("@bot -Bug", Verb.REMOVE, ("Bug",)),
        ("@bot one more time please", Verb.RUN, ()),
        ("@bot what's the status", Verb.STATUS, ()),
        ("@bot what can you do?", Verb.HELP, ()),
    ],
)
def test_a_request_in_other_words_is_shown_its_form(read, body, verb, names):
    [mistake] = read(body)
    assert (type(mistake), mistake.verb, mistake.names) == (Mistake, verb, names)


@pytest.mark.parametrize(
    "body", ["@bot is broken again?", "Rerun the tests with @bot", "Run it, then ask @bot", "Tests pass, thanks @bot"]
)
def test_words_about_the_bot_are_no_request(read, body):
    assert read(body) == []


def test_a_question_needs_no_question_mark(read):
    assert read("@bot any idea why this is failing") == [Command(Verb.WHY, all=True)]


def test_no_name_is_suggested_for_letters_from_the_middle_of_it(read):
    [command] = read("@bot remove [ant]")
    assert command.unknown[0].nearest is None


def test_other_work_after_a_command_is_no_misspelt_name(read, known):
    meanings = read("@bot add [Bug] and close", replace(known, labels=("Bug", "Clojure")))
    assert meanings == [Command(Verb.ADD, ("Bug",)), Mistake(Problem.NOT_A_COMMAND, Verb.HELP, "close")]


@pytest.mark.parametrize(
    ("problem", "above"),
    [
        *((Problem.CONDITION, above) for above in ("Once #3 is merged,", "If it fails again", "Fine. Tomorrow,\n")),
        *((Problem.MAYBE_TALK, above) for above in ("You can restart it with", "Please do not use", "Just type\n")),
    ],
)
def test_a_sentence_may_begin_on_the_line_above(read, problem, above):
    [mistake] = read(f"{above}\n{COMMAND}")
    assert (mistake.problem, mistake.names) == (problem, ("lint",))


@pytest.mark.parametrize(
    "above",
    [
        *("Hi all,\n", "Once again", "If it fails I will look", "tests failed to run", "not sure why"),
        *("Made the change you suggested", "The log says\n```\nkilled\n```", "Kim wrote\n> it hung\n"),
    ],
)
def test_a_remark_on_the_line_above_needs_no_full_stop(read, above):
    assert read(f"{above}\n{COMMAND}") == [LINT]
