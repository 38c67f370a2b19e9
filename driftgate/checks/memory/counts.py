"""A recorded number of tests against a count of the tests in the source. Nothing is run."""

import re
from collections import Counter
from typing import NamedTuple

from driftgate.checks.memory.model import Claim, Result, fresh, stale, unverifiable
from driftgate.core.lazy import memoized, regex
from driftgate.inputs import Repo

TOLERANCE = 2

# For each runner: its files, and what opens one test.
_RUNNERS = {
    "bats": (r"\.bats$", r"^[ \t]*@test\b"),
    "python": (r"(?:^|/)test[^/]*\.py$|_test\.py$", r"^[ \t]*(?:async )?def test"),
    "javascript": (r"(?:\.(?:test|spec)|(?:^|/)(?:__tests__|test)/[^/]+)\.[cm]?[jt]sx?$", r"^[ \t]*(?:it|test)\("),
    "go": (r"_test\.go$", r"^func Test(?!Main\b)"),
    "rust": (r"\.rs$", r"^[ \t]*#\[(?:\w+::)?test\b"),
    "ruby": (r"_(?:spec|test)\.rb$", r"^[ \t]*(?:(?:it|test) ['\"{]|def test_)"),
    "annotated": (r"Tests?\.(?:java|kt|cs|swift)$", r"^[ \t]*(?:@Test\b|\[(?:Fact|Test|TestMethod)\b|func test)"),
}
_GENERATES = regex(r"parametri[sz]e|parameterized|params=|generate_tests|^class \w+\((?!\S*TestCase\))", re.M)


class _Count(NamedTuple):
    by_runner: Counter[str]
    generated: bool  # a run may report more tests than are written out


def check_tests(repo: Repo, claim: Claim) -> Result:
    by_runner, generated = _count(repo)
    total, recorded = by_runner.total(), int(claim.about)
    if not total:
        return unverifiable(claim, "no tests were found that can be counted")
    if any(abs(count - recorded) <= TOLERANCE for count in (total, *by_runner.values())):
        return fresh(claim)
    if not claim.sure:
        return unverifiable(claim, f"it may count only a part of the {total} tests")
    if generated or len(by_runner) > 1:
        return unverifiable(claim, f"{total} are written out, and only a run gives the exact number")
    return stale(claim, str(total), proven="bats" in by_runner)


@memoized
def _count(repo: Repo) -> _Count:
    by_runner: Counter[str] = Counter()
    generated = False
    for runner, (files, test) in _RUNNERS.items():
        for path in filter(re.compile(files).search, repo.tree.files):
            text = repo.tree.document(path).text if repo.owns(path) else ""
            if count := len(re.findall(test, text, re.M)):
                by_runner[runner] += count
                generated |= bool(_GENERATES.search(text)) if runner == "python" else runner != "bats"
    return _Count(by_runner, generated)
