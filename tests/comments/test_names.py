import pytest

from bot.comments import Command, Known, Unknown, Verb


def test_every_label_can_be_typed_as_it_is_spelt(read, known):
    for label in set(known.labels) - {"a]b"}:
        assert read(f"@bot add [{label}]") == [Command(Verb.ADD, (label,))]
        assert read(f"@bot remove [Bug, `{label}`]")[0].names[-1] == label


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        ("GOOD_first-issue", "good first issue"),
        ("“needs review”", "needs-review"),
        ("**Bug**", "Bug"),
        ("_Bug_", "Bug"),
        ("\\_\\_init\\_\\_", "__init__"),
        ("cafe\u0301", "café"),
        ("won’t fix", "won't fix"),
        ("size：L", "size: L"),
        (":rocket: launch", "🚀 launch"),
        ("🐛 crash", ":bug: crash"),
        ("⚠ risk", "⚠️ risk"),
        ("WIP", "[WIP]"),
        ("red,green", "red, green"),
        ('"a]b"', "a]b"),
        ("On Hold", "on hold"),
    ],
)
def test_the_form_of_a_name_is_forgiven(read, typed, label):
    assert read(f"@bot add [{typed}]") == [Command(Verb.ADD, (label,))]


@pytest.mark.parametrize(
    ("typed", "nearest"),
    [
        ("Bgu", "Bug"),
        ("launch", "🚀 launch"),
        ("needsreview", "needs-review"),
        ("Testing infrastructure", "Test"),
        ("Windows Build", "Windows"),
        ("zzz", None),
    ],
)
def test_a_misspelling_is_only_given_a_suggestion(read, typed, nearest):
    assert read(f"@bot add [CI, {typed}]") == [Command(Verb.ADD, ("CI",), (Unknown(typed, nearest),))]


def test_separators_are_alike_only_where_one_name_fits(read):
    assert read("@bot add [on_hold]")[0].unknown == (Unknown("on_hold", ambiguous=("on hold", "on-hold")),)


def test_a_name_of_the_other_kind_is_recognised(read):
    assert read("@bot add [lint]")[0].unknown[0].other_kind == "lint"
    assert read("@bot run ci [bug]")[0].unknown[0].other_kind == "Bug"


@pytest.mark.parametrize("typed", ["ci/jenkins/checks/linux-cpu", "checks/linux-cpu", "Linux CPU"])
@pytest.mark.parametrize("form", ["@bot run ci [{}]", "@bot run {}"])
def test_ways_to_name_a_job(read, form, typed):
    assert read(form.format(typed)) == [Command(Verb.RUN, ("linux-cpu",))]


def test_another_folders_context_names_no_job(read):
    [command] = read("@bot run ci [ci/jenkins/nightly/lint]")
    assert (command.names, command.unknown[0].nearest) == ((), "lint")


def test_the_default_context_names_the_only_job(read):
    known = Known(jobs=("app",), projects=("team/app",))
    assert read("@bot run ci [continuous-integration/jenkins/pr-merge]", known) == [Command(Verb.RUN, ("app",))]


def test_a_job_called_like_a_keyword_is_named_in_quotes(read):
    known = Known(jobs=("all", "failed", "lint"))
    assert read("@bot run ci [all]", known) == [Command(Verb.RUN, all=True)]
    assert read('@bot run ci ["all", `failed`]', known) == [Command(Verb.RUN, ("all", "failed"))]
    assert read("@bot run ci [`all`]") == [Command(Verb.RUN, all=True)]
