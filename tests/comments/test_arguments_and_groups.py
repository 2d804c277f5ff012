from dataclasses import replace

import pytest

from bot.comments import Command, Known, Mistake, Problem, Verb
from bot.replies import mistakes


@pytest.mark.parametrize(
    ("typed", "arguments"),
    [
        ("SUITE=fast VERBOSE=true", [("SUITE", "fast"), ("VERBOSE", "true")]),
        ("with b=2, a=1 and b=3.", [("b", "2"), ("a", "1"), ("b", "3")]),
        ("A=\"two words\" B='x, y' C=“z”", [("A", "two words"), ("B", "x, y"), ("C", "z")]),
        ("A=x,y,B=1.2.3", [("A", "x,y"), ("B", "1.2.3")]),
        ("`A_B=__x__` C=`a b`", [("A_B", "__x__"), ("C", "a b")]),
        ("A= B=$(x) C=a=b", [("A", ""), ("B", "$(x)"), ("C", "a=b")]),
        ("A=1, because B=2 was slow", [("A", "1")]),
    ],
)
@pytest.mark.parametrize("start", ["run ci [lint]", "run ci lint"])
def test_arguments_are_read_as_typed(read, start, typed, arguments):
    assert read(f"@bot {start} {typed}") == [Command(Verb.RUN, ("lint",), arguments=tuple(arguments))]


def test_arguments_stay_with_their_own_command(read):
    first, second = read("@bot run ci [all] except [docs] A=1 and run ci [docs] B=2")
    assert (first.but, first.arguments, second.arguments) == (("docs",), (("A", "1"),), (("B", "2"),))


def test_the_only_job_takes_arguments_with_no_list(read):
    assert read("@bot run ci A=1", Known(jobs=("app",))) == [Command(Verb.RUN, all=True, arguments=(("A", "1"),))]


@pytest.fixture
def grouped(known):
    return replace(known, groups={"linux": ("linux-cpu", "linux-gpu"), "lint": ("docs",), "none": ()})


@pytest.mark.parametrize("form", ["run ci [{}]", "run ci {}", "cancel ci [{}]", "status [{}]", "why [{}]"])
def test_a_group_stands_for_its_jobs(read, grouped, form):
    [command] = read("@bot " + form.format("docs, Linux, linux-gpu"), grouped)
    assert (command.names, command.grouped) == (("docs", "linux-cpu", "linux-gpu"), ("linux-cpu",))


def test_a_job_hides_a_group_of_its_name(read, grouped):
    assert read("@bot run ci [lint]", grouped) == [Command(Verb.RUN, ("lint",))]


def test_a_group_that_is_misspelt_or_empty_gets_a_reply(read, grouped):
    assert read("@bot run ci [linuz]", grouped)[0].unknown[0].nearest == "linux"
    assert read("@bot cancel ci [none]", grouped) == [Mistake(Problem.NOTHING_LEFT, Verb.CANCEL)]


def test_the_line_that_a_reply_offers_keeps_the_arguments(read, known):
    [wrong] = read('@bot run ci [all] except [docs] A="x y" tomorrow')
    assert '`@bot run ci [all] except [docs] A="x y"`' in mistakes.mistake("bot", wrong, known)
