"""`prbot doctor` does not mistake one of GitHub's answers for another."""

import time

import pytest

from bot.sandbox.github.errors import ApiError
from bot.sandbox.github.webhooks import Attempt
from bot.sandbox.server import Fault
from tests.setup.apps import use_app
from tests.world import BOT

HOOK = "https://bot.example.org/webhook"


@pytest.mark.parametrize("has_code", [True, False])
@pytest.mark.parametrize("as_app", [True, False])
def test_a_delivery_that_nothing_answered_is_a_failure(idle, prbot, as_app, has_code):
    idle.github.quirks.silence_has_code = has_code
    idle.repo.grant(BOT, "admin")
    hook = use_app(idle).hook if as_app else idle.github.hook(HOOK, "secret")
    hook.last = Attempt(HOOK, None, "refused", time.time(), 0)
    assert (
        "Start `prbot serve` at that address" in prbot("doctor", "--config", idle.write_config(), env=idle.env).output
    )


@pytest.mark.parametrize("request_", ["GET /app$", "/installation$", "/access_tokens$"])
def test_a_rate_limit_is_not_taken_for_a_fault_of_the_app(idle, prbot, request_):
    use_app(idle)
    limit = ApiError(403, "You have exceeded a secondary rate limit.").response()
    idle.github.faults.append(Fault(request_, response=limit))
    output = prbot("doctor", "--config", idle.write_config(), env=idle.env).output
    assert "Wait until the rate limit ends" in output
    assert "not installed" not in output and "PRBOT_GITHUB_PRIVATE_KEY must" not in output
