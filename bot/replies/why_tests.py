"""Tests' names in a comment. Every name that is posted goes through here, since its parameters can hold a secret."""

import re
from collections.abc import Iterable, Sequence

from bot.config import RepoSettings
from bot.model import Repo
from bot.replies.text import as_text, series

NAMES = 3
NAME_WIDTH = 160

_CLOSERS = {"[": "]", "(": ")", "{": "}", "<": ">", '"': '"', "'": "'"}
_PARAMETERS_BEGIN = re.compile(
    r"""\[(?!\]) | \((?!\)) | \{(?!\}) | <(?![>\ ]) | " | (?<=[\s=])'  # A bracket or a quotation that is not empty.
      | (?:^|\.)Test\w*+(?P<subtest>/)(?!.*::)                         # Go names a table's row after its values.
      | \w=(?=\S) | :// | \ --\ @                                     # A setting, a URL, or a row in behave.
      | \w/\w++\.\w++/(?=\w++$)                                       # GoogleTest's Prefix/Suite.Test/Value.
      | (?:^|[.:])(?:test\w*?|case)_\d{1,3}_(?=[a-z_]*+[A-Z\d]\w*+$)  # A numbered row, and then its values.
    """,
    re.VERBOSE,
)
_LEADING_TAG = re.compile(r"\[[A-Za-z][\w .:-]*+\] (?=[^\]]*+(?:\[|$))")  # As in `[chromium] logs in`.


def shows_logs(settings: RepoSettings, repo: Repo) -> bool:
    """Whether log text may be posted, and with it tests' parameters."""
    return settings.show_logs == "always" or (settings.show_logs == "if-private" and repo.private)


def without_parameters(name: str) -> str:
    """`test_login[admin-1]` becomes `test_login[…]`.

    All that follows the first bracket goes, since parameters can hold brackets, and JUnit puts them after `[1]`.
    """
    if tag := _LEADING_TAG.match(name):
        return f"[…] {without_parameters(name[tag.end() :])}"
    found = _PARAMETERS_BEGIN.search(name)
    return f"{name[: found.end()]}…{_CLOSERS.get(found[0][-1], '')}" if found else name


def named_tests(names: Iterable[str], *, logs: bool) -> str:
    """The first few names, as inert text. `logs` is the answer of `shows_logs`."""
    shown = dict.fromkeys(name if logs else without_parameters(name) for name in names)
    return first_few([as_text(name, NAME_WIDTH) for name in shown])


def already_failed(names: Sequence[str], count: int, *, logs: bool) -> str:
    """For a running build in which `count` tests have failed, of which `names` are some."""
    said = f"{plural(count, 'test')} {'has' if count == 1 else 'have'} already failed"
    return f"{said}{', such as' if count > len(names) else ':'} {named_tests(names, logs=logs)}" if names else said


def first_few(items: Sequence[str]) -> str:
    return series([*items[:NAMES], f"{len(items) - NAMES:,} more"] if len(items) > NAMES + 1 else items)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
