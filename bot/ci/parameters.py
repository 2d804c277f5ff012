"""Which parameters the bot passes to a plain job. Pure."""

from collections.abc import Collection, Mapping

# The parameters that are filled in wherever a job declares them, each with the template of its value.
UNASKED = {
    "PRBOT_PULL": "{number}",
    "PRBOT_COMMIT": "{commit}",
    "PRBOT_BASE": "{base}",
    "PRBOT_REPO": "{repo}",
    "PRBOT_ID": "{id}",
    # ghprb's names.
    "ghprbPullId": "{number}",
    "ghprbActualCommit": "{commit}",
    "ghprbTargetBranch": "{base}",
    "ghprbSourceBranch": "{branch}",
    "ghprbGhRepository": "{repo}",
    "ghprbPullLink": "{url}",
    "ghprbPullAuthorLogin": "{author}",
    "ghprbTriggerAuthorLogin": "{commenter}",
    "ghprbCommentBody": "{phrase}",
    "sha1": "{commit}",
    # Prow's names.
    "PULL_NUMBER": "{number}",
    "PULL_PULL_SHA": "{commit}",
    "PULL_BASE_REF": "{base}",
    "PULL_BASE_SHA": "{base_commit}",
    "REPO_OWNER": "{owner}",
    "REPO_NAME": "{name}",
}


def templates(declared: Collection[str], configured: Mapping[str, str]) -> dict[str, str]:
    """The template of each parameter that a job gets. Jenkins drops those that the job does not declare."""
    return {name: template for name, template in {**UNASKED, **configured}.items() if name in declared}
