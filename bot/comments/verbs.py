"""The one table of commands, which feeds both the parser and `help`."""

from dataclasses import dataclass
from enum import Enum, auto

ALL = "all"
FAILED = "failed"


def listed_job(name: str) -> str:
    """A job's name as a list must spell it."""
    return f'"{name}"' if name.lower() in (ALL, FAILED) else name


class Takes(Enum):
    """What a command's list holds."""

    JOBS = auto()
    LABELS = auto()
    NOTHING = auto()


class Verb(Enum):
    """A command. Its value is the words that `help` teaches."""

    RUN = "run ci"
    CANCEL = "cancel ci"
    STATUS = "status"
    WHY = "why"
    ADD = "add"
    REMOVE = "remove"
    UPDATE = "update"
    REPLACE = "replace"
    HELP = "help"


@dataclass(frozen=True)
class Usage:
    takes: Takes
    example: str  # The list that follows the verb, with the placeholders {job}, {label} and {other}.
    summary: str
    optional: bool = False  # The verb is a whole command without a list.
    keywords: tuple[str, ...] = ()  # Words of the list that are not names.
    aliases: tuple[str, ...] = ()  # Other spellings that take effect.
    lookalikes: tuple[str, ...] = ()  # Words that take no effect, but show that this verb was meant.


VERBS: dict[Verb, Usage] = {
    Verb.RUN: Usage(
        Takes.JOBS,
        "[{job}]",
        "Start these jobs again.",
        keywords=(ALL, FAILED),
        aliases=("rerun ci", "re-run ci", "re run ci"),
        lookalikes=("retest", "retry", "restart", "rebuild", "recheck", "retrigger", "trigger", "start", "test"),
    ),
    Verb.CANCEL: Usage(
        Takes.JOBS,
        "[{job}]",
        "Stop running and queued builds: these jobs', or all with no list.",
        optional=True,
        keywords=(ALL,),
        lookalikes=("stop", "abort", "kill"),
    ),
    Verb.STATUS: Usage(
        Takes.JOBS,
        "",
        "Show each job's state, duration and link.",
        optional=True,
        keywords=(ALL,),
        lookalikes=("state",),
    ),
    Verb.WHY: Usage(
        Takes.JOBS, "", "Explain the failed builds.", optional=True, keywords=(ALL, FAILED), lookalikes=("explain",)
    ),
    Verb.ADD: Usage(
        Takes.LABELS, "[{label}, {other}]", "Add these labels.", aliases=("label",), lookalikes=("tag", "apply", "mark")
    ),
    Verb.REMOVE: Usage(
        Takes.LABELS,
        "[{label}]",
        "Remove these labels.",
        lookalikes=("delete", "del", "rm", "drop", "unlabel", "untag"),
    ),
    Verb.UPDATE: Usage(Takes.LABELS, "[{label}, {other}]", "Make these the only labels.", lookalikes=("set",)),
    Verb.REPLACE: Usage(
        Takes.LABELS,
        "[{label}, {other}]",
        "Remove the first label and add the second.",
        lookalikes=("swap", "change", "switch"),
    ),
    Verb.HELP: Usage(
        Takes.NOTHING,
        "",
        "Show the commands, the jobs and who may do what.",
        optional=True,
        lookalikes=("commands", "usage"),
    ),
}
