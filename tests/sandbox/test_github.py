"""The simulated GitHub, as a client and a webhook receiver see it."""

import hmac
import json
import re
import time
from urllib.parse import parse_qs, urlsplit

import github
import pytest
import requests
import time_machine

from bot.sandbox.github import GitHub
from bot.sandbox.github.clock import stamp
from bot.sandbox.server import Response, Service


class Receiver(Service):
    def handle(self, request):
        return Response(202)


@pytest.fixture
def gh():
    with GitHub() as gh:
        yield gh


@pytest.fixture
def repo(gh):
    repo = gh.add_repo("acme/app", labels=["Bug", "area/ci"])
    repo.grant("bot", "write")
    return repo


@pytest.fixture
def api(gh, repo):
    own = gh.token("bot")

    def call(line, body=None, token=own, headers=None):
        method, path = line.split()
        url = gh.url + re.sub("^R", "/repos/acme/app", path)
        headers = {"Authorization": f"token {token}", **(headers or {})}
        return requests.request(method, url, json=body, headers=headers, allow_redirects=False)

    return call


@pytest.fixture
def receiver(gh, repo):
    with Receiver() as receiver:
        gh.hook(receiver.origin, "secret")
        yield receiver


def test_labels(repo, api):
    pr = repo.open_pr("asha")
    assert api("POST R/issues/1/labels", {"labels": ["bug", "AREA/CI", "new"]}).ok
    assert pr.labels == repo.labels == ["Bug", "area/ci", "new"]
    assert api("DELETE R/issues/1/labels/area/ci").json()["message"] == "Not Found"
    assert api("DELETE R/issues/1/labels/area%2Fci").ok
    assert api("DELETE R/issues/1/labels/area%2Fci").json()["message"] == "Label does not exist"
    assert [write.changed for write in pr.label_log] == [("Bug", "area/ci", "new"), ("area/ci",), ()]
    repo.archive_label("area/ci")
    for names in (["fine", "x" * 51], [f"n{n}" for n in range(99)], ["area/ci"], [], [1]):
        assert api("POST R/issues/1/labels", names).status_code == 422
    assert (pr.labels, len(repo.labels)) == (["Bug", "new"], 3)


def test_permissions(gh, repo, api):
    repo.grant("tri", "triage")
    repo.grant("lead", "security", base="maintain")
    gh.user("stranger")
    repo.grant_team(gh.add_team("acme/core", ["chen"], pending=["dara"]), "admin")

    def role(login):
        data = api(f"GET R/collaborators/{login}/permission").json()
        return data["permission"], data["role_name"]

    assert [role(login) for login in ("tri", "lead", "chen", "dara")] == [
        ("read", "triage"),
        ("write", "security"),
        ("admin", "admin"),
        ("read", "read"),
    ]
    assert api("GET R/collaborators/nobody/permission").json()["message"] == "nobody is not a user"
    assert api("GET R/collaborators/chen/permission", token=gh.token("tri")).status_code == 403
    assert api("GET /orgs/acme/teams/core/memberships/dara").json()["state"] == "pending"
    assert api("GET /orgs/acme/teams/core", token=gh.token("bot", scopes=["public_repo"])).status_code == 404
    assert api("GET R/hooks").status_code == 404
    repo.private = True
    assert role("stranger") == ("none", "")
    assert api("GET R", token=gh.token("stranger")).status_code == 404
    assert api("GET R", token="wrong").status_code == 401


def test_issues_permission_does_not_label_a_pull_request(gh, repo, api):
    repo.open_pr("asha")
    refusal = api("POST R/issues/1/labels", ["Bug"], gh.token("bot", permissions={"issues": "write"}))
    assert (refusal.status_code, refusal.headers["X-Accepted-GitHub-Permissions"]) == (403, "pull_requests=write")


def test_comments_and_reactions(gh, repo, api):
    pr = repo.open_pr("asha")
    comment = pr.comment("asha", "Hi")
    react = f"POST R/issues/comments/{comment.id}/reactions"
    assert [api(react, {"content": "+1"}).status_code for _ in range(2)] == [201, 200]
    assert comment.reactions == ["+1"]
    assert api("POST R/issues/1/comments", {"body": "x" * 65_537}).status_code == 422
    reply = pr.diff_comment("asha", "Because", reply_to=pr.diff_comment("chen", "Why?"))
    assert api(f"POST R/pulls/1/comments/{reply.id}/replies", {"body": "No"}).status_code == 422
    comment.delete()
    assert api(f"PATCH R/issues/comments/{comment.id}", {"body": "Hm"}).status_code == 404
    pr.locked = True
    assert api("POST R/issues/1/comments", {"body": "Hi"}, gh.token("asha")).status_code == 403
    repo.archived = True
    assert "archived" in api("POST R/issues/1/comments", {"body": "Hi"}).json()["message"]


