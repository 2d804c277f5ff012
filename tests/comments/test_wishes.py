"""Words after a command that ask for something get a reply with the form. Those that only report change nothing."""

from dataclasses import replace

import pytest

from bot.comments import Command, Mistake, Verb
from bot.replies import mistakes


@pytest.fixture
def answer(read, known):
    """The commands that take effect, and the text of the reply."""
    known = replace(known, parameters={"lint": ("SUITE", "FILTER")})

    def answer(text):
        meanings = read(f"@bot {text}", known)
        notes = [mistakes.mistake("bot", one, known) for one in meanings if isinstance(one, Mistake)]
        return [one for one in meanings if isinstance(one, Command)], " ".join(notes)

    return answer


@pytest.mark.parametrize(
    ("text", "line"),
    [
        *(
            (f"run ci [all]{rest}", "run ci [all] except [linux-gpu]")
            for rest in (
                *(" excl. gpu", " ohne gpu", ", wihtout gpu", ", gpu excluded", ", gpu aside", ", no gpu needed"),
                *(", linux-gpu is not needed", " - we don't need the gpu jobs", ". The gpu ones can be skipped."),
                *(
                    ", linux-gpu is broken, skip it",
                    ", let's not run gpu",
                    ", the flaky gpu job can be skipped",
                    ", no point running gpu",
                ),
            )
        ),
        ("run ci [all], only docs is needed", "run ci [docs]"),
        ("cancel ci, docs can keep running", "cancel ci [all] except [docs]"),
        ("run ci [lint] FILTER=io and net", 'run ci [lint] FILTER="io and net"'),
        ("run ci [lint] FILTER=io or network", 'run ci [lint] FILTER="io or network"'),
        ("run ci [lint] FILTER=io, net", 'run ci [lint] FILTER="io, net"'),
        *(
            (f"run ci [lint]{rest}", "run ci [lint] SUITE=fast")
            for rest in (
                " SUITE: fast",
                " suite = fast",
                "\nSUITE: fast",
                " and set SUITE to fast",
                ", it hung, SUITE=fast",
            )
        ),
        *((f"run ci [lint]{rest}", "run ci [lint]") for rest in (" fast", ", use the fast suite")),
        *((f"run ci [docs]{rest}", "run ci [docs]") for rest in (" MODE: debug", ", it hung, CUDA=11")),
        *(
            (text, "add [Bug] and remove [Test]")
            for text in ("add [Bug] -Test", "add [Bug] minus Test", "remove [Test] +Bug", "update [Bug] -Test")
        ),
    ],
)
def test_a_wish_stops_the_command_and_the_line_that_is_offered_works(answer, text, line):
    commands, reply = answer(text)
    assert not commands
    assert f"`@bot {line}`" in reply
    assert answer(line)[1] == ""


@pytest.mark.parametrize(
    ("rest", "line"),
    [
        (" and label it bug", "add [Bug]"),
        (", then mark this as Bug", "add [Bug]"),
        (". Please take off the Bug label", "remove [Bug]"),
        (" and explain why it failed", "why"),
        (" and merge it", "help"),
        (" and stop lint", "cancel ci [lint]"),
        (" and restart lint too", "run ci [lint]"),
    ],
)
def test_a_second_request_in_loose_words_gets_its_form(answer, rest, line):
    commands, reply = answer(f"run ci [docs]{rest}")
    assert commands == [Command(Verb.RUN, ("docs",))]
    assert f"`@bot {line}`" in reply


@pytest.mark.parametrize(
    ("command", "remark"),
    [
        *(
            ("run ci [all]", remark)
            for remark in (
                *(", linux-gpu is flaky", ", linux-gpu was skipped last time", ", the gpu failure is not relevant"),
                *(", I removed the unnecessary gpu include", ", docs failed for no reason", ", only docs failed"),
                *(
                    ", gpu keeps timing out",
                    " especially gpu",
                    ", thanks for the docs",
                    ", update docs",
                    ", gpu is not optional",
                    ", do not skip gpu",
                    ". Please merge it.",
                    " and docs",
                ),
            )
        ),
        *(
            ("run ci [docs]", remark)
            for remark in (", I'll fix it and label it Bug", " and take a look at the Windows log", ", run it again")
        ),
        *(
            ("run ci [lint]", remark)
            for remark in (", the suite timed out", " flaky suite", ". The suite should pass.")
        ),
        *(("run ci [lint] SUITE=fast", remark) for remark in (" this time", " for a quick look", ", sorry")),
        ("add [Bug]", ", fails with the -Test flag"),
    ],
)
def test_a_report_changes_nothing(answer, command, remark):
    assert answer(command + remark) == answer(command)


@pytest.mark.parametrize("value", ["fast", "slow", "nightly", "extended"])
@pytest.mark.parametrize(
    "form",
    [
        *(" {}", " ({})", ", {}", " - {}", "—{}", ": {}", ". {} please", "\n{}", ", it hung ({})", " for {}"),
        " ({} this time)",
        *(" (just the {} one)", ", {} is enough", ", we only need {}", ", the {} suite is enough", " FILTER=io ({})"),
    ],
)
def test_what_may_be_a_value_stops_a_job_with_arguments_whatever_sets_it_apart(answer, form, value):
    commands, reply = answer(f"run ci [lint]{form.format(value)}")
    assert not commands
    assert "may be meant as an argument" in reply


@pytest.mark.parametrize("before", ["With SUITE=fast,", "Fast suite only:"])
def test_an_argument_before_the_mention_stops_the_command(read, known, before):
    [mistake] = read(f"{before} @bot run ci [lint]", replace(known, parameters={"lint": ("SUITE",)}))
    assert isinstance(mistake, Mistake)


@pytest.mark.parametrize(
    "rest",
    [
        " (flaky)",
        " (timed out)",
        " (see #12)",
        " (2nd try)",
        " (rebased)",
        ", thanks Ana",
        "\nThanks,\nAsha",
        "\n\nAsha",
    ],
)
def test_a_short_remark_is_no_value(answer, rest):
    assert answer(f"run ci [lint]{rest}") == answer("run ci [lint]")


def test_a_job_with_no_arguments_has_no_values(answer):
    assert answer("run ci [docs] (fast)") == answer("run ci [docs]")
