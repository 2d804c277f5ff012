"""Stored values are dataclasses, kept as JSON. A field that is added needs a default, so that old rows still open."""

import json
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

T = TypeVar("T")


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


@cache
def _fields(kind: Any) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind)) if is_dataclass(kind) else ()


def _plain(value: Any) -> object:
    if names := _fields(value.__class__):
        return {name: getattr(value, name) for name in names}
    return value.value if isinstance(value, Enum) else to_jsonable_python(value)


_encoder = json.JSONEncoder(default=_plain, ensure_ascii=False, check_circular=False, separators=(",", ":"))


def encode(value: object) -> str:
    """Uses `json`, because a task's threads may change its progress meanwhile, and pydantic's encoder then fails."""
    return _encoder.encode(value).encode(errors="replace").decode()  # Neither database takes a lone surrogate.


def decode(kind: type[T], stored: str) -> T:
    value: T = _adapter(kind).validate_json(stored)  # type: ignore[arg-type]
    return value
