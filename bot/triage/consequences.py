"""What tools print between an error and their exit: advice, summaries, and errors that follow from the first.

A fault ended its step only if nothing but such lines comes after it.
"""

import re

from bot.triage.faults import names_a_fault
from bot.triage.passages import FRAME, NOISE
from bot.triage.signatures import is_bare_verdict

_FAILED_TRANSFER = re.compile(
    r"(?i)(?:could ?n[o']t|unable to|failed to|failure to|cannot|can't|error(?: while)?) (?:be )?"
    r"(?:fetch|download|clon|pull|connect|writ|clos|cop[iy]|extract|contact|creat|sav|stor|unpack|retriev|access|lock"
    r"|transfer|get |head |update|upload|acquire|load source|read (?:from|artifact)|check ?out"
    r"|resolve (?:all |dependenc|host|source|plugin|\S+:\S+:))"
    r"|(?:download|fetch|clone|pull|write|connection|request)\w* (?:of \S+ )?(?:failed|error)"
)
"""A failure to move or store data, which is what a broken network or disk leads to."""

_OF_ANY_TOOL = r"""
    \ {4} | \t | \W*+$ | \W*+https?://\S++$
  | \s*+(?:\[\w++\]|\w++:|[>*=])?\s*+(?:
        please\b | see\b | try\b | check(?:out)?\ (?:your|that|the) | make\ sure | for\ (?:more|further|help)
      | (?:re-?)?run\ (?:with|again|['"`]) | visit\b | you\ (?:can|may|might|should) | if\ (?:you|this|the\ problem)
      | this\ (?:is|may|might|could|error|usually) | (?:caused(?:\ by)?|also|suppressed|hint|note|help|notice):
    )
  | \s*+(?:\[notice\]|std(?:out|err):|fatal:|traceback\ \(most|real\s|user\s|sys\s)
"""
_OF_JENKINS = r"""
    hudson\. | java\.(?:io|nio|net)\. | org\.jenkinsci\. | \(jenkins- | sending\ interrupt | error:\ .*no\ workspace
  | recording\ test\ results | archiving\ artifacts | sending\ e-?mails? | \[ws-cleanup\]
  | error:\ step\ .*(?:publish|archiv) | setting\ status\ of | retrying\ after
  | .*assuming\ it\ is\ not\ coming\ back | pod\ \S++\ was\ | \S++\ container\ \S++\ was\ terminated
  | -\ \S++\ --\ terminated
"""
_OF_BUILD_TOOLS = r"""
    \[info\](?:\ *+$|\ -{9}|\ reactor\ summary|\ build\ failure|\ total\ time|\ finished\ at|\ final\ memory
        |.*\.\ (?:success|failure|skipped)\b)                                                           # Maven
  | \[error\]\ (?:->|\[help|to\ see|re-run|after\ correcting|\ +mvn\ )
  | \*\ (?:try|get\ more|exception\ is) | >\ get\ more | build\ failed | \d++\ actionable\ task         # Gradle
  | deprecated\ gradle | required\ by: | publishing\ build\ scan | total\ time:
  | compilation\ terminated | collect2:\ error | clang\S*+\ error:\ linker\ command | .*recipe\ for\ target
  | \S*make\S*:\ leaving\ directory | warning:\ build\ failed,\ waiting | error:\ could\ not\ compile\ `
  | \S*dockerfile\S*+$ | \d++\ \| | >\ \[.*\].*:$ | canceled$                                           # Docker
  | \#\ (?:native\ memory|an\ error\ report|possible|.*hs_err_pid)                                      # The JVM
  | removing\ intermediate\ container | service\ .*failed\ to\ build
"""
_OF_DOWNLOADERS = r"""
    npm\ (?:err!|error|notice) | info\ (?:visit|if\ you) | node\.js\ v\d
  | \ \ (?:errno|code|syscall|host(?:name)?|port|address|path):
  | error:\ (?:could\ not\ find\ a\ version|no\ matching\ distribution|connection|\d++\ bytes\ of\ body)     # pip, git
  | warning:\ (?:you\ are\ using\ pip|there\ was\ an\ error\ checking)
  | and\ the\ repository | another\ git\ process | an\ editor\ opened | are\ terminated\ then | may\ have\ crashed
  | remove\ the\ file | fetch-pack:\ unexpected | to\ add\ an\ exception
  | [ewn]:[ ](?!unable\ to\ locate) | err:\d | ign:\d | fetched\ \d | reading\ package\ lists               # apt
  | \ ++(?:hashes\ of|release\ file\ created|last\ modification)
  | elapsed: | cf-ray: | (?:an\ )?http\ errors?\ (?:occurred\ when|are\ often) | a\ reportable\ app      # conda
  | tar:\ (?:exiting\ with|error\ is\ not|child\ returned) | gzip:\ stdin:\ unexpected\ end | giving\ up
  | wget:\ unable\ to\ resolve | (?=.*\b(?:curl|wget|pip3?|apt-get|git|docker)\b).*exit\ (?:status|code):?\ \d++\W*+$
"""
_CLOSING = re.compile(
    rf"(?ix)(?:{_OF_ANY_TOOL})|\s*+(?:{_OF_JENKINS}|{_OF_BUILD_TOOLS})|(?:{_OF_DOWNLOADERS})",
)
_OWN_FAILURE = re.compile(
    r"(?i)\bassert(?:ion\w*+)?\b(?![-.])|\bexpected\b(?! to be d| file:|$)|test failed|elifecycle"
)
_CHAINED = re.compile(r"During handling of the above exception|The above exception was the direct cause")


def unexplained(lines: list[str]) -> list[str]:
    """Those of the lines after a fault that do not follow from it."""
    found = []
    chained = False
    for line in lines:
        if _CHAINED.match(line):
            chained = True
        elif chained and line[:1].strip() and not line.startswith("Traceback"):
            chained = False  # This is the exception that the fault led to, whatever it says.
        elif not _follows_from_a_fault(line):
            found.append(line)
    return found


def _follows_from_a_fault(line: str) -> bool:
    if NOISE.match(line) or FRAME.match(line):
        return True
    if _OWN_FAILURE.search(line):
        return False
    if _CLOSING.match(line) or _FAILED_TRANSFER.search(line) or names_a_fault([line]):
        return True
    return is_bare_verdict(line) and "test" not in line.lower()
