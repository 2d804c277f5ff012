"""Reads a pull request back from the simulators. The demo shows nothing about it that did not come from here."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Literal

from bot.ci import State
from bot.cli.playground.stage import BOT, PLAIN_JOB, Stage
from bot.sandbox.github import Comment, PullRequest
from bot.sandbox.github.commits import Status
from bot.sandbox.jenkins import Build

_ENDED = {"SUCCESS": "passed", "FAILURE": "failed", "ABORTED": "was aborted"}
_STATUS_SIGNS = {"pending": "⏳", "success": "✅", "failure": "❌", "error": "❗"}


@dataclass(frozen=True)
class Happening:
    who: str
    text: str
    kind: Literal["comment", "reply", "edit", "status", "event"] = "event"


class Timeline:
    def __init__(self, stage: Stage, pr: PullRequest) -> None:
        self.pr = pr
        self._stage = stage
        self._seen: set[Hashable] = set()

    def builds(self) -> list[tuple[str, Build]]:
        jobs = {name: project.job(f"PR-{self.pr.number}") for name, project in self._stage.projects.items()}
        jobs[PLAIN_JOB] = self._stage.plain_job
        return [(name, build) for name, job in jobs.items() for build in job.builds]

    def commit_status(self) -> Status | None:
        """What the bot has posted on the head commit for the plain job."""
        return self.pr.repo.statuses.get(self.pr.sha, {}).get(f"ci/{PLAIN_JOB}")

    def last_reply(self) -> str:
        return "".join(comment.body for comment in self.pr.comments_by(BOT)[-1:])

    def following(self) -> bool:
        """Whether a reply that queued a build has yet to show its result."""
        queued, running = f" {State.QUEUED}", f" {State.RUNNING}"
        replies = [reply.body for reply in self.pr.comments_by(BOT) if queued in _as_posted(reply)]
        return any(queued in body or running in body for body in replies)

    def news(self) -> list[Happening]:
        """What has happened since this was last asked."""
        with self.pr.gh.lock:
            said, done = dict(self._comments()), dict(self._changes())
        # Jenkins is read last and shown first, so that no edit appears ahead of the result that it reports.
        results = {
            build: f"{name} #{build.number} {_ENDED[end]}" for name, build in self.builds() if (end := build.result)
        }
        ended = [text for build, text in results.items() if build not in self._seen]
        news = [
            *(entry for key, entry in said.items() if key not in self._seen),
            *([Happening("jenkins", ", ".join(ended))] if ended else []),
            *(entry for key, entry in done.items() if key not in self._seen),
        ]
        self._seen.update(said, results, done)
        return news

    def _comments(self) -> Iterator[tuple[Hashable, Happening]]:
        pr = self.pr
        yield pr, Happening(pr.author, f"has no role here, and opened {pr.repo.full_name}#{pr.number}: {pr.title}")
        for comment in pr.comments:
            yield (
                comment,
                Happening(comment.author, _as_posted(comment), "reply" if comment.author == BOT else "comment"),
            )

    def _changes(self) -> Iterator[tuple[Hashable, Happening]]:
        for issue in self.pr.repo.threads.values():
            if issue.user.login == BOT:
                yield issue, Happening(BOT, f"opened issue #{issue.number}: {issue.title}")
        for write in self.pr.label_log:
            if write.changed:
                verb = "added" if write.action == "add" else "removed"
                noun = "label" if len(write.changed) == 1 else "labels"
                yield write, Happening(write.login, f"{verb} the {noun} {', '.join(write.changed)}")
        for comment in self.pr.comments:
            for edit in comment.edits:
                yield (comment, edit), Happening(edit.login, edit.after, "edit")
            for reaction in comment.reaction_log:
                sign = "👍" if reaction.content == "+1" else reaction.content
                yield (comment, reaction.id), Happening(reaction.user.login, f"reacted with {sign}")
        if status := self.commit_status():
            text = f"{_STATUS_SIGNS[status.state]} {status.context} is {status.state}: {status.description}"
            yield ("status", status.id), Happening(BOT, text, "status")


def _as_posted(comment: Comment) -> str:
    return comment.edits[0].before if comment.edits else comment.body
