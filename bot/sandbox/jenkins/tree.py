"""`api/json`: the `tree` grammar, `depth`, and where `_class` appears."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any


@dataclass(slots=True)
class Bean:
    """An exported object. A field may be a function, which is called only if the field is asked for."""

    kind: str = ""  # The Java class; empty where it is the declared type, which Jenkins leaves out.
    fields: Mapping[str, Any] = field(default_factory=dict)
    brief: tuple[str, ...] | None = None  # The fields that show below the requested depth. None is all of them.


@dataclass(slots=True)
class Each:
    """A list whose members become beans only once it has been sliced."""

    members: Sequence[Any]
    view: Callable[[Any], Bean]


@dataclass(frozen=True)
class Tree:
    children: Mapping[str, Tree]
    span: slice


_TOKEN = re.compile(r"\{[^}]*\}?|[,\[\]}]|[^,\[\]{}]+")
_RANGE = re.compile(r"\{(?!,\})(?:(\d+)|(\d*),(\d*))\}")


@lru_cache(maxsize=512)
def parse(text: str) -> Tree:
    """Raises ValueError on bad syntax."""
    tokens = deque(_TOKEN.findall(text))
    children = _names(tokens)
    if tokens:
        raise ValueError(f"unexpected {tokens[0]}")
    return Tree(children, slice(None))


def _names(tokens: deque[str]) -> dict[str, Tree]:
    names = {}
    while True:
        if not tokens or tokens[0][0] in ",[]{}":
            raise ValueError("expected a name")
        name, children = tokens.popleft(), {}
        if _take(tokens, "["):
            children = _names(tokens)
            if not _take(tokens, "]"):
                raise ValueError("expected ]")
        span = _span(tokens.popleft()) if tokens and tokens[0][0] == "{" else slice(None)
        names[name] = Tree(children, span)
        if not _take(tokens, ","):
            return names


def _take(tokens: deque[str], token: str) -> bool:
    return bool(tokens and tokens[0] == token and tokens.popleft())


def _span(token: str) -> slice:
    if not (match := _RANGE.fullmatch(token)):
        raise ValueError(f"invalid range {token}")
    only, first, last = match.groups()
    return slice(int(only), int(only) + 1) if only else slice(int(first or 0), int(last) if last else None)


def by_tree(value: Any, tree: Tree) -> Any:
    if callable(value):
        value = value()
    if isinstance(value, Bean):
        data = {"_class": value.kind} if value.kind else {}
        asked, rest = tree.children, tree.children.get("*")
        for name, member in value.fields.items():
            if child := asked.get(name, rest):
                data[name] = by_tree(member, child)
        return data
    if isinstance(value, Each):
        return [by_tree(value.view(member), tree) for member in value.members[tree.span]]
    if isinstance(value, list):
        return [by_tree(member, tree) for member in value[tree.span]]
    return value


def by_depth(value: Any, depth: int) -> Any:
    if callable(value):
        value = value()
    if isinstance(value, Bean):
        data = {"_class": value.kind} if value.kind else {}
        for name, member in value.fields.items():
            if depth >= 0 or value.brief is None or name in value.brief:
                data[name] = by_depth(member, depth - 1)
        return data
    if isinstance(value, Each):
        return [by_depth(value.view(member), depth) for member in value.members]
    if isinstance(value, list):
        return [by_depth(member, depth) for member in value]
    return value
