"""A witness that we did not write: Gitea signs its own webhooks, and answers the bot's requests as it sees fit."""

from base64 import b64encode

import yaml

from bot.sandbox.jenkins import Jenkins
from tests.deploy.gitea import running
from tests.process import Server, until

NAME = "owner/app"
REPO = f"/repos/{NAME}"
SECRET = "a webhook secret"


def test_a_real_pull_request_gets_its_welcome_labels_build_and_reply(tmp_path):
    with running() as gitea, Jenkins(quiet_period=0) as jenkins:
        gitea.call("owner", "POST", "/user/repos", name="app", auto_init=True, default_branch="main")
        for login in ("prbot", "author", "stranger"):
            gitea.add_user(login)
        gitea.call("owner", "PUT", f"{REPO}/collaborators/prbot", permission="admin")  # To read others' access.
        for label in ("Bug", "Flaky", "Docs"):
            gitea.call("owner", "POST", f"{REPO}/labels", name=label, color="#cccccc")
        file = {"content": b64encode(b"A change.").decode(), "new_branch": "change"}
        gitea.call("author", "POST", f"{REPO}/forks", name="app")
        gitea.call("author", "POST", "/repos/author/app/contents/change.txt", **file)
        jenkins.add_user("prbot", "a-jenkins-token")
        project = jenkins.add_project("app", repo=NAME)

        settings = {
            "names": ["prbot"],
            "github": {"api_url": gitea.url},
            "jenkins": {"url": jenkins.url},
            "repos": {NAME: {"ci": {"project": "app"}}},
        }
        (config := tmp_path / "prbot.yml").write_text(yaml.safe_dump(settings))
        scopes = ["read:user", "read:repository", "write:issue"]
        variables = {
            "PRBOT_WEBHOOK_SECRET": SECRET,
            "PRBOT_GITHUB_TOKEN": gitea.call("prbot", "POST", "/users/prbot/tokens", name="t", scopes=scopes)["sha1"],
            "PRBOT_JENKINS_USER": "prbot",
            "PRBOT_JENKINS_TOKEN": "a-jenkins-token",
        }

        def say(login, text):
            return gitea.call(login, "POST", f"{REPO}/issues/1/comments", body=text)

        def replies(text):
            comments = gitea.call("owner", "GET", f"{REPO}/issues/1/comments")
            return [one["id"] for one in comments if one["user"]["login"] == "prbot" and text in one["body"]]

        with Server(config, variables) as server:
            hook = {"url": f"{server.url}/webhook", "content_type": "json", "secret": SECRET}
            events = ["issues", "pull_request", "issue_comment"]
            gitea.call("owner", "POST", f"{REPO}/hooks", type="gitea", active=True, events=events, config=hook)

            pull = gitea.call("author", "POST", f"{REPO}/pulls", title="A change", head="author:change", base="main")
            jenkins.push_pr(NAME, 1, pull["head"]["sha"])
            job = project.job("PR-1")
            job.builds[0].finish("FAILURE")
            until(lambda: replies("Thanks for the pull request, author"))

            comment = say("author", "@prbot add [bug, flaky]")
            reactions = until(lambda: gitea.call("owner", "GET", f"{REPO}/issues/comments/{comment['id']}/reactions"))
            assert [(one["user"]["login"], one["content"]) for one in reactions] == [("prbot", "+1")]
            assert [one["name"] for one in gitea.call("owner", "GET", f"{REPO}/issues/1/labels")] == ["Bug", "Flaky"]

            say("stranger", "@prbot run ci")
            until(lambda: replies("Sorry, stranger"))
            say("author", "@prbot run ci")
            queued = until(lambda: replies(": queued"))
            assert len(job.triggers) == 1
            job.builds[1].finish("SUCCESS")
            assert until(lambda: replies(": passed")) == queued
            assert "Traceback" not in server.log.read_text()
