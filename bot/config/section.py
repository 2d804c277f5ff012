"""The base class of every section of `prbot.yml`."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator


class Section(BaseModel):
    """Refuses unknown keys. The docstring of each field becomes its description in the JSON Schema."""

    model_config = ConfigDict(
        extra="forbid", str_strip_whitespace=True, frozen=True, use_attribute_docstrings=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _blank_means_default(cls, data: Any) -> Any:
        if isinstance(data, dict):
            keys = {field.alias or name for name, field in cls.model_fields.items()}
            return {key: value for key, value in data.items() if value is not None or key not in keys}
        return {} if data is None else data


class KeyMistake(ValueError):
    """A mistake that shows only when keys are compared. `place` leads from the section to the key to change."""

    def __init__(self, place: tuple[str, ...], message: str) -> None:
        super().__init__(message)
        self.place = place


def once_each(names: Iterable[str]) -> None:
    for name, count in Counter(name.casefold() for name in names).items():
        if count > 1:
            raise ValueError(f"{name!r} is there twice; letter case makes no difference")
