"""Replies that are not JSON: errors and redirects."""

from html import escape

from ..server import Request, Response
from .versions import Version


def page(status: int, text: str, headers: dict[str, str] | None = None, *, head: str = "") -> Response:
    """Like every page in Jenkins' layout, it names the crumb's header, whatever went wrong."""
    html = (
        f'<html><head data-crumb-header="Jenkins-Crumb">{head}<title>{status} - Jenkins</title></head>'
        f"<body><p>{escape(text)}</p></body></html>"
    )
    return Response(status, html.encode(), {"Content-Type": "text/html;charset=utf-8"} | (headers or {}))


def redirect(status: int, location: str) -> Response:
    return Response(status, headers={"Location": location})


class Refusal(Exception):
    """Ends a request with an error page."""

    def __init__(self, status: int, text: str, headers: dict[str, str] | None = None, *, head: str = "") -> None:
        super().__init__(text)
        self.response = page(status, text, headers, head=head)


def not_found(headers: dict[str, str] | None = None) -> Refusal:
    return Refusal(404, "Not Found", headers)


def no_such_action() -> Response:
    """A build's own answer for a test report, or anything else, that it lacks. It never carries `X-Jenkins`."""
    html = b"<html><head><meta http-equiv='refresh' content='1;url=..'/></head><body>Not found</body></html>"
    return Response(404, html, {"Content-Type": "text/html;charset=UTF-8"})


def uncaught(version: Version, exception: str) -> Refusal:
    return Refusal(500, "Oops! See the controller's log." if version.hides_exceptions else f"java.lang.{exception}")


def require_post(request: Request) -> None:
    if request.method != "POST":
        raise Refusal(405, "This URL requires POST", {"Allow": "POST"})
