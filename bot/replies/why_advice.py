"""The sentence that leads each paragraph of `why`: the conclusion, and then the next step."""

from collections.abc import Iterable, Sequence

from bot.comments import Verb, listed_job
from bot.replies.text import command
from bot.triage.explanation import Conclusion, Explanation, JobFindings

_RERUN = "Comment {rerun}."
_SETTLE = "One rerun would settle it: comment {rerun}."

# For each conclusion, what is so and what to do.
_WORDS = {
    Conclusion.CONFLICT: (
        "**Jenkins cannot build this,** and a rerun will not help.",
        "Merge or rebase on {base}, resolve the conflict and push.",
    ),
    Conclusion.THIS_CHANGE: ("**Caused by this change:** {base} passes.", "Fix what fails, and push."),
    Conclusion.PROBABLY_THIS_CHANGE: ("**Probably this change,** but I have seen the failure only once.", _SETTLE),
    Conclusion.THIS_CHANGE_OR_OUTSIDE: (
        "**This change, or something outside the repository:** others have failed alike since {base} last passed.",
        "Ask for a new build of {base}. If that passes, fix what fails and push.",
    ),
    Conclusion.UNCLEAR: (
        "**I cannot tell whether this change is the cause.**",
        "Read the log. If the error has nothing to do with your change, comment {rerun}.",
    ),
    Conclusion.BASE_UNTRIED: (
        "**I cannot tell yet:** {base} has no result for the commit that this was based on, and may be broken.",
        "A finished build of {base} would settle it. If that passes, comment {rerun}.",
    ),
    Conclusion.BASE_BROKEN: (
        "**Not your change:** the failure comes from {base}.",
        "A rerun will not help until it is fixed there.",
    ),
    Conclusion.BASE_FIXED_REBASE: (
        "**Not your change:** {base} had this failure, and it is fixed.",
        "Rebase on {base} and push. A rerun will not help, since Jenkins builds your branch alone.",
    ),
    Conclusion.WORTH_A_RERUN: ("**I cannot tell yet,** and a rerun should show more.", _RERUN),
    Conclusion.MACHINE_AFTER_FAILURE: (
        "**This does not clear your change:** the log ends in a machine's fault, but this commit failed before that.",
        _SETTLE,
    ),
    Conclusion.FLAKY_HERE: ("**This failure comes and goes,** but I have seen it only in this pull request.", _RERUN),
    Conclusion.PROBABLY_MACHINE: ("**Probably not your change,** though a script could print the same error.", _SETTLE),
    Conclusion.BASE_FIXED_RERUN: ("**Not your change:** {base} had this failure, and it is fixed.", _RERUN),
    Conclusion.FLAKY: ("**Not your change:** this failure comes and goes without it.", _RERUN),
    Conclusion.MACHINE: ("**Not your change:** the build machine failed.", _RERUN),
    Conclusion.OUTDATED: (
        "**These earlier failures no longer count.**",
        "To build the pull request as it is now, comment {rerun}.",
    ),
    Conclusion.RERUN_PASSED: ("**A rerun has passed,** after a failure that comes and goes.", ""),
}

# These only need a rerun, so several of them share a paragraph. Each line there ends with what its verdict leaves out.
RERUN_MAY_CLEAR = {
    Conclusion.WORTH_A_RERUN: "",
    Conclusion.FLAKY_HERE: ", seen only in this pull request",
    Conclusion.PROBABLY_MACHINE: ", though a script could print that",
    Conclusion.BASE_FIXED_RERUN: ", now fixed",
    Conclusion.FLAKY: "",
    Conclusion.MACHINE: "",
}
_CLEARS_THE_CHANGE = {Conclusion.BASE_FIXED_RERUN, Conclusion.FLAKY, Conclusion.MACHINE}


def advice(conclusion: Conclusion, base: str, rerun: str, who_may: str, *, rebuilding: bool) -> str:
    """`base` and `rerun` are ready to post. `who_may` follows any advice to rerun."""
    said, step = _WORDS[conclusion]
    if "{rerun}" in step:
        step = "A new build is on its way, so wait for that." if rebuilding else step + who_may
    return f"{said} {step}".format(base=base, rerun=rerun).strip()


def shared_rerun(conclusions: Iterable[Conclusion], rerun: str, who_may: str) -> str:
    """The lead of the paragraph that several of `RERUN_MAY_CLEAR` share."""
    if _CLEARS_THE_CHANGE.issuperset(conclusions):
        return f"**Not your change,** and a rerun should clear these. Comment {rerun}.{who_may}"
    return f"**These may not be your change.** {_SETTLE.format(rerun=rerun)}{who_may}"


def rerun_command(handle: str, explanation: Explanation, jobs: Sequence[JobFindings]) -> str:
    """Names the jobs, unless `[failed]` is a shorter way to say the same, or is needed to repeat their arguments."""
    names = list(dict.fromkeys(job.status.job for job in jobs))
    failed = {job.status.job for job in explanation.jobs if (job.failing or job.cancelled) and not job.status.live}
    exactly_these = explanation.all_jobs and failed == set(names) and len(names) > 1
    has_arguments = any(job.status.arguments and not job.outdated for job in jobs)
    return command(handle, Verb.RUN, ["failed"] if exactly_these or has_arguments else map(listed_job, names))
