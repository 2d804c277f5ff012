"""Checks against GitHub's OpenAPI descriptions. Each gives a list of problems, which is empty if all is well."""

import json
import re
from functools import cache

from jsonschema import Draft4Validator, Draft202012Validator
from jsonschema.exceptions import best_match

from tests.contract.published import load


def request_problems(requests):
    """Checks the method, path, query and body of each recorded `Request`."""
    return [f"{r.method} {r.path}: {problem}" for r in requests for problem in _request_problems(r)]


def response_problems(requests):
    """Checks the answer to each recorded `Request`."""
    return [f"{r.method} {r.path}: {problem}" for r in requests if r.response for problem in _response_problems(r)]


def webhook_problems(event, payload):
    name = "-".join(filter(None, (event, payload.get("action")))).replace("_", "-")
    document = load("openapi-webhooks")
    if name not in document["webhooks"]:
        return [f"{name}: no such webhook"]
    schema = document["webhooks"][name]["post"]["requestBody"]["content"]["application/json"]["schema"]
    return [f"{name}: {problem}" for problem in _errors(Draft202012Validator, document, schema, payload)]


def webhook_with_nulls(event, payload, keep=()):
    """The payload with null in every field that may hold it, but for those named in `keep`."""
    document = load("openapi-webhooks")
    name = "-".join(filter(None, (event, payload.get("action")))).replace("_", "-")
    schema = document["webhooks"][name]["post"]["requestBody"]["content"]["application/json"]["schema"]
    return _nulled(document, schema, payload, keep)


def response_with_nulls(request, data, keep=()):
    """The same for the JSON of a 200."""
    described = _resolve(_operation(request)["responses"]["200"])
    return _nulled(_rest(), described["content"]["application/json"]["schema"], data, keep)


def _nulled(document, schema, data, keep):
    parts = list(_parts(document, schema))
    if isinstance(data, list):
        items = {"anyOf": [part["items"] for part in parts if "items" in part]}
        return [_nulled(document, items, item, keep) for item in data]
    if not isinstance(data, dict):
        return data
    result = {}
    for name, value in data.items():
        field = {"anyOf": [part["properties"][name] for part in parts if name in part.get("properties", {})]}
        nullable = any("null" in part.get("type", ()) for part in _parts(document, field))
        result[name] = None if nullable and name not in keep else _nulled(document, field, value, keep)
    return result


def _parts(document, schema):
    """A schema, and each one that it refers to or combines."""
    if "$ref" in schema:
        yield from _parts(document, document["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
    yield schema
    for part in (*schema.get("allOf", ()), *schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from _parts(document, part)


def _request_problems(request):
    if not (operation := _operation(request)):
        yield "no such operation"
        return
    parameters = [_resolve(parameter) for parameter in operation.get("parameters", [])]
    query = {parameter["name"]: parameter for parameter in parameters if parameter["in"] == "query"}
    yield from (f"{name} is required" for name, p in query.items() if p.get("required") and name not in request.query)
    for name, (text, *_) in request.query.items():
        if name not in query:
            yield f"unknown query parameter {name}"
            continue
        schema = _resolve(query[name]["schema"])
        literal = schema.get("type") in ("integer", "boolean") and re.fullmatch(r"0|[1-9]\d*|true|false", text)
        yield from (f"{name}: {error}" for error in _rest_errors(schema, json.loads(text) if literal else text))
    body = _resolve(operation.get("requestBody", {}))
    if not request.body:
        yield from ["a body is required"] if body.get("required") else []
    elif not body:
        yield "it takes no body"
    else:
        yield from _body_errors(body, request.body)


def _response_problems(request):
    response, operation = request.response, _operation(request)
    if response.status >= 400:  # The description lists only some of the errors that each operation gives.
        kind = "validation-error" if response.status == 422 else "basic-error"
        yield from _rest_errors({"$ref": f"#/components/schemas/{kind}"}, json.loads(response.body))
    elif not operation:
        yield "no such operation"
    elif response.status < 300:
        if not (described := operation["responses"].get(str(response.status))):
            yield f"status {response.status} is not described"
        elif "content" in (described := _resolve(described)):
            yield from _body_errors(described, response.body)
        elif response.body:
            yield "it has no body"


def _body_errors(described, body):
    try:
        data = json.loads(body)
    except ValueError:
        return ["the body is not JSON"]
    return _rest_errors(described["content"]["application/json"]["schema"], data)


def _operation(request):
    """The description knows neither Enterprise Server's prefix nor the by-id paths of `Link` and `Location`."""
    path = re.sub(r"^/repositories/\d+", "/repos/owner/name", request.path.removeprefix("/api/v3"))
    method = request.method.lower()
    return next((item[method] for pattern, item in _paths() if method in item and pattern.fullmatch(path)), None)


@cache
def _paths():
    """Literal segments win over parameters, so `issues/comments` is not issue number "comments"."""

    def segment(text):
        if not text.startswith("{"):
            return re.escape(text)
        return r"\d+" if text.endswith(("_id}", "_number}")) else "[^/]+"

    paths = sorted(_rest()["paths"].items(), key=lambda item: [part.startswith("{") for part in item[0].split("/")])
    return [(re.compile("/".join(map(segment, path.split("/")))), item) for path, item in paths]


@cache
def _rest():
    document = _with_nulls(load("openapi"))
    # The description has an installation's account be both a user and an enterprise. It is one or the other.
    kinds = [{"$ref": f"#/components/schemas/{kind}"} for kind in ("simple-user", "enterprise")]
    document["components"]["schemas"]["installation"]["properties"]["account"] = {"anyOf": kinds}
    return document


def _with_nulls(node):
    """Rewrites OpenAPI 3.0's `nullable` as JSON Schema."""
    if isinstance(node, list):
        return [_with_nulls(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: _with_nulls(value) for key, value in node.items() if key != "examples"}
    return {"anyOf": [{"type": "null"}, node]} if node.get("nullable") is True else node


def _resolve(node):
    if "$ref" not in node:
        return node
    *_, kind, name = node["$ref"].split("/")
    return _rest()["components"][kind][name]


def _rest_errors(schema, data):
    return _errors(Draft4Validator, _rest(), schema, data)


def _errors(validator, document, schema, data):
    found = validator({"allOf": [schema], "components": document["components"]}).iter_errors(data)
    return [f"{error.json_path}: {error.message[-200:]}" for error in (best_match([each]) for each in found)]
