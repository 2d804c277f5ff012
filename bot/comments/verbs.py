"""The one table of commands, which feeds the reader, permissions and `help`.

A new command is a member of `Verb`, its row in `VERBS`, and a module with its handler.
"""

from dataclasses import dataclass
from enum import Enum, auto

ALL = "all"
FAILED = "failed"


def listed_job(name: str) -> str:
    """A job's name as a list must spell it."""
    return f'"{name}"' if name.lower() in (ALL, FAILED) else name


class Takes(Enum):
    """What follows a command's verb. The numbers are ids: never reuse or change one."""

    JOBS = 1  # A list of jobs.
    LABELS = 2  # A list of labels.
    NOTHING = 3
    ISSUE = 4  # An issue's number, as `#123`.


class Who(Enum):
    """Who may give a command. A committer may give any."""

    ANYONE = auto()
    LABELLERS = auto()  # Triagers, and whoever `labels.allow` names.
    READERS = auto()  # The author and triagers.
    BUILDERS = auto()  # The author, where `ci.allow` lets them.
    TRIAGERS = auto()
    COMMITTERS = auto()


class Verb(Enum):
    """A command. Its value is the words that `help` teaches. It is stored too, so it must not change."""

    RUN = "run ci"
    CANCEL = "cancel ci"
    APPROVE = "ok to test"
    STATUS = "status"
    WHY = "why"
    TRACK = "track"
    ADD = "add"
    REMOVE = "remove"
    UPDATE = "update"
    REPLACE = "replace"
    HELP = "help"


@dataclass(frozen=True)
class Usage:
    """One row of the table."""

    who: Who
    handler: str  # The function that carries it out, as "module:name" inside `bot.features`.
    takes: Takes
    example: str  # What follows the verb, with the placeholders {job}, {label} and {other}.
    summary: str
    about_ci: bool = False  # It needs jobs and an open pull request, though it takes no list of jobs.
    after_close: bool = False  # Though it is about jobs, it works on a closed pull request too.
    optional: bool = False  # The verb is a whole command without a list.
    keywords: tuple[str, ...] = ()  # Words of the list that are not names.
    aliases: tuple[str, ...] = ()  # Other spellings that take effect.
    lookalikes: tuple[str, ...] = ()  # Words that take no effect, but show that this verb was meant.
    optional_with_one_job: bool = False  # It needs no list where there is no choice of jobs.
    shorthands: tuple[str, ...] = ()  # Words that, with no list, are this verb with `[failed]`.
    takes_arguments: bool = False  # `NAME=value` may follow the list.
    only_reads: bool = False  # It changes nothing, so it may be worded loosely or as a question.
    explains_failures: bool = False  # A short question about a failure is this command.
    all_or_nothing: bool = False  # Its list has a meaning only as a whole.
    clears_others: bool = False  # It also acts on what its list does not name.
    takes_pair: bool = False  # Its list is exactly an old name and a new one.

    @property
    def needs_ci(self) -> bool:
        return self.about_ci or self.takes is Takes.JOBS

    @property
    def takes_list(self) -> bool:
        return self.takes in (Takes.JOBS, Takes.LABELS)


VERBS: dict[Verb, Usage] = {
    Verb.RUN: Usage(
        Who.BUILDERS,
        "builds.run:run_ci",
        Takes.JOBS,
        "[{job}]",
        "Start these jobs again.",
        keywords=(ALL, FAILED),
        aliases=("rerun ci", "re-run ci", "re run ci"),
        lookalikes=("retest", "retry", "restart", "rebuild", "recheck", "retrigger", "trigger", "start", "test"),
        optional_with_one_job=True,
        shorthands=("rerun", "retry", "retest"),
        takes_arguments=True,
    ),
    Verb.CANCEL: Usage(
        Who.BUILDERS,
        "builds.cancel:cancel_ci",
        Takes.JOBS,
        "[{job}]",
        "Stop running and queued builds: these jobs', or all with no list.",
        after_close=True,
        optional=True,
        keywords=(ALL,),
        lookalikes=("stop", "abort", "kill"),
    ),
    Verb.APPROVE: Usage(
        Who.COMMITTERS,
        "builds.ok_to_test:approve",
        Takes.NOTHING,
        "",
        "Approve this commit for building, and start the jobs that wait for that.",
        about_ci=True,
        optional=True,
        aliases=("ok-to-test", "okay to test"),
    ),
    Verb.STATUS: Usage(
        Who.READERS,
        "builds.status:show_status",
        Takes.JOBS,
        "",
        "Show each job's state, duration and link.",
        optional=True,
        keywords=(ALL,),
        lookalikes=("state",),
        only_reads=True,
    ),
    Verb.WHY: Usage(
        Who.READERS,
        "why.command:show_why",
        Takes.JOBS,
        "",
        "Explain the failed builds.",
        optional=True,
        keywords=(ALL, FAILED),
        lookalikes=("explain",),
        only_reads=True,
        explains_failures=True,
    ),
    Verb.TRACK: Usage(
        Who.TRIAGERS,
        "tracking.command:track",
        Takes.ISSUE,
        "",
        "Open an issue for each failure that is not new here. With `#123` after it, link them to that issue.",
        about_ci=True,
        optional=True,
    ),
    Verb.ADD: Usage(
        Who.LABELLERS,
        "labels.commands:change_labels",
        Takes.LABELS,
        "[{label}, {other}]",
        "Add these labels.",
        aliases=("label",),
        lookalikes=("tag", "apply", "mark"),
    ),
    Verb.REMOVE: Usage(
        Who.LABELLERS,
        "labels.commands:change_labels",
        Takes.LABELS,
        "[{label}]",
        "Remove these labels.",
        lookalikes=("delete", "del", "rm", "drop", "unlabel", "untag"),
    ),
    Verb.UPDATE: Usage(
        Who.LABELLERS,
        "labels.commands:change_labels",
        Takes.LABELS,
        "[{label}, {other}]",
        "Make these the only labels.",
        lookalikes=("set",),
        all_or_nothing=True,
        clears_others=True,
    ),
    Verb.REPLACE: Usage(
        Who.LABELLERS,
        "labels.commands:change_labels",
        Takes.LABELS,
        "[{label}, {other}]",
        "Remove the first label and add the second.",
        lookalikes=("swap", "change", "switch"),
        all_or_nothing=True,
        takes_pair=True,
    ),
    Verb.HELP: Usage(
        Who.ANYONE,
        "help:show_help",
        Takes.NOTHING,
        "",
        "Show the commands, the jobs and who may do what.",
        optional=True,
        lookalikes=("commands", "usage"),
        only_reads=True,
    ),
}
