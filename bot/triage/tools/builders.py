"""Compilers, linkers, language runtimes, build systems and package managers."""

from bot.triage.rules import Tool, error, verdict

_BLANK = r"\s*$"

BUILDERS = (
    Tool(
        "make, Ninja",
        error("no rule to make|missing separator|no targets specified", r".*\*\*\* (?:No |missing sep)", 9),
        verdict("*** ", r"\S*make(?:\.exe)?(?:\[\d++\])?: \*\*\* (?!.*\(ignored\))"),
        verdict("recipe for target|build stopped|nmake : fatal", r".*recipe for target|ninja: build stopped|NMAKE : "),
        error("\nfailed: ", r"FAILED: \S", 3, after=0),
    ),
    Tool(
        "CMake, Autoconf, Meson",
        error("cmake error", r"CMake Error\b", 11),
        error("could not find ", r"-- Could NOT find ", 0.5, after=0),
        verdict("configuring incomplete", r"-- Configuring incomplete"),
        error("configure: error", r"configure: error", before=2),
        error("meson.build:", r"\S*meson\.build:[\d:]++ ERROR", before=2),
    ),
    Tool(
        "linkers",
        verdict("collect2|linker command failed", r"collect2\S*+ error: ld returned|\S+ error: linker command failed"),
        error(
            "undefined reference|multiple definition", r".*(?:undefined reference to|multiple definition of)", before=1
        ),
        error("undefined symbols|duplicate symbol", r"Undefined symbols for|duplicate symbol "),
        error("ld: |lld: |ld.gold: |ld.exe: ", r"\S*\bl?ld(?:\.\w++)?: (?:error|cannot|fatal|\w++ not found|can't)"),
        error("error while loading shared|library not loaded", r".*(?:loading shared libraries|Library not loaded)", 9),
    ),
    Tool(
        "GCC, Clang, MSVC, javac, GHC, swiftc, tsc, csc, mypy and others that say `place: error`",
        error(
            ": error|: fatal error|: internal compiler|- error ts",
            r"(?:\d++>)?(?:[A-Z]:)?[^:]{1,300}?(?::\d++(?:[:.-]\d++){0,2}|\(\d++(?:,\d++){0,3}\)|\.obj|LINK) ?"
            r"(?::| -) (?:fatal |internal compiler )?[Ee]rror\b",
            before=1,
            after=14,
        ),
        error(": error: |: fatal", r"[\w./+-]++: (?:fatal error|error|fatal): ", 8),
        verdict(
            "generated.|compilation terminated", r"(?:\d++ warnings? and )?\d++ errors? generated|compilation termin"
        ),
    ),
    Tool(
        "rustc, cargo",
        verdict("could not compile|aborting due to", r"error: (?:[Cc]ould not compile|aborting due to)"),
        error("error[e", r"error\[E\d++\]", until=_BLANK),
        error("\nerror: ", r"error: \S", 6, before=1, after=20, until=r"(?!\s|\d+ +\||\.\.\.$|Caused by)"),
    ),
    Tool(
        "Go",
        error(".go:", r"(?<![ \t])(?:vet: )?\S+\.go:\d++:(?:\d++:)? \S", 7, before=1),
        error(
            "cannot find package|\ngo: ", r".*cannot find package|go: .*(?:missing|invalid|unknown|requires|error)", 7
        ),
    ),
    Tool(
        "Kotlin, OCaml, Elm, D, Nim, Crystal, Erlang, Elixir",
        error("\ne: ", r"e: \S"),
        error(", characters ", r'File ".*", lines? [\d-]++, characters [\d-]++:$', 5, after=12, until=r'File "|\s*$'),
        error(" -----", r"-- [A-Z][A-Z ]+ -{5,}", until=r"-- [A-Z]|Detected"),
        error(") error: ", r"\S+\(\d++, \d++\) Error: "),
        error("error in ", r"(?:Syntax e|E)rror in \S+:\d", 9, after=12, until=r"make|\$ "),
        error(".erl:", r"\S+\.erl:[\d:]++ (?!Warning)", 8),
        error("** (", r"\*\* \((?:[\w.]*Error|Mix|EXIT|exit)\b", 9, before=1),
        error("===> ", r"===> .*(?:[Ff]ail|[Ee]rror|not found)", 7),
    ),
    Tool(
        "Python",
        error("traceback (most", r".*Traceback \(most recent call last\):", 8, after=200, until=_BLANK),
        error("fatal python error", r"Fatal Python error"),
        error("syntaxerror|indentationerror", r"(?:Syntax|Indentation)Error: ", 8, before=4),
    ),
    Tool(
        "Ruby, Perl, PHP, Lua, R",
        error(":in `|:in '", r"(?!from )\S+:\d++:in [`'][^']*+': ", 8),
        error(" aborted!", r"(?:rake|rails) aborted!", 8, before=5, after=8, until=r"Tasks: |\(See full"),
        error(
            "can't locate |compilation aborted|syntax error at",
            r"Can't locate |.*(?:compilation aborted|error at \S+ line)",
            8,
        ),
        error("fatal error: |parse error: ", r"(?:PHP )?(?:Fatal|Parse) error: ", 9, after=12, until=_BLANK),
        error("stack traceback:", r"stack traceback:", 8, before=2),
        error("execution halted", r"Execution halted", 8, before=6),
        error("... error|... warning", r"\* checking .* \.\.\. (?:ERROR|WARNING)", 9, until=r"\* "),
    ),
    Tool(
        "Node.js",
        error("throw ", r"throw (?:err?|error|e);", 7, before=1, after=14, until=r"npm |Node\.js v"),
        error("unhandledpromiserejection", r"\(node:\d++\) UnhandledPromiseRejectionWarning: \w*Error", 6),
    ),
    Tool(
        "JVM",
        error("exception in thread", r"Exception in thread ", 8),
        error("caused by: ", r"Caused by: ", 4, after=5),
    ),
    Tool(
        "sanitizers, Valgrind",
        error("sanitizer: ", r"(?:==\d++== ?)?(?:ERROR|WARNING): \w+Sanitizer: ", until=r"SUMMARY"),
        error(": runtime error: ", r"\S+: runtime error: ", 7),
        error(
            "== invalid |are definitely lost", r"==\d++== (?:Invalid |.*are definitely lost)", 7, until=r"==\d+== *$"
        ),
    ),
    Tool(
        "Maven, sbt, Ant",
        verdict(
            "build failure|build failed", r"\[INFO\] BUILD FAILURE|BUILD FAILED in|FAILURE: Build failed|Build FAILED"
        ),
        verdict(
            "[error] ",
            r"\[ERROR\] (?: *+$|-> \[Help|\[Help|To see the full|Re-run Maven|For more information|After correcting"
            r"|Please refer to|  mvn <|Failed to execute goal .*There (?:are|was a) test failure)",
        ),
        error("[error] ", r"\[(?:ERROR|error)\] ++(?:[A-Z]:)?[^\s:]++:\[?\d", after=8, until=r"(?!\s|\[\w+\]  )"),
        error(
            "failed to execute goal", r"\[ERROR\] Failed to execute goal ", 9, after=12, until=r"(?!\[ERROR\] +[^\s-])"
        ),
        error("build failed", r"BUILD FAILED$", 7, after=6, until=_BLANK),
        error("unresolved dependenc", r".*(?:unresolved dependency|UNRESOLVED DEPENDENCIES)", 8),
    ),
    Tool(
        "Gradle",
        error("what went wrong", r"\* What went wrong:", 7, after=15, until=r"\* Try"),
        verdict(" failed", r"(?:> Task )?:\S++ FAILED$"),
    ),
    Tool(
        "npm, Yarn, pnpm, webpack",
        error(
            "npm err",
            r"npm (?:ERR!|error) (?:code (?!ELIFECYCLE|\d)|notarget|404|network|ERESOLVE|[Mm]issing|peer dep|enoent)",
            8,
            after=12,
            until=r"(?!npm (?:ERR!|error))|.*complete log",
        ),
        verdict("npm err|elifecycle|error command failed", r"npm (?:ERR!|error)|ELIFECYCLE|error Command failed"),
        error("err_pnpm", r".?ERR_PNPM_", 9),
        error("error in ", r"ERROR in \S", 9, after=12, until=_BLANK),
        error("failed to compile", r"Failed to compile\.", 9, after=14, until=r"npm |error Command"),
    ),
    Tool(
        "pip, conda, Poetry, uv",
        error(
            "satisfies the req|no matching distribution|resolutionimpossible|cannot install|could not install",
            r"(?:ERROR: )?(?:Could not find a version|No matching distribution|Cannot install|Could not install)",
            9,
        ),
        error("error:", r"(?:PackagesNotFound|Unsatisfiable|CondaHTTP|LibMambaUnsatisfiable)Error", 10),
        error("resolvepackagenotfound", r"ResolvePackageNotFound"),
        error("version solving failed|no solution found", r".*(?:version solving failed|No solution found)", before=2),
    ),
    Tool(
        "Bundler, Composer, CocoaPods, Cabal, Leiningen",
        error(
            "could not find |error occurred while installing",
            r"Bundler could not find|Could not find (?:gem|artifact|\S++ in any)|An error occurred while installing",
            8,
            after=16,
        ),
        error("could not transfer", r"Could not transfer artifact", 8),
        error("could not be resolved", r"Your requirements could not be resolved"),
        error("[!] ", r"\[!\] (?:Unable|CocoaPods could|Error|Invalid|The |No )", 7),
        error("cabal: ", r"cabal: ", 7, after=10, until=_BLANK),
    ),
    Tool(
        "apt, Docker, git, curl, Ansible",
        error("\ne: ", r"E: \S", 8, before=1),
        error("unmet dependencies", r"The following packages have unmet", 9),
        verdict(
            "returned a non-zero|did not complete success", r".*(?:returned a non-zero code|did not complete succ)"
        ),
        error(
            "response from daemon",
            r"(?:docker: )?Error response from daemon: (?!Cannot kill|No such cont)",
            7,
            before=1,
        ),
        error("conflict (", r"CONFLICT \(", 8, after=2, until=_BLANK),
        error("fatal: [", r"fatal: \[.*(?:FAILED|UNREACHABLE)!", 8, before=1),
        error("fatal: ", r"fatal: (?!No names found|No rebase in|[Nn]ot a git|ref HEAD|no tag)", 6, before=2),
        error("curl: (", r".*curl: \(\d++\)", 6),
        error("no space left|not enough space", r".*(?:[Nn]o space left on device|not enough space on the disk)", 8),
    ),
)
