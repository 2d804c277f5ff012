"""`[all]` with some jobs taken out must not act on those jobs, nor suggest a line that would."""

import pytest

from bot.comments import Command, Fault, Mistake, Verb
from tests.world import BOT


@pytest.mark.parametrize("verb", [Verb.RUN, Verb.CANCEL])
@pytest.mark.parametrize(
    "rest",
    [
        *(f" {every} except docs" for every in ("[all]", "[ALL jobs]", "[**all**]", "[`all`]", "[all,]", "all")),
        *(f" [all]{tail}" for tail in (" (except docs)", " - except the slow ones", ", but not docs", " but docs")),
        *(f" [all] {tail}" for tail in ("without the docs job", "but keep docs running", "minus [docs, lint], thanks")),
        *(f" [all{tail}]" for tail in (" except docs", ", except docs", ", not docs", ", -docs", ", !docs")),
        " [lint, all] other than docs",
        " [lint] [all] excluding docs",
        "\n[all] except docs",
        " except docs",
    ],
)
def test_an_exception_is_a_mistake_however_it_is_put(read, verb, rest):
    assert read(f"@bot {verb.value}{rest}") == [Mistake(Fault.EXCEPTION, verb)]


@pytest.mark.parametrize("rest", ["[failed] except docs", "[failed, -docs]"])
def test_failed_takes_no_exception_either(read, rest):
    assert read(f"@bot run ci {rest}") == [Mistake(Fault.EXCEPTION, Verb.RUN)]


@pytest.mark.parametrize(
    "rest", ["[all], but docs is flaky", "[all] without delay", "[all] nothing changed", "[all, docs]", "[all] - docs"]
)
def test_a_remark_is_no_exception(read, rest):
    assert read(f"@bot run ci {rest}") == [Command(Verb.RUN, all=True)]


def test_a_list_of_names_has_nothing_to_take_out(read):
    assert read("@bot run ci [lint] but not docs") == [Command(Verb.RUN, ("lint",))]


def test_the_build_that_was_to_be_spared_goes_on(world):
    pr = world.open_pr("asha", result=None)
    pr.comment("asha", f"@{BOT} cancel ci [all] but keep clang")
    assert world.job(pr, "clang").running
    assert "takes no exceptions" in world.reply(pr) and "cancel ci [" not in world.reply(pr)


@pytest.mark.parametrize("rest", ["`[all]`", "[all] jobs", "[all] again", "[all] please,", "[all] for"])
def test_filler_does_not_hide_an_exception(read, rest):
    assert read(f"@bot cancel ci {rest} except docs") == [Mistake(Fault.EXCEPTION, Verb.CANCEL)]


@pytest.mark.parametrize("rest", [" - other than that LGTM", "; apart from that this looks good"])
def test_an_idiom_is_no_exception(read, rest):
    assert read(f"@bot run ci [all]{rest}") == read("@bot run ci [all]")
