"""What trouble looks like in the output of a tool that has no row of its own."""

from bot.triage.rules import LineRole, Rule, Tool, error, verdict

_TAGS = r"(?:\[[^\]]{0,40}\] ?){0,2}"
_NOT_ZERO = r"(?i:(?!.*(?:\b(?:0|no|without) (?:tests? )?(?:error|fail)|(?:errors?|fail\w*+) ?[:=] *+0\b)))"

GENERAL = Tool(
    "any tool",
    Rule(
        LineRole.RETRY,
        "retrying|rerunning|re-running|trying again|attempt ",
        r"(?i:(?!.*(?:connect|download|fetch|http|request|lock))"
        r".{0,60}?(?:\bretrying\b|\bre-?running\b|trying again|\battempt #?[2-9]))",
    ),
    verdict(
        "exit status|exit code|exited with",
        r"(?i:(?:\W|error|fatal|the|process|command|script|build|failed|with|non-zero){0,16}+"
        r"exit(?:ed with)?(?: status| code){1,2}:? [1-9]\d*+\W*+$)",
    ),
    error("retrying|will retry", r"(?i:.*(?:\bretrying\b|will retry))", 1),
    error("warn", rf"{_TAGS}(?:npm )?\[?(?i:warn(?:ing)?)\b", 1),
    error(
        "error:|error [|error\n|exception:|exception [|exception\n",
        rf"{_TAGS}(?:Uncaught )?[\w.:$\\]*(?:[a-z]Error|Exception)(?: \[\w++\])?(?::|$)",
        6,
        before=1,
    ),
    error(
        "error:|error!|error]|error |fatal|critical",
        rf"(?={_TAGS}\W{{0,4}}(?i:error|fatal(?: error)?|critical)(?:[:!\]]| [^\d=])){_NOT_ZERO}",
        5,
        before=1,
    ),
    error("##[error]", r"(?<=##\[error\])\S", 5, before=1),
    error("fail", rf"(?=.*F(?<![A-Za-z].)AIL(?:ED|URES?)?\b){_NOT_ZERO}", 4.5, before=1),
    error("✗|✖|✘|×", r"[✗✖✘×] ", 6),
    error("error|fatal", rf"(?=(?:.*ERROR|.*FATAL)(?<!\w.{{5}})\b){_NOT_ZERO}", 3.5),
    error(
        "|".join(f"{digit}:" for digit in range(10)),
        r"[\w./\\+@-]{1,200}+(?<=[a-z]): ?\d++:(?!\d\d:\d\d|.*(?:[Ww]arning|note|WARN|INFO))",
        3,
    ),
    error(
        "error|fail|exception",
        rf"(?=.*[EeFf](?<![\w/.=-].)(?i:rrors?|ail(?:ed|ures?|s|ing)?|xception)(?![\w/=-]|\.\w)){_NOT_ZERO}",
        2.5,
        before=1,
    ),
    error(
        "not |n't|unable|no such|denied|expected|invalid|missing|undefined|unknown|timed out|abort|refused|mismatch",
        r"(?i:(?!checking|-- ).*\b(?:(?:could|can|did|does) ?n[o']t|can't|not (?:found|installed|defined|supported)"
        r"|unable to|no such|denied|(?:un)?expected|invalid|missing|undefined|unknown|timed out|abort(?:ed|ing)"
        r"|refused|mismatch)\b(?![/_-]))",
        2,
    ),
)
