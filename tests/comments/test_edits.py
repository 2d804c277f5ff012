import pytest

from bot.comments import Command, Verb, added


@pytest.mark.parametrize(
    ("before", "after", "new"),
    [
        ("run ci [lint, dcos]", "run ci [lint, docs]", "run ci [docs]"),
        ("run ci [lint, zzz]", "run ci [LINT, ZZZ, yyy]", "run ci [yyy]"),
        ("run ci [lint]", "run ci [lint, failed]", "run ci [failed] except [lint]"),
        ("run ci [lint] when master is fixed", "run ci [lint]", "run ci [lint]"),
        ("run ci [lint] A=1", "run ci [lint] A=2", "run ci [lint] A=2"),
        ("run ci [lint] A=1", "run ci [lint]", "run ci [lint]"),
        ("run ci [all] except [docs]", "run ci [docs, lint]", "run ci [docs]"),
        ("run ci [lint]", "cancel ci [lint]", "cancel ci [lint]"),
        ("run ci [lint", "run ci [lint]", "run ci [lint]"),
        ("add [Bug]", "add [Bug] and remove [Docs]", "remove [Docs]"),
        ("update [Bug, Dcos]", "update [Bug, Docs]", "update [Bug, Docs]"),
        ("update [Bug, Docs]", "update [Bug]", "update [Bug]"),
        ("replace [Bug, Docs]", "replace [Docs, Bug]", "replace [Docs, Bug]"),
        ("help", "hlep", "hlep"),
    ],
)
def test_an_edit_runs_what_it_added(read, before, after, new):
    assert added(read(f"@bot {before}"), read(f"@bot {after}")) == read(f"@bot {new}") != []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("run ci [lint, docs]", "rerun docs and lint, thanks"),
        ("run ci [all]", "run ci [lint, failed]"),
        ("run ci [all]", "run ci [all] except [docs]"),
        ("run ci [lint] A=1 B=2", "run ci [lint] with B=2 A=1"),
        ("rerun", "run ci [failed]"),
        ("cancel ci", "cancel ci [all]"),
        ("update [Bug, Docs]", "update [docs, bug]"),
        ("help", "help please"),
        ("hlep", "HLEP\n\nAnyone?"),
        ("add [Bug]", "is slow"),
    ],
)
def test_an_edit_that_adds_nothing(read, before, after):
    assert added(read(f"@bot {before}"), read(f"@bot {after}")) == []


def test_widening_to_all_leaves_out_what_already_ran(read):
    assert added(read("@bot run ci [lint]"), read("@bot run ci [all]")) == [Command(Verb.RUN, all=True, but=("lint",))]


def test_taking_an_exception_away_runs_only_that_job(read, known):
    before = read("@bot run ci [all] except [docs]")
    assert [one.names for one in added(before, read("@bot run ci [all]"))] == [("docs",)]
    [failed] = added(before, read("@bot run ci [failed]"), known)
    assert failed.failed and set(known.jobs) - set(failed.but) == {"docs"}
