"""Names of functions, classes, variables, modules and skills that are gone."""

import re
from collections.abc import Iterator

from driftgate.checks.refs import REFERENCES
from driftgate.checks.refs.codenames import called_names, code_names, module_names
from driftgate.checks.refs.scan import NEEDS_PROOF, Scan, could_be_in_a_submodule, said
from driftgate.checks.refs.symbolclaim import CodeName, SymbolClaim, absent_names, lost_callables, lost_modules
from driftgate.core.check import check
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Output, unreadable
from driftgate.core.rules import Rule
from driftgate.inputs import Repo
from driftgate.project.reads import DROPPED_NAMES, dropped_words

_CHECK = "refs.symbol"


@check(
    "refs.symbol",
    level="drift",
    reads=DROPPED_NAMES + REFERENCES,
    fix="safe",
    rules=lambda: RULES,
    bad={
        "AGENTS.md": "Work out every price with `net_total()`.\n",
        "shop/cart.py": "def cart_total(lines):\n    return sum(lines)\n",
        "earlier:shop/cart.py": "def net_total(lines):\n    return sum(lines)\n",
    },
    good={"AGENTS.md": "Work out every price with `cart_total()`.\n"},
)
def dead_symbols(repo: Repo) -> Iterator[Output]:
    """An instruction file names a function, class, variable, module or skill that is gone.

    An agent searches for it, calls it, or writes it again beside what replaced it.

    Applies: The repository has an agent instruction file, or `refs.include` names other documents.
    """
    scan = Scan(repo, _CHECK)
    sources = scan.within_reach(anywhere=True)
    if not repo.change.only_new:
        repo.removal_history.look_ahead()
    names = [name for source in sources for name in scan.within_limit(source, code_names(source))]
    words = {name.site.written for name in names}
    errors: list[Unreadable] = []
    absent = absent_names(repo, words & dropped_words(repo) if repo.change.only_new else words, errors)
    claims: list[SymbolClaim] = [
        *lost_modules(repo, (name for source in sources for name in module_names(source))),
        *lost_callables(repo, (name for source in sources for name in called_names(source))),
    ]
    taken = {(claim.document, claim.end) for claim in claims}
    claims += [CodeName(repo, n) for n in names if n.site.written in absent and (n.site.source.document, n.site.end) not in taken]
    yield from scan.judge(claims, RULES)
    yield from scan.obstacles


RULES: tuple[Rule[SymbolClaim], ...] = (
    NEEDS_PROOF,
    Rule("said-absent", "pass", said("absent"), "the file says that it need not be there, or must not be used"),
    Rule("record", "pass", said("record"), "it stands in a changelog, or under a date"),
    Rule("outlived", "block", lambda c: c.outlived, "the line was there when a commit took the definition away"),
    Rule("said-past", "pass", said("past"), "the text speaks of the past"),
    Rule("once-there", "advise", lambda c: c.ending, "it once existed, but that falls short of proof"),
    Rule("no-evidence", "pass", lambda _: True, "it may be a library's, or an example"),
)
