"""The words for verdicts and machines' faults. Only their ids are stored, so this is the one place that spells them."""

from typing import NamedTuple

from bot.triage.faults import Fault
from bot.triage.verdicts import Verdict

# These are public: replies, `--json` and the setting `ci.retry` all use them.
VERDICTS = {
    Verdict.CONFLICT: "merge conflict",
    Verdict.NEW: "new in this PR",
    Verdict.UNKNOWN: "unknown",
    Verdict.BROKEN: "broken on base",
    Verdict.FLAKY: "flaky",
    Verdict.INFRASTRUCTURE: "infrastructure",
}


class FaultWords(NamedTuple):
    name: str  # Public, in `prbot excerpt --json`.
    phrase: str  # For a sentence.


FAULTS: dict[str, FaultWords] = {
    Fault.AGENT: FaultWords("agent lost", "Jenkins losing its agent"),
    Fault.SHELL_STEP: FaultWords("shell step lost", "Jenkins losing track of a shell step"),
    Fault.DISK: FaultWords("disk full or broken", "a full or broken disk"),
    Fault.MEMORY: FaultWords("out of memory", "the machine running out of memory"),
    Fault.WORKSPACE: FaultWords("stale workspace", "a workspace that an earlier build left unusable"),
    Fault.CHECKOUT: FaultWords("checkout failed", "a failed checkout"),
    Fault.NETWORK: FaultWords("network", "a network error"),
    Fault.REGISTRY: FaultWords("registry or mirror", "a failed download from a registry or mirror"),
}
