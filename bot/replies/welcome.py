"""The welcome, in our words or in a project's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from jinja2 import StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

from bot.comments import Known, Verb, holds_command, listed_job
from bot.config import RepoSettings
from bot.replies.help import example, job_list
from bot.replies.text import command, login, names

MAX_LENGTH = 20_000
_TEMPLATES = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


class BadTemplate(Exception):
    pass


@dataclass(frozen=True)
class Outlook:
    """What will happen about CI on one new pull request, and what its author may do."""

    jobs: Sequence[str] = ()
    automatic: bool = False  # Some job starts by itself.
    held: Sequence[str] = ()  # The jobs that would start by themselves, but wait for a committer's approval.
    may_run: bool = False
    may_be_held_back: bool = False  # Jenkins decides for itself whose code it builds, and the author is no committer.
    some_start_now: bool = False  # Some job starts by itself, and is not held.
    gated: Sequence[str] = ()  # The jobs that this author may start only once the commit is approved.
    reserved: Sequence[str] = ()  # The jobs that this author may never start.
    all_is_some: bool = False  # `ci.all` leaves some job out of `[all]`.


def welcome(handle: str, author: str, known: Known, ci: Outlook, *, may_label: bool) -> str:
    parts = [f"Thanks for the pull request, {login(author)}!"]
    if ci.jobs:
        parts += _about_ci(handle, ci)
    elif may_label:
        parts[0] += f" To label it, comment {example(handle, Verb.ADD, known)}."
    parts[-1] += f" {command(handle, Verb.HELP)} shows what else I do."
    return "\n\n".join(parts)


def _about_ci(handle: str, ci: Outlook) -> list[str]:
    """The paragraphs on what happens next, what to do if a build fails, and which jobs there are."""
    sample = min(ci.jobs, key=lambda job: (job in ci.reserved, job in ci.gated))
    run = command(handle, Verb.RUN, [] if len(ci.jobs) == 1 else [listed_job(sample)])
    barred = names(ci.reserved) if ci.may_run else "builds here"
    who = f" Only committers may start {barred}." if barred else ""
    commands = "\n".join(f"- {line}" for line in _after_a_failure(handle, ci, run))
    return [_how_ci_starts(handle, ci, run), "If a build fails, comment:", commands, job_list(ci.jobs) + who]


def _how_ci_starts(handle: str, ci: Outlook, run: str) -> str:
    approval = f"a committer to read your change and comment {command(handle, Verb.APPROVE)}"
    if ci.held:
        what = f"CI starts by itself, but {names(ci.held)} will wait" if ci.some_start_now else "CI waits"
        return f"{what} for {approval}."
    first = f" Before you can start {names(ci.gated)}, wait for {approval}." if ci.gated else ""
    if ci.automatic:
        hint = " If Jenkins holds back the first build, ask a committer to start it." if ci.may_be_held_back else ""
        return f"CI starts by itself, now and after each push.{hint}{first}"
    if ci.gated and {*ci.gated, *ci.reserved} == set(ci.jobs):
        return f"CI starts only on command. Wait for {approval}. Then comment {run}."
    return f"CI starts only on command: {'' if ci.may_run else 'ask a committer to '}comment {run}.{first}"


def _after_a_failure(handle: str, ci: Outlook, run: str) -> list[str]:
    """The commands that the author may give, beginning with the one that costs the least build time."""
    why = f"{command(handle, Verb.WHY)} says whether your change caused it."
    if not ci.may_run:
        return [why]
    if len(ci.jobs) == 1:
        return [why, f"{run} starts it again."]
    every = "the usual jobs" if ci.all_is_some else "every job"
    return [
        why,
        f"{command(handle, Verb.RUN, ['failed'])} starts what failed again.",
        f"{run} starts just what you name, and {command(handle, Verb.RUN, ['all'])} {every}.",
    ]


def from_template(handles: Sequence[str], repo: RepoSettings, author: str, ci: Outlook) -> str:
    values = {
        "bot": handles[0],
        "author": login(author),
        "jobs": list(ci.jobs),
        "may_run": ci.may_run,
        "automatic": ci.automatic,
        "needs_approval": bool(ci.held or ci.gated),
    }
    text = ""
    try:
        for piece in _TEMPLATES.from_string(repo.welcome_template or "").generate(values):
            if len(text := text + piece) > MAX_LENGTH:
                break
    except Exception as error:  # A template can raise whatever Python can.
        line = f"line {number}: " if (number := getattr(error, "lineno", None)) else ""
        raise BadTemplate(f"{line}{error} (the variables are {', '.join(values)})") from None
    if not text.strip() or len(text) > MAX_LENGTH:
        raise BadTemplate(f"it must come to between 1 and {MAX_LENGTH:,} characters")
    if holds_command(f"{text}\n\n.", handles):
        raise BadTemplate("it holds a command for the bot; put examples in back-ticks")
    return text.strip()


def check_template(handles: Sequence[str], repo: RepoSettings) -> None:
    """Renders the template for each kind of pull request, and raises `BadTemplate` if any of them fails."""
    job_lists: list[list[str]]
    if not repo.ci:
        job_lists = [[]]
    elif repo.ci.folder:  # Only Jenkins knows the jobs, so both one and several are tried.
        job_lists = [["a"], ["a", "b", "c"]]
    else:
        job_lists = [list(repo.ci.named)]
    automatic = bool(repo.ci and repo.ci.start != "command")
    for jobs, may_run, held in product(job_lists, (True, False), (True, False)):
        outlook = Outlook(jobs, automatic, held=jobs if held else (), may_run=may_run)
        from_template(handles, repo, "octocat", outlook)
