"""Reads test runners' totals: whether any test ran, and how many were skipped.

For a runner that does not name its passing tests, this is the only sign that they ran.
"""

import re

from ahocorasick_rs import BytesAhoCorasick, Implementation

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
_CUES = (
    " passed| passing| example| spec| run,| runs,| test,| tests,| completed|Ran |Tests run|\nok |\nok\t|OK (|:test\n"
    "|Test\n|Passed: |PASSED  ]|Executed |# pass |All tests|Tests: s|\nPASS"
    "| skip| deselected| pending| ignored|Skipped: |skipped=|SKIP"
)
_SEARCHER = BytesAhoCorasick([cue.encode() for cue in _CUES.split("|")], implementation=Implementation.DFA)
_EFFORT = 40  # Of a block full of cues, only the last are looked at.
_WIDTH = 300


class Tally:
    def __init__(self) -> None:
        self.ran = False
        self.skipped = 0

    def read(self, block: bytes) -> None:
        text = b"\n" + block
        cues = _SEARCHER.find_matches_as_indexes(text, overlapping=True)[-_EFFORT:]
        starts = {text.rfind(b"\n", 0, end - 1) + 1 for _, _, end in cues}
        for start in starts:
            line = text[start : start + _WIDTH].partition(b"\n")[0].decode(errors="replace")
            self.ran = self.ran or bool(_RAN.search(line))
            self.skipped += sum(int(found[1] or found[2]) for found in _LEFT_OUT.finditer(line))
            self.skipped += bool(_ONE_LEFT_OUT.search(line))
