"""Names just outside a list join it, or get a reply. None is dropped in silence."""

import pytest

from bot.comments import Command, Fault, Mistake, Unknown, Verb, added

JOINED = [
    "\n[{}]",
    "\n\n[{}]",
    "\n- [{}]",
    "; [{}]",
    " / [{}]",
    " and also [{}]",
    " plus [{}]",
    " and {}",
    ", {}, thanks",
]
DOUBTFUL = [" {}", "\n{}", "\n- {}", " or [{}]", "; [{}] is wrong", " and {} since it fits", "\n[{},\nmore]"]
REMARKS = [
    *("\n[{}](https://example.org)", "\n- [ ] {}", "\n- [x] {}", "\n[ERROR] {} broke", "\n[INFO]", "\n[12:00:01] {}"),
    *(" not [{}]", " instead of [{}]", " since {} is wrong", "\n\n{} looks odd to me", "\n\n## {}", "\n\n{}:\nx"),
    *("\n> [{}]", "\n```\n[{}]\n```"),
]
LISTS = [(Verb.UPDATE, "Bug", "Docs"), (Verb.REMOVE, "Bug", "Docs"), (Verb.RUN, "lint", "docs")]


@pytest.mark.parametrize(("verb", "first", "second"), LISTS)
@pytest.mark.parametrize("form", JOINED)
def test_names_that_plainly_go_on_with_the_list_join_it(read, verb, first, second, form):
    assert read(f"@bot {verb.value} [{first}]{form.format(second)}") == [Command(verb, (first, second))]


@pytest.mark.parametrize(("verb", "first", "second"), LISTS)
@pytest.mark.parametrize("form", REMARKS)
def test_a_remark_is_no_list(read, verb, first, second, form):
    assert read(f"@bot {verb.value} [{first}]{form.format(second)}") == [Command(verb, (first,))]


@pytest.mark.parametrize("form", [*DOUBTFUL, " but keep {}", " (and {})", " to {}", "\nand these:\n- {}"])
def test_a_doubt_stops_update(read, form):
    assert read(f"@bot update [Bug]{form.format('Docs')}") == [
        Mistake(Fault.OUTSIDE, Verb.UPDATE, "Docs", ("Bug", "Docs"))
    ]


@pytest.mark.parametrize("rest", [" and Dcos", "\n[Dcos]", "\nDocss", "\n- [Docs]" * 40])
def test_a_misspelt_or_endless_addition_stops_update(read, rest):
    [mistake] = read(f"@bot update [Bug]{rest}")
    assert mistake.fault is Fault.OUTSIDE


@pytest.mark.parametrize("form", [*DOUBTFUL, " and {} but not linux-cpu"])
def test_other_lists_take_effect_and_the_doubt_is_named(read, form):
    left_out = Unknown("docs", "docs", outside=True)
    assert read(f"@bot run ci [lint]{form.format('docs')}") == [Command(Verb.RUN, ("lint",), (left_out,))]


@pytest.mark.parametrize("rest", ["\nlint", "\n- lint", ":\n1. lint", "\n\n[lint]", "\n`lint`\n\nThanks!"])
def test_jobs_under_cancel_are_its_list(read, rest):
    assert read(f"@bot cancel ci{rest}") == [Command(Verb.CANCEL, ("lint",))]


@pytest.mark.parametrize(
    "rest", ["\nlint hangs", "\nonly lint", "\nlintt", "\nThese are stuck:\n- lint", ", wrong commit\nlint"]
)
def test_a_doubt_stops_cancel(read, rest):
    [mistake] = read(f"@bot cancel ci{rest}")
    assert (mistake.fault, mistake.names) == (Fault.OUTSIDE, ("lint",))


@pytest.mark.parametrize(
    "body", ["cancel ci\nexcept lint", "cancel ci\n\nKeep lint running", "cancel ci [all]\nnot lint"]
)
def test_an_exception_may_stand_below(read, body):
    assert read(f"@bot {body}") == [Mistake(Fault.EXCEPTION, Verb.CANCEL)]


@pytest.mark.parametrize(
    "rest",
    ["Wrong commit, sorry", "[ERROR] lint broke", "- [ ] lint", "[lint](https://example.org)", "Other than that, fine"],
)
def test_a_remark_under_cancel_leaves_it_whole(read, rest):
    assert read(f"@bot cancel ci\n{rest}") == [Command(Verb.CANCEL, all=True)]


def test_a_label_may_start_with_a_verb(read):
    assert read("@bot update [Bug] and help wanted") == [Command(Verb.UPDATE, ("Bug", "help wanted"))]


def test_names_go_to_the_command_before_them(read):
    assert read("@bot remove [Bug] and label CI\n[Docs]") == [
        Command(Verb.REMOVE, ("Bug",)),
        Command(Verb.ADD, ("CI", "Docs")),
    ]


def test_an_edit_may_add_a_name_outside_the_list(read):
    assert added(read("@bot run ci [lint]"), read("@bot run ci [lint] and docs")) == [Command(Verb.RUN, ("docs",))]
