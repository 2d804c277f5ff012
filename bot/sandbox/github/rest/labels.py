"""A repository's labels, and a thread's."""

from bot.sandbox.github import shapes, thread_shapes
from bot.sandbox.github.accounts import User
from bot.sandbox.github.clock import stamp
from bot.sandbox.github.errors import ApiError, not_found
from bot.sandbox.github.issues import Issue
from bot.sandbox.github.repos import Label
from bot.sandbox.github.rest.call import Call
from bot.sandbox.github.rest.gateway import route
from bot.sandbox.server import Response


@route("GET R/labels")
def repository_labels(call: Call) -> object:
    call.need("issues", "pull_requests")
    labels = [label for _, label in sorted(call.repo.label_index.items())]
    return call.page(labels, lambda site, it: shapes.label(site, call.repo, it))


@route("GET R/labels/{name}")
def repository_label(call: Call) -> object:
    call.need("issues", "pull_requests")
    if not (label := call.repo.find_label(call.params["name"])):
        raise not_found()
    return shapes.label(call.site, call.repo, label)


@route("GET R/issues/{number}/labels")
def thread_labels(call: Call) -> object:
    return call.page(call.thread().applied, lambda site, it: shapes.label(site, call.repo, it))


@route("GET R/issues/{number}/events")
def thread_events(call: Call) -> object:
    """Only those about labels."""

    def shape(site: shapes.Site, event: tuple[int, str, Label, User, int]) -> shapes.Json:
        number, what, label, user, at = event
        return shapes.identity("LE", number) | {
            "url": f"{site.api}/repos/{call.repo.full_name}/issues/events/{number}",
            "actor": shapes.user(site, user),
            "event": what,
            "commit_id": None,
            "commit_url": None,
            "created_at": stamp(at),
            "label": {"name": label.name, "color": label.color},
            "performed_via_github_app": None,
        }

    return call.page(call.thread().events, shape)


@route("POST R/issues/{number}/labels")
def add(call: Call) -> object:
    thread = _editable(call)
    if not (names := _names(call)):
        raise ApiError(422, "Invalid request.\n\nAt least 1 label is required.")
    thread.add_labels(call.user.login, *names)
    return thread_shapes.labels(call.site, thread)


@route("PUT R/issues/{number}/labels")
def replace(call: Call) -> object:
    thread = _editable(call)
    thread.set_labels(call.user.login, *_names(call))
    return thread_shapes.labels(call.site, thread)


@route("DELETE R/issues/{number}/labels")
def remove_all(call: Call) -> object:
    _editable(call).set_labels(call.user.login)
    return Response(204)


@route("DELETE R/issues/{number}/labels/{name}")
def remove(call: Call) -> object:
    thread = _editable(call)
    if not thread.remove_labels(call.user.login, call.params["name"]):
        raise ApiError(404, "Label does not exist")
    return thread_shapes.labels(call.site, thread)


def _editable(call: Call) -> Issue:
    thread = call.thread()
    if not call.has_role("triage"):
        raise not_found()
    return thread


def _names(call: Call) -> list[str]:
    data = call.json()
    items = data.get("labels", []) if isinstance(data, dict) else data
    if isinstance(items, list):
        names = [item.get("name") if isinstance(item, dict) else item for item in items]
        if len(texts := [name for name in names if isinstance(name, str)]) == len(names):
            return texts
    raise ApiError(422, "Invalid request.\n\nLabels must be a list of names.")