def test_catching_up(gh, repo, api):
    pr, start = repo.open_pr("asha"), time.time() - 100
    old, _, _ = (pr.comment("asha", text, at=start + n) for n, text in enumerate("abc"))
    old.edit("asha", "edited")
    line = f"GET R/issues/comments?since={stamp(start + 2)}&sort=updated&direction=asc&per_page=1"
    first = api(line)
    assert f"/repositories/{repo.id}/" in (following := first.links["next"]["url"])
    assert [c["body"] for c in first.json() + api(f"GET {following.removeprefix(gh.url)}").json()] == ["c", "edited"]
    assert api(line, headers={"If-None-Match": first.headers["ETag"]}).status_code == 304
    assert gh.limits.used("bot") == 2


def test_rename_and_lag(gh, repo, api):
    gh.quirks.lag = 3
    pr = repo.open_pr("asha")
    assert api("GET R/pulls/1").status_code == 404
    with time_machine.travel(time.time() + 4):
        assert api("GET R/pulls/1").ok
        repo.rename("tool")
        assert api("GET R").status_code == 301
        moved = api("POST R/issues/1/labels", ["Bug"])
    assert (moved.status_code, pr.labels) == (307, [])
    assert moved.headers["Location"] == f"{gh.url}/repositories/{repo.id}/issues/1/labels"


