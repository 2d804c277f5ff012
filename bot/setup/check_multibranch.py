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
    entry = job.ci.jobs.get(job.name)
    for option in sorted(entry.model_fields_set & {"status", "base_job"}) if entry else ():
        yield warn(f"ci.jobs.{job.name}.{option} has no effect, since {path} is a multibranch project.", "Take it out.")
