"""What a check says."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum

from bot import parallel
from bot.model import Later, Refused, SetupError, Unavailable

# What to do about a failed call, by the service and the client's own words.
_FIXES = {
    ("GitHub", "certificate"): "Set github.ca_file to the PEM file of the authority that signed it.",
    ("GitHub", "status 404"): "Check github.api_url (on Enterprise Server it ends in /api/v3), and an App's id.",
    ("GitHub", "credentials"): (
        "Set PRBOT_GITHUB_TOKEN to a token that has not expired. For an App, PRBOT_GITHUB_PRIVATE_KEY must be a key "
        "of the App in PRBOT_GITHUB_APP_ID, and this machine's clock must be right."
    ),
    ("GitHub", "limited"): "Wait until the rate limit ends, and see what else uses this account.",
    ("GitHub", ""): "Check github.api_url, and that this machine can reach it.",
    ("Jenkins", "certificate"): "Set jenkins.ca_file to the PEM file of the authority that signed it.",
    ("Jenkins", "credentials"): "Set PRBOT_JENKINS_USER to the user's id, and PRBOT_JENKINS_TOKEN to its API token.",
    ("Jenkins", "permission"): "Give the bot's Jenkins user Overall/Read, and Job/Read on each project and folder.",
    ("Jenkins", "redirected"): "Set jenkins.url to the final address, and let API tokens past any sign-on proxy.",
    ("Jenkins", "`ci."): "Correct it, or give the bot's Jenkins user Job/Read there. `prbot init` finds the projects.",
    ("Jenkins", ""): "Check jenkins.url, with its context path if it has one, and that this machine can reach it.",
}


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


Check = Callable[[], Iterable[Finding]]


def ok(text: str) -> Finding:
    return Finding(Level.OK, text)


def unknown(text: str, fix: str = "") -> Finding:
    return Finding(Level.UNKNOWN, text, fix)


def warn(text: str, fix: str) -> Finding:
    return Finding(Level.WARN, text, fix)


def fail(text: str, fix: str = "") -> Finding:
    return Finding(Level.FAIL, text, fix)


def failed(found: Iterable[Finding]) -> bool:
    return any(one.level is Level.FAIL for one in found)


def remedy(error: Exception) -> str:
    said = str(error)
    return next((fix for (service, words), fix in _FIXES.items() if said.startswith(service) and words in said), "")


def run(*checks: Check) -> list[Finding]:
    """Runs checks side by side. One that is cut short keeps what it had found, and stops no other."""

    def one(check: Check) -> list[Finding]:
        found: list[Finding] = []
        try:
            found.extend(check())
        except SetupError as error:
            found += map(fail, str(error).splitlines())
        except (Later, Refused, Unavailable) as error:
            found.append(fail(f"{error}.", remedy(error)))
        return found

    return list(dict.fromkeys(finding for found in parallel.each(one, checks) for finding in found))


def optional(what: str, check: Check) -> Check:
    """For a read that the bot itself never makes, and whose failure is therefore no fault of the set-up."""

    def tolerant() -> Iterable[Finding]:
        try:
            yield from check()
        except (Refused, Unavailable) as error:
            yield unknown(f"Could not check {what}: {error}.")

    return tolerant


def nearest(typed: str, known: Iterable[str]) -> str:
    """A question with a space after it, or nothing."""
    spelt = {name.casefold(): name for name in known}
    return "".join(f"Did you mean {spelt[name]}? " for name in get_close_matches(typed.casefold(), spelt, 1))


def listed(names: Sequence[str], most: int = 40) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
