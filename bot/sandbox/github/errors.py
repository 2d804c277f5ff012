"""GitHub's refusals."""

from bot.sandbox.server import Response

DOCUMENTATION = "https://docs.github.com/rest"


class ApiError(Exception):
    def __init__(self, status: int, message: str, *, headers: dict[str, str] | None = None, **fields: object) -> None:
        super().__init__(message)
        self.status, self.message, self.headers, self.fields = status, message, headers, fields

    def response(self) -> Response:
        body = {"message": self.message, **self.fields, "documentation_url": DOCUMENTATION}
        return Response.json(body | {"status": str(self.status)}, self.status, self.headers)


def not_found() -> ApiError:
    return ApiError(404, "Not Found")


def suspended() -> ApiError:
    return ApiError(403, "This installation has been suspended")


def invalid(resource: str, field: str, code: str = "invalid", message: str = "") -> ApiError:
    error = {"resource": resource, "field": field, "code": code} | ({"message": message} if message else {})
    return ApiError(422, "Validation Failed", errors=[error])
