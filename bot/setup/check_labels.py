"""Checks of the labels that the configuration names, and of who may set the rest. Pure."""

from collections.abc import Iterator, Mapping

from bot.config import RepoSettings
from bot.protected_labels import is_protected, matches
from bot.setup.findings import Finding, fail, listed, nearest, ok, warn


def check_labels(repo: RepoSettings, labels: Mapping[str, bool]) -> Iterator[Finding]:
    """`labels` has each of the repository's labels, and whether it is archived."""
    usable = [name for name, archived in labels.items() if not archived]
    for label in repo.ci.job_labels if repo.ci else ():
        if label.casefold() not in map(str.casefold, usable):
            yield fail(
                f"A job waits for the label {label}, which is missing or archived.",
                f"{nearest(label, usable)}Create it in the repository, or correct it under ci.jobs.",
            )
        elif not is_protected(label, repo.protected_labels):
            yield warn(
                f"The label {label} starts a job, but a ! in labels.protected leaves it open to authors.",
                "Unless you meant that, take the ! entry out.",
            )
    if repo.status_labels:
        if missing := [name for name in repo.status_labels.names if name.casefold() not in map(str.casefold, usable)]:
            yield fail(
                f"These status labels are missing or archived: {listed(missing)}.",
                "Create them in the repository, or name its own labels under status_labels.",
            )
        else:
            yield ok("The status labels exist.")
        approved, globs = repo.status_labels.awaiting_merge, repo.protected_labels
        if not is_protected(approved, globs) and is_protected(approved, (*globs, approved)):  # No `!` chose that.
            yield warn(
                f"The status label {approved} says that a committer approved, but is not protected.",
                "Add it to labels.protected.",
            )
    for entry in repo.labels.protected:
        glob = entry.removeprefix("!").casefold()
        if not any(matches(name, glob) for name in labels):
            yield warn(
                f"labels.protected has {entry}, which matches no label.",
                f"{nearest(glob, labels)}Correct it, or take it out.",
            )
    protected = [name for name in usable if is_protected(name, repo.protected_labels)]
    ordinary = [name for name in usable if name not in protected]
    if protected:
        yield ok(f"Only committers may set: {listed(protected)}.")
    if repo.labels.allow == "committer" or not ordinary:
        yield ok("An outside author may set no label.")
    else:
        who = "Anyone" if repo.labels.allow == "anyone" else "An outside author"
        advice = "If one of them unlocks a merge, a deployment or secrets, add it to labels.protected."
        yield ok(f"{who} may set: {listed(ordinary, len(ordinary))}. {advice}")
