"""What was wrong with a command, and what to type instead."""

from collections.abc import Sequence

from bot.comments import VERBS, Command, Known, Mistake, Problem, Takes, Unknown, Verb, listed_job
from bot.comments.lists import meant
from bot.replies.help import example, job_list
from bot.replies.text import as_name, as_text, bracketed, command, names, series

MOST = 10  # Unknown names that are explained one by one.

# What went wrong. `{typed}` is the writer's own words, and `{kind}` is "jobs" or "labels".
_CAUSES = {
    Problem.NO_LIST: "`{verb}` needs a list of {kind}",
    Problem.EMPTY_LIST: "its list is empty",
    Problem.UNCLOSED_LIST: "its list has no closing `]`",
    Problem.UNKNOWN_VERB: "{typed} is not one of mine",
    Problem.NEAR_MISS: "I did not understand {typed}",
    Problem.NEEDS_TWO: "`{verb}` takes exactly two labels, the old one and the new one",
    Problem.EXCEPTION: "I could not tell what to leave out for {typed}",
    Problem.OUTSIDE: "names outside its brackets take no effect",
    Problem.CONDITION: "I cannot wait for a time or a condition, such as {typed}",
    Problem.TARGET: "I act only on this thread as it is now, so I cannot do {typed}",
    Problem.ARGUMENT: "I cannot do {typed}",
    Problem.MAYBE_TALK: "I could not tell whether you were giving it or talking about it",
    Problem.NO_MENTION: "it does not begin with my name",
    Problem.SIGNS: "I do not read `+` or `-` before a label",
    Problem.NOTHING_LEFT: "its list comes to no job",
    Problem.LOOSE_ARGUMENT: '{typed} may be meant as an argument, which is `NAME=value`, or `NAME="two words"`',
}
# The next step, where the line to type is the writer's own command less some words.
_NEXT_STEPS = {
    Problem.CONDITION: "When it is time, comment {line}.",
    Problem.TARGET: "Comment {line} by itself, in the thread that it is for.",
    Problem.ARGUMENT: "To go ahead without that, comment {line}.",
    Problem.MAYBE_TALK: "If you meant it, comment {line} by itself.",
    Problem.NO_MENTION: "If you meant it, comment {line}.",
}


def mistake(handle: str, wrong: Mistake, known: Known) -> str:
    """Says that a command was skipped and why, and gives the line to type."""
    if wrong.problem is Problem.LIMIT:
        return f"I did nothing, because this comment has {wrong.typed}. Please put the commands in a shorter one."
    if wrong.problem is Problem.IN_BACKTICKS:  # A line to type would be shown as code, just as the writer's is.
        return "I skipped a command: in back-ticks it is only an example. Comment it again without the back-ticks."
    verb = wrong.verb or Verb.HELP
    kind = "jobs" if VERBS[verb].takes is Takes.JOBS else "labels"
    typed, next_step = as_text(wrong.typed) if wrong.typed else "that", _next_step(handle, verb, wrong, known)
    if wrong.problem is Problem.NOT_A_COMMAND:
        return f"I found no command in {typed}. {next_step}"
    cause = _CAUSES[wrong.problem].format(verb=verb.value, kind=kind, typed=typed)
    if wrong.problem is Problem.EXCEPTION and wrong.but:
        cause = "the jobs to leave out must be named exactly, in brackets after `except`"
    if wrong.problem is Problem.ARGUMENT and "=" in wrong.typed and VERBS[verb].takes_arguments:
        cause += ", as an argument must come straight after the list, as `NAME=value`"
    return f"I skipped a command: {cause}. {next_step}".strip()


