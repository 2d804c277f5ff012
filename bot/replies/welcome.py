"""The welcome, in our words or in a project's own."""

from collections.abc import Sequence
from itertools import product

from jinja2 import StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

from bot.comments import Known, Verb, holds_command, listed_job
from bot.config import RepoSettings
from bot.replies.help import example, job_list, who_may
from bot.replies.text import command, login

MAX_LENGTH = 20_000
_TEMPLATES = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


class BadTemplate(Exception):
    pass


def welcome(handle: str, repo: RepoSettings, author: str, known: Known, *, may_run: bool, may_label: bool) -> str:
    parts = [f"Thanks for the pull request, {login(author)}!"]
    if repo.ci and known.jobs:
        parts += _about_ci(handle, repo, known.jobs, may_run=may_run)
    elif may_label:
        parts[0] += f" To label it, comment {example(handle, Verb.ADD, known)}."
    parts[-1] += f" {command(handle, Verb.HELP)} shows what else I do."
    return "\n\n".join(parts)


def _automatic(repo: RepoSettings) -> bool:
    return bool(repo.ci and repo.ci.start == "jenkins")


def _about_ci(handle: str, repo: RepoSettings, jobs: Sequence[str], *, may_run: bool) -> list[str]:
    automatic = _automatic(repo)
    state = "CI is queued automatically, now and after each push." if automatic else "CI starts only on command."
    lines = [f"- {command(handle, Verb.WHY)} explains a failed build, and whether it is your change's doing."]
    if may_run and len(jobs) == 1:
        lines.insert(0, f"- {command(handle, Verb.RUN)} starts the build{' again' if automatic else ''}.")
    elif may_run:
        some = map(listed_job, jobs[: 1 if len(jobs) == 2 else 2])
        lines[:0] = [
            f"- {command(handle, Verb.RUN, ['all'])} starts every job{' again' if automatic else ''}.",
            f"- {command(handle, Verb.RUN, ['failed'])} starts the ones that failed.",
            f"- {command(handle, Verb.RUN, some)} starts just what you name.",
        ]
    who = f"{who_may(Verb.RUN, repo).capitalize()} may start {'it' if len(jobs) == 1 else 'them'}."
    if automatic and repo.ci and repo.ci.allow == "author":
        who += " If Jenkins holds back the first build, ask a committer."
    return [f"{state} In a comment:", "\n".join(lines), f"{job_list(jobs)} {who}"]


def from_template(handles: Sequence[str], repo: RepoSettings, author: str, jobs: Sequence[str], may_run: bool) -> str:
    values = {
        "bot": handles[0],
        "author": login(author),
        "jobs": list(jobs),
        "may_run": may_run,
        "automatic": _automatic(repo),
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
    """Raises `BadTemplate` if any kind of pull request would."""
    jobs = [list(repo.ci.named)] if repo.ci and not repo.ci.folder else [["a"], ["a", "b", "c"]] if repo.ci else [[]]
    for some, may_run in product(jobs, (True, False)):
        from_template(handles, repo, "octocat", some, may_run)
