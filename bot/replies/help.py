"""`help`, and the examples that other replies borrow."""

from collections.abc import Sequence
from dataclasses import replace

from bot.comments import VERBS, Known, Takes, Verb, listed_job
from bot.config import RepoSettings
from bot.model import Role
from bot.permissions import role_needed
from bot.protected_labels import is_protected
from bot.replies.text import as_name, command, names, series

_FOR_ONE_JOB = {Verb.RUN: "Start the build again.", Verb.CANCEL: "Stop it.", Verb.STATUS: "Show its state and link."}


def example(handle: str, verb: Verb, known: Known) -> str:
    """A line that works here, where the repository's names are known."""
    usage = VERBS[verb]
    if not usage.example or (usage.takes is Takes.JOBS and len(known.jobs) == 1):
        return command(handle, verb)
    listable = [name for name in known.labels[:50] if name not in known.archived and not set(name) & set(",[]")]
    labels = [name for name in listable if not is_protected(name, known.protected)]
    label, other = labels[:2] if len(labels) > 1 else ("LABEL", "OTHER")
    listed = usage.example[1:-1].format(
        job=listed_job(known.jobs[0]) if known.jobs else "all", label=label, other=other
    )
    return command(handle, verb, [listed])


def who_may(verb: Verb, repo: RepoSettings) -> str:
    others, author = (role_needed(verb, repo, is_author=is_author) for is_author in (False, True))
    if others is Role.NONE:
        return "anyone"
    trusted = bool(VERBS[verb].needs_ci and repo.ci and repo.ci.trusted)
    as_author = ["the author", *["trusted contributors"] * trusted] if author is Role.NONE else []
    return series([*as_author, "committers", *["people with the triage role"] * (others is Role.TRIAGE)])


def job_list(jobs: Sequence[str]) -> str:
    return f"The job is {names(jobs)}." if len(jobs) == 1 else f"The jobs are {names(jobs)}."


def help_text(
    handle: str, repo: RepoSettings, known: Known, details: Sequence[str], *, approvals: bool, reserved: Sequence[str]
) -> str:
    """`details` has a sentence for each job that takes arguments. `approvals`: some job may wait for approval.

    `reserved` has the jobs that only committers may start.
    """
    lines = ["Write any of these in a comment, as plain text:", ""]
    open_first = replace(known, jobs=tuple(sorted(known.jobs, key=reserved.__contains__)))  # Examples take the first.
    for verb, usage in VERBS.items():
        summary = _FOR_ONE_JOB.get(verb, usage.summary) if len(known.jobs) == 1 else usage.summary
        if (repo.ci or not usage.needs_ci) and (approvals or verb is not Verb.APPROVE):
            lines.append(f"- {example(handle, verb, open_first)}: {summary}")
        if repo.ci and verb is Verb.RUN and len(known.jobs) != 1:
            usual = repo.ci.expand(repo.ci.all, known.jobs)
            every = names(usual) if 0 < len(usual) < len(known.jobs) else "every job"
            lines.append(f"- {command(handle, verb, ['all'])}: Start {every} again.")
            lines.append(f"- {command(handle, verb, ['failed'])}: Start only the jobs that failed.")
    rules = [f"Labels: {who_may(Verb.ADD, repo)}; protected ones, such as those about merging, only committers."]
    if repo.ci:
        groups = [f"{as_name(group)} stands for {names(jobs)}." for group, jobs in known.groups.items() if jobs]
        lines += ["", " ".join([job_list(known.jobs) if known.jobs else "I cannot list the jobs just now.", *groups])]
        lines += ["", " ".join([*details, "Write `NAME=value` after the list."])] if details else []
        if phrases := [f"- {as_name(phrase)}: {as_name(line)}" for phrase, line in repo.ci.phrases.items()]:
            lines += ["", "These lines work too, with no mention:", "", *phrases]
        unless = f" For {names(reserved)}, only committers." if 0 < len(reserved) < len(known.jobs) else ""
        unless += " Some jobs first need `ok to test`, which only committers may give." * approvals
        rules.insert(0, f"`run ci` and `cancel ci`: {who_may(Verb.RUN, repo)}.{unless}")
        rules.insert(1, f"`status` and `why`: {who_may(Verb.STATUS, repo)}.")
        rules.insert(2, f"`track`: {who_may(Verb.TRACK, repo)}.")
    return "\n".join([*lines, "", "Who may:", "", *(f"- {rule}" for rule in rules)])
