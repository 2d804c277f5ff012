"""One repository's CI jobs."""

from collections.abc import Mapping
from dataclasses import dataclass

from bot.ci import Job, Server
from bot.config import CI
from bot.model import Refused, Repo


@dataclass(frozen=True)
class RepoJobs:
    repo: Repo
    settings: CI
    server: Server

    @property
    def jobs(self) -> Mapping[str, Job]:
        return self.server.jobs(self.repo, self.settings)

    @property
    def at_hand(self) -> Mapping[str, Job]:
        """The jobs, as far as they are known without a request."""
        return self.server.jobs_at_hand(self.repo, self.settings)

    @property
    def every(self) -> list[str]:
        """What `[all]` starts."""
        return self.settings.in_all(self.jobs)

    def job(self, name: str) -> Job:
        if (job := self.jobs.get(name)) is None:
            raise Refused("Jenkins", "no longer has this job")
        return job

    def link(self, path: str, number: int | None = None) -> str:
        return self.server.link(path, number)
