"""The bot reads whatever GitHub's description lets be null."""

import json

import pytest

from tests.contract.openapi import response_with_nulls, webhook_with_nulls
from tests.world import BOT


@pytest.mark.parametrize("keep", [(), ("user", "body")])
def test_every_nullable_field_may_be_null(make_world, keep):
    world = make_world(repo={"welcome": "always", "status_labels": True, "explain": "always"}, statuses=True)
    handle, deliver = world.github.handle, world.github.webhooks.route

    def answer_with_nulls(request):
        response = handle(request)
        if request.method == "GET" and response.status == 200:
            response.body = json.dumps(response_with_nulls(request, json.loads(response.body), keep)).encode()
        return response

    def deliver_with_nulls(delivery):
        delivery.payload = webhook_with_nulls(delivery.event, delivery.payload, keep)
        return deliver(delivery)

    world.github.handle, world.github.webhooks.route = answer_with_nulls, deliver_with_nulls
    pr = world.open_pr(body=f"@{BOT} add [Doc]")
    review = pr.review("carla", "approved", f"@{BOT} add [Bug]")
    review.edit("carla", f"@{BOT} add [Bug, Test]")
    pr.diff_comment("carla", f"@{BOT} add [Flaky]")
    pr.comment("carla", f"@{BOT} status")
    pr.comment("carla", f"@{BOT} add [Build]", deliver=False)
    world.repo.check_run(pr.sha, "lint", "failure")
    pr.push()
    world.wait(70)
    pr.merge("carla")
    world.wait(70)

    assert review.delivery.payload["review"]["submitted_at"] is None
    assert {one.status for one in world.github.webhooks.deliveries if one.attempts} <= {200, 202}
    assert [line for line in world.logs if "cannot read" in line.get("reason", "")] == []
    assert {"Doc", "Bug", "Test", "Flaky", "Build"} <= set(pr.labels) or not keep
