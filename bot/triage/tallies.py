"""What a runner that names no passing tests still tells: that it ran some, and how many it left out."""

import re

_RAN = re.compile(
    r"(?<![\w.])[1-9]\d*+ (?:passed|passing|examples?,|specs?,|runs?,|tests?(?:,| passed| completed))"
    r"|Ran [1-9]\d*+ test|Tests run: [1-9]|^ok\s++\S++\s++(?:[\d.]++s|\(cached\))(?! \[no tests)|^OK \([1-9]"
    r"|^(?:> Task )?\S*:\w*[tT]est$|Passed: ++[1-9]|PASSED  \] [1-9]|Executed [1-9]|^# pass ++[1-9]|% tests passed"
    r"|(?i:all tests (?:passed|successful))|Tests: succeeded [1-9]|^PASS\b"
)
_LEFT_OUT = re.compile(
    r"(?<![\w.])(\d{1,9}) (?:skipped|deselected|pending|ignored|skips)\b|(?:Skipped: ++|skipped=|SKIP=)(\d{1,9})"
)
_ONE_LEFT_OUT = re.compile(r"^\s*+--- SKIP: | > .* SKIPPED$")
_CUES = re.compile(
    r"pass|PASS|Pass|example|spec|runs?,|[Tt]est|^ok\s|^OK |Executed|kip|SKIP|deselected|pending|ignored"
)
_WIDTH = 300


def tally(tail: list[str]) -> tuple[bool, int]:
    """Whether a log's last lines show that tests ran, and the number that were skipped."""
    lines = [line[:_WIDTH] for line in tail if _CUES.search(line, 0, _WIDTH)]
    counted = sum(int(found[1] or found[2]) for line in lines for found in _LEFT_OUT.finditer(line))
    return any(map(_RAN.search, lines)), counted + sum(1 for line in lines if _ONE_LEFT_OUT.search(line))
