"""Folds the summaries of downstream builds and matrix configurations into that of the build which started them.

The parent's log reads the same whatever broke in a child, so the child's own tests and errors have to stand for it.
"""

from binascii import a2b_base64
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from bot.ci.records import ChildLink
from bot.triage.signatures import digest
from bot.triage.summaries import FailedTest, Summary, Tests, key_of, packed, place_of, unpacked


def placed(child: Summary, link: ChildLink, parent_path: str) -> Summary:
    """Marks a child's test runs with where they ran, so that a pass on Linux is not taken for a pass on Windows."""
    place = place_of(link, parent_path)
    return replace(child, log=_moved(child.log, place), report=child.report and _moved(child.report, place))


def _moved(tests: Tests, place: int) -> Tests:
    def move(key: str) -> str:
        return key_of(int.from_bytes(a2b_base64(key)) ^ place)

    failed = {
        key: replace(
            test,
            runs=tuple(map(move, test.runs)),
            only_place=None if test.only_place is None else test.only_place ^ place,
        )
        for key, test in tests.failed.items()
    }
    shards = tuple(tuple(one ^ place for one in group) for group in tests.shards)
    return replace(tests, failed=failed, passed=packed(map(move, unpacked(tests.passed))), shards=shards)


def with_children(parent: Summary, children: Sequence[Summary], links: Sequence[ChildLink]) -> Summary:
    """`links` are the children that the log names, and `children` those of them that could be read.

    They are the ones that failed or, if the parent is green, the ones that passed.
    """
    family = [parent, *children]
    parent = replace(
        parent,
        children=() if parent.green else (*links, *chain.from_iterable(one.children for one in children)),
        log=_combined([one.log for one in family]),
        report=_combined([one.tests for one in family]) if any(one.report for one in family) else None,
        too_large=any(one.too_large for one in family),
        report_unread=any(one.report_unread for one in family),
        size=sum(one.size for one in family),
    )
    if parent.green or not children:
        return parent
    return _with_signs(_with_cause(parent, children, all_read=len(children) >= len(links)), family)


def _with_cause(parent: Summary, children: Sequence[Summary], *, all_read: bool) -> Summary:
    """Gives the parent its children's error, if they explain all of its failure."""
    # Verdicts go to the failed tests. So a child that failed without any, beside one that has some, gets none.
    overshadowed = bool(parent.tests.failed) and not all(one.tests.failed for one in children)
    unexplained = not all_read or overshadowed or any(one.downstream for one in children)
    if unexplained or parent.has_error:
        return replace(parent, downstream=unexplained, signature=None, infrastructure=None)
    signatures = [one.signature or "" for one in children]
    return replace(
        parent,
        downstream=False,
        signature=digest(signatures) if all(signatures) else None,
        infrastructure=children[0].infrastructure if all(one.infrastructure for one in children) else None,
    )


def _with_signs(parent: Summary, family: Sequence[Summary]) -> Summary:
    """Whatever one log of the family shows counts for the parent, which is its first member."""
    # An error in the code is shown rather than a machine's fault, since a rerun will not take it away.
    children = sorted(family[1:], key=lambda one: not one.has_error or bool(one.infrastructure))
    return replace(
        parent,
        excerpt=next((one.excerpt for one in children if one.excerpt), parent.excerpt),
        machine_suspected=any(one.machine_suspected for one in family),
        has_error=any(one.has_error for one in family),
        timed_out=any(one.timed_out for one in family),
        interrupted=any(one.interrupted for one in family),
        running_test=next((one.running_test for one in family if one.running_test), None),
        errors=tuple(chain.from_iterable(one.errors for one in family)),
    )


def _combined(parts: Sequence[Tests]) -> Tests:
    """The parent's tests come first. If it lists a test itself, as a matrix's report does, it knows the places best."""
    failed: dict[str, FailedTest] = {}
    for key, test in chain.from_iterable(part.failed.items() for part in parts):
        first = failed.setdefault(key, test)
        if first.signature != test.signature:  # It failed in several children, with different errors.
            both = digest([first.signature, test.signature]) if first.signature and test.signature else None
            failed[key] = replace(first, signature=both)
        if key not in parts[0].failed and first.runs != test.runs:
            failed[key] = replace(failed[key], runs=tuple(sorted({*first.runs, *test.runs})), only_place=None)
    return Tests(
        failed,
        unlisted=sum(part.unlisted for part in parts),
        passed=packed(chain.from_iterable(unpacked(part.passed) for part in parts)),
        ran=any(part.ran for part in parts),
        skipped=sum(part.skipped for part in parts),
        overflowed=any(part.overflowed for part in parts),
        seconds=parts[0].seconds,
        slow=parts[0].slow,
        shards=tuple(chain.from_iterable(part.shards for part in parts)),
    )
