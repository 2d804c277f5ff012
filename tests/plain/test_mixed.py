"""A repository with a folder of multibranch projects, and a plain job beside it."""

import json
import re

import pytest

from tests.plain.examples import run
from tests.plain.staging import FIXED, PARAMETERS, builds, end, say, state
from tests.world import FOLDER


@pytest.fixture
def world(make_world):
    """The folder also holds a plain job that the configuration does not name."""
    options = {"repo": {"welcome": "always", "status_labels": True}, "ci": {"jobs": {"check": "shared/check"}}}
    world = make_world(start=False, jobs=["clang"], **options)
    paths = {"check": "shared/check", "unnamed": f"{FOLDER}/unnamed"}
    world.plain = {
        name: world.jenkins.add_job(path, parameters=PARAMETERS, checkouts=FIXED) for name, path in paths.items()
    }
    return world


def lines(reply):
    """Each job's state, from a reply with a line for each state."""
    rows = [line for line in reply.splitlines() if line.startswith("- ")]
    words = "waiting|queued|running|passed|failed|cancelled"
    return {job: re.search(words, row)[0] for row in rows for job in re.findall(r"\[`(.*?)`", row)}


def test_every_command_takes_both_kinds(world):
    pr = world.start().repo.open_pr("sam")
    assert "starts by itself, but `check` will wait" in world.reply(pr)
    say(pr, "sam", "help")
    assert "The jobs are `clang` and `check`." in world.reply(pr)
    say(pr, "sam", "status")
    assert lines(world.reply(pr)) == {"check": "waiting", "clang": "running"}

    say(pr, "carla", "ok to test")
    assert lines(world.reply(pr)) == {"check": "queued"}
    say(pr, "sam", "cancel ci")
    assert lines(world.reply(pr)) == {"check": "cancelled", "clang": "cancelled"}
    world.wait(30)
    assert state(world, pr.sha) == "error"

    say(pr, "sam", "run ci [failed]")
    assert lines(world.reply(pr)) == {"check": "queued", "clang": "queued"}
    world.finish(pr, "SUCCESS")
    end(world, builds(world, pr)[-1], "FAILURE")
    world.wait(30)
    assert (lines(world.reply(pr)), pr.labels) == ({"check": "failed", "clang": "passed"}, ["pr-work-in-progress"])

    say(pr, "sam", "run ci [all] except [clang]")
    end(world, builds(world, pr)[-1], "SUCCESS")
    assert (state(world, pr.sha), pr.labels) == ("success", ["pr-awaiting-review"])
    assert list(world.repo.statuses[pr.sha]) == ["ci/check"]
    assert (world.started(pr), world.plain["unnamed"].triggers) == (["clang"], [])


def test_a_dry_run_changes_nothing_and_the_history_says_what_it_would_have_done(world):
    pr = world.start(dry_run=True).repo.open_pr("sam")
    for login, command in [("sam", "run ci [check]"), ("carla", "ok to test"), ("sam", "cancel ci")]:
        say(pr, login, command)
    pr.push()
    world.wait(60)
    writes = [call for service in (world.github, world.jenkins) for call in world.calls(service) if "GET" not in call]
    assert [call for call in writes if "graphql" not in call] == []
    rows = {row["command"]: row for row in json.loads(run(world, "history", "--json").stdout)}
    assert (rows["run ci [check]"]["outcome"], rows["ok to test"]["outcome"]) == ("refused", "done")
    assert "shared/check" in rows["ok to test"]["detail"]
