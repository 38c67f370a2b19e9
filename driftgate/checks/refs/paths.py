"""Paths and globs that lead nowhere."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from driftgate.checks.refs import REFERENCES, wired
from driftgate.checks.refs.items import lost_items
from driftgate.checks.refs.mentions import Mention, mentions_in
from driftgate.checks.refs.pathclaim import PathClaim
from driftgate.checks.refs.pathnames import finder_of
from driftgate.checks.refs.pathrules import RULES
from driftgate.checks.refs.reach import naming_what_went
from driftgate.checks.refs.scan import Scan
from driftgate.checks.refs.sources import SourceDocument, wiring_files_of
from driftgate.checks.refs.unresolved import UnresolvedPath, unresolved_among
from driftgate.core.check import Names, check
from driftgate.core.finding import Finding, Output, found
from driftgate.formats.globs import expand_braces
from driftgate.formats.schema import TEXTS, described
from driftgate.inputs import Repo
from driftgate.project.past import gone_paths
from driftgate.project.reads import has_in_other_case, is_miswritten, miswritten


@check(
    "refs.path",
    level="drift",
    reads=REFERENCES + Names(is_miswritten),
    options={"refs.include": described("Files to check besides agent instruction files, in gitignore syntax.", TEXTS)},
    fix="safe",
    subject="path",
    rules=lambda: RULES + wired.RULES,
    bad={
        "AGENTS.md": "The loader is in `src/load.py`.\n",
        "src/io/load.py": "def load(): ...\n",
        "earlier:src/load.py": "def load(): ...\n",
        "earlier:src/io/load.py": None,
    },
    good={"AGENTS.md": "The loader is in `src/io/load.py`.\n"},
)
def dead_paths(repo: Repo) -> Iterator[Output]:
    """An instruction file, a guide or a CI step names a file, folder or glob that is not there.

    An agent searches for the missing file, guesses at a substitute, or creates it again in the old place. A CI step
    that needs the file fails, and a hook that runs it stops protecting anything.

    Applies: The repository has an agent instruction file or such settings, or `refs.include` names other documents.
    """
    scan = Scan(repo, "refs.path", wiring_files_of)
    went = naming_what_went(repo)
    new_paths = () if repo.change.sweeping else repo.change.names
    added = [partial(has_in_other_case, name) for path in new_paths for name in miswritten(repo, path)]
    claims: list[PathClaim] = []
    items: list[PathClaim] = []
    wiring: list[wired.WiredPath] = []
    for source in scan.within_reach(*went, *added, suspects=lambda edited: _in_other_case(scan, edited)):
        if source.kind == "wiring":
            wiring += scan.within_limit(source, wired.wired_paths(repo, source))
            continue
        mentions = scan.within_limit(source, mentions_in(source))
        yield from _past_brace_limit(mentions)
        claims += _claims(repo, unresolved_among(finder_of(repo), mentions))
        items += scan.within_limit(source, lost_items(repo, source)) if went or not repo.change.only_new else ()
        if claims and repo.change.reads_history:
            repo.removal_history.look_ahead()
    # A list's name is a path if it once was one. Its list then says better than any search which path that is.
    exact = {(item.document, item.start): item for item in items if item.former_paths(gone_paths(repo))}
    claims = [claim for claim in claims if (claim.document, claim.start) not in exact] + list(exact.values())
    lacked_history = bool(items) and repo.change.reads_history and repo.removal_history.partial
    yield from scan.judge(claims, RULES, lacked_history=lacked_history)
    yield from scan.judge(wiring, wired.RULES)
    yield from scan.obstacles


def _in_other_case(scan: Scan, source: SourceDocument) -> Iterator[object]:
    """While no file goes, nothing else about a path can block."""
    mentions = scan.within_limit(source, mentions_in(source))
    yield from _past_brace_limit(mentions)
    yield from (claim.in_other_case for claim in _claims(scan.repo, unresolved_among(finder_of(scan.repo), mentions)))


def _claims(repo: Repo, unresolved: list[UnresolvedPath]) -> Iterator[PathClaim]:
    by_path = defaultdict(list)
    for ref in unresolved:
        by_path[posixpath.normpath(ref.path)].append(PathClaim(repo, ref))
    for namesakes in map(tuple, by_path.values()):
        for claim in namesakes:
            claim.namesakes = namesakes
            yield claim


def _past_brace_limit(mentions: list[Mention]) -> Iterator[Finding]:
    for site, path, *_ in mentions:
        try:
            expand_braces(path)
        except ValueError as error:
            message = f"the glob was not checked: {error}"
            yield found(
                "refs.path", site.place, site.written, message, remedy="write a simpler one", level="unverified"
            )
