"""Times the reader on ordinary and pathological comments: `python tests/comments/timing.py`.

Each figure is the median processor time of scan plus resolve, against 1,000 labels. It exits with 1 past the budget.
"""

import random
import statistics
import string
import sys
import time

from bot.comments import Known, limits, names, resolve, scan

SIZE = 262_144
BUDGET_MS = 100
COMMAND = "@bot run ci [job-1]"
LOG = "[2024-03-02T08:00:01.100Z] tests/unit/test_io.py::test_read_all[case-3] PASSED in <module> (0.2s)\n"
UNITS = [
    *"[]<>`*_~&\\\n\r\t @a|!\u200b\u00a0\u0301，🚀",
    *("> ", "- ", "1. ", "- a\n", "> a\n", "> a\nb\n", "a\n", "a\n\n", "#\n", "a:\n", "|a", "`a", "``a`", "*a ", "*_"),
    *("**a*", "~~a", "[a](", "![[]()", "[a](b)", "[a]: b\n", "[a]", "[ (](", "<a ", "<a>", "<b>", '<a "', "<!--", "<?"),
    *("a <!--", "a <![CDATA[", "a <!A ", "a <?", "<pre>", "<code>", "<p>\na\n", "&amp;", "&#1;", "```\n", "- > - "),
    *(
        "From: a\n",
        "On 2024 1:11 a@b.c:\n>\n",
        "1:",
        "-",
        "@bot ",
        "@bot-",
        "@bot add [",
        "@bot add [a]\n",
        "`@bot`",
        LOG,
    ),
]

chance = random.Random(0)


def word(length):
    return "".join(chance.choices(string.ascii_lowercase, k=length))


LABELS = (*(f"area/{word(8)} {word(12)}-{word(20)}" for _ in range(998)), "a", "a, a, a, a, a a a a a a a b")
KNOWN = Known(LABELS, tuple(f"job-{n}" for n in range(50)), tuple(f"ci/job-{n}" for n in range(50)))


def fill(unit, size=SIZE - 100):
    return unit * (size // len(unit.encode()))


def comments():
    for unit in UNITS:
        yield f"{unit!r}, then a command", f"{fill(unit)}\n\n{COMMAND}"
        yield f"a command, then {unit!r}", f"{COMMAND}\n{fill(unit)}"
        yield f"{unit!r} in a list", f"@bot add [{fill(unit)}]"
        for size in (10_000, 25_000, 49_000, 98_000):  # Around the limits, where the most work is done.
            yield f"{size} of {unit!r}", f"{fill(unit, size)} {fill('a ', SIZE - size - 100)}é{COMMAND}"
        yield f"many mentions of {unit!r}", f"@bot {fill(unit, 2_500)}\n\n" * limits.MAX_MENTIONS
        yield f"many lists of {unit!r}", f"@bot add [{fill(unit, 3_900)}]\n\n" * limits.MAX_COMMANDS
        yield f"many lines of {unit!r}", f"@bot add {fill(unit, 500)}\n\n" * limits.MAX_COMMANDS
    each = limits.MAX_NAMES // limits.MAX_COMMANDS
    for length in (5, 50, 250):
        for form in ("@bot add [{}]\n", "@bot add {}\n", "@bot frob [{}]\n", "@bot run ci [{}]\n"):
            lines = (form.format(", ".join(word(length) for _ in range(each))) for _ in range(limits.MAX_COMMANDS))
            yield f"unknown names of {length} letters in {form!r}", "".join(lines)
    for unit in ("a,", "a ", "a;", "job-1 ", ":a:", "\u0301\u0316"):
        items = ",".join([fill(unit, 250)] * each)
        yield f"items of {unit!r}", f"@bot add [{items}]\n" * limits.MAX_COMMANDS
        yield f"job items of {unit!r}", f"@bot run ci [{items}]\n" * limits.MAX_COMMANDS
    for unit in ("a ", "a,", "[a]", "\n[a]", "\nzzqq", "\n[zzqq] a", ", zzqq", " and", "(", ". add x", ", run", "\n\n"):
        for opening in ("update [a]", "cancel ci", "cancel ci\n"):
            yield f"{unit!r} after {opening!r}", f"@bot {opening} {fill(unit, 3_900)}\n" * limits.MAX_COMMANDS
    for unit in (
        " job-1",
        " the job",
        ", not job",
        " but",
        " if a,",
        " A=1",
        " -a",
        " and job-1,",
        "\nrun ci",
        ' "',
        " on #1",
        ", no need it",
    ):
        for opening in ("run ci [all]", "run ci [job-1] except job-2,", "update [a]", "test"):
            yield f"{unit!r} after {opening!r}", f"@bot {opening}{fill(unit, 590)}\n\n" * limits.MAX_COMMANDS
        yield f"{unit!r} before a command", f"{fill(unit, 590)} {COMMAND}\n\n" * limits.MAX_COMMANDS
    yield "commas in names", f"@bot add [{'a, ' * (limits.MAX_NAMES - 1)}]"
    yield "a long reference, often used", f"[a]: {'b' * 100_000}\n\n{'[a] ' * 9_000}{COMMAND}"
    yield "deep lists", "".join(f"{'  ' * n}- a\n" for n in range(450)) + "\n" * 40_000 + COMMAND
    yield "back-tick runs", "".join("`" * n + "a" for n in range(1, 310)) + COMMAND


def milliseconds(body, *, runs=3, cold=False):
    times = []
    for _ in range(runs):
        if cold:
            names.name_index.cache_clear()
        start = time.process_time()
        for clause in scan(body, ["bot"]):
            resolve(clause, KNOWN)
        times.append((time.process_time() - start) * 1000)
    return statistics.median(times)


def main():
    for body in ("Looks good to me.", COMMAND, f"@bot add [{LABELS[0]}, a]"):
        print(f"{milliseconds(body, runs=2_000):8.3f} ms  {body}")
    print(f"{milliseconds(COMMAND + chr(10) + fill(LOG)):8.3f} ms  a command, then a log")
    print(f"{milliseconds(fill(LOG) + COMMAND):8.3f} ms  a log, then a command")
    results = sorted(((milliseconds(body, cold=True), name) for name, body in comments()), reverse=True)
    print(f"The slowest of {len(results)}, each with no index cached:")
    for elapsed, name in results[:15]:
        print(f"{elapsed:8.1f} ms  {name}")
    return int(results[0][0] > BUDGET_MS)


if __name__ == "__main__":
    sys.exit(main())
