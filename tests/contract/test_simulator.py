"""The simulated GitHub says what GitHub's own descriptions allow, and the checks notice when it does not."""

import json
import time
from email.message import Message

import jwt
import pytest
import requests

from bot.sandbox.github import GitHub
from bot.sandbox.github.webhooks import Attempt
from bot.sandbox.server import Request, Response
from tests.contract.openapi import request_problems, response_problems, webhook_problems
from tests.contract.published import webhook_examples


@pytest.fixture
def gh():
    with GitHub() as gh:
        yield gh


@pytest.mark.parametrize("as_app", [False, True])
def test_webhooks(gh, as_app):
    app = gh.add_app("helper") if as_app else None
    gh.hook("http://127.0.0.1/webhook", "secret", app=app)
    gh.webhooks.route = lambda delivery: []
    repo = gh.add_repo("acme/app", labels=["Bug"])
    if app:
        app.install("acme")
    gh.ping(repo)
    gh.add_team("acme/core", ["chen"]).remove("chen")
    repo.grant("chen", "triage")
    repo.grant("chen", "admin")
    repo.revoke("chen")
    for thread in (repo.open_issue("asha"), repo.open_pr("asha"), pr := repo.open_pr("asha", fork=False, body="Hi")):
        thread.add_labels("chen", "bug", "new")
        thread.remove_labels("chen", "new")
        comment = thread.comment("asha", "One")
        comment.edit("asha", "Two")
        comment.delete()
        thread.comment("helper[bot]", "Hello")
        thread.edit(title="Better", body="More")
        thread.close()
        thread.reopen()
    pr.push()
    pr.set_draft()
    pr.set_draft(False)
    pr.retarget("next")
    review = pr.review("chen", "approved", "Good")
    review.edit("chen", "Very good")
    review.dismiss("chen")
    reply = pr.diff_comment("asha", "Because", reply_to=pr.diff_comment("chen", "Why?"))
    reply.edit("asha", "Since")
    reply.delete()
    repo.set_status(pr.sha, "ci", "failure")
    repo.check_run(pr.sha, "lint")
    repo.check_run(pr.sha, "lint", "success")
    gh.add_team("acme/reviewers", ["chen"])
    for reviewer in ("chen", "acme/reviewers"):
        pr.request_review(reviewer)
        pr.request_review(reviewer, withdraw=True)
    pr.merge()
    repo.rename_label("Bug", "Defect")
    repo.delete_label("Defect")
    repo.rename("tool")

    deliveries = gh.webhooks.deliveries
    assert len({delivery.event for delivery in deliveries}) == 13
    assert sorted({problem for d in deliveries for problem in webhook_problems(d.event, d.payload)}) == []


