"""Reading jobs and builds, and starting and stopping them."""

import re
import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from bot import parallel
from bot.cache import Cache
from bot.config import JenkinsSettings, Secrets
from bot.jenkins import values
from bot.jenkins.transport import Transport, trouble
from bot.jenkins.values import BUILD_TREE, JOB_TREE, Build, Item, JobState, Kind, is_url_of, url_of
from bot.model import DAY, Refused

RECENT_BUILDS = 8
_ONE_FORM, _TWO_FORMS = ("",), ("-head", "-merge")


class Queue:
    """One reading of the build queue, shared by the jobs of a command. Older Pipeline jobs hide their own items."""

    def __init__(self, transport: Transport, *, ahead: bool) -> None:
        read = partial(transport.get, "queue/", "items[id,why,task[url]]")
        self._read: Callable[[], Any] = parallel.start(read) if ahead else read
        self._lock = threading.Lock()
        self._items: list[Any] | None = None

    def items(self, path: str) -> tuple[Item, ...]:
        with self._lock:
            if self._items is None:
                self._items = (self._read() or {}).get("items", [])
        return tuple(values.item(one) for one in self._items if is_url_of(_task_url(one), path))


class Jenkins:
    def __init__(self, settings: JenkinsSettings, secrets: Secrets, *, dry_run: bool = False) -> None:
        self.transport = Transport(settings, secrets)
        self.dry_run = dry_run
        self.urls = (settings.public_url or settings.url, settings.url)
        self._hides_queue = True
        self._forms: Cache[tuple[str, ...]] = Cache(DAY)

    def link(self, path: str, number: int | None = None) -> str:
        return f"{self.urls[0]}/{url_of(path, number)}"

    def queue(self) -> Queue:
        return Queue(self.transport, ahead=self._hides_queue)

    def job(self, path: str, queue: Queue | None = None, builds: int = RECENT_BUILDS) -> JobState | None:
        """Without `queue`, `queued` may be empty although the job is queued."""
        data = self.transport.get(url_of(path), f"{JOB_TREE},builds[{BUILD_TREE}]{{0,{builds}}}")
        if data is None or "nextBuildNumber" not in data:  # A folder or a project is no job, and a POST would scan it.
            return None
        job = values.job(path, data)
        self._hides_queue = "disabled" not in data  # That field came after `queueItem` began to tell the truth.
        may_have_more = job.queued and job.parameters  # It shows one item, and other values make other items.
        return job.with_queue(queue.items(path) if queue and ("disabled" not in data or may_have_more) else ())

    def job_after_queue(self, path: str, builds: int = RECENT_BUILDS) -> JobState | None:
        """Reads the queue first, so that an item which leaves it meanwhile shows among the builds."""
        queued = Queue(self.transport, ahead=False).items(path)
        job = self.job(path, builds=builds)
        return job and job.with_queue(queued)

    def pull_jobs(self, project: str, number: int, queue: Queue | None, builds: int = RECENT_BUILDS) -> list[JobState]:
        """`PR-N`, or `PR-N-head` and `PR-N-merge`. The form that the project used last is tried first."""
        usual = self._forms.peek(project) or _ONE_FORM
        orphans: list[JobState] = []
        for forms in (usual, _TWO_FORMS if usual == _ONE_FORM else _ONE_FORM):
            found = parallel.each(lambda form: self.job(f"{project}/PR-{number}{form}", queue, builds), forms)
            if live := [job for job in found if job and job.buildable]:
                self._forms.get(project, lambda: forms, fresh=True)  # noqa: B023
                return live
            orphans += filter(None, found)
        return orphans

    def build(self, path: str, number: int) -> Build | None:
        data = self.transport.get(url_of(path, number), BUILD_TREE)
        return values.build(data) if data else None

    def item(self, path: str, queue_id: int) -> Item | None:
        """None once Jenkins has forgotten the item, or has given its id to another job."""
        data = self.transport.get(f"queue/item/{queue_id}/", "id,why,cancelled,executable[number],task[url]")
        return values.item(data) if data and is_url_of(_task_url(data), path) else None

    def trigger(self, job: JobState, parameters: Mapping[str, str], *, hurry: bool = True) -> int | None:
        """Queues a build, and returns its queue id. Not safe to repeat. Parameters that the job lacks are ignored."""
        if self.dry_run:
            return None
        query = {**parameters, **({"delay": "0sec"} if hurry else {})}
        endpoints = ["buildWithParameters", "build"] if job.parameters else ["build", "buildWithParameters"]
        # A job gains and loses its parameters while it builds. Before 2.524 a loss gets a 500 that does not say why,
        # so that trigger is in doubt, and the job is read again before the next.
        for endpoint in endpoints:
            if (response := self.transport.send("POST", url_of(job.path) + endpoint, query)).status_code != 400:
                break
        found = re.search(r"/queue/item/(\d+)/?$", response.headers.get("Location", ""))
        if response.status_code == 201 or (response.status_code == 303 and found):
            return int(found[1]) if found else None
        if response.status_code == 409:
            raise Refused("Jenkins", "says that the job is disabled", 409)
        raise trouble(response)

    def stop(self, path: str, number: int, *, force: bool = False) -> None:
        """Safe to repeat: a build that has ended, or is gone, is no error."""
        self._post(url_of(path, number) + ("kill" if force else "stop"), {}, (200, 302, 404))

    def unqueue(self, path: str, queue_id: int) -> None:
        """Safe to repeat. Older versions answer alike whether it worked or not, so read the item to know."""
        if self.item(path, queue_id):  # After a crash, Jenkins gives the id to another job.
            self._post("queue/cancelItem", {"id": queue_id}, (204, 302, 404, 500))

    def scan(self, project: str) -> None:
        if values.kind(self.transport.get(url_of(project), "_class,name") or {}) is not Kind.PROJECT:
            raise Refused("Jenkins", "shows me no multibranch project for this job")
        self._post(url_of(project) + "build", {"delay": "0sec"}, (200, 201, 302))

    def _post(self, path: str, query: Mapping[str, object], fine: tuple[int, ...]) -> None:
        if self.dry_run or (response := self.transport.send("POST", path, query)).status_code in fine:
            return
        if response.status_code == 422:
            raise Refused("Jenkins", "says that I lack the Job/Cancel permission", 422)
        if response.status_code == 500 and "cannot be recomputed" in response.text:
            raise Refused("Jenkins", "will not scan this job's project, which may be disabled", 500)
        raise trouble(response)


def _task_url(item: Any) -> str:
    return str((item.get("task") or {}).get("url") or "")
