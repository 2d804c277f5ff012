"""A mention and then a verb gets an effect or a reply, and so does a second command."""

import pytest

from bot.comments import Command, Fault, Known, Verb

BUG = Command(Verb.ADD, ("Bug",))
ONE_JOB = Known(jobs=("app",))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("@bot why did this fail?", [Command(Verb.WHY, all=True)]),
        ("Rebased. @bot why is lint red?", [Command(Verb.WHY, ("lint",))]),
        ("@bot status of this PR", [Command(Verb.STATUS, all=True)]),
        ("@bot add [Bug] but remove [Docs]", [BUG, Command(Verb.REMOVE, ("Docs",))]),
        ("@bot add [Bug], remove Docs", [BUG, Command(Verb.REMOVE, ("Docs",))]),
        ("@bot add [Bug]; status", [BUG, Command(Verb.STATUS, all=True)]),
        ("@bot cancel ci, run ci [lint]", [Command(Verb.CANCEL, all=True), Command(Verb.RUN, ("lint",))]),
        ("@bot add Bug, help wanted", [Command(Verb.ADD, ("Bug", "help wanted"))]),
    ],
)
def test_commands(read, body, expected):
    assert read(body) == expected


@pytest.mark.parametrize("body", ["Looks flaky. @bot run ci?", "@bot run ci on this PR", "@bot run ci once more"])
def test_the_only_job_starts(read, body):
    assert read(body, ONE_JOB) == [Command(Verb.RUN, all=True)]


def test_the_only_job_needs_no_list(read):
    assert [mistake.fault for mistake in read("@bot run ci when you can", ONE_JOB)] == [Fault.NEAR_MISS]


@pytest.mark.parametrize(
    ("body", "verb", "names"),
    [
        ("Fixed. @bot rerun please", Verb.RUN, ()),
        ("Flaky test, @bot retest", Verb.RUN, ()),
        ("@bot rerun it", Verb.RUN, ()),
        ("@bot run it again", Verb.RUN, ()),
        ("@bot rerun the tests that hung on arm", Verb.RUN, ()),
        ("Wrong commit? @bot cancel ci?", Verb.CANCEL, ()),
        ("@bot label this as Bug", Verb.ADD, ("Bug",)),
        ("@bot add the good first issue label to this one", Verb.ADD, ("good first issue",)),
        ("@bot @carla run ci [lint]", Verb.RUN, ("lint",)),
    ],
)
def test_near_misses(read, body, verb, names):
    [mistake] = read(body)
    assert not isinstance(mistake, Command)
    assert (mistake.verb, mistake.names) == (verb, names)


@pytest.mark.parametrize(
    "second",
    [
        "\nremove [Docs] since it is wrong",
        "\n\nremove [Docs]",
        "\nremove Docs",
        ", remvoe [Docs]",
        " now; remove [Docs]",
    ],
)
def test_a_second_command_that_is_not_joined_gets_a_reply(read, second):
    first, mistake = read(f"@bot add [Bug]{second}")
    assert first == BUG
    assert not isinstance(mistake, Command)
    assert (mistake.verb, mistake.names) == (Verb.REMOVE, ("Docs",))


@pytest.mark.parametrize("opening", ["@bot @carla ", "@bot status\n", "@bot status\n\nLater, "])
def test_what_is_joined_to_an_unaddressed_command_has_no_effect_either(read, opening):
    results = read(f"{opening}add [Bug] and remove [Docs]")
    assert [result.fault for result in results[-2:]] == [Fault.UNADDRESSED] * 2


@pytest.mark.parametrize(
    "remark",
    ["\nUpdate: it also crashes", "\nRun [this] to see it", "\nHelp!", "\nTest [lint] failed", ", status is stale"],
)
def test_a_remark_is_no_second_command(read, remark):
    assert read(f"@bot add [Bug]{remark}") == [BUG]


@pytest.mark.parametrize(
    "body",
    [
        "Sadly, @bot status hangs",
        "@bot status is stale, cancel ci",
        "Odd, @bot ignored [Bug]",
        "@bot @carla why did this fail?",
        "cc @bot @carla",
    ],
)
def test_talk_gets_no_reply(read, body):
    assert read(body) == []
