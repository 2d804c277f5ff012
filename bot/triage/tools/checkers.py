"""Linters, formatters, and checkers of documents, links and coverage."""

from bot.triage.rules import Tool, error, verdict

CHECKERS = (
    Tool(
        "ESLint, stylelint, TSLint, Prettier",
        error("  error  |  ✖  ", r"\d++:\d++ ++(?:error|✖)  ", before=1, after=0),
        verdict(" problem", r"✖ \d++ problems? \([1-9]"),
        error("error: ", r"ERROR: (?:\(\S+\) )?\S+(?:\[\d++, \d++\]|:\d++:\d++)", 9),
        error("code style issues", r"\[warn\] Code style issues", 9, before=8),
    ),
    Tool(
        "flake8, Ruff, Pylint, RuboCop, Black, isort, pre-commit",
        error(".py:|.pyi:|.pyx:", r"\S+\.py[ix]?:\d++:(?:\d++:)? \[?[A-Z]{1,4}\d{3,4}\b", 9),
        error(": c: |: w: |: e: |: f: ", r"\S+:\d++:\d++: [CWEF]: ", 9, after=2, until=r"\s*$"),
        error("would reformat", r"[Ww]ould reformat", 9),
        error("incorrectly sorted", r"ERROR: .*incorrectly sorted", 9),
        error("..failed", r"[^.].*\.{3}Failed$", 9, after=20, until=r".*\.{5}"),
        verdict("invocationerror|: commands failed", r"ERROR: +(?:InvocationError|\S+: commands failed)"),
    ),
    Tool(
        "ShellCheck, PHP_CodeSniffer, Checkstyle, Perl::Critic, SwiftLint, markdownlint",
        error("^-- sc|-^ sc", r"\^-*+\^? SC\d", 9, before=2, after=0),
        error(" error ", r"\d++ \| ERROR ", 9, before=4),
        error("[ant:checkstyle]|[checkstyle]", r"\[(?:ant:)?checkstyle\] (?!Running)", 8),
        error("(severity: ", r".*\(Severity: \d\)", 8),
        error(" violation: ", r"\S+:\d++: warning: .* Violation: ", 4),
        error(" md0", r"\S+: ?\d++(?::\d++)?:? (?:error )?MD0\d\d", 9),
    ),
    Tool(
        "JSHint, remark-lint, HLint, Credo, luacheck, cpplint, codespell",
        error(", col ", r"\S+: line \d++, col \d++, ", 8),
        error("  warning  ", r"\d++:\d++(?:-\d++:\d++)? ++warning  ", 4, before=1, after=0),
        error(
            ": suggestion: |: warning: ", r"\S+\.hs:[\d:(),-]++ (?:Suggestion|Warning): [A-Z]", 5, after=8, until=r"$"
        ),
        error("┃ [", r"┃ \[[A-Z]\] ", 7, after=2, until=r"$"),
        error(".lua:", r"\S+\.lua:\d++:\d++: ", 7, before=2),
        error("] [1]|] [2]|] [3]|] [4]|] [5]", r"\S+:\d++:  .*\[\w++/\w++\] \[\d\]$", 8),
        error(" ==> ", r"\S+:\d++: \S++ +==> ", 4.5),
    ),
    Tool(
        "diffs from formatters and generated files",
        error(
            "diff --git|diff -u|diff in ", r"diff (?:--git|-u) |Diff in \S", 5, before=1, until=r"(?![-+ @]|index|$)"
        ),
        error("\n--- ", r"--- [\w./]\S*+(?:\t|$| \()", 4, before=1, until=r"(?![-+ @]|$)"),
    ),
    Tool(
        "Sphinx, LaTeX, Jekyll",
        error("treated as error", r"Warning, treated as error", after=4, until=r"make"),
        error(".rst:|.md:", r"\S+\.(?:rst|md):\d*+:? (?:WARNING|ERROR|CRITICAL)", 6),
        error("\n! ", r"! [A-Z]", 9, after=6, until=r"\s*$"),
        error("overfull \\|latex warning", r"Overfull \\|LaTeX Warning", 2.5, after=0),
        error("liquid exception|conversion error", r"Liquid Exception|Conversion error", 9),
    ),
    Tool(
        "HTMLProofer, awesome_bot, markdown-link-check, linkcheck",
        error("*  ", r"\*  (?:External link|internal|linking to|image |At )", 9, before=1),
        error("issues :-(", r"Issues :-\(", 10, until=r"(?![> ]|$)"),
        error("[✖] ", r"\[✖\] ", 9),
        error("broken ", r"(?:\(.*\) )?broken ++https?:", 9),
    ),
    Tool(
        "coverage and size limits",
        error(
            "coverage|limit",
            r".*(?:[Cc]overage.{0,80}(?:not met|not reached|does not meet|is below|less than)|limit (?:has )?exceeded)",
            8,
        ),
    ),
)
