"""`prbot history` answers "why did nothing happen?"."""

import json

import pytest

from tests.world import BOT, REPO


@pytest.fixture
def history(prbot):
    def run(world, *arguments):
        env = {"PRBOT_DATABASE_URL": world.secrets["database_url"]}  # It needs no other secret.
        return prbot("history", *arguments, "--config", world.write_config(), env=env)

    return run


def rows(result):
    return [(row["login"], row["command"], row["outcome"]) for row in json.loads(result.stdout)]


def test_it_says_who_asked_what_was_decided_and_why(world, history):
    pr, other = world.open_pr("asha"), world.open_pr("ben")
    pr.comment("passer-by", f"@{BOT} run ci [clang]")
    pr.comment("asha", f"@{BOT} add [bug]")
    pr.comment("asha", f"Is @{BOT} awake?")
    other.comment("ben", f"@{BOT} add [doc]")
    expected = [
        ("passer-by", "run ci [clang]", "refused"),
        ("asha", "add [Bug]", "done"),
        ("asha", "(a comment)", "ignored"),
    ]
    for where in (f"Apache/MXNet#{pr.number}", f"https://github.com/{REPO}/pull/{pr.number}#issuecomment-1"):
        assert rows(history(world, where, "--json")) == expected
    assert rows(history(world, REPO, "--json", "--limit", 1)) == [("ben", "add [Doc]", "done")]
    first, why, *_ = history(world).output.splitlines()
    assert f"{REPO}#{pr.number}" in first and "refused" in first and "committer" in why


def test_a_mistake_is_shown_as_it_was_typed_and_is_inert(world, history):
    pr = world.open_pr("asha")
    pr.comment("asha", f"@{BOT} rnu ci [clang]")
    pr.comment("asha", f"Thanks, @{BOT} run ci [clang] when master is fixed")
    pr.comment("asha", f"@{BOT} add [bug]").edit("asha", f"@{BOT} add [bug]\n@{BOT} remvoe [\x1b[2J{'x' * 200}]")
    first, second, _, edited = (command for _, command, _ in rows(history(world, "--json")))
    assert (first, second) == ("rnu ci [clang]", "run ci [clang] when master is fixed")
    assert edited.startswith("remvoe [") and edited.isprintable() and len(edited) <= 100


def test_a_command_that_still_waits_is_shown_and_cannot_steer_the_terminal(world, history):
    pr = world.open_pr("asha")
    outage = world.jenkins.fail(times=1e9)
    pr.comment("asha", f"Again, then.\n**@{BOT}**: run ci [clang]")
    pr.comment("asha", f"@{BOT} add [\x1b]0;x\x07\x9b2J\u202e]")
    assert rows(history(world, "--json"))[0] == ("asha", "run ci [clang]", "waiting")
    shown = history(world, f"{REPO}#{pr.number}").output
    assert "failing" in shown and "behind earlier work" in shown and "2J" in shown
    assert shown.replace("\n", "").isprintable()
    assert rows(history(world, f"{REPO}#99", "--json")) == []
    outage.times = 0
    world.wait(30)
    assert ("asha", "run ci [clang]", "done") in rows(history(world, "--json"))
    assert "waiting" not in [outcome for *_, outcome in rows(history(world, "--json"))]


def test_what_waits_in_a_dry_run_says_so(idle, history):
    pr = idle.start(dry_run=True).open_pr("asha")
    idle.jenkins.fail(times=1e9)
    pr.comment("asha", f"@{BOT} run ci [clang]")
    (row,) = json.loads(history(idle, "--json").stdout)
    assert row["outcome"] == "waiting" and row["detail"].startswith("Dry run. It is failing")


def test_a_reply_that_cannot_be_posted_is_shown(world, history):
    world.github.fail("POST .*/comments", times=1e9)
    world.open_pr("asha").comment("asha", f"@{BOT} help")
    assert rows(history(world, "--json")) == [("asha", "help", "done"), ("", "(reply)", "waiting")]


def test_an_empty_answer_says_where_to_look(world, history):
    assert "Recent Deliveries" in history(world, f"{REPO}#7").output
    assert "not under repos" in history(world, "apache/other#7").output
    assert "OWNER/REPO#N" in history(world, f"{REPO}#{'9' * 30}").output


def test_it_creates_no_database(idle, history):
    result = history(idle)
    assert result.exit_code == 1 and "has not used the database" in result.output
    assert not (idle.folder / "prbot.db").exists()
