"""A repository's labels, and a thread's."""

from bot.sandbox.github import shapes, thread_shapes
from bot.sandbox.github.errors import ApiError, not_found
from bot.sandbox.github.issues import Issue
from bot.sandbox.github.rest.call import Call
from bot.sandbox.github.rest.gateway import route
from bot.sandbox.github.rest.paging import page
from bot.sandbox.server import Response


@route("GET R/labels")
def repository_labels(call: Call) -> object:
    call.need("issues", "pull_requests")
    labels = [label for _, label in sorted(call.repo.label_index.items())]
    return page(call, labels, lambda site, it: shapes.label(site, call.repo, it))


@route("GET R/labels/{name}")
def repository_label(call: Call) -> object:
    call.need("issues", "pull_requests")
    if not (label := call.repo.find_label(call.params["name"])):
        raise not_found()
    return shapes.label(call.site, call.repo, label)


@route("DELETE R/labels/{name}")
def delete(call: Call) -> object:
    call.need("issues", "pull_requests")
    if not call.has_role("write") or not call.repo.find_label(call.params["name"]):
        raise not_found()
    call.repo.delete_label(call.params["name"])
    return Response(204)


@route("GET R/issues/{number}/labels")
def thread_labels(call: Call) -> object:
    return page(call, call.thread().applied, lambda site, it: shapes.label(site, call.repo, it))


@route("GET R/issues/{number}/events")
def thread_events(call: Call) -> object:
    """Only those about labels and requests for reviews."""
    return page(call, call.thread().events, lambda site, it: thread_shapes.thread_event(site, call.repo, it))


@route("POST R/issues/{number}/labels")
def add(call: Call) -> object:
    thread = _editable(call)
    if not (names := _names(call)):
        raise ApiError(422, "Invalid request.\n\nAt least 1 label is required.")
    thread.add_labels(call.user.login, *names)
    return thread_shapes.labels(call.site, thread)


@route("DELETE R/issues/{number}/labels")
def remove_all(call: Call) -> object:
    """What a careless removal of one label turns into."""
    thread = _editable(call)
    thread.remove_labels(call.user.login, *thread.labels)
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
