"""Checks of the webhook, as far as GitHub shows it."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from bot.github.inspect import GitHubInspector, HookInfo, InstallationInfo, RepoInfo
from bot.setup.findings import Finding, fail, failed, ok, unknown, warn
from bot.setup.needs import WEBHOOK_PATH, FeaturesInUse, events

_AGAIN = "Then redeliver one under Recent Deliveries."


def check_app_hook(github: GitHubInspector, usage: FeaturesInUse, installation: InstallationInfo) -> Iterator[Finding]:
    if installation.events is not None:
        yield from _events(usage, installation.events, "under Permissions & events in the App's settings")
    if hook := github.app_hook():
        yield from _address(hook)
    else:
        yield unknown(
            "GitHub shows no webhook for the App.", f"In its settings, give it one that ends in {WEBHOOK_PATH}."
        )


def check_repository_hook(github: GitHubInspector, usage: FeaturesInUse, found: RepoInfo) -> Iterator[Finding]:
    titles = ", ".join(events(usage.needs).values())
    wanted = f"a URL that ends in {WEBHOOK_PATH}, PRBOT_WEBHOOK_SECRET as its secret, and these events: {titles}."
    if (hooks := github.hooks(found)) is None:
        yield unknown("Only an admin's token can read the webhook.", f"See that it has {wanted}")
    elif ours := [hook for hook in hooks if _is_ours(hook)]:
        verdicts = [[*_address(one), *_events(usage, one.events or frozenset(), "in its settings")] for one in ours]
        yield from min(verdicts, key=failed)  # Another service's URL may end alike.
    elif found.owner.organization:
        yield warn(
            f"No webhook of the repository ends in {WEBHOOK_PATH}.",
            f"Unless its organization has one, add one with {wanted}",
        )
    else:
        yield fail(
            f"No webhook of the repository ends in {WEBHOOK_PATH}.", f"Under Settings > Webhooks, add one with {wanted}"
        )


def _is_ours(hook: HookInfo) -> bool:
    return urlsplit(hook.url).path.endswith(WEBHOOK_PATH)


def _address(hook: HookInfo) -> Iterator[Finding]:
    name = f"The webhook to {urlsplit(hook.url).netloc.rpartition('@')[2]}"  # The rest of a URL can hold a secret.
    status = hook.last_status
    if not hook.active:
        yield fail(f"{name} is switched off.", "Tick Active in its settings.")
    elif not hook.signed:
        yield fail(f"{name} has no secret, so the bot refuses it.", "Set its secret to PRBOT_WEBHOOK_SECRET.")
    elif status == 401:
        yield fail(f"{name} was last refused with 401.", f"Set its secret to PRBOT_WEBHOOK_SECRET. {_AGAIN}")
    elif status and status < 300:
        yield ok(f"{name} was last delivered with status {status}.")
    elif not _is_ours(hook):
        yield fail(
            f"{name} has a URL that does not end in {WEBHOOK_PATH}.", f"Add {WEBHOOK_PATH} to the bot's address."
        )
    elif status is None:
        yield unknown(f"{name} has had no delivery, and only one would show that its secret is the bot's.")
    else:
        yield warn(f"{name} last failed with status {status}.", f"Start `prbot serve` at that address. {_AGAIN}")


def _events(usage: FeaturesInUse, heard: frozenset[str], where: str) -> Iterator[Finding]:
    complete = True
    for need in usage.needs:
        if "*" not in heard and (missing := [name for name in need.events if name not in heard]):
            complete = False
            yield (fail if need.vital(usage.repo) else warn)(
                f"The webhook does not send {', '.join(missing)}, which the bot needs {need.purpose}.",
                f"Tick {', '.join(need.events[name] for name in missing)} {where}.",
            )
    if complete:
        yield ok("The webhook sends every event that the bot uses.")
