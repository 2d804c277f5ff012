import pytest

from bot.comments import VERBS, Command, Known, Mistake, Problem, Takes, Verb, scan

LINT = Command(Verb.RUN, ("lint",))
BUG = Command(Verb.ADD, ("Bug",))
NO_DOCS = Command(Verb.REMOVE, ("Docs",))


@pytest.mark.parametrize("verb", Verb)
def test_every_example_in_the_verb_table_is_a_command(read, verb):
    example = VERBS[verb].example.format(job="lint", label="Bug", other="Docs")
    [command] = read(f"@bot {verb.value} {example}")
    assert isinstance(command, Command)
    assert (command.verb, command.unknown) == (verb, ())
    assert ", ".join(command.names) == (example.strip("[]") if VERBS[verb].takes_list else "")


@pytest.mark.parametrize(
    "body",
    [
        "@BOT Run CI [LINT]",
        "@label-bot run ci [lint]",
        "@bot[bot] run ci [lint]",
        "@bot: please, rerun ci: [ lint, ]",
        "@bot re-run[lint]",
        "@bot run ci job [lint]",
        "@bot - run ci for lint",
        "**@bot** _run_ __ci__ *[lint]*",
        "_@bot run ci [lint]_",
        "\ufeff@bot\u200brun\u00a0ci\u3000[li\u200bnt]",
        "＠bot：run ci［lint］。",
        "请@bot run ci 【lint】谢谢",
        "@bot run ci \\[lint\\]",
        "@bot run ci `[lint]`",
        "@bot run ci\n[lint]",
        "@bot\nrun ci [lint]",
        "@bot run ci [lint] [log](https://example.org)",
        "@bot run ci [lint] [log]\n\n[log]: https://example.org",
        "@bot run ci [lint][^1]",
        "@bot run ci [lint] (flaky)",
        "@bot run ci [lint]\n[docs] passed",
        "@bot run ci [lint] and update the docs",
        "@bot run ci ~~[docs]~~ [lint]",
        "@bot run ci lint.",
        "@bot run lint, thanks a lot! :pray:",
        "Let me try that @bot run ci lint",
        "(@bot run ci [lint])",
        "@bot <https://github.com/bot> run ci [lint]",
        "[@bot](https://github.com/bot) run ci [lint]",
    ],
)
def test_ways_to_run_one_job(read, body):
    assert read(body) == [LINT]


@pytest.mark.parametrize(
    "body",
    [
        "@bot [Bug]",
        "@bot[Bug]",
        "@bot label [Bug]",
        "@bot labels: [Bug]",
        "@bot add label(s) [Bug]",
        "@bot add [Bug] [bug], [BUG]",
        "@bot add the Bug label please",
        "@bot label: bug 🙏",
    ],
)
def test_ways_to_add_one_label(read, body):
    assert read(body) == [BUG]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("@bot add [Bug] and remove [Docs]", [BUG, NO_DOCS]),
        ("@bot add [Bug], remove [Docs] and then run ci [lint].", [BUG, NO_DOCS, LINT]),
        ("@bot add Bug and remove Docs", [BUG, NO_DOCS]),
        ("@bot add Bug and please remove Docs", [BUG, NO_DOCS]),
        ("@bot add [Bug] and\nremove [Docs]", [BUG, NO_DOCS]),
        ("@bot add [Bug] @label-bot remove [Docs]", [BUG, NO_DOCS]),
        ("@bot add [Bug] and [Docs]", [Command(Verb.ADD, ("Bug", "Docs"))]),
        ("@bot add [good first\nissue,\nBug]", [Command(Verb.ADD, ("good first issue", "Bug"))]),
        ("@bot add CI good first issue", [Command(Verb.ADD, ("CI", "good first issue"))]),
        ("@bot cancel ci and run ci [lint]", [Command(Verb.CANCEL, all=True), LINT]),
        ("@bot cancel ci, wrong commit", [Command(Verb.CANCEL, all=True)]),
        ("@bot cancel [lint]", [Command(Verb.CANCEL, ("lint",))]),
        ("@bot run ci [all, lint]", [Command(Verb.RUN, ("lint",), all=True)]),
        ("@bot run ci [all jobs]", [Command(Verb.RUN, all=True)]),
        ("@bot run ci [failed, lint]", [Command(Verb.RUN, ("lint",), failed=True)]),
        ("@bot rerun the failed jobs", [Command(Verb.RUN, failed=True)]),
        ("@bot why?", [Command(Verb.WHY, all=True)]),
        ("@bot why? Is it my change?", [Command(Verb.WHY, all=True)]),
        ("@bot why lint?", [Command(Verb.WHY, ("lint",))]),
        ("Hm. @bot status please", [Command(Verb.STATUS, all=True)]),
        ("@bot help me", [Command(Verb.HELP)]),
        ("@bot replace [Bug] with [Docs]", [Command(Verb.REPLACE, ("Bug", "Docs"))]),
        ("@bot replace Bug with Docs", [Command(Verb.REPLACE, ("Bug", "Docs"))]),
    ],
)
def test_commands(read, body, expected):
    assert read(body) == expected


