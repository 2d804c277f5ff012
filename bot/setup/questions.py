"""How `prbot init` gets an answer: from a flag or a variable, or else by asking if there is a terminal.

At a terminal a wrong answer is asked for again, so that the other answers are not lost.
"""

import sys
from typing import Any

import click
from pydantic import TypeAdapter, ValidationError

from bot.config.secrets import variable
from bot.model import SetupError


def at_terminal() -> bool:
    return sys.stdin.isatty()


def tell(text: str) -> None:
    """Prints a remark, without any character from a service that could steer the terminal."""
    click.echo("".join(filter(str.isprintable, text)), err=True)


def object_to(problem: str) -> None:
    """Reports a problem. It returns only at a terminal, where the caller can ask again."""
    if not at_terminal():
        raise SetupError(f"{problem} Nothing was written.")
    tell(problem)


def checked(kind: Any, value: object, flag: str) -> Any:
    """The value as the configuration's type `kind` would take it."""
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        problem = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise click.BadParameter(problem if problem.endswith("?") else f"{problem}.", param_hint=flag) from None


def answer(kind: Any, given: str | None, flag: str, question: str, default: str | None = None) -> Any:
    """A value of the type `kind`. With the default "", the operator may leave it empty."""

    def check(value: str) -> Any:
        return checked(kind, value.strip(), flag) if value or default != "" else ""

    if given is not None:
        try:
            return check(given)
        except click.BadParameter as error:
            if not at_terminal():
                raise
            tell(error.format_message())
    if at_terminal():
        return click.prompt(question, default=default, value_proc=check, show_default=bool(default))
    if default is None:
        raise click.UsageError(f"There is no terminal to ask at, so give {flag}.")
    return check(default)


def secret(field: str, question: str, *, kept: str = "", echo: bool = False, instead: str = "") -> str:
    """Asks for one of `Secrets`. An empty answer keeps the value `kept`, if there is one."""
    if not at_terminal():
        raise SetupError(f"There is no terminal to ask at, so set {variable(field)}{instead}.")
    question += ", or Enter to keep it" if kept else ""
    return str(click.prompt(question, default=kept or None, show_default=False, hide_input=not echo)).strip()


def agreed(question: str, *, default: bool) -> bool:
    """Asks a yes-or-no question. Without a terminal, the answer is no."""
    return at_terminal() and click.confirm("".join(c for c in question if c.isprintable() or c == "\n"), default)
