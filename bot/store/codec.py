"""Stored values are dataclasses, kept as JSON. A field that is added needs a default, so that old rows still open."""

import json
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

T = TypeVar("T")


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _plain(value: object) -> object:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return to_jsonable_python(value)


def encode(value: object) -> str:
    """A job's threads change its progress while it is encoded. `json` bears that, and pydantic's encoder does not."""
    return json.dumps(value, default=_plain, ensure_ascii=False, separators=(",", ":"))


def decode(kind: type[T], stored: str) -> T:
    value: T = _adapter(kind).validate_json(stored)  # type: ignore[arg-type]
    return value
