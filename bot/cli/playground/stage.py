"""A small project with a flaky test and a job that needs approval, on the simulators, and the bot between them."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from bot.cli.playground.server import BotProcess, serving
from bot.model import HOUR
from bot.sandbox.github import GitHub, PullRequest, Repo
from bot.sandbox.jenkins import Case, Checkout, Jenkins, Job, Outcome, Project
from bot.sandbox.link import post_statuses, tell_jenkins

BOT = "prbot"
REPO = "example/uploader"
JOBS = ("docs", "linux", "windows")
FLAKY_JOB = "linux"
PLAIN_JOB = "staging"  # One Jenkins job for all pull requests. It runs only code that a committer has approved.
LABELS = ("Bug", "Docs", "Flaky", "Networking", "good first issue", "ready-to-merge")
CAST = {
    "author": "opened the pull request, and has no role",
    "committer": "has write access",
    "triager": "has the triage role",
    "admin": "is in the bot's admins",
    "stranger": "has no role, like any other name",
}

_TEST = "tests.test_upload.test_resume"
_ERROR = "TimeoutError: no answer from the test server in 5 s"
_OTHER_TESTS = [Case("tests.test_upload.test_checksum"), Case("tests.test_upload.test_retry")]
PASSES = Outcome("SUCCESS", log="+ pytest -q\n3 passed in 4.12s\n", tests=[*_OTHER_TESTS, Case(_TEST)])
FAILS = Outcome(
    "FAILURE",
    log=f"+ pytest -q\nFAILED tests/test_upload.py::test_resume - {_ERROR}\n1 failed, 2 passed in 9.07s\n",
    tests=[*_OTHER_TESTS, Case(_TEST, "FAILED", _ERROR)],
)
_MAIN = (PASSES, FAILS, PASSES, PASSES, FAILS, PASSES, PASSES, PASSES)  # The flaky job's record, oldest first.


@dataclass
class Stage:
    server: BotProcess
    repo: Repo
    jenkins: Jenkins
    projects: dict[str, Project]
    plain_job: Job

    def open_pr(self) -> PullRequest:
        return self.repo.open_pr("author", title="Retry failed uploads")


@contextmanager
def staged() -> Iterator[Stage]:
    with GitHub() as github, Jenkins(quiet_period=0) as jenkins:
        repo = github.add_repo(REPO, labels=LABELS)
        for login, role in ((BOT, "write"), ("committer", "write"), ("triager", "triage")):
            repo.grant(login, role)
        projects = {job: jenkins.add_project(f"uploader/{job}", repo=REPO) for job in JOBS}
        plain_job = jenkins.add_job(
            f"uploader-{PLAIN_JOB}",
            freestyle=True,
            parameters={"PRBOT_PULL": "", "PRBOT_COMMIT": ""},
            checkouts=[Checkout(REPO, "{PRBOT_COMMIT}")],
        )
        _add_history(repo, jenkins, projects)
        tell_jenkins(repo, jenkins)
        post_statuses(jenkins, repo)

        secret, token = secrets.token_hex(16), secrets.token_hex(16)
        jenkins.add_user(BOT, token)
        ci = {"folder": "uploader", "jobs": {PLAIN_JOB: plain_job.full_name}}
        config = {
            "names": [BOT],
            "admins": ["admin"],
            "github": {"api_url": github.url, "writes_per_minute": 0},
            "jenkins": {"url": jenkins.url},
            "repos": {REPO: {"ci": ci, "show_logs": "always"}},
        }
        variables = {
            "PRBOT_WEBHOOK_SECRET": secret,
            "PRBOT_GITHUB_TOKEN": github.token(BOT),
            "PRBOT_JENKINS_USER": BOT,
            "PRBOT_JENKINS_TOKEN": token,
        }
        with serving(config, variables) as server:
            github.hook(f"{server.url}/webhook", secret)
            yield Stage(server, repo, jenkins, projects, plain_job)


def _add_history(repo: Repo, jenkins: Jenkins, projects: dict[str, Project]) -> None:
    commits = [f"{number:x}" * 40 for number in range(1, len(_MAIN) + 1)]
    repo.branches["main"] = commits[-1]
    jenkins.push_branch(REPO, "main", commits[-1], notify=False)
    for name, project in projects.items():
        job = project.add_job("main")
        for number, commit in enumerate(commits):
            end = _MAIN[number] if name == FLAKY_JOB else PASSES
            job.add_build(end.result, commit=commit, log=end.log, tests=end.tests, ago=(len(commits) - number) * HOUR)
