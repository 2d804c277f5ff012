"""Lists, a page at a time."""

import math
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar
from urllib.parse import urlencode

from bot.sandbox.github.errors import ApiError, invalid
from bot.sandbox.github.issues import Issue
from bot.sandbox.github.rest.call import Call
from bot.sandbox.github.shapes import Json, Site
from bot.sandbox.server import Response

T = TypeVar("T")

DEEPEST = 10_000  # Items of a list with cursors that a page's number alone can reach.


def page(call: Call, items: Sequence[T], shape: Callable[[Site, T], Json], key: str = "", **more: object) -> Response:
    """A numbered page: a bare list, or with a `key` an object that also holds `total_count` and `more`."""
    number, size = _asked(call)
    last = math.ceil(len(items) / size)
    pages = {"next": number + 1, "last": last} if number < last else {}
    if number > 1:
        pages = {"prev": number - 1, **pages, "first": 1}
    shown = [shape(call.site, item) for item in items[(number - 1) * size : number * size]]
    data = {**more, "total_count": len(items), key: shown} if key else shown
    return _linked(call, data, {name: {"page": to} for name, to in pages.items()})


def page_by_cursor(call: Call, threads: Sequence[Issue], shape: Callable[[Site, Issue], Json]) -> Response:
    """Its `next` link holds a cursor, which outranks the number beside it. It names no last page."""
    number, size = _asked(call)
    start = (number - 1) * size
    if after := call.request.arg("after"):
        if not (start := next((n for n, thread in enumerate(threads, 1) if _cursor(thread) == after), 0)):
            raise invalid("Request", "after")
    elif start >= DEEPEST:
        raise ApiError(422, "Pagination with the page parameter is not supported for large datasets.")
    shown = threads[start : start + size]
    links = {"next": {"page": number + 1, "after": _cursor(shown[-1])}} if start + size < len(threads) else {}
    return _linked(call, [shape(call.site, thread) for thread in shown], links)


def _cursor(thread: Issue) -> str:
    return b64encode(b"cursor:v2:%d" % thread.id).decode()


def _asked(call: Call) -> tuple[int, int]:
    """The page's number and size."""

    def positive(name: str, default: int) -> int:
        text = call.request.arg(name)
        return (int(text[:9]) if text.isdecimal() else 0) or default

    return positive("page", 1), min(positive("per_page", 30), 100)


def _linked(call: Call, data: object, links: Mapping[str, Mapping[str, object]]) -> Response:
    header = ", ".join(
        f'<{call.canonical_url}?{urlencode({**call.request.query, **changes}, doseq=True)}>; rel="{name}"'
        for name, changes in links.items()
    )
    return Response.json(data, headers={"Link": header} if header else None)
