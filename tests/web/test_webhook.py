"""`POST /webhook` with bad and unusual input."""

import copy
import json

import pytest
import urllib3
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.events import Malformed, read_event
from tests.web.posting import post, sign


@pytest.fixture
def issue(world):
    return world.repo.open_issue("asha")


@pytest.fixture
def payload(issue):
    return issue.comment("asha", "@mxnet-bot add [Bug]", deliver=False).delivery.payload


def test_only_the_right_signature_is_accepted(world, issue, payload):
    body = json.dumps(payload).encode()
    for signature in (None, "sha256=", sign(body, "other"), sign(body + b" "), sign(body)[7:], "sha256=é"):
        assert post(world, body, **{"X-Hub-Signature-256": signature}).status == 401
    assert post(world, b"{", **{"X-Hub-Signature-256": None}).status == 401
    assert issue.labels == []
    assert [post(world, body).status for _ in range(2)] == [202, 200]
    assert issue.labels == ["Bug"]


def test_githubs_default_content_type(world, issue):
    world.github.webhooks.hook.content_type = "form"
    world.repo.add_label("é & + %20")
    issue.comment("asha", "@mxnet-bot add [é & + %20]")
    assert issue.labels == ["é & + %20"]


def test_malformed_bodies(world):
    for body in (b"", b"{", b"[]", b"null", b"{}", b"\xff", b"[" * 100_000, b'{"action": "created", "repository": 1}'):
        assert post(world, body).status == 400
    assert post(world, b"{}", event=None).status == 400
    assert post(world, b"a=1", **{"Content-Type": "application/x-www-form-urlencoded"}).status == 400


def test_a_body_past_25_mb_is_refused(world):
    connection = urllib3.connection_from_url(world.url)._new_conn()
    connection.request("POST", "/webhook", headers={"Content-Length": str(25 * 1024 * 1024 + 1)})
    assert connection.getresponse().status == 413


def test_events_that_need_no_work(world, issue, payload):
    assert world.github.ping(world.repo).status == 200
    assert post(world, json.dumps(payload).encode(), event="invented_next_year").status == 200
    for change in ({"action": "pinned"}, {"comment": payload["comment"] | {"user": None}}):
        assert post(world, json.dumps(payload | change).encode()).status == 200
    assert issue.labels == []


def test_a_missing_field_is_named_and_the_whole_event_is_not_lost(world, issue, payload):
    answer = post(world, json.dumps(payload | {"comment": payload["comment"] | {"id": None}}).encode())
    assert (answer.status, answer.data.split(b":")[0]) == (400, b"comment.id")
    world.wait(61)
    assert issue.labels == ["Bug"]


def test_a_deleted_author_matches_nobody(world, issue, payload):
    ghost = {"id": 10137, "login": "ghost", "type": "User"}
    payload["issue"]["user"] = payload["comment"]["user"] = ghost
    assert post(world, json.dumps(payload).encode()).status == 200
    assert issue.labels == []


def test_a_comment_replayed_as_another_event_runs_nothing(world):
    issue = world.repo.open_issue("asha", body="@mxnet-bot add [Bug]")
    issue.remove_labels("carla", "Bug")
    edit = issue.comment("asha", "One").edit("asha", "Two")
    assert post(world, json.dumps(edit.payload).encode(), event="issues").status == 400
    assert issue.labels == []


def test_health_and_readiness(world):
    assert [urllib3.request("GET", world.url + path).status for path in ("/health", "/ready", "/")] == [200, 200, 404]
    world.bot.stop(1)
    assert [urllib3.request("GET", world.url + path).status for path in ("/health", "/ready")] == [200, 503]


def places(value, path=()):
    for key, inner in value.items() if isinstance(value, dict) else ():
        if not key.endswith("url") or key == "target_url":
            yield (*path, key)
            yield from places(inner, (*path, key))


def test_any_field_may_be_missing_null_or_of_another_type(world):
    pr = world.open_pr(body="Text")
    pr.comment("asha", "One").edit("asha", "Two"), pr.diff_comment("asha", "Three"), pr.add_labels("carla", "Bug")
    pr.review("carla", "approved", "Four").edit("carla", "Five"), pr.close()
    world.repo.set_status(pr.sha, "a", "failure"), world.repo.check_run(pr.sha, "b", "failure")
    samples = [(one.event, one.payload, list(places(one.payload))) for one in world.github.webhooks.deliveries]

    @settings(max_examples=600, derandomize=True, deadline=None, database=None)
    @given(st.data(), st.sampled_from([..., None, "", "x", -1, 10**30, 1.5, True, [], {}, "0001-01-01T00:00:00Z"]))
    def check(data, junk):
        event, payload, paths = samples[data.draw(st.integers(0, len(samples) - 1))]
        *parents, key = data.draw(st.sampled_from([path for path in paths if len(path) <= 3]))
        payload = inner = copy.deepcopy(payload)
        for parent in parents:
            inner = inner[parent]
        inner.pop(key) if junk is ... else inner.update({key: junk})
        try:
            assert isinstance(read_event(event, json.dumps(payload), lambda *_: "a/b"), list)
        except Malformed as error:
            assert key in str(error) or (parents and parents[-1] in str(error))

    check()
