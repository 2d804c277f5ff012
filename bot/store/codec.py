"""Stored values are dataclasses, kept as JSON. A field that is added needs a default, so that old rows still open."""

from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

T = TypeVar("T")


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def encode(value: object) -> str:
    return to_json(value).decode()


def decode(kind: type[T], stored: str) -> T:
    value: T = _adapter(kind).validate_json(stored)  # type: ignore[arg-type]
    return value
