"""What a check reports, and how checks are run."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum

from bot import parallel
from bot.model import SetupError
from bot.obstacles import Obstacle, ReadFailed

# What to do about a failed read. `{url}` and `{ca_file}` become a key of prbot.yml, or one of init's flags.
_ADVICE = {
    Obstacle.UNREACHABLE: "Check {url}, and that this machine can reach it.",
    Obstacle.CERTIFICATE: "Set {ca_file} to the PEM file of the authority that signed it.",
    Obstacle.OUTAGE: "Try again. If that goes on, check {url} and any proxy before it.",
    Obstacle.REDIRECT: "Set {url} to the final address, and let API tokens past any sign-on proxy.",
    Obstacle.RATE_LIMIT: "Wait until the rate limit ends, and see what else uses this account.",
}
_ADVICE_BY_SERVICE = {
    ("GitHub", Obstacle.NO_API): "Check {url} (on Enterprise Server it ends in /api/v3).",
    ("GitHub", Obstacle.CREDENTIALS): (
        "Set PRBOT_GITHUB_TOKEN to a token that has not expired. For an App, PRBOT_GITHUB_PRIVATE_KEY must be a key "
        "of the App in PRBOT_GITHUB_APP_ID."
    ),
    ("GitHub", Obstacle.PERMISSION): "Give the token or the App the permissions that the manual lists.",
    ("Jenkins", Obstacle.NO_API): "Check {url}, with its context path if it has one.",
    ("Jenkins", Obstacle.CREDENTIALS): (
        "Set PRBOT_JENKINS_USER to the user's id, and PRBOT_JENKINS_TOKEN to its API token."
    ),
    ("Jenkins", Obstacle.PERMISSION): "Give the bot's Jenkins user Overall/Read, and Job/Read on each job and folder.",
}
_KEYS = {"GitHub": ("github.api_url", "github.ca_file"), "Jenkins": ("jenkins.url", "jenkins.ca_file")}
_FLAGS = {"GitHub": ("--api-url", "--github-ca-file"), "Jenkins": ("--jenkins", "--jenkins-ca-file")}


class Level(Enum):
    OK = "ok"
    UNKNOWN = "?"  # It cannot be read, or cannot be checked without a change.
    WARN = "warn"
    FAIL = "FAIL"


@dataclass(frozen=True)
class Finding:
    level: Level
    text: str
    fix: str = ""
    snippet: tuple[str, ...] = ()  # Lines to copy, which follow the fix.


Check = Callable[[], Iterable[Finding]]


def ok(text: str) -> Finding:
    return Finding(Level.OK, text)


def unknown(text: str, fix: str = "") -> Finding:
    return Finding(Level.UNKNOWN, text, fix)


def warn(text: str, fix: str) -> Finding:
    return Finding(Level.WARN, text, fix)


def fail(text: str, fix: str = "", snippet: Iterable[str] = ()) -> Finding:
    return Finding(Level.FAIL, text, fix, tuple(snippet))


def failed(found: Iterable[Finding]) -> bool:
    return any(one.level is Level.FAIL for one in found)


def advice(error: ReadFailed, *, flags: bool = False) -> str:
    """What to do about a failed read. With `flags` it names init's flags, since there is no prbot.yml yet."""
    url, ca_file = (_FLAGS if flags else _KEYS)[error.service]
    template = _ADVICE_BY_SERVICE.get((error.service, error.obstacle)) or _ADVICE[error.obstacle]
    return template.format(url=url, ca_file=ca_file)


def run(*checks: Check) -> list[Finding]:
    """Runs checks side by side. One that an error cuts short keeps what it had found, and stops no other."""

    def one(check: Check) -> list[Finding]:
        found: list[Finding] = []
        try:
            found.extend(check())
        except SetupError as error:
            found += map(fail, str(error).splitlines())
        except ReadFailed as error:
            found.append(fail(f"{error}.", advice(error)))
        return found

    return list(dict.fromkeys(finding for found in parallel.each(one, checks) for finding in found))


def optional(what: str, check: Check) -> Check:
    """Wraps a check whose reads the bot itself never makes, so that a failed one is no fault of the set-up."""

    def tolerant() -> Iterable[Finding]:
        try:
            yield from check()
        except ReadFailed as error:
            yield unknown(f"Could not check {what}: {error}.")

    return tolerant


def nearest(typed: str, known: Iterable[str]) -> str:
    """Returns "Did you mean ...? " with the closest of the known names, or nothing if none is close."""
    spelt = {name.casefold(): name for name in known}
    return "".join(f"Did you mean {spelt[name]}? " for name in get_close_matches(typed.casefold(), spelt, 1))


def listed(names: Sequence[str], most: int = 40) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
