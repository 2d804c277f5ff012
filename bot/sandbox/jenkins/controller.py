"""The controller: its settings, and the calls that drive it."""

import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from ..server import Request, Response, Service
from . import causes, routes
from .auth import Permission, Security, User
from .builds import Rule
from .checkouts import Checkout
from .clock import Clock
from .items import Folder, Item, Root
from .jobs import Concurrency, Job, Strategy, Style
from .organizations import OrganizationFolder
from .parameters import Parameters
from .projects import Project, Scanner, Statuses
from .queue import Queue
from .scm import Head, HeadKey, Repository
from .versions import VERSIONS, Version

OnStatus = Callable[[str, str, str, str, str, str], object]  # Repository, SHA, context, state, description, URL.
_SHUTTING_DOWN = ("Jenkins is about to shut down", False)


class Jenkins(Service):
    """Every argument is also an attribute, which may be changed at any time. Delays are in seconds."""

    def __init__(
        self,
        version: str | Version = "newest",
        *,
        context_path: str = "",
        root_origin: str | None = "https://jenkins.invalid",  # For `url` fields. None is the server's own.
        location_origin: str | None = "http://controller.invalid:8080",  # For redirects. None is the request's.
        github_url: str = "https://github.com",  # Only shown, never called.
        csrf: bool = True,
        stage_view: bool = True,  # Whether the plugin behind `wfapi` is installed.
        executors: int | None = None,  # For freestyle builds and matrix configurations. None is enough for all.
        quiet_period: float = 5,
        event_delay: float = 0,  # From a push until its webhook is handled.
        scan_delay: float = 0,  # From a scan's start until it has found everything.
        discovery_delay: float = 0,  # From a job's appearing until its automatic build is queued.
        pending_delay: float = 0,  # From an executor's taking an item until it leaves the queue.
        start_delay: float = 0,  # From there until the build exists.
        revision_delay: float = 0,  # From there until it shows the revision that it fetched.
        stop_delay: float = 0,  # From `stop` until the build ends.
        log_delay: float = 0,  # From there until its log is complete.
        auto_finish: Rule | None = None,
        on_status: OnStatus | None = None,  # Called outside the lock, in order.
    ) -> None:
        super().__init__()
        self.version = VERSIONS[version] if isinstance(version, str) else version
        self.context_path = context_path.rstrip("/")
        self.root_origin, self.location_origin, self.github_url = root_origin, location_origin, github_url
        self.csrf, self.stage_view, self.quiet_period = csrf, stage_view, quiet_period
        self.event_delay, self.scan_delay, self.discovery_delay = event_delay, scan_delay, discovery_delay
        self.pending_delay, self.start_delay, self.revision_delay = pending_delay, start_delay, revision_delay
        self.stop_delay, self.log_delay = stop_delay, log_delay
        self.executors, self.auto_finish, self.on_status = executors, auto_finish, on_status

        self.clock = Clock(self.lock)
        self.security = Security()
        self.queue = Queue(self)
        self.scanner = Scanner(self)
        self.root = Root(self, None, "")
        self.ready_at = 0.0
        self._session = secrets.token_hex(4)
        self._repos: dict[str, Repository] = {}

    @property
    def url(self) -> str:
        """Where clients reach it, with no slash at the end."""
        return self.origin + self.context_path

    @property
    def public_url(self) -> str:
        """The root URL that its administrator set."""
        return f"{self.root_origin or self.origin}{self.context_path}/"

    @property
    def identity(self) -> dict[str, str]:
        return {"X-Jenkins": self.version.number, "X-Jenkins-Session": self._session}

    @property
    def quieting_down(self) -> bool:
        return self.queue.held == _SHUTTING_DOWN

    def location(self, request: Request, path: str) -> str:
        return f"{self.location_origin or request.origin}{self.context_path}/{path}"

    def handle(self, request: Request) -> Response:
        self.clock.serving = True
        try:
            with self.clock:
                return routes.answer(self, request)
        finally:
            self.clock.serving = False

    def exchange(self, request: Request) -> Response | None:
        response = super().exchange(request)
        self.clock.deliver(wait=False)
        return response

    def tick(self) -> None:
        """Lets happen whatever has fallen due, and sends the commit statuses that follow."""
        with self.clock:
            return

    def add_user(
        self,
        name: str,
        token: str | None = None,
        permissions: Iterable[Permission] = ("Read", "Build", "Cancel"),
        *,
        password: str | None = None,
        overall_read: bool = True,
    ) -> User:
        """The name "anonymous" stands for callers without credentials, who may otherwise do nothing."""
        user = User(name, token, password, frozenset(permissions), overall_read)
        if user.is_anonymous:
            self.security.anonymous = user
        else:
            self.security.users[name.lower()] = user
        return user

    def add_folder(self, path: str, *, organization: bool = False) -> Folder:
        """With `organization` it is an `OrganizationFolder`, whose projects can appear by themselves."""
        with self.clock:
            return (OrganizationFolder if organization else Folder)(self, *self._place(path))

    def add_project(
        self,
        path: str,
        *,
        repo: str = "acme/app",
        strategies: Sequence[Strategy] = ("merge",),
        fork_strategies: Sequence[Strategy] | None = None,
        parameters: Parameters | None = None,
        concurrency: Concurrency = "allow",
        auto_build: bool = True,
        statuses: Statuses = "plugin",
        starts: Sequence[Project] = (),
        sources: Sequence[str | None] | None = None,
        website: str | None = None,
    ) -> Project:
        """A multibranch project, and any folders above it. It has no jobs until a webhook, a scan or `add_job`."""
        with self.clock:
            project = Project(self, *self._place(path), self.repo(repo))
            project.strategies, project.fork_strategies = strategies, fork_strategies
            project.parameters, project.concurrency = parameters or {}, concurrency
            project.auto_build, project.statuses, project.starts = auto_build, statuses, starts
            project.sources, project.website = (repo,) if sources is None else sources, website
            return project

    def add_job(
        self,
        path: str,
        *,
        parameters: Parameters | None = None,
        freestyle: bool = False,
        multijob: bool = False,
        axes: Mapping[str, Sequence[str]] | None = None,
        checkouts: Sequence[Checkout] = (),
        concurrency: Concurrency | None = None,
    ) -> Job:
        """A job that stands alone, and any folders above it. With `axes` it is a matrix job, and by default a Pipeline.

        As in Jenkins, only a Pipeline runs builds side by side unless `concurrency` says otherwise.
        """
        style: Style = "matrix" if axes else "multijob" if multijob else "freestyle" if freestyle else "pipeline"
        with self.clock:
            job = Job(self, *self._place(path), style=style)
            job.parameters, job.checkouts = parameters or {}, checkouts
            job.concurrency = concurrency or job.concurrency
            if axes:
                job.set_axes(axes)
            return job

    def item(self, path: str) -> Item:
        """By full name. Raises KeyError."""
        with self.clock:
            item: Item = self.root
            for name in path.lower().split("/"):
                item = (item.children if isinstance(item, Folder) else {})[name]
            return item

    def repo(self, name: str) -> Repository:
        return self._repos.setdefault(name.lower(), Repository(name))

    def push_pr(
        self,
        repo: str,
        number: int,
        head_sha: str,
        base_sha: str | None = None,
        *,
        base: str = "main",
        title: str = "",
        fork: bool = False,
        conflict: bool = False,
        notify: bool = True,
    ) -> None:
        """Opens, updates or reopens a pull request. Without `notify`, only a scan or a build sees it."""
        with self.clock:
            held = self.repo(repo)
            held.heads[number] = Head(head_sha, base, base_sha or held.tip(base), title, fork, conflict)
            self._announce(held, number, notify)

    def push_branch(self, repo: str, branch: str, sha: str, *, notify: bool = True) -> None:
        """Also moves the base of the pull requests that target the branch."""
        with self.clock:
            held = self.repo(repo)
            held.heads[branch] = Head(sha)
            for head in held.heads.values():
                if head.base == branch:
                    head.base_sha = sha
            self._announce(held, branch, notify)

    def close_pr(self, repo: str, number: int, *, notify: bool = True) -> None:
        """Its jobs become orphans. Their builds go on running."""
        with self.clock:
            if head := self.repo(repo).heads.pop(number, None):
                self.repo(repo).closed[number] = head
            self._announce(self.repo(repo), number, notify)

    def hold(self, why: str = "Waiting for next available executor", *, blocked: bool = False) -> None:
        """Keeps every item in the queue until `release`."""
        with self.clock:
            self.queue.held = (why, blocked)

    def quiet_down(self) -> None:
        """Prepares to shut down: triggers are accepted, and nothing starts until `release` or `restart`."""
        self.hold(_SHUTTING_DOWN[0])

    def release(self) -> None:
        """Ends `hold` or `quiet_down`. Call it too after raising `executors`."""
        with self.clock:
            self.queue.held = None
            self.queue.reconsider(self.queue.items.values())

    def restart(self, *, crash: bool = False, loading: float = 0) -> None:
        """Ends sessions, forgets items that left the queue, and answers 503 while `loading`. Builds resume."""
        with self.clock:
            self._session, self.ready_at = secrets.token_hex(4), self.clock.now + loading
            self.security.end_sessions()
            self.queue.restart(crash=crash)
            if self.quieting_down:
                self.release()

    def _announce(self, repo: Repository, key: HeadKey, notify: bool) -> None:
        for project in repo.projects if notify else ():
            self.clock.after(self.event_delay, partial(project.observe, key, causes.WEBHOOK))

    def _place(self, path: str) -> tuple[Folder, str]:
        *folders, name = path.strip("/").split("/")
        parent: Folder = self.root
        for folder in folders:
            child = parent.children.get(folder.lower()) or Folder(self, parent, folder)
            if not isinstance(child, Folder):
                raise ValueError(f"{child.full_name} is not a folder")
            parent = child
        return parent, name
