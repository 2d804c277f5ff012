"""Whether a build ended because the pull request cannot be merged."""

import re

from bot.triage.tools.servers import COMMAND, SCRIPT_FAILED, SHELL_STEP

_NOT_MERGEABLE = re.compile(
    r"(?:ERROR: |hudson\.AbortException: )?(?:Pull request \d++ ?: Not mergeable at|Branch not suitable for integ)"
)
_MERGE_FAILED = re.compile(r'(?:\w++: )*+hudson\.plugins\.git\.GitException: Command "\S*git(?:\.exe)? merge ')


def merge_conflict(tail: list[str]) -> bool:
    """Whether Jenkins itself, and not a script that it ran, says that the pull request cannot be merged."""
    text = "\n".join(tail)
    if not ("mergeable" in text or "integration" in text or "CONFLICT (" in text):
        return False
    in_script = False
    for index, line in enumerate(tail):
        if SHELL_STEP.match(line) or COMMAND.match(line) or line == "[Pipeline] echo":
            in_script = True
        elif line.startswith(("[Pipeline] ", "Build step '")):
            in_script = False
        elif not in_script and (
            _NOT_MERGEABLE.match(line)
            or (_MERGE_FAILED.match(line) and any("CONFLICT (" in it for it in tail[index : index + 200]))
        ):
            return not any(map(SCRIPT_FAILED.match, tail))
    return False