def test_rest(gh):
    repo = gh.add_repo("acme/app", labels=["Bug", "Old"])
    repo.archive_label("Old")
    repo.grant("bot", "admin")
    gh.add_team("acme/core", ["chen"])
    pr, _ = repo.open_pr("asha", fork=False), repo.open_issue("asha")
    comment, diff = pr.comment("asha", "Hi"), pr.diff_comment("chen", "Why?")
    pr.review("chen", "pending")
    repo.set_status(pr.sha, "ci", "success")
    repo.check_run(pr.sha, "lint")
    repo.workflow_run(pr.sha, "Tests", needs_approval=True)
    pr.request_review("chen"), pr.request_review("acme/core")
    app = gh.add_app("helper")
    installation = app.install("acme")
    gh.webhooks.echo = False
    gh.quirks.silence_has_code = False
    for owner in (app, None):
        gh.hook("http://127.0.0.1/webhook", "secret", app=owner).last = Attempt("", None, "refused", time.time(), 0)
    gh.manifests.codes["abc"] = app, time.time() + 60
    signed = jwt.encode(
        {"iss": str(app.id), "iat": int(time.time()) - 60, "exp": int(time.time()) + 60}, app.pem, "RS256"
    )
    reads = f"""/user /users/asha /orgs/acme/teams/core /orgs/acme/teams/core/memberships/chen R R/labels
        R/labels/bug R/hooks R/collaborators/asha/permission R/issues R/issues/1 R/issues/2 R/pulls R/pulls/1
        R/issues/1/labels R/issues/comments?sort=updated&per_page=1 R/issues/1/comments R/pulls/comments
        R/pulls/1/comments R/pulls/1/reviews R/issues/1/events R/commits/{pr.sha}/status
        R/commits/{pr.sha}/check-runs R/commits/{pr.sha}/check-suites R/actions/runs?head_sha={pr.sha}"""
    token = gh.token("bot")

    def call(method, path, body=None, bearer=token):
        url = gh.url + (f"/repos/acme/app{path[1:]}" if path[0] == "R" else path)
        return requests.request(method, url, json=body, headers={"Authorization": f"Bearer {bearer}"})

    call("POST", "R/issues/1/labels", {"labels": ["bug", "new"]})
    call("DELETE", "R/issues/1/labels/new")
    call("POST", f"R/statuses/{pr.sha}", {"state": "pending", "context": "ci/app"})
    call("POST", "R/issues/1/comments", {"body": "Hello"})
    call("POST", f"R/pulls/1/comments/{diff.id}/replies", {"body": "Because"})
    for path in (f"R/issues/comments/{comment.id}", f"R/pulls/comments/{diff.id}"):
        call("PATCH", path, {"body": "Changed"})
        call("POST", f"{path}/reactions", {"content": "+1"})
    call("POST", "R/issues/1/reactions", {"content": "eyes"})
    for path in reads.split():
        call("GET", path)
    call("DELETE", "R/issues/2/labels")
    for path in ("/app", "/app/hook/config", "/app/hook/deliveries", "R/installation"):
        call("GET", path, bearer=signed)
    minted = call("POST", f"/app/installations/{installation.id}/access_tokens", bearer=signed).json()["token"]
    call("GET", "R", bearer=minted)
    call("POST", "/app-manifests/abc/conversions")
    assert [request.path for request in gh.requests if request.response.status >= 300] == []

    assert call("POST", "R/issues/1/labels", {"labels": ["x" * 51]}).status_code == 422
    assert call("GET", "R/pulls/2").status_code == 404
    assert request_problems(gh.requests) == []
    assert response_problems(gh.requests) == []


@pytest.mark.parametrize(
    ("method", "path", "query", "body", "problem"),
    [
        ("GET", "/repos/a/b/issue/1", {}, b"", "no such operation"),
        ("PUT", "/repos/a/b/issues/1/comments", {}, b"", "no such operation"),
        ("DELETE", "/repos/a/b/issues/1/labels/area/ci", {}, b"", "no such operation"),
        ("GET", "/repos/a/b/pulls", {"since": ["2026-01-01T00:00:00Z"]}, b"", "unknown query parameter since"),
        ("GET", "/repositories/1/pulls", {"state": ["merged"]}, b"", "'merged' is not one of"),
        ("GET", "/api/v3/repos/a/b/pulls", {"page": ["two"]}, b"", "not of type 'integer'"),
        ("POST", "/repos/a/b/issues/1/comments", {}, b'{"text": "Hi"}', "'body' is a required property"),
        ("POST", "/repos/a/b/issues/1/comments", {}, b"", "a body is required"),
        ("POST", "/repos/a/b/issues/1/comments", {}, b"{", "not JSON"),
    ],
)
def test_a_wrong_request_is_noticed(method, path, query, body, problem):
    [found] = request_problems([Request(method, path, query, Message(), body, "")])
    assert problem in found


def test_a_wrong_reply_is_noticed(gh):
    requests.get(f"{gh.url}/user", headers={"Authorization": f"token {gh.token('bot')}"})
    [request] = gh.requests
    profile = json.loads(request.response.body)
    for response in (Response.json(profile | {"id": None}), Response.json(profile, 201)):
        request.response = response
        assert response_problems([request])


def test_a_wrong_payload_is_noticed(gh):
    payload = gh.add_repo("acme/app").open_issue("asha").comment("asha", "Hi").delivery.payload
    del payload["comment"]["body"]
    assert webhook_problems("issue_comment", payload) == [
        "issue-comment-created: $.comment: 'body' is a required property"
    ]
    assert webhook_problems("issue_comment", {"action": "shouted"}) == ["issue-comment-shouted: no such webhook"]


def test_the_examples_cover_the_events_that_carry_commands():
    events = [event for event, _ in webhook_examples()]
    assert len(events) > 300
    assert {"issues", "issue_comment", "pull_request", "pull_request_review"} <= set(events)
