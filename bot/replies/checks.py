"""The checks of other services, as `status` and `why` list them."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from bot.ci.checks import CheckState, CommitCheck
from bot.replies.text import as_text

MAX_LISTED = 10
NOT_READ = "I could not read the other checks on this commit from GitHub just now."
_WORDS = {  # In the order of the list.
    CheckState.FAILED: ("❌", "failed"),
    CheckState.NEEDS_APPROVAL: ("⏸️", "waiting for a maintainer"),
    CheckState.PENDING: ("⏳", "not finished"),
}
_WEB_ADDRESS = re.compile(r"https?://[A-Za-z0-9.-]+(?::\d+)?(?:[/?#].{0,500})?", re.IGNORECASE)


def list_other_checks(checks: Sequence[CommitCheck], lead: str = "Other checks on this commit:") -> str:
    """A paragraph with the failed checks and then the unfinished ones, or "" if all have passed."""
    lines = [_line(check) for state in _WORDS for check in checks if check.state is state]
    if len(lines) > MAX_LISTED:
        lines[MAX_LISTED:] = [f"- and {len(lines) - MAX_LISTED} more"]
    return "\n".join([lead, "", *lines]) if lines else ""


def _line(check: CommitCheck) -> str:
    name = check.name if check.workflow in ("", check.name) else f"{check.workflow} / {check.name}"
    mark, words = _WORDS[check.state]
    return f"- {mark} {as_text(name)}: " + (f"[{words}]({url})" if (url := _inert_url(check.url)) else words)


def _inert_url(url: str) -> str:
    """A web address that cannot end its link early or mention anyone. For anything else, ""."""
    return quote(url, safe="/:?#=&%+,;", errors="replace") if _WEB_ADDRESS.fullmatch(url) else ""
