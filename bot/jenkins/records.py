"""Downloads a build's log, test report and stages from Jenkins, each within limits of size and time."""

import time
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

import requests

from bot.ci.records import CaseResult, ChildBuild, ChildLink, SuiteEnd, TooLarge
from bot.jenkins import junit, stages
from bot.jenkins.transport import Transport, parse, trouble
from bot.jenkins.turns import Turns
from bot.jenkins.values import in_actions, url_of
from bot.model import Refused, Unavailable

LOG_BYTES = 512 << 20  # Past this, only the log's end is kept.
LOG_LIMIT = 4 << 30
REPORT_LIMIT = 1 << 30
STAGES_LIMIT = 32 << 20
SECONDS = 120  # Of waiting for Jenkins, in each download.

_CHUNK = 1 << 16
_END_CHUNKS = 128
_CHILD_TREE = "building,result,timestamp,duration,actions[causes[upstreamProject,upstreamBuild]]"
_turns = Turns()


@dataclass(frozen=True)
class BuildRecords:
    """Implements `bot.ci.records.Records`."""

    transport: Transport
    path: str
    number: int
    configuration: str = ""  # Such as "os=linux", for one of a matrix job's.
    _listings: dict[str, list[Any]] = field(default_factory=dict, compare=False)  # By folder.

    def log(self) -> Generator[bytes, None, None]:
        """A huge log loses its middle. All of it is downloaded, since only the newest Jenkins can send just the end."""
        room, end = LOG_BYTES, deque[bytes](maxlen=_END_CHUNKS)
        with closing(self._download("consoleText", {}, LOG_LIMIT)) as chunks:
            for chunk in chunks:
                if (room := room - len(chunk)) < 0:
                    end.append(chunk)
                else:
                    yield chunk
        yield from end

    def tests(self) -> Generator[CaseResult | SuiteEnd, None, None]:
        with closing(self._download("testReport/api/json", {"tree": junit.TREE}, REPORT_LIMIT)) as chunks:
            yield from junit.parse_report(chunks)

    def exists(self) -> bool:
        return self.transport.get(self.url, "number") is not None

    def failed_stages(self) -> dict[str, str]:
        """Asks the optional Stage View plugin, and without it reads the flow graph."""
        if described := self._optional_json("wfapi/describe", {"fullStages": "true"}):
            return stages.in_description(described.get("stages") or [])
        return dict.fromkeys(stages.in_graph(self._optional_json("api/json", {"tree": stages.GRAPH_TREE})), "")

    def locate_child(self, name: str, number: int | None) -> ChildLink:
        """A log names a job by its folders' display names, which are usually their real ones."""
        names = [part for part in name.replace(" » ", "/").split("/") if part.strip(". ")] or ["-"]
        return ChildLink("/".join(names), number) if number else ChildLink(self.path, self.number, names[-1])

    def path_of(self, title: str, folders: Sequence[str]) -> str | None:
        for folder in folders:
            for job in self._jobs_in(folder):
                path, shown = f"{folder}/{job['name']}".lstrip("/"), job.get("fullDisplayName")
                if title == shown:
                    return path
                if folder and title.startswith(f"{shown} » ") and (found := self.path_of(title, [path])):
                    return found
        return None

    def open_child(self, link: ChildLink, folders: Sequence[str]) -> ChildBuild | None:
        if not link.configuration and not any(_lies_in(link.path, folder) for folder in folders):
            return None
        records = BuildRecords(self.transport, link.path, link.number, link.configuration)
        try:
            build = self.transport.get(records.url, _CHILD_TREE) or {}
        except Refused:
            return None
        causes = [cause for action in in_actions(build, "causes") for cause in action]
        ours = any((one.get("upstreamProject"), one.get("upstreamBuild")) == (self.path, self.number) for one in causes)
        if not ours or build.get("building") or not build.get("result"):
            return None
        return ChildBuild(build["result"], build.get("timestamp", 0) / 1000, build.get("duration", 0) / 1000, records)

    @property
    def url(self) -> str:
        """Relative to Jenkins' base."""
        configuration = f"{quote(self.configuration, safe='=,')}/" if self.configuration else ""
        return f"{url_of(self.path)}{configuration}{self.number}/"

    def _jobs_in(self, folder: str) -> list[Any]:
        """Each folder is listed once, however many children a log names."""
        if folder not in self._listings:
            try:
                listing = self.transport.get(url_of(folder) if folder else "", "jobs[name,fullDisplayName]") or {}
            except Refused:
                listing = {}
            self._listings[folder] = listing.get("jobs") or []
        return self._listings[folder]

    def _optional_json(self, page: str, query: dict[str, str]) -> Any:
        """Empty if Jenkins does not send it. That happens with large builds' stages, and must not cost the verdict."""
        try:
            return parse(b"".join(self._download(page, query, STAGES_LIMIT)) or b"{}")
        except (Unavailable, Refused, TooLarge):
            return {}

    def _download(self, page: str, query: dict[str, str], limit: int) -> Generator[bytes, None, None]:
        """Yields nothing if there is no such page. The caller has the turn for as long as it works on a chunk."""
        deadline, size = time.monotonic() + SECONDS, 0
        with self.transport.send("GET", self.url + page, query, stream=True) as response:
            if response.status_code not in (200, 404):
                raise trouble(response)
            try:
                for chunk in response.iter_content(_CHUNK):  # A 404's page is read too, which saves the connection.
                    if (size := size + len(chunk)) > limit:
                        raise TooLarge
                    if time.monotonic() > deadline:
                        raise Unavailable("Jenkins", "was too slow to send a build's records")
                    if response.ok:
                        paused = time.monotonic()
                        with _turns.take(size):
                            yield chunk
                        deadline += time.monotonic() - paused  # The caller's time is not Jenkins' slowness.
            except requests.RequestException:
                raise Unavailable("Jenkins", "broke off its answer") from None


def _lies_in(path: str, folder: str) -> bool:
    """Every job lies under Jenkins' root, so there only the root's own jobs count."""
    return path.startswith(f"{folder}/") if folder else "/" not in path
