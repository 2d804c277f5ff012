"""Checks of a job that is a multibranch project."""

from collections.abc import Iterator

from bot.setup.findings import Finding, fail, ok, unknown, warn
from bot.setup.found_job import FoundJob


def check_project(job: FoundJob) -> Iterator[Finding]:
    path = job.node.path
    if job.node.disabled:
        in_folder = job.name not in job.ci.named
        yield (warn if in_folder else fail)(
            f"{path} is disabled, or a folder above it is, so nobody can start {job.name}.",
            "Enable it in Jenkins" + (f", or add {job.name} to ci.exclude." if in_folder else "."),
        )
    elif any(job.node.repos):
        yield ok(f"Job {job.name}: {path} builds this repository.")
    else:
        yield unknown(f"Job {job.name}: {path} exists, but does not say which repository it builds.")
    yield from _gate(job)
    entry = job.ci.jobs.get(job.name)
    for option in sorted(entry.model_fields_set & {"status", "base_job"}) if entry else ():
        yield warn(f"ci.jobs.{job.name}.{option} has no effect, since {path} is a multibranch project.", "Take it out.")


def _gate(job: FoundJob) -> Iterator[Finding]:
    """Approval holds back only the builds that the bot starts, so Jenkins must start none of its own."""
    options, path = job.ci.options(job.name, plain=False), job.node.path
    suppress = 'In that project, turn on "Suppress automatic SCM triggering"'
    if options.start == "jenkins" and options.allow == "approved":
        yield warn(
            f"{job.name} has allow: approved, but Jenkins starts {path} itself, and waits for no `ok to test`.",
            f"{suppress}, and give the job start: push.",
        )
    elif options.start != "jenkins" and options.allow != "author":
        yield unknown(f"Jenkins does not show whether {path} also builds by itself, with no approval.", f"{suppress}.")
