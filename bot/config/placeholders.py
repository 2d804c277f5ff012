"""Placeholders such as `{number}` in the values of `prbot.yml`."""

import re
from collections.abc import Mapping

from pydantic import AfterValidator

# `${NAME}` is left alone, since it is Jenkins' own way to name a variable.
_PLACEHOLDER = re.compile(r"(?<!\$)\{([\w .-]*)\}")


def placeholders(template: str) -> list[str]:
    return _PLACEHOLDER.findall(template)


def fill(template: str, values: Mapping[str, str]) -> str:
    """Replaces each placeholder that has a value. Unlike `str.format`, it leaves all other braces as they are."""
    return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), template)


def taking(*allowed: str) -> AfterValidator:
    """A check that a value uses no placeholder but these."""

    def check(template: str) -> str:
        for name in placeholders(template):
            if name not in allowed:
                raise ValueError(f"{{{name}}} is no placeholder. Valid here: {', '.join(f'{{{a}}}' for a in allowed)}")
        for name in allowed:
            if f"${{{name}}}" in template:
                raise ValueError(f"write {{{name}}} with no $ before it")
        return template

    return AfterValidator(check)
