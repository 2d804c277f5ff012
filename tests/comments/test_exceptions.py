"""`except [...]` takes jobs out of a list. Any other exception stops the command, and the reply shows that form."""

from dataclasses import replace

import pytest

from bot.comments import Command, Mistake, Problem, Verb
from tests.world import BOT


def offered(mistakes):
    return [(one.problem, one.verb, one.names, one.but) for one in mistakes]


@pytest.mark.parametrize("verb", [Verb.RUN, Verb.CANCEL])
@pytest.mark.parametrize(
    "rest",
    [
        *(f" {every} except docs" for every in ("[all]", "[ALL jobs]", "[**all**]", "[`all`]", "[all,]", "all")),
        *(f" [all]{tail}" for tail in (" (except docs)", ", but not docs", " but docs")),
        *(f" [all] {tail}" for tail in ("without the docs job", "but keep docs running", "minus docs, thanks")),
        *(f" [all{tail}]" for tail in (" except docs", ", except docs", ", not docs", ", -docs", ", !docs")),
        " [all] other than docs",
        " [docs] [all] excluding docs",
        " [all] excl. docs",
        " [all], docs excluded",
        "\n[all] except docs",
        " except docs",
    ],
)
def test_an_exception_is_a_mistake_however_it_is_put(read, verb, rest):
    assert offered(read(f"@bot {verb.value}{rest}")) == [(Problem.EXCEPTION, verb, ("all",), ("docs",))]


@pytest.mark.parametrize(
    ("rest", "but"),
    [
        ("- except the slow ones", ()),
        ("without gpu", ("linux-gpu",)),
        ("except lint, docs and the linux ones", ("lint", "docs", "linux-cpu", "linux-gpu")),
        ("except [dcos]", ("docs",)),
        ("except [docs, zzz]", ()),
        ("except [failed]", ()),
        ("except []", ()),
        ("except [docs] and lint", ("docs", "lint")),
    ],
)
def test_the_line_that_is_offered_spares_all_that_was_meant_or_names_no_job(read, rest, but):
    assert offered(read(f"@bot run ci [all] {rest}")) == [(Problem.EXCEPTION, Verb.RUN, ("all",), but)]


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("run ci [all] except [docs]", Command(Verb.RUN, all=True, but=("docs",))),
        ("run ci [all], but not [docs] and [lint]", Command(Verb.RUN, all=True, but=("docs", "lint"))),
        ("run ci [failed] except [linux]", Command(Verb.RUN, failed=True, but=("linux-cpu", "linux-gpu"))),
        ("rerun except [docs], it is broken", Command(Verb.RUN, failed=True, but=("docs",))),
        ("run ci [lint, docs] except [docs]", Command(Verb.RUN, ("lint",), but=("docs",))),
        (
            "run ci [linux] except [linux-gpu]",
            Command(Verb.RUN, ("linux-cpu",), but=("linux-gpu",), grouped=("linux-cpu",)),
        ),
        ("cancel ci except [docs]", Command(Verb.CANCEL, all=True, but=("docs",))),
        ("cancel ci [all] except [docs]", Command(Verb.CANCEL, all=True, but=("docs",))),
    ],
)
def test_except_takes_a_list(read, known, text, command):
    assert read(f"@bot {text}", replace(known, groups={"linux": ("linux-cpu", "linux-gpu")})) == [command]


def test_a_list_with_nothing_left_gets_a_reply(read):
    assert read("@bot run ci [lint] except [lint]") == [Mistake(Problem.NOTHING_LEFT, Verb.RUN)]


@pytest.mark.parametrize("rest", ["[failed] except docs", "[failed, -docs]", "[failed] - docs"])
def test_failed_needs_the_brackets_too(read, rest):
    assert offered(read(f"@bot run ci {rest}")) == [(Problem.EXCEPTION, Verb.RUN, ("failed",), ("docs",))]


@pytest.mark.parametrize(
    "rest",
    ["[all], but docs is flaky", "[all] without delay", "[all] nothing changed", "[all] - docs hung"],
)
def test_a_remark_is_no_exception(read, rest):
    assert read(f"@bot run ci {rest}") == [Command(Verb.RUN, all=True)]


def test_a_list_of_names_has_nothing_to_take_out(read):
    assert read("@bot run ci [lint] but not docs") == [Command(Verb.RUN, ("lint",))]


def test_the_build_that_was_to_be_spared_goes_on(world):
    pr = world.open_pr("asha", result=None)
    pr.comment("asha", f"@{BOT} cancel ci [all] but keep clang")
    assert world.job(pr, "clang").running
    assert f"`@{BOT} cancel ci [all] except [clang]`" in world.reply(pr)
    pr.comment("asha", f"@{BOT} cancel ci [all] except [clang]")
    assert [job for job in world.jobs if world.job(pr, job).running] == ["clang"]


@pytest.mark.parametrize("which", ["all", "failed"])
def test_an_excepted_job_does_not_start(world, which):
    (pr := world.open_pr("asha")).comment("asha", f"@{BOT} run ci [{which}] except [clang]")
    assert world.started(pr) == ["sanity", "unix-cpu"]


@pytest.mark.parametrize("rest", ["`[all]`", "[all] jobs", "[all] again", "[all] please,", "[all] for"])
def test_filler_does_not_hide_an_exception(read, rest):
    assert offered(read(f"@bot cancel ci {rest} except docs")) == [
        (Problem.EXCEPTION, Verb.CANCEL, ("all",), ("docs",))
    ]


@pytest.mark.parametrize("rest", [" - other than that LGTM", "; apart from that this looks good"])
def test_an_idiom_is_no_exception(read, rest):
    assert read(f"@bot run ci [all]{rest}") == read("@bot run ci [all]")