@pytest.mark.parametrize(
    ("body", "problem", "verb", "names"),
    [
        ("@bot run ci", Problem.NO_LIST, Verb.RUN, ()),
        ("Flaky, so @bot run ci again", Problem.NO_LIST, Verb.RUN, ()),
        ("@bot remove labels", Problem.NO_LIST, Verb.REMOVE, ()),
        ("@bot cancel ci [ , ]", Problem.EMPTY_LIST, Verb.CANCEL, ()),
        ("@bot run ci [lint, docs", Problem.UNCLOSED_LIST, Verb.RUN, ("lint", "docs")),
        ("@bot restart [all]", Problem.UNKNOWN_VERB, Verb.RUN, ("all",)),
        ("@bot rnu ci [lint]", Problem.UNKNOWN_VERB, Verb.RUN, ("lint",)),
        ("@bot label remove [Bug]", Problem.UNKNOWN_VERB, Verb.REMOVE, ("Bug",)),
        ("@bot could you add [Bug]?", Problem.UNKNOWN_VERB, Verb.ADD, ("Bug",)),
        ("@bot poke [lint]", Problem.UNKNOWN_VERB, Verb.RUN, ("lint",)),
        ("@bot poke [zzz]", Problem.UNKNOWN_VERB, None, ()),
        ("@bot add Bugg", Problem.NEAR_MISS, Verb.ADD, ("Bug",)),
        ("@bot update Docs, Bugg", Problem.NEAR_MISS, Verb.UPDATE, ("Docs", "Bug")),
        ("@bot remove Bug since it is none", Problem.NEAR_MISS, Verb.REMOVE, ("Bug",)),
        ("@bot update the docs", Problem.NEAR_MISS, Verb.UPDATE, ("Docs",)),
        ("@bot cancel ci:\n- lint", Problem.NEAR_MISS, Verb.CANCEL, ()),
        ("@bot hlep", Problem.NEAR_MISS, Verb.HELP, ()),
        ("@bot restart this please", Problem.NEAR_MISS, Verb.RUN, ()),
        ("@bot cancel", Problem.NEAR_MISS, Verb.CANCEL, ()),
        ("@bot ci status", Problem.NEAR_MISS, Verb.STATUS, ()),
        ("@bot cancel ci <lint>", Problem.NEAR_MISS, Verb.CANCEL, ("lint",)),
        ("@bot cancel ci [lint](https://example.org)", Problem.NEAR_MISS, Verb.CANCEL, ("lint",)),
        ("@bot cancel ci, but only lint", Problem.NEAR_MISS, Verb.CANCEL, ("lint",)),
        ("@bot cancel ci ~~[lint]~~", Problem.NEAR_MISS, Verb.CANCEL, ()),
        ("@bot update [Bug] to [Docs]", Problem.NEAR_MISS, Verb.REPLACE, ("Bug", "Docs")),
        ("`@bot run ci [lint]`", Problem.IN_BACKTICKS, Verb.RUN, ("lint",)),
        ("```\n@bot add [Bug]\n```", Problem.IN_BACKTICKS, Verb.ADD, ("Bug",)),
        ("@bot `run ci` [lint]", Problem.IN_BACKTICKS, Verb.RUN, ("lint",)),
        ("`@bot status`", Problem.IN_BACKTICKS, Verb.STATUS, ()),
        ("@bot replace [Bug]", Problem.NEEDS_TWO, Verb.REPLACE, ("Bug",)),
        ("@bot replace [Bug, Docs, CI]", Problem.NEEDS_TWO, Verb.REPLACE, ("Bug", "Docs")),
    ],
)
def test_mistakes_name_the_command_that_was_meant(read, body, problem, verb, names):
    [mistake] = read(body)
    assert isinstance(mistake, Mistake)
    assert (mistake.problem, mistake.verb, mistake.names) == (problem, verb, names)


@pytest.mark.parametrize(
    "second", [" and remove Docss", " and delete [Docs]", "\nremove [Docs]", ". Then remove [Docs]"]
)
def test_a_faulty_second_command_is_not_dropped(read, second):
    first, mistake = read("@bot add [Bug]" + second)
    assert first == BUG
    assert isinstance(mistake, Mistake)
    assert (mistake.verb, mistake.names) == (Verb.REMOVE, ("Docs",))


@pytest.mark.parametrize(
    "body",
    [
        "Thanks @bot!",
        "@bot hello",
        "@bot why so slow?",
        "@bot status is out of date",
        "@bot is down [1]",
        "@bot added [Bug] yesterday",
        "@bot don't run ci [lint]",
        "@bot [the guide](https://example.org)",
        "Can @bot help?",
        "Does @bot cancel ci",
        "How do I get @bot remove Bug?",
        "I ran @bot status and it hung",
        "`@bot is great`",
        "@bot-two run ci [lint]",
        "@bot_two run ci [lint]",
        "@bots run ci [lint]",
        "@bot/team run ci [lint]",
        "@org/bot run ci [lint]",
        "@\u200bbot run ci [lint]",
        "me@bot run ci [lint]",
        "https://example.org/@bot [Bug]",
    ],
)
def test_talk_gets_no_reply(read, body):
    assert read(body) == []


@pytest.mark.parametrize("jobs", [(), ("app",)])
def test_run_ci_needs_no_list_without_a_choice_of_jobs(read, jobs):
    assert read("@bot run ci", Known(jobs=jobs)) == [Command(Verb.RUN, all=True)]


@pytest.mark.parametrize(
    ("text", "needs"),
    [
        ("add [x]", {Takes.LABELS}),
        ("[x]", {Takes.LABELS}),
        ("delete [x]", {Takes.LABELS}),
        ("run ci", {Takes.JOBS}),
        ("why [x]", {Takes.JOBS}),
        ("status", set()),
        ("help", set()),
        ("hlep", set()),
    ],
)
def test_a_clause_needs_only_its_own_kind_of_name(text, needs):
    assert [clause.needs for clause in scan(f"@bot {text}", ["bot"])] == [needs]
