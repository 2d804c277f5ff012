"""The notice that a broken base passes again."""

from collections.abc import Mapping, Sequence

from bot.comments import Verb, listed_job
from bot.config import CI
from bot.replies.builds import Link, who_reruns
from bot.replies.text import as_text, command, names
from bot.replies.why_evidence import job_title
from bot.replies.why_tests import first_few
from bot.triage.explanation import JobFindings
from bot.triage.mending import Breakage, fails_otherwise, mending_build


def notice(
    handle: str, branch: str, jobs: Sequence[JobFindings], breakages: Mapping[str, Breakage], ci: CI, link: Link
) -> str:
    """A push builds every job again. So if any job builds the branch alone, a rebase is the one thing to do."""
    base = as_text(branch)
    proofs = {
        f"[{job_title(job)} build {green.number}]({link(green.path, green.number)})": None
        for job in jobs
        if (green := mending_build(job))
    }
    if all(job.build and job.build.merged for job in jobs):
        listed = dict.fromkeys(listed_job(job.status.job) for job in jobs)
        rerun = command(handle, Verb.RUN, ["failed"] if any(job.status.arguments for job in jobs) else listed)
        step = f"Comment {rerun}: Jenkins merges your branch with {base}, so a rerun gets the fix."
        step += who_reruns(ci, [job.status.job for job in jobs])
    else:
        step = f"Rebase on {base} and push. A rerun will not help, since Jenkins builds your branch alone."
    red = names(list(dict.fromkeys(job.status.job for job in jobs)))
    said = f"**{base} passes again,** in {first_few(list(proofs))}. You still have its old failure in {red}."
    others = list({job.status.job: None for job in jobs if fails_otherwise(job, breakages[job.status.job])})
    also = f"Something else failed in {names(others)} too. {command(handle, Verb.WHY)} says what." if others else ""
    return "\n\n".join(filter(None, [said, step, also]))
