"""What `prbot init` says at its end. Pure."""

import shlex
from pathlib import Path

from bot.config import Settings
from bot.config.secrets import ENV_FILE
from bot.github.registration import NewApp
from bot.setup.interview import Answers
from bot.setup.needs import WEBHOOK_PATH, FeaturesInUse, events


def next_steps(config: Path, settings: Settings, usage: FeaturesInUse, plan: Answers, app: NewApp | None) -> list[str]:
    used, repo = usage.needs, usage.repo
    secret = f"the value of PRBOT_WEBHOOK_SECRET in {config.with_name(ENV_FILE)}"
    hook = [
        f"  Payload URL   {plan.webhook_url or f'https://YOUR-HOST{WEBHOOK_PATH}'}",
        "  Content type  application/json",
        f"  Secret        {secret}",
        "  Events        " + "\n                ".join(events(used).values()),
    ]
    if app:
        steps = [f"Install the App on {plan.repo}: {app.install_url}"]
        steps += [] if app.webhook_secret else [f"In the App's settings, set the webhook's secret to {secret}."]
    elif plan.secrets.github_token:
        steps = ["\n".join([f"Add a webhook at {settings.github.web_url}/{plan.repo}/settings/hooks/new", *hook])]
    else:
        asks = f"  Permissions   {', '.join(map(str, used))}"
        steps = ["\n".join([f"Install the App on {plan.repo}, with these in its settings:", *hook, asks])]
    if usage.posts_statuses and plan.secrets.github_token:
        steps.append("If the token is fine-grained, give it Commit statuses: write, for the results of plain jobs.")
    if plan.jobs and plan.jobs.doubtful:
        steps.append(
            f"Jenkins does not show which repository these jobs are for: {', '.join(plan.jobs.doubtful)}. In {config}, "
            "take out any that is another's, and take `start: command` off those that each push should start."
        )
    if repo.status_labels:
        steps.append(f"Create the labels {', '.join(repo.status_labels.names)}.")
    option = "" if config == Path("prbot.yml") else f" --config {shlex.quote(str(config))}"
    return [
        *steps,
        f"Check everything: prbot doctor{option}",
        f"Start the bot, on port 8080: prbot serve{option}",
        f"Comment on a pull request: @{settings.names[0]} help",
    ]
