"""The bot itself, against GitHub's published descriptions and examples."""

import json
import re
import time

from tests.contract.openapi import request_problems, response_problems
from tests.contract.published import webhook_examples
from tests.web.test_webhook import post


def test_every_request_of_the_bot_is_in_githubs_description(make_world):
    options = {"welcome": "always", "status_labels": True, "explain": "always", "committers": ["apache/team"]}
    world = make_world(repo=options, statuses=True, start=False)
    world.github.add_team("apache/team", ["mona"])
    pr = world.start().open_pr(body="@mxnet-bot add [Doc]")
    world.github.fail("POST .*/(comments|replies)$", when="after", times=2)
    for text in ("update [Bug]", "replace [Bug, CI/CD]", "remove [CI/CD]", "run ci [all]", "status", "why"):
        pr.comment("mona", f"@mxnet-bot {text}")
    for text in ("add [Test]", "cancel ci", "run ci [clang]"):
        pr.diff_comment("sam" if "cancel" in text else "asha", f"@mxnet-bot {text}")
    pr.comment("asha", "@mxnet-bot update [Doc]", deliver=False)
    world.finish(pr, "FAILURE")
    world.repo.set_status("a" * 40, "other", "success")
    world.wait(70)
    assert {request.method for request in world.github.requests} == {"GET", "POST", "PATCH", "DELETE"}
    assert any(request.path.endswith("/events") for request in world.github.requests)
    assert not request_problems(world.github.requests) + response_problems(world.github.requests)


def test_every_published_example_is_accepted(make_world):
    """Each is moved to the served repository and to today, and made to hold a command, so that it is worked on."""
    world = make_world(repo={"welcome": "always", "status_labels": True, "labels": {"allow": "anyone"}})
    prs = [world.open_pr(), world.open_pr()]
    now, statuses = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), []
    for event, example in webhook_examples():
        assert post(world, json.dumps(example).encode(), event).status == 200, event
        payload = json.loads(re.sub(r"\d{4}-\d\d-\d\dT[\d:]{8}Z", now, json.dumps(example)))
        if payload.get("repository"):
            payload["repository"] |= {"id": world.repo.id, "full_name": world.repo.full_name}
        for part in payload.keys() & {"comment", "review", "issue", "pull_request"}:
            payload[part]["body"] = "@mxnet-bot add [Bug]"
        statuses.append(post(world, json.dumps(payload).encode(), event).status)
    assert len(statuses) > 200
    assert set(statuses) == {200, 202}
    assert all("Bug" in pr.labels for pr in prs)
