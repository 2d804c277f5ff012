"""Joins the two simulators as the GitHub Branch Source plugin would."""

from bot.sandbox.github import PullRequest, Repo
from bot.sandbox.jenkins import Jenkins


def tell_jenkins(repo: Repo, jenkins: Jenkins, *, notify: bool = True) -> None:
    """Jenkins sees the repository's pull requests. Without `notify` it gets no webhook, and only a scan finds them."""
    name = repo.full_name

    def listen(what: str, pull: PullRequest) -> None:
        if what in ("closed", "merged"):
            jenkins.close_pr(name, pull.number, notify=notify)
        else:
            jenkins.push_pr(name, pull.number, pull.sha, pull.base_sha, base=pull.base, fork=pull.fork, notify=notify)
        if what == "merged":
            jenkins.push_branch(name, pull.base, repo.branches[pull.base], notify=notify)

    repo.listeners.append(listen)


def post_statuses(jenkins: Jenkins, *repos: Repo) -> None:
    """Jenkins' commit statuses reach GitHub, and so the bot."""
    by_name = {repo.full_name.lower(): repo for repo in repos}

    def post(name: str, sha: str, context: str, state: str, description: str, url: str) -> None:
        by_name[name.lower()].set_status(sha, context, state, url)

    jenkins.on_status = post
