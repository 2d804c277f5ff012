"""Tests' names in a comment. Every name that is posted goes through here, since its parameters can hold a secret."""

import re
from collections.abc import Iterable, Sequence

from bot.config import RepoSettings
from bot.model import Repo
from bot.replies.text import as_text, series

NAMES = 3
NAME_WIDTH = 160

_CLOSERS = {"[": "]", "(": ")", "{": "}", "<": ">", '"': '"', "'": "'"}
# Runners set parameters off with all sorts of marks. So the first line lists what a name may hold, and any other
# character ends it. The other lines are for the few runners that use a name's own characters.
_PARAMETERS_BEGIN = re.compile(
    r"""(?! [\w\ ./\\$+] | :: | (?<=:): | (?<=\S)- | (?<=\w)'\w | \#test | (?<=\ )[<>]\  | \(\)$ | \)$ ) .
      | \btest[_A-Z]\w*+\ (?![(\[])                                  # More words after a function's name.
      | (?:^(?:Test|Fuzz|Benchmark|Example)(?![a-z])|\.[A-Z])\w*+/   # Go's Test/value,
      | \.\w++/(?=[^.]*+$)                                           # and GoogleTest's Suite.test/value.
      | \b(?:[A-Z]|(?!\w*+[./]))\w*?_\d++_                           # test_0_value, but not in a file's name.
    """,
    re.VERBOSE | re.DOTALL,
)
_BAZEL_TARGET = re.compile(r"@*+\w*+//[\w./-]*+:")  # Its colon sets off no parameter.
_LEADING_TAG = re.compile(r"\[[A-Za-z][\w .:-]*+\] (?=[^\]]*+(?:\[|$))")  # As in `[chromium] logs in`.


def shows_logs(settings: RepoSettings, repo: Repo) -> bool:
    """Whether log text may be posted, and with it tests' parameters."""
    return settings.show_logs == "always" or (settings.show_logs == "if-private" and repo.private)


def shown_name(name: str, *, logs: bool) -> str:
    """A test's name as it may be posted. `logs` is the answer of `shows_logs`.

    Without it, `test_login[admin-1]` becomes `test_login[…]`. All that follows the first bracket goes, since parameters
    can hold brackets, and JUnit puts them after `[1]`.
    """
    if logs:
        return name
    if tag := _LEADING_TAG.match(name):
        return f"[…] {shown_name(name[tag.end() :], logs=False)}"
    found = _PARAMETERS_BEGIN.search(name, name.find(":") + 1 if _BAZEL_TARGET.match(name) else 0)
    return f"{name[: found.end()]}…{_CLOSERS.get(found[0][-1], '')}" if found else name


def named_tests(names: Iterable[str], *, logs: bool) -> str:
    """The first few names, as inert text."""
    shown = dict.fromkeys(shown_name(name, logs=logs) for name in names)
    return first_few([as_text(name, NAME_WIDTH) for name in shown])


def already_failed(names: Sequence[str], count: int, *, logs: bool) -> str:
    """For a running build in which `count` tests have failed, of which `names` are some."""
    said = f"{plural(count, 'test')} {'has' if count == 1 else 'have'} already failed"
    return f"{said}{', such as' if count > len(names) else ':'} {named_tests(names, logs=logs)}" if names else said


def first_few(items: Sequence[str]) -> str:
    return series([*items[:NAMES], f"{len(items) - NAMES:,} more"] if len(items) > NAMES + 1 else items)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
