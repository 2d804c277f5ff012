"""What was wrong with a command, and what to type instead."""

from collections.abc import Sequence

from bot.comments import VERBS, Command, Fault, Known, Mistake, Takes, Unknown, Verb, listed_job
from bot.replies.help import example, job_list
from bot.replies.text import as_name, as_text, command, names

MOST = 10  # Unknown names that are explained one by one.


def mistake(handle: str, wrong: Mistake, known: Known) -> str:
    if wrong.fault is Fault.LIMIT:
        return f"I did nothing, because this comment has {wrong.typed}. Please put the commands in a shorter one."
    verb = wrong.verb or Verb.HELP
    cause = {
        Fault.NO_LIST: f"`{verb.value}` needs a list of {'jobs' if VERBS[verb].takes is Takes.JOBS else 'labels'}",
        Fault.EMPTY_LIST: "the list is empty",
        Fault.UNCLOSED_LIST: "the list has no closing `]`",
        Fault.UNKNOWN_VERB: f"I have no command {as_text(wrong.typed)}",
        Fault.NEAR_MISS: f"I did not understand {as_text(wrong.typed) if wrong.typed else 'that'}",
        Fault.IN_BACKTICKS: "a command in back-ticks is only an example; write it as plain text",
        Fault.NEEDS_TWO: "`replace` takes exactly two labels, the old one and the new one",
        Fault.EXCEPTION: "a list takes no exceptions, so name just the jobs that you mean",
        Fault.OUTSIDE: "I could not tell whether the names after it belong in its list",
    }[wrong.fault]
    if wrong.fault is Fault.EXCEPTION:  # Any example might name the job that was to be spared.
        return f"I skipped a command: {cause}. {job_list(known.jobs) if known.jobs else ''}".strip()
    if wrong.names and wrong.fault is not Fault.NEEDS_TWO:
        return f"I skipped a command: {cause}. Did you mean {command(handle, verb, wrong.names)}?"
    if verb is Verb.RUN and len(known.jobs) > 1:
        lines = f"{example(handle, verb, known)} or {command(handle, verb, ['all'])}"
        return f"I skipped a command: {cause}. Try {lines}. {job_list(known.jobs)}"
    line = command(handle, verb) if VERBS[verb].optional else example(handle, verb, known)
    return f"I skipped a command: {cause}. Try {line}."


def unknown_names(handle: str, asked: Command, known: Known) -> list[str]:
    whole = asked.verb in (Verb.UPDATE, Verb.REPLACE)
    notes = [_unknown(handle, asked, one, whole=whole) for one in asked.unknown[:MOST]]
    if rest := asked.unknown[MOST:]:
        notes.append(f"I do not know these either: {', '.join(as_text(one.typed, 50) for one in rest)}.")
    if VERBS[asked.verb].takes is Takes.JOBS and any(not one.nearest and not one.other_kind for one in asked.unknown):
        notes.append(job_list(known.jobs) if known.jobs else "I see no jobs in Jenkins.")
    return notes


def _unknown(handle: str, asked: Command, one: Unknown, *, whole: bool) -> str:
    jobs = VERBS[asked.verb].takes is Takes.JOBS
    kind, typed = "job" if jobs else "label", as_text(one.typed)
    if one.ambiguous:
        return f"{typed} could mean {names(one.ambiguous, 'or')}. Please spell the {kind} exactly."
    if one.other_kind:
        line = command(handle, Verb.ADD if jobs else Verb.RUN, [one.other_kind if jobs else listed_job(one.other_kind)])
        return f"{typed} is a {'label' if jobs else 'job'}, not a {kind}. Did you mean {line}?"
    cause = f"This repository has no {kind} {typed}."
    if not one.nearest:
        return cause if jobs else f"{cause} I never create labels; the repository's Labels page lists them."
    if whole:
        return f"{cause} Did you mean {as_name(one.nearest)}? Comment again with the whole list."
    return f"{cause} If you meant {as_name(one.nearest)}, comment {command(handle, asked.verb, [one.nearest])}."


def archived(labels: Sequence[str]) -> str:
    return f"I cannot add {names(labels)}: an archived label can only be removed."


def all_or_nothing(verb: Verb) -> str:
    return f"I changed no labels, since `{verb.value}` does all or nothing."