def _next_step(handle: str, verb: Verb, wrong: Mistake, known: Known) -> str:
    usage = VERBS[verb]
    jobs = job_list(known.jobs) if known.jobs else ""
    if wrong.problem is Problem.EXCEPTION and not wrong.but:  # A real name here might be the one that was to be spared.
        if usage.takes is Takes.LABELS:
            return "Name just the labels that you mean, with `add` or `remove`."
        return f"Write it as {command(handle, verb, wrong.names or ['all'], then='except [JOB]')}. {jobs}"
    if wrong.problem is Problem.LOOSE_ARGUMENT and not wrong.arguments:
        return f"Write it after {_likely_line(handle, verb, wrong)}, or comment just that for the defaults."
    if wrong.names and wrong.problem is not Problem.NEEDS_TWO:
        line = _likely_line(handle, verb, wrong)
        return _NEXT_STEPS.get(wrong.problem, "Did you mean {line}?").format(line=line)
    if usage.optional_with_one_job and len(known.jobs) > 1:
        lines = [example(handle, verb, known), *(command(handle, verb, [word]) for word in usage.keywords)]
        return f"To start jobs, comment {series(lines, 'or')}. {jobs}"
    line = command(handle, verb) if usage.optional else example(handle, verb, known)
    if usage.takes is Takes.ISSUE and wrong.problem not in _NEXT_STEPS:
        return f"Try {command(handle, verb, then='#123')} with an issue of this repository, or {line} to open one."
    return _NEXT_STEPS.get(wrong.problem, "Try {line}.").format(line=line)


def _likely_line(handle: str, verb: Verb, wrong: Mistake) -> str:
    """The command that the writer most likely meant."""
    then = f"and {Verb.REMOVE.value} {bracketed(wrong.remove)}" if wrong.remove else _details(wrong)
    needs_no_list = VERBS[verb].optional and wrong.names == ("all",) and not then
    return command(handle, verb, () if needs_no_list else wrong.names, then=then)


def _details(asked: Command | Mistake) -> str:
    """What follows the list in a line to type: its exception and its arguments."""
    arguments = [f'{name}="{value}"' if " " in value else f"{name}={value}" for name, value in asked.arguments]
    exception = [f"except {bracketed(asked.but)}"] if asked.but else []
    return " ".join(exception + arguments)


def outside(handle: str, asked: Command) -> str:
    """For names that stood beside a command's brackets. The names in the brackets have taken effect."""
    line = command(handle, asked.verb, [*meant(asked), *asked.outside], then=_details(asked))
    return f"I left out {names(asked.outside)}: only names in brackets count. Edit your comment to say {line}."


def unknown_names(handle: str, asked: Command, known: Known) -> list[str]:
    notes = [_unknown(handle, asked.verb, unknown) for unknown in asked.unknown[:MOST]]
    if rest := asked.unknown[MOST:]:
        notes.append(f"I do not know these either: {', '.join(as_text(unknown.typed, 50) for unknown in rest)}.")
    some_have_no_hint = any(not unknown.nearest and not unknown.other_kind for unknown in asked.unknown)
    if VERBS[asked.verb].takes is Takes.JOBS and some_have_no_hint:
        notes.append(job_list(known.jobs) if known.jobs else "I see no jobs in Jenkins.")
    return notes


def _unknown(handle: str, verb: Verb, unknown: Unknown) -> str:
    takes_jobs = VERBS[verb].takes is Takes.JOBS
    kind, typed = "job" if takes_jobs else "label", as_text(unknown.typed)
    if unknown.ambiguous:
        return f"{typed} could mean {names(unknown.ambiguous, 'or')}. Please spell the {kind} exactly."
    if other := unknown.other_kind:
        if takes_jobs:
            return f"{typed} is a label, not a job. Did you mean {command(handle, Verb.ADD, [other])}?"
        return f"{typed} is a job, not a label. Did you mean {command(handle, Verb.RUN, [listed_job(other)])}?"
    cause = f"This repository has no {kind} {typed}."
    if not unknown.nearest:
        return cause if takes_jobs else f"{cause} I never create labels; the repository's Labels page lists them."
    if VERBS[verb].all_or_nothing:
        return f"{cause} Did you mean {as_name(unknown.nearest)}? Comment again with the whole list."
    return f"{cause} If you meant {as_name(unknown.nearest)}, comment {command(handle, verb, [unknown.nearest])}."


def archived(labels: Sequence[str]) -> str:
    return f"I cannot add {names(labels)}: an archived label can only be removed."


def all_or_nothing(verb: Verb) -> str:
    return f"I changed no labels, since `{verb.value}` does all or nothing."
