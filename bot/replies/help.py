"""`help`, and the examples that other replies borrow."""

from collections.abc import Sequence
from dataclasses import replace

from bot.comments import VERBS, Known, Takes, Verb, listed_job
from bot.config import CI, RepoSettings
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
    people = []
    if author is Role.NONE:
        people.append("the author")
        if VERBS[verb].needs_ci and repo.ci and repo.ci.trusted:
            people.append("trusted contributors")
    people.append("committers")
    if others is Role.TRIAGE:
        people.append("people with the triage role")
    return series(people)


def job_list(jobs: Sequence[str]) -> str:
    return f"The job is {names(jobs)}." if len(jobs) == 1 else f"The jobs are {names(jobs)}."


def help_text(
    handle: str, repo: RepoSettings, known: Known, details: Sequence[str], *, approvals: bool, reserved: Sequence[str]
) -> str:
    """`details` has a sentence for each job that takes arguments. `approvals`: some job may wait for approval.

    `reserved` has the jobs that only committers may start.
    """
    open_first = replace(known, jobs=tuple(sorted(known.jobs, key=reserved.__contains__)))  # Examples take the first.
    commands = []
    for verb, usage in VERBS.items():
        if (usage.needs_ci and not repo.ci) or (verb is Verb.APPROVE and not approvals):
            continue
        summary = _FOR_ONE_JOB.get(verb, usage.summary) if len(known.jobs) == 1 else usage.summary
        commands.append(f"{example(handle, verb, open_first)}: {summary}")
        if repo.ci and verb is Verb.RUN and len(known.jobs) != 1:
            commands += _all_and_failed(handle, repo.ci, known)
    paragraphs = ["Write any of these in a comment, as plain text:", _bullets(commands)]
    rules = []
    if repo.ci:
        paragraphs += _about_jobs(repo.ci, known, details)
        rules += _rules_for_ci(repo, known, reserved, approvals=approvals)
    rules.append(f"Labels: {who_may(Verb.ADD, repo)}; protected ones, such as those about merging, only committers.")
    return "\n\n".join([*paragraphs, "Who may:", _bullets(rules)])


def _all_and_failed(handle: str, ci: CI, known: Known) -> list[str]:
    usual = ci.in_all(known.jobs)
    every = names(usual) if 0 < len(usual) < len(known.jobs) else "every job"
    return [
        f"{command(handle, Verb.RUN, ['all'])}: Start {every} again.",
        f"{command(handle, Verb.RUN, ['failed'])}: Start only the jobs that failed.",
    ]


def _about_jobs(ci: CI, known: Known, details: Sequence[str]) -> list[str]:
    """The paragraphs about the jobs and groups, their arguments, and the project's phrases."""
    groups = [f"{as_name(group)} stands for {names(jobs)}." for group, jobs in known.groups.items() if jobs]
    paragraphs = [" ".join([job_list(known.jobs) if known.jobs else "I cannot list the jobs just now.", *groups])]
    if details:
        paragraphs.append(" ".join([*details, "Write `NAME=value` after the list."]))
    if ci.phrases:
        phrases = [f"{as_name(phrase)}: {as_name(line)}" for phrase, line in ci.phrases.items()]
        paragraphs += ["These lines work too, with no mention:", _bullets(phrases)]
    return paragraphs


def _rules_for_ci(repo: RepoSettings, known: Known, reserved: Sequence[str], *, approvals: bool) -> list[str]:
    to_run = f"`run ci` and `cancel ci`: {who_may(Verb.RUN, repo)}."
    if 0 < len(reserved) < len(known.jobs):
        to_run += f" For {names(reserved)}, only committers."
    if approvals:
        to_run += " Some jobs first need `ok to test`, which only committers may give."
    return [to_run, f"`status` and `why`: {who_may(Verb.STATUS, repo)}.", f"`track`: {who_may(Verb.TRACK, repo)}."]


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
