"""Checks of the labels that the configuration names, and of who may set the rest. No I/O happens here."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from bot.config import CI, RepoSettings, StatusLabels
from bot.protected_labels import is_protected, matches
from bot.setup.findings import Finding, fail, listed, nearest, ok, warn


def check_labels(repo: RepoSettings, labels: Mapping[str, bool]) -> Iterator[Finding]:
    """`labels` has each of the repository's labels, and whether it is archived."""
    usable = [name for name, archived in labels.items() if not archived]
    if repo.ci:
        yield from _job_labels(repo.ci, repo.protected_labels, usable)
    if repo.status_labels:
        yield from _status_labels(repo.status_labels, repo.protected_labels, usable)
    yield from _unmatched_entries(repo.labels.protected, labels)
    yield from _who_may_set(repo, usable)


def _job_labels(ci: CI, protected: Sequence[str], usable: list[str]) -> Iterator[Finding]:
    for label in ci.job_labels:
        if label.casefold() not in map(str.casefold, usable):
            yield fail(
                f"A job waits for the label {label}, which is missing or archived.",
                f"{nearest(label, usable)}Create it in the repository, or correct it under ci.jobs.",
            )
        elif not is_protected(label, protected):
            yield warn(
                f"The label {label} starts a job, but a ! in labels.protected leaves it open to authors.",
                "Unless you meant that, take the ! entry out.",
            )


def _status_labels(status: StatusLabels, protected: Sequence[str], usable: list[str]) -> Iterator[Finding]:
    if missing := [name for name in status.names if name.casefold() not in map(str.casefold, usable)]:
        yield fail(
            f"These status labels are missing or archived: {listed(missing)}.",
            "Create them in the repository, or name its own labels under status_labels.",
        )
    else:
        yield ok("The status labels exist.")
    approved = status.awaiting_merge
    opened_on_purpose = not is_protected(approved, (*protected, approved))  # Only a `!` entry wins over its own name.
    if not is_protected(approved, protected) and not opened_on_purpose:
        yield warn(
            f"The status label {approved} says that a committer approved, but is not protected.",
            "Add it to labels.protected.",
        )


def _unmatched_entries(entries: Sequence[str], labels: Collection[str]) -> Iterator[Finding]:
    for entry in entries:
        glob = entry.removeprefix("!").casefold()
        if not any(matches(name, glob) for name in labels):
            yield warn(
                f"labels.protected has {entry}, which matches no label.",
                f"{nearest(glob, labels)}Correct it, or take it out.",
            )


def _who_may_set(repo: RepoSettings, usable: list[str]) -> Iterator[Finding]:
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
