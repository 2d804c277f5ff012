"""Commands and followed builds outlast trouble between the bot and Jenkins."""

import pytest

from bot import network
from tests.world import BOT


@pytest.fixture(params=["newest", "oldest"])
def world(make_world, request):
    return make_world(jenkins={"version": request.param})


def test_run_ci_waits_for_a_proxy_to_find_its_route(world):
    pr = world.open_pr("asha", result="SUCCESS")
    world.jenkins.lose_route(12)
    pr.comment("asha", f"@{BOT} run ci [clang]")
    world.wait(45)
    assert world.started(pr) == ["clang"]
    assert "passed" not in world.reply(pr)


def test_cancel_ci_waits_for_it_too(world):
    pr = world.open_pr("asha", result=None)
    world.jenkins.lose_route(12)
    pr.comment("asha", f"@{BOT} cancel ci")
    world.wait(45)
    assert [world.job(pr, name).builds[-1].result for name in world.jobs] == ["ABORTED"] * 3


def test_a_followed_build_is_not_declared_gone(world):
    pr = world.open_pr("asha")
    pr.comment("asha", f"@{BOT} run ci [clang]")
    world.jenkins.lose_route(120)
    world.wait(121)
    world.finish(pr, "SUCCESS", "clang")
    world.wait(120)
    assert "passed" in world.reply(pr)


@pytest.mark.parametrize("request_", ["GET .*/PR-1/api", "POST .*/build"])
def test_an_answer_that_drips_neither_loses_nor_doubles_a_build(world, monkeypatch, request_):
    pr = world.open_pr("asha")
    world.jenkins.csrf = False
    monkeypatch.setattr(network, "CALL_DEADLINE", 1)
    fault = world.jenkins.drip(request_, every=0.5, start="headers")
    pr.comment("asha", f"@{BOT} run ci [clang]")
    world.wait(25)
    assert (fault.times, world.started(pr)) == (0, ["clang"])
