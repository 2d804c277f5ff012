"""Loosely worded commands get an effect or a reply. Talk that looks like them gets neither."""

import pytest

from bot.comments import Command, Fault, Known, Mistake, Verb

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
        ("@bot add [Bug], remvoe [Docs]", [BUG, Mistake(Fault.UNKNOWN_VERB, Verb.REMOVE, "remvoe", ("Docs",))]),
        ("@bot cancel ci, run ci [lint]", [Command(Verb.CANCEL, all=True), Command(Verb.RUN, ("lint",))]),
    ],
)
def test_commands(read, body, expected):
    assert read(body) == expected


@pytest.mark.parametrize("body", ["Looks flaky. @bot run ci?", "@bot run ci on this PR"])
def test_the_only_job_starts(read, body):
    assert read(body, ONE_JOB) == [Command(Verb.RUN, all=True)]


def test_the_only_job_needs_no_list(read):
    assert [mistake.fault for mistake in read("@bot run ci when you can", ONE_JOB)] == [Fault.NEAR_MISS]


@pytest.mark.parametrize(
    ("body", "verb", "names"),
    [
        ("Fixed. @bot rerun please", Verb.RUN, ()),
        ("@bot rerun it", Verb.RUN, ()),
        ("@bot run it again", Verb.RUN, ()),
        ("@bot label this as Bug", Verb.ADD, ("Bug",)),
    ],
)
def test_near_misses(read, body, verb, names):
    [mistake] = read(body)
    assert (mistake.fault, mistake.verb, mistake.names) == (Fault.NEAR_MISS, verb, names)


@pytest.mark.parametrize(
    "remark",
    [
        *(" but remove [Bug] once done", ", remove flaky test", ", status is stale", "\nUpdate: it also crashes"),
        *("\nI'll fix it and run ci again.", "\nNot sure what is wrong. Please help.", "\n- add test\n- update docs"),
    ],
)
def test_a_remark_is_no_second_command(read, remark):
    assert read(f"@bot add [Bug]{remark}") == [BUG]


@pytest.mark.parametrize(
    "body",
    [
        *("@bot status hangs but run ci [all] works", "@bot add Bug worked fine, remove [Bug] did not"),
        *("Great, @bot rerun fixed it", "@bot why seems broken", "@bot why is broken", "@bot why did you fail me?"),
    ],
)
def test_talk_gets_no_reply(read, body):
    assert read(body) == []
