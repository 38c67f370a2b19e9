"""Names of functions, classes, variables, modules and skills that are gone."""

import re
from collections.abc import Iterator

from driftgate.checks.refs.codenames import Name, called_names, code_names, module_names
from driftgate.checks.refs.definitions import now_passes_on
from driftgate.checks.refs.excuses import is_forbidden, is_told_as_gone
from driftgate.checks.refs.modulenames import lost_modules
from driftgate.checks.refs.reach import naming_what_went
from driftgate.checks.refs.scan import STILL_IN_USE, Scan, could_be_in_a_submodule, lacks_proof, said
from driftgate.checks.refs.skillnames import lost_callables
from driftgate.checks.refs.sources import SourceDocument
from driftgate.checks.refs.symbolclaim import CodeName, SymbolClaim, absent_names
from driftgate.core.check import Evidence, Removals, check
from driftgate.core.finding import Output
from driftgate.core.lazy import regex
from driftgate.core.rules import Rule
from driftgate.inputs import Repo
from driftgate.project.reads import DROPPED_NAMES, dropped_names

_CHECK = "refs.symbol"
# A project reads these variables and defines these functions, but others gave them their names.
_CONVENTIONAL = regex(
    r"(?:GITHUB|GH|GIT|CI|NODE|NPM|PIP|UV|RUST|CARGO|JAVA|AWS|AZURE|GOOGLE|DOCKER|XDG|OTEL|SENTRY|OPENAI|ANTHROPIC"
    r"|CLAUDE|HF|CUDA|HTTPS?|NO|SSL|LD|VERCEL|GEM|BUNDLE|TWINE|NUGET|MAVEN|GRADLE)"
    r"(?:_[A-Z_]+)?|(?:PYTHON|GO|PG)[A-Z]+|PATH|HOME|GET|POST|PUT|PATCH|DELETE"
    r"|__\w+__|pytest_\w+|get(?:ServerSide|Static|Initial)\w+|generate(?:Metadata|StaticParams)"
    r"|(?:Unm|M)arshal(?:JSON|Text|YAML)|ServeHTTP|(?:security-|code-)?review|init|plan|compact"
)


@check(
    "refs.symbol",
    level="drift",
    reads=DROPPED_NAMES + Removals("*") + Evidence("*"),
    fix="safe",
    apart=True,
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
    lost = absent_names(repo, dropped_names(repo)) if repo.change.only_new else None
    sources = scan.within_reach(*naming_what_went(repo), lambda text: any(map(text.__contains__, lost or ())))
    names = _absent(repo, {source: scan.within_limit(source, code_names(source)) for source in sources}, lost)
    claims: list[SymbolClaim] = [
        *lost_modules(repo, (name for source in sources for name in module_names(source))),
        *lost_callables(repo, (name for source in sources for name in called_names(source))),
    ]
    taken = {(claim.document, claim.end) for claim in claims}
    claims += [CodeName(repo, n) for n in names if (n.site.source.document, n.site.end) not in taken]
    yield from scan.judge(claims, RULES)
    yield from scan.obstacles


def _absent(repo: Repo, names: dict[SourceDocument, list[Name]], lost: set[str] | None) -> list[Name]:
    """The names that the project's own code lacks, or in a hook those that it has just `lost`.

    A skill counts only if the code has most of its names.
    """
    words = {source: {name.site.written for name in own} for source, own in names.items()}
    absent = absent_names(repo, set().union(*words.values())) if lost is None else lost

    def is_foreign(source: SourceDocument) -> bool:
        own = words[source] & absent if lost is None else absent_names(repo, words[source])
        return len(own) > max(1, len(words[source]) // 4)

    due = (source for source in names if words[source] & absent and not (source.for_any_project and is_foreign(source)))
    return [name for source in due for name in names[source] if name.site.written in absent]


def _is_conventional(claim: SymbolClaim) -> bool:
    is_own_constant = claim.form == "declaration" and claim.written.isupper() and "_" in claim.written
    return _CONVENTIONAL.fullmatch(claim.written) is not None and not is_own_constant


def _is_denied(claim: SymbolClaim) -> bool:
    return "absent" in claim.excuses or is_forbidden(claim.site)


def _is_told_as_gone(claim: SymbolClaim) -> bool:
    new = claim.ending and claim.respelled(claim.ending)
    return is_told_as_gone(claim.site) or bool(
        new and re.search(rf"\b{re.escape(new)}\b", claim.site.nearby.replace(claim.written, " "))
    )


def _may_be_provided(claim: SymbolClaim) -> bool:
    ending = claim.ending
    return ending is not None and (claim.repo.gitignore.ignores(ending.path) or now_passes_on(claim.repo, ending))


def _defined(claim: SymbolClaim) -> object:
    is_stated = claim.setting != "code" or claim.form == "variable"
    is_excused = "example" in claim.excuses or lacks_proof(claim)
    return claim.form not in (None, "mention") and is_stated and not is_excused and claim.outlived


def _is_a_passing_mention(claim: SymbolClaim) -> bool:
    source = claim.site.source
    is_weak = claim.setting == "code" or (claim.form == "mention" and claim.setting == "prose")
    return claim.ending is not None and (is_weak or source.kind != "instructions" or source.for_any_project)


RULES: tuple[Rule[SymbolClaim], ...] = (
    Rule("said-absent", "pass", _is_denied, "the file says that it need not be there, or must not be used"),
    Rule("told-as-gone", "pass", _is_told_as_gone, "the line says that it is gone, or gives its new name too"),
    Rule("record", "pass", said("record"), "it stands in a changelog, or under a date"),
    Rule("conventional", "pass", _is_conventional, "a tool or a framework defines the name"),
    STILL_IN_USE,
    Rule("provided", "pass", _may_be_provided, "git now ignores its file, or the file takes its names from elsewhere"),
    Rule("submodule", "pass", lambda c: c.ending and could_be_in_a_submodule(c), "a submodule may define it"),
    Rule("outlived", "block", _defined, "the line was there when a commit took the definition away"),
    Rule("said-past", "pass", said("past"), "the text speaks of the past"),
    Rule("in-passing", "pass", _is_a_passing_mention, "it is in a guide, a skill or sample code, with no proof"),
    Rule("once-there", "advise", lambda c: c.ending, "the code once had it, but that falls short of proof"),
    Rule("no-evidence", "pass", lambda _: True, "it may be a library's, or an example"),
)
