"""Names in brackets just after a list join it. Names outside brackets get a reply. A remark changes nothing."""

import pytest

from bot.comments import Command, Mistake, Problem, Verb, added

JOINED = ["\n[{}]", "\n\n[{}]", "\n- [{}]", "; [{}]", " and also [{}]", " plus [{}]"]
OUTSIDE = [
    " and {}",
    ", {}, thanks",
    "\n- {}",
    " and {}\n\nIt is wrong there too.",
    "\n{}\n\nThanks,\nAsha",
    " and {}?",
]
OUTSIDE += [" {}", " or [{}]", "\n[{}]\nis wrong", "\n\n{}\n```\nlog\n```", "\n- [{}]" * 200, ". Also {}."]
OUTSIDE += [" and {} too", " as well as {}, for the same reason", " and {} because it is wrong", " and maybe {}"]
REMARKS = [
    *(
        "\n[{}](https://example.org)",
        "\n- [ ] {}",
        "\n- [x] {}",
        "\n[ERROR] {} broke",
        "\n[12:00:01] {}",
        "\n[INFO]",
    ),
    *(" not [{}]", " instead of [{}]", " since {} is wrong", "\n\n{} looks odd to me", "\n\n{}:\nx"),
    *("\n> [{}]", "\n```\n[{}]\n```", ", PTAL", " +1", ". {} passed.", "\n\nThanks,\n{}", "\n\nBest,\nDocss"),
]
LISTS = pytest.mark.parametrize(
    ("verb", "first", "second"),
    [(Verb.UPDATE, "Bug", "Docs"), (Verb.REMOVE, "Bug", "Docs"), (Verb.RUN, "lint", "docs")],
)


@LISTS
@pytest.mark.parametrize("form", JOINED)
def test_names_that_plainly_go_on_with_the_list_join_it(read, verb, first, second, form):
    assert read(f"@bot {verb.value} [{first}]{form.format(second)}") == [Command(verb, (first, second))]


@LISTS
@pytest.mark.parametrize("form", REMARKS)
def test_a_remark_is_no_list(read, verb, first, second, form):
    assert read(f"@bot {verb.value} [{first}]{form.format(second)}") == [Command(verb, (first,))]


@pytest.mark.parametrize("form", OUTSIDE, ids=lambda form: form[:20])
def test_a_name_outside_the_brackets_takes_no_effect_and_stops_update(read, form):
    tail = form.replace("{}", "Docs")
    assert read(f"@bot update [Bug]{tail}") == [Mistake(Problem.OUTSIDE, Verb.UPDATE, names=("Bug", "Docs"))]
    assert read(f"@bot remove [Bug]{tail}") == [Command(Verb.REMOVE, ("Bug",), outside=("Docs",))]
    assert read(f"@bot run ci [lint]{tail}") == [Command(Verb.RUN, ("lint",), outside=("docs",))]


def test_a_label_to_keep_stops_only_update(read):
    assert read("@bot update [Bug] but keep Docs") == [Mistake(Problem.OUTSIDE, Verb.UPDATE, names=("Bug", "Docs"))]
    assert read("@bot remove [Bug] but keep Docs") == [Command(Verb.REMOVE, ("Bug",))]


@pytest.mark.parametrize("rest", ["\nlint", "\n- lint", "\n\n[lint]", "\n`lint`\n\nThanks!"])
def test_jobs_under_cancel_are_its_list(read, rest):
    assert read(f"@bot cancel ci{rest}") == [Command(Verb.CANCEL, ("lint",))]


@pytest.mark.parametrize("rest", ["only lint", "lint\n\nIt hangs."])
def test_a_doubt_stops_cancel(read, rest):
    assert read(f"@bot cancel ci\n{rest}") == [Mistake(Problem.OUTSIDE, Verb.CANCEL, names=("lint",))]


@pytest.mark.parametrize("rest", ["\nexcept lint", "\n\nKeep lint", " [all]\nnot lint", " [all]. Except lint"])
def test_an_exception_may_stand_apart(read, rest):
    assert [(one.problem, one.but) for one in read(f"@bot cancel ci{rest}")] == [(Problem.EXCEPTION, ("lint",))]


@pytest.mark.parametrize(
    "rest", ["Wrong commit, sorry", "lint failed, I will push a fix", "\n[skip ci]", "Thanks,\nLint", "- [ ] lint"]
)
def test_a_remark_under_cancel_leaves_it_whole(read, rest):
    assert read(f"@bot cancel ci\n{rest}") == [Command(Verb.CANCEL, all=True)]


def test_a_caption_of_the_next_mention_is_no_list(read):
    assert read("@bot add [Bug]\n\nDocs @bot help") == [Command(Verb.ADD, ("Bug",)), Command(Verb.HELP)]


def test_an_edit_may_move_a_name_into_the_list(read):
    before = read("@bot run ci [lint] and docs")
    assert added(before, read("@bot run ci [lint, docs]")) == [Command(Verb.RUN, ("docs",))]
