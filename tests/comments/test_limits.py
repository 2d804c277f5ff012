import pytest

from bot.comments import Command, Mistake, Problem, Verb, limits

COMMAND = "@bot run ci [lint]"
LOG = "[2024-03-04T08:05:00Z] tests/test_io.py::test_read[3] failed in <module>\n" * 3_400
PAST_A_LIMIT = {
    "characters": "a" * limits.MAX_LENGTH + f" {COMMAND}",
    "lines and Markdown marks": "[" * limits.MAX_MARKS + f" {COMMAND}",
    "nested or formatted parts": "> " * limits.MAX_TAGS + f"a\n\n{COMMAND}",
    "mentions": "@bot " * limits.MAX_MENTIONS + COMMAND,
    "commands": f"{COMMAND}\n" * (limits.MAX_COMMANDS + 1),
    "names": f"@bot add [{'a,' * limits.MAX_NAMES}a]",
    "characters in a command": f"@bot add [{'a' * limits.MAX_COMMAND_LENGTH}]",
    "characters in lists": f"@bot add [{'a' * (limits.MAX_LISTS_LENGTH // 4)}]\n" * 5,
    "levels of brackets": f"@bot add [{'[' * limits.MAX_NESTING}",
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_a_comment_past_a_limit_is_refused_whole(read, limit):
    [mistake] = read(PAST_A_LIMIT[limit])
    assert isinstance(mistake, Mistake)
    assert mistake.problem is Problem.LIMIT
    assert mistake.typed.startswith("more than ")
    assert mistake.typed.endswith(limit)


def test_a_comment_at_the_limit_is_read(read):
    assert len(read(f"{COMMAND}\n" * limits.MAX_COMMANDS)) == limits.MAX_COMMANDS


def test_no_limit_applies_without_a_mention(read):
    assert read("[" * (limits.MAX_LENGTH + 1)) == []


@pytest.mark.parametrize(
    "form",
    [
        "{command}\n{log}",
        "{command}\n```\n{log}@bot help\n```",
        "{log}{command}",
        "```\n{log}```\n{command}",
    ],
)
def test_a_long_log_does_not_hide_a_command(read, form):
    assert read(form.format(command=COMMAND, log=LOG)) == [Command(Verb.RUN, ("lint",))]
