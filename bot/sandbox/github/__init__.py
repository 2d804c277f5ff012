"""A GitHub that keeps state, answers REST and a little GraphQL on loopback and sends signed webhooks.

    gh = GitHub().start()                       # GitHub(enterprise=True) serves /api/v3
    gh.hook(bot_url + "/webhook", "secret")     # the bot calls gh.url with gh.token("mxnet-bot")
    repo = gh.add_repo("apache/mxnet", labels=["Bug", "Flaky"])
    repo.grant("mxnet-bot", "write")
    gh.add_team("apache/committers", members=["chen"], pending=["dara"])

    pr = repo.open_pr("asha", title="Fix the build")
    comment = pr.comment("asha", "@mxnet-bot add [flaky]")
    comment.delivery.status                     # what the bot answered; None if nothing did
    comment.delivery.redeliver()
    pr.labels, pr.label_log, pr.comments, comment.reactions, comment.edits

People are named by login and exist from first use. The driver does not ask whether they may do a thing; REST does.

Each action sends its webhook before it returns. One that makes something returns that, with a `delivery`; any other
returns the `Delivery`. `deliver=False` keeps it for a later `send()`, and `at=` (epoch seconds) backdates the action.
Webhooks that REST writes cause are sent in the background: `gh.webhooks.wait()` waits for them.

    gh.webhooks   `deliveries`; `echo` switches those background webhooks; `route` drops, repeats or reroutes
    gh.limits     rate limits, out of the way until `enforce()`, `exhaust(login)` or `block(seconds)`
    gh.quirks     what GitHub does only at times, or may do: `lag` hides a new thread from REST for a while
    gh.clock      `ahead` sets GitHub's time apart from this machine's; `at=` is by GitHub's
    gh.graphql_path   None makes it a server with REST alone; `gh.graphql_limits` is GraphQL's own quota
    gh.add_app    a GitHub App: `app.id`, `app.pem`, `app.install("apache")`, `gh.hook(url, secret, app=app)`
    repo.listeners   callables told ("opened" | "pushed" | "closed" | "merged" | "reopened" | "retargeted", pull)

Latency, faults and the request log come from `bot.sandbox.server.Service`.
"""

from bot.sandbox.github.accounts import Team, User
from bot.sandbox.github.apps import App, Installation
from bot.sandbox.github.comments import Comment, DiffComment, Review
from bot.sandbox.github.issues import Issue, LabelWrite
from bot.sandbox.github.pulls import PullRequest
from bot.sandbox.github.repos import Repo
from bot.sandbox.github.service import GitHub
from bot.sandbox.github.webhooks import Delivery, Hook

__all__ = [
    "App",
    "Comment",
    "Delivery",
    "DiffComment",
    "GitHub",
    "Hook",
    "Installation",
    "Issue",
    "LabelWrite",
    "PullRequest",
    "Repo",
    "Review",
    "Team",
    "User",
]
