"""Checks of a pattern such as `acme/*` as a whole, after each of its repositories has been checked."""

from collections.abc import Iterator, Sequence

from bot.config import RepoSettings
from bot.jenkins.inspect import JenkinsInspector
from bot.jenkins.values import ItemKind
from bot.setup.check_jenkins import check_names, nearest_item
from bot.setup.check_repository import RepositoryCheck
from bot.setup.findings import Finding, fail, listed, ok, warn


def check_pattern(
    section: RepoSettings, covered: Sequence[RepositoryCheck], jenkins: JenkinsInspector | None
) -> Iterator[Finding]:
    if not covered:
        yield fail(
            "This pattern covers no repository that the bot can write to.",
            "Check the owner's name. Install the App on its repositories, or give the bot's account the Write role.",
        )
        return
    with_jobs = [repo.search.jobs for repo in covered if repo.search and repo.search.jobs]
    yield ok(f"Repositories that it covers: {len(covered)}. With jobs in Jenkins: {len(with_jobs)}.")
    if not (section.ci and jenkins):
        return
    paths = section.ci.paths
    # One repository without a project is usual, but the folder that should hold the projects must be there.
    folders = dict.fromkeys(path.partition("{name}")[0].rpartition("/")[0] for path in paths)
    if missing := [folder for folder in folders if folder and jenkins.node(folder) is None]:
        yield fail(
            f"Jenkins shows the bot no folder {missing[0]}, so this pattern finds no project there.",
            f"{nearest_item(jenkins, missing[0], ItemKind.FOLDER, ItemKind.ORGANIZATION)}"
            "Correct it, or give the bot's user Job/Read on it.",
        )
    elif not with_jobs:
        yield warn(
            f"No repository has a multibranch project at {listed(paths)}, so all get labels only.",
            "Check the path, and that Jenkins has scanned the organization.",
        )
    else:
        yield from check_names(section.ci, sorted({name for jobs in with_jobs for name in jobs}))
