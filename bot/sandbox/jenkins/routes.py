"""One request: who sent it, what its path names, and the answer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import unquote

from ..server import Request, Response
from . import flow, tree, triggers, views
from .auth import CRUMB_HEADER, User
from .builds import Build
from .items import Folder, Item
from .jobs import Job
from .logs import Log
from .organizations import OrganizationFolder
from .pages import Refusal, no_such_action, not_found, page, redirect, require_post, uncaught
from .projects import Project
from .queue import QueueItem
from .stages import Step
from .tree import Bean, Each

if TYPE_CHECKING:
    from .controller import Jenkins


def answer(jenkins: Jenkins, request: Request) -> Response:
    try:
        if not f"{request.path}/".startswith(f"{jenkins.context_path}/"):
            raise not_found()
        if jenkins.clock.now < jenkins.ready_at:
            raise Refusal(503, "Please wait while Jenkins is getting ready to work")
        user, by_token = jenkins.security.identify(request)
        if request.method == "POST" and jenkins.csrf and not (by_token and jenkins.version.token_skips_crumb):
            jenkins.security.check_crumb(request, user)
        path = [unquote(part) for part in request.path.removeprefix(jenkins.context_path).split("/") if part]
        return _Call(jenkins, request, user).controller(path)
    except Refusal as refusal:
        return refusal.response


@dataclass
class _Call:
    jenkins: Jenkins
    request: Request
    user: User

    def controller(self, path: list[str]) -> Response:
        jenkins, user = self.jenkins, self.user
        if path == ["whoAmI", "api", "json"]:
            authorities = ["anonymous" if user.is_anonymous else "authenticated"]
            fields = {"anonymous": user.is_anonymous, "authenticated": True, "authorities": authorities}
            return self.export(Bean("hudson.security.WhoAmI", fields | {"name": user.name}))
        if not user.overall_read:
            raise user.refusal("Overall")
        match path:
            case ["crumbIssuer", "api", "json"] if jenkins.csrf:
                crumb, cookie = jenkins.security.issue_crumb(self.request, user, jenkins.context_path or "/")
                issued = {"crumb": crumb, "crumbRequestField": CRUMB_HEADER}
                response = self.export(Bean("hudson.security.csrf.DefaultCrumbIssuer", issued))
                response.headers |= cookie
                return response
            case ["queue", *rest]:
                return self.queue(rest)
            case ["computer", "api", "json"]:
                return self.export(views.computers_view(jenkins.root, user))
        item: Item = jenkins.root
        while isinstance(item, Folder) and len(path) > 1 and path[0] == "job":
            child = item.children.get(path[1].lower())
            if not child or not (child.allows(user, "Read") or child.allows(user, "Discover")):
                raise self.not_found()
            if not child.allows(user, "Read"):
                raise user.refusal(None)
            item, path = child, path[2:]
        return self.item(item, path)

    def item(self, item: Item, path: list[str]) -> Response:
        match item, path:
            case _, ["api", "json"]:
                return self.export(views.item_view(item, self.user))
            case _, []:
                return page(200, item.full_name or "Dashboard", self.jenkins.identity)
            case Job() as job, ["build" | "buildWithParameters" as verb]:
                return triggers.trigger(job, self.request, self.user, with_parameters=verb != "build")
            case Job() as job, [name, *rest] if build := views.find_build(job, name):
                return self.build(build, rest)
            case Job() as job, [name, *rest] if name in job.configurations:
                return self.item(job.configurations[name], rest)
            case (Project() | OrganizationFolder()) as project, ["build"]:
                return triggers.scan(project, self.request, self.user)
        raise self.not_found()

    def build(self, build: Build, path: list[str]) -> Response:
        match path:
            case ["api", "json"]:
                return self.export(views.build_view(build))
            case []:
                return page(200, f"{build.job.full_name} {build.display_name}", self.jenkins.identity)
            case ["stop" | "term" | "kill" as verb] if verb == "stop" or build.job.pipeline:
                require_post(self.request)
                build.job.require(self.user, "Cancel")
                build.interrupt(verb, self.user.name)
                return self.redirect(build.path)
            case ["consoleText"]:
                return Response(200, build.log.read(), {"Content-Type": "text/plain;charset=utf-8"})
            case ["logText", "progressiveText"]:
                return self.progressive_text(build.log, more=not build.log.complete)
            case ["execution", "node", number, "log", "logText", "progressiveText"] if build.job.pipeline:
                node = flow.Graph(build).nodes.get(number)
                if not (node and isinstance(node.part, Step) and node.part.log):
                    raise self.not_found()
                return self.progressive_text(Log(node.part.log), more=node.part.status == "IN_PROGRESS")
            case ["testReport", "api", "json"] if build.tests:
                return self.export(build.tests.view())
            case ["wfapi", "describe"] if self.jenkins.stage_view and build.job.pipeline:
                return Response.json(flow.describe(build, with_steps=self.request.arg("fullStages") == "true"))
        return no_such_action()

    def progressive_text(self, log: Log, *, more: bool) -> Response:
        """Offsets count the stored bytes, and the body has CRLF line ends. A start past the end sends everything."""
        if not (start := self.request.arg("start", "0")).isdecimal():
            raise uncaught(self.jenkins.version, "IllegalArgumentException: start")
        size = sum(map(len, log.read()))
        chunks = log.read(int(start) if int(start) <= size else 0)
        headers = {"Content-Type": "text/plain;charset=utf-8", "X-Text-Size": str(size)}
        body = (chunk.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n") for chunk in chunks)
        return Response(200, body, headers | ({"X-More-Data": "true"} if more else {}))

    def queue(self, path: list[str]) -> Response:
        match path:
            case ["api", "json"]:
                visible = [item for item in self.jenkins.queue.listed() if item.job.allows(self.user, "Read")]
                items = Each(visible, views.queue_item_view)
                return self.export(Bean("hudson.model.Queue", {"discoverableItems": [], "items": items}))
            case ["item", number, "api", "json"] if item := self.queue_item(number):
                return self.export(views.queue_item_view(item))
            case ["cancelItem"]:
                require_post(self.request)
                response = self.cancel(self.queue_item(self.request.arg("id")))
                return response if self.jenkins.version.cancel_tells_outcome else self.redirect("queue/")
        raise self.not_found()

    def queue_item(self, number: str) -> QueueItem | None:
        item = self.jenkins.queue.find(number)
        return item if item and item.job.allows(self.user, "Read") else None

    def cancel(self, item: QueueItem | None) -> Response:
        if not item:
            return page(404, "No such item in the queue")
        if not item.job.allows(self.user, "Cancel"):
            return page(422, f"Item {item.id} is not cancellable")
        return Response(204) if self.jenkins.queue.cancel(item) else page(500, f"Could not cancel item {item.id}")

    def export(self, bean: Bean) -> Response:
        try:
            pruner = tree.parse(self.request.arg("tree")) if "tree" in self.request.query else None
            depth = int(self.request.arg("depth", "0"))
        except ValueError as error:
            raise uncaught(self.jenkins.version, f"IllegalArgumentException: {error}") from None
        data = tree.by_tree(bean, pruner) if pruner else tree.by_depth(bean, depth)
        return Response.json(data, headers=self.jenkins.identity)

    def not_found(self) -> Refusal:
        return not_found(self.jenkins.identity if self.jenkins.version.not_found_has_header else None)

    def redirect(self, path: str) -> Response:
        return redirect(302, self.jenkins.location(self.request, path))