def test_rate_limits(gh, repo, api):
    repo.open_pr("asha")
    gh.limits.enforce(writes_per_minute=2)
    gh.limits.status = 429
    answers = [api("POST R/issues/1/labels", ["Bug"]) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [200, 200, 429]
    with time_machine.travel(time.time() + int(answers[2].headers["Retry-After"])):
        assert api("POST R/issues/1/labels", ["Bug"]).ok
    gh.limits.exhaust("bot")
    assert api("GET R").json()["message"].startswith("API rate limit exceeded")
    assert api("GET R").headers["X-RateLimit-Remaining"] == "0"


def test_an_app_on_enterprise_server():
    with GitHub(enterprise=True) as gh:
        issue, _ = gh.add_repo("acme/app").open_issue("asha"), gh.add_repo("other/app", private=True)
        app = gh.add_app("helper")
        installation = app.install("acme")

        def mint(pem):
            apps = github.GithubIntegration(auth=github.Auth.AppAuth(app.id, pem), base_url=gh.url)
            return {"Authorization": f"token {apps.get_access_token(installation.id).token}"}

        with pytest.raises(github.GithubException, match="401"):
            mint(gh.add_app("another").pem)
        headers = mint(app.pem)
        made = requests.post(f"{gh.url}/repos/acme/app/issues/1/comments", json={"body": "Hi"}, headers=headers)
        assert issue.comments[0].author == "helper[bot]"
        assert "X-RateLimit-Limit" not in made.headers
        assert requests.get(f"{gh.url}/repos/other/app", headers=headers).status_code == 404
        with time_machine.travel(time.time() + 3601):
            assert requests.get(f"{gh.url}/repos/acme/app", headers=headers).status_code == 401


def test_manifest_flow(gh, repo):
    manifest = {"url": gh.origin, "redirect_url": f"{gh.origin}/done", "hook_attributes": {"url": gh.origin}}
    page = requests.post(
        f"{gh.origin}/organizations/acme/settings/apps/new?state=s", {"manifest": json.dumps(manifest)}
    )
    form = {"draft": re.search(r'name="draft" value="(\w+)"', page.text)[1], "name": "Acme CI"}
    moved = requests.post(f"{gh.origin}/settings/apps/manifest", form, allow_redirects=False)
    query = parse_qs(urlsplit(moved.headers["Location"]).query)
    first, second = (requests.post(f"{gh.url}/app-manifests/{query['code'][0]}/conversions") for _ in range(2))
    assert (query["state"], first.json()["pem"], second.status_code) == (["s"], gh.apps["acme-ci"].pem, 404)


@pytest.mark.parametrize("kind", ["json", "form"])
def test_deliveries_are_signed_and_keep_their_guid(gh, repo, receiver, kind):
    gh.hook(receiver.origin, "secret", content_type=kind)
    comment = repo.open_pr("asha", deliver=False).comment("asha", "Héllo")
    comment.edit("asha", "Changed", deliver=False)
    assert comment.delivery.redeliver() == 202
    first, second = receiver.requests
    assert (first.headers["X-GitHub-Delivery"], first.body) == (second.headers["X-GitHub-Delivery"], second.body)
    assert first.headers["X-Hub-Signature-256"] == "sha256=" + hmac.new(b"secret", first.body, "sha256").hexdigest()
    payload = json.loads(parse_qs(first.body.decode())["payload"][0] if kind == "form" else first.body)
    assert payload["comment"]["body"] == "Héllo"


def test_failed_dropped_and_repeated_deliveries(gh, repo, receiver):
    pr = repo.open_pr("asha")
    receiver.stop()
    assert [attempt.status for attempt in pr.push().attempts] == [None]
    receiver.start()
    for count in (0, 2):
        gh.webhooks.route = lambda delivery, count=count: [receiver.origin] * count
        assert [attempt.status for attempt in pr.push().attempts] == [202] * count


def test_which_events_are_sent(gh, repo, api, receiver):
    told = []
    repo.listeners.append(lambda what, pr: told.append(what))
    pr = repo.open_pr("asha")
    pr.review("chen", "approved", "Good")
    gh.add_team("acme/core").add("chen")
    api("POST R/issues/1/comments", {"body": "Hi"})
    api("POST R/issues/1/labels", ["Bug"])
    gh.webhooks.wait()
    gh.webhooks.echo = False
    api("POST R/issues/1/comments", {"body": "Quiet"})
    pr.close()
    pr.reopen()
    pr.push()
    pr.merge()
    actions = " ".join(request.json()["action"] for request in receiver.requests)
    assert actions == "opened submitted edited created labeled closed reopened synchronize closed"
    assert told == ["opened", "closed", "reopened", "pushed", "merged"]


def test_combined_status(repo, api):
    pr, states = repo.open_pr("asha"), []
    for context, state in (("a", "pending"), ("A", "success"), ("b", "error")):
        assert repo.set_status(pr.sha, context, state).payload["branches"] == []
        states.append(api(f"GET R/commits/{pr.sha}/status").json()["state"])
    assert states == ["pending", "success", "failure"]


def test_a_token_acts_only_where_it_reaches(gh, repo, api):
    repo.open_issue("asha")
    repo.grant("guest", "write", outside=True)
    tokens = {"fine": gh.token("guest", permissions={"issues": "write"}), "classic": gh.token("guest")}
    tokens["unscoped"] = gh.token("guest", scopes=[])

    def statuses(line, body=None):
        return [api(line, body, token).status_code for token in tokens.values()]

    assert statuses("GET R/issues/1") == [200, 200, 200]
    assert statuses("POST R/issues/1/comments", {"body": "Hi"}) == [403, 201, 404]
    assert statuses("GET R/collaborators/asha/permission") == [403, 200, 403]
    repo.private = True
    assert statuses("GET R") == [404, 200, 404]


def test_bots_have_no_role(gh, repo, api):
    gh.user("Copilot", "Bot")
    gh.add_app("helper").install("acme")
    assert api("GET R/collaborators/Copilot/permission").json()["message"] == "Copilot is not a user"
    assert api("GET R/collaborators/helper[bot]/permission").json()["permission"] == "none"


def test_issues_are_paged_by_cursor(gh, repo, api):
    for _ in range(3):
        repo.open_issue("asha")
    first = api("GET R/issues?per_page=2")
    repo.open_issue("asha")
    second = api(f"GET {first.links['next']['url'].removeprefix(gh.url)}")
    assert [issue["number"] for issue in first.json() + second.json()] == [3, 2, 1]
    assert (list(first.links), second.links) == (["next"], {})
    assert api("GET R/issues?per_page=100&page=101").status_code == 422


@pytest.mark.parametrize("setting", [True, False])
def test_quirks(gh, repo, api, setting):
    quirks = gh.quirks
    quirks.since_is_inclusive = quirks.review_edited_first = setting
    quirks.submitting_touches = quirks.deleted_users_are_null = setting
    pr, earlier = repo.open_pr("asha"), int(time.time()) - 100
    pr.comment("asha", "Hi", at=earlier)
    assert len(api(f"GET R/issues/comments?since={stamp(earlier)}").json()) == setting

    review = pr.review("chen", "pending", "Good")
    review.draft("Why?", at=earlier)
    assert api("GET R/pulls/comments").json() == []
    review.submit("approved")
    first, _, drafted = list(gh.webhooks.deliveries)[-3:]
    assert first.action == ("edited" if setting else "submitted")
    assert (drafted.payload["comment"]["updated_at"] > stamp(earlier)) == setting

    gh.delete_user("asha")
    pull = api("GET R/pulls/1").json()
    assert (pull["head"]["repo"], pull["user"] and pull["user"]["id"]) == (None, None if setting else 10137)


def test_an_organizations_ping_names_no_repository(gh, repo, receiver):
    assert "repository" in gh.ping(repo).payload
    gh.hook(receiver.origin, "secret", scope="organization")
    assert "repository" not in gh.ping(repo).payload


def test_a_write_to_a_thread_that_lags_gets_422(gh, repo, api):
    gh.quirks.lag = 3
    repo.open_pr("asha")
    answer = api("POST R/issues/1/labels", ["Bug"])
    assert (answer.status_code, answer.json()["errors"][0]["message"][:27]) == (422, "Could not resolve to a node")


def test_its_clock_dates_answers_and_comments(gh, repo, api):
    gh.clock.ahead = 1_700_000_000.1 - time.time()
    repo.open_issue("asha")
    answer = api("GET R/issues/1")
    assert answer.headers["Date"].startswith("Tue, 14 Nov 2023 22:13:")
    assert answer.json()["created_at"].startswith("2023-11-14T22:13:")
