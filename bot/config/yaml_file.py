"""Reads `prbot.yml`, and names each mistake with its place in the file."""

import os
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args, get_origin

import yaml
from pydantic import ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from bot.config.section import KeyMistake, Section
from bot.config.settings import Settings
from bot.model import SetupError

MAX_BYTES = 4 << 20
_PLAIN_WORDS = {
    "missing": "this key is required",
    "too_short": "this must not be empty",
    "string_too_short": "this must not be empty",
    "model_type": "this must be a section of `key: value` lines",
    "dict_type": "this must be a section of `key: value` lines",
    "tuple_type": "this must be a list, such as [a, b]",
    "string_type": "this must be one piece of text; put it in quotes if it holds `: ` or starts with `[` or `{`",
    "bool_parsing": "this must be true or false",
    "int_parsing": "this must be a whole number",
}


class _Loader(yaml.SafeLoader):
    """Leaves scalars as text for the models to convert, so that a label `1.10` or a login `no` stays itself."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    # A tag such as !!int or !!set would get past that.
    yaml_constructors = {  # noqa: RUF012
        tag: construct
        for tag, construct in yaml.SafeLoader.yaml_constructors.items()
        if tag is None or tag.endswith((":null", ":str", ":seq", ":map"))
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is there twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return node


def load_settings(path: Path) -> Settings:
    try:
        with path.open("rb") as file:
            source = file.read(MAX_BYTES + 1)
    except OSError as error:
        alike = [other for other in (path.with_suffix(".yaml"), Path(f"{path}.txt")) if os.path.isfile(other)]
        advice = f"Rename {alike[0]}, or give it as --config." if alike and path not in alike else ""
        raise SetupError(f"Cannot read {path}: {error.strerror}. {advice or '`prbot init` writes one.'}") from None
    if len(source) > MAX_BYTES:
        raise SetupError(f"{path} is larger than 4 MB.")
    return parse_settings(source, path)


def parse_settings(source: bytes, path: Path) -> Settings:
    """`path` is where the text is or will be. Errors name it, and relative paths start beside it."""
    try:
        loader = _Loader(source)
        root = loader.get_single_node()
        data = loader.construct_document(root) if root else None
    except yaml.MarkedYAMLError as error:
        raise SetupError(f"{path}:{_syntax(error)}{_pasted(path, source)}") from None
    except yaml.YAMLError:
        raise SetupError(f"{path} is not plain text in UTF-8. Save it in that encoding.") from None
    except RecursionError:
        raise SetupError(f"{path} is nested too deeply.") from None
    try:
        return Settings.model_validate(data, context={"folder": path.parent})
    except ValidationError as error:
        found = error.errors()
        causes = [e for e in found if not any(o["loc"][:-1] == e["loc"] != () for o in found)]
        lines = "\n".join(f"{path}:{_line(root, _place(e))}: {_explain(e)}" for e in causes)
        raise SetupError(lines + _pasted(path, source)) from None


def _pasted(path: Path, source: bytes) -> str:
    """Text copied from a web page brings no-break spaces, which look right and cause errors on other lines."""
    before, found, _ = source.partition("\N{NO-BREAK SPACE}".encode())
    line = before.count(b"\n") + 1
    return f"\n{path}:{line}: this line has a no-break space, where YAML may need an ordinary one." if found else ""


def _syntax(error: yaml.MarkedYAMLError) -> str:
    problem = error.problem or "this is not YAML"
    if "'\\t'" in problem:
        problem = "YAML does not allow tabs here; use spaces"
    elif "'`'" in problem:
        problem = "YAML does not allow a back-tick here; take out any ``` lines that came with a pasted example"
    elif re.search("cannot start any token|undefined alias|for the tag", problem) or "a tag" in (error.context or ""):
        problem += "; put a value that starts with @, ! or * in quotes"
    return f"{error.problem_mark.line + 1 if error.problem_mark else 1}: {problem}"


def _place(error: ErrorDetails) -> list[str | int]:
    """The keys that lead from the top of the file to the mistake."""
    cause = error.get("ctx", {}).get("error")
    below = cause.place if isinstance(cause, KeyMistake) else ()
    return [step for step in (*error["loc"], *below) if step != "[key]"]


def _line(node: yaml.Node | None, place: Sequence[str | int]) -> int:
    line = 0
    for step in place:
        if isinstance(node, yaml.MappingNode):
            key, node = next(((k, v) for k, v in node.value if k.value == step), (None, None))
            line = key.start_mark.line if key else line
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line = node.start_mark.line
    return line + 1


def _keys(place: Sequence[str | int]) -> list[str]:
    """The keys that the section at `place` takes."""
    section: type[Section] = Settings
    steps = iter(place)
    for step in steps:
        kind = _fields(section)[str(step)].annotation
        section = next(_sections_in(kind))
        if get_origin(kind) is dict:  # The next step is a name that the operator chose, and no field.
            next(steps)
    return list(_fields(section))


def _homes(key: str, section: type[Section] = Settings, above: tuple[str, ...] = ()) -> Iterator[str]:
    """Each section that takes this key, such as repos.NAME.ci."""
    for name, field in _fields(section).items():
        if name == key:
            yield ".".join(above) or "the top level"
        path = (*above, name, "NAME") if get_origin(field.annotation) is dict else (*above, name)
        for inner in _sections_in(field.annotation):
            yield from _homes(key, inner, path)


def _fields(section: type[Section]) -> dict[str, FieldInfo]:
    return {field.alias or name: field for name, field in section.model_fields.items()}


def _sections_in(kind: Any) -> Iterator[type[Section]]:
    if isinstance(kind, type) and issubclass(kind, Section):
        yield kind
    for inner in get_args(kind):
        yield from _sections_in(inner)


def _explain(error: ErrorDetails) -> str:
    place = _place(error)
    where = ".".join(map(str, place)) or "the file"
    if error["type"] == "extra_forbidden":
        homes = " or ".join(dict.fromkeys(_homes(key := str(place[-1]))))
        misplaced = f" It belongs in {homes}, so check its indentation." if homes else ""
        return f"{where}: unknown key. {_suggest(key, _keys(place[:-1]))}{misplaced}"
    if error["type"] == "literal_error" and isinstance(error["input"], str):
        choices = re.findall("'(.*?)'", error["ctx"]["expected"])
        return f"{where}: {error['input']!r:.60} is not a choice. {_suggest(error['input'], choices)}"
    return f"{where}: {_PLAIN_WORDS.get(error['type']) or error['msg'].removeprefix('Value error, ')}."


def _suggest(typed: str, valid: list[str]) -> str:
    nearest = "".join(f"Did you mean {word}? " for word in get_close_matches(typed.lower(), valid, 1))
    return f"{nearest}Valid here: {', '.join(valid)}."
