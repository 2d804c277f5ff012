"""Answers come from a flag or a variable, or else from a question if there is a terminal to ask at."""

import sys
from typing import Any

import click
from pydantic import TypeAdapter, ValidationError

from bot.config.secrets import variable
from bot.model import SetupError


def at_terminal() -> bool:
    return sys.stdin.isatty()


def checked(kind: Any, value: object, flag: str) -> Any:
    """The value as the configuration's type `kind` would take it."""
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise click.BadParameter(
            f"{error.errors()[0]['msg'].removeprefix('Value error, ')}.", param_hint=flag
        ) from None


def answer(kind: Any, given: str | None, flag: str, question: str, default: str | None = None) -> Any:
    """With the default "", no answer is one too."""

    def check(value: str) -> Any:
        return checked(kind, value.strip(), flag) if value or default != "" else ""

    if given is not None:
        return check(given)
    if at_terminal():
        return click.prompt(question, default=default, value_proc=check, show_default=bool(default))
    if default is None:
        raise click.UsageError(f"There is no terminal to ask at, so give {flag}.")
    return check(default)


def secret(field: str, given: str, question: str, *, echo: bool = False, instead: str = "") -> str:
    if given:
        return given
    if not at_terminal():
        raise SetupError(f"There is no terminal to ask at, so set {variable(field)}{instead}.")
    return str(click.prompt(question, hide_input=not echo)).strip()


def agreed(question: str, *, default: bool) -> bool:
    """Without a terminal, no."""
    return at_terminal() and click.confirm(question, default=default)
