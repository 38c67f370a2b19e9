"""`versions.mismatch`."""

from collections.abc import Iterator

from driftgate.checks.versions import VERSION_FILES
from driftgate.checks.versions.groups import CHECK, configured_groups, group_pairs
from driftgate.checks.versions.locks import lock_pairs
from driftgate.checks.versions.pairs import Pair
from driftgate.checks.versions.parted import parted_pairs
from driftgate.checks.versions.plugins import marketplace_pairs
from driftgate.core.check import check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Related, found, unreadable
from driftgate.formats.data import Keys
from driftgate.formats.schema import TEXT, described, list_of, record
from driftgate.inputs import Repo
from driftgate.project.packages import livespec_groups
from driftgate.project.versions import agree, respelled, rewriting

_SPOT = record(
    ("file",),
    file=described(
        "A path from the root. Given alone, the whole file is the version.", {**TEXT, "format": "repo-path"}
    ),
    key=described("The value's place in a YAML, TOML or JSON file, such as `project.version`.", TEXT),
    pattern=described(
        "A Python regular expression. Its group `version`, or else its first group, is the version.",
        {**TEXT, "format": "regex"},
    ),
)
_GROUP = record(
    ("source", "mirrors"),
    source=described("Where the true version is.", _SPOT),
    mirrors=described("The places that must repeat it.", list_of(_SPOT)),
)


@check(
    "versions.mismatch",
    level="drift",
    reads=VERSION_FILES,
    options={"versions": described("Groups of files that must hold the same version.", list_of(_GROUP))},
    fix="safe",
    bad={"TODO": 'pyproject.toml: version = "1.4.0"\nshop/__init__.py: __version__ = "1.3.2"'},
    good={"TODO": 'pyproject.toml: version = "1.4.0"\nshop/__init__.py: __version__ = "1.4.0"'},
)
def mismatch(repo: Repo) -> Iterator[Finding]:
    """A file repeats a version and disagrees with its source.

    A release that changes one copy of its version ships under two numbers, and a stale lock file fails `--locked`
    builds.

    Applies: Groups under `versions` in the config; a manifest and its lock file's own entry; a plugin and its
    marketplace entry; and, in a commit or pull request, a package's version files that agreed before it.
    """
    applies = False
    said = set()
    for item in _everything(repo):
        applies = True
        if isinstance(item, Pair):
            if agree(item.source, item.mirror):
                continue
            finding = _finding(item)
        else:
            finding = unreadable(CHECK, item) if isinstance(item, Unreadable) else item
        if (where := (finding.path, finding.line, finding.column, finding.subject)) not in said:
            said.add(where)
            yield finding
    if not applies:
        raise NotApplicable("no group is configured, and no file is known to repeat a version")


def _everything(repo: Repo) -> Iterator[Pair | Finding | Unreadable]:
    """A value that a group governs answers to that group alone."""
    groups = configured_groups(repo)
    try:
        groups += livespec_groups(repo)
    except Unreadable as error:
        yield error
    governed: set[tuple[str, Keys]] = set()
    for group in groups:
        for item in group_pairs(repo.tree, group):
            if isinstance(item, Pair):
                governed.update((value.path, value.keys) for value in (item.source, item.mirror))
            yield item
    for pair in (*lock_pairs(repo), *marketplace_pairs(repo)):
        if not (isinstance(pair, Pair) and pair.mirror.keys and (pair.mirror.path, pair.mirror.keys) in governed):
            yield pair
    if repo.change.base is not None:
        yield from parted_pairs(repo, repo.change.base, {path for path, _ in governed})


def _finding(pair: Pair) -> Finding:
    """The subject is the stale value alone, so a file that was already behind is not new when the source moves on."""
    source, mirror = pair.source, pair.mirror
    wanted = respelled(mirror, source.text)
    remedy = f"write {wanted} here, or correct {source.path}"
    return found(
        CHECK,
        mirror.document.place(*mirror.span),
        mirror.text,
        f"the version is {mirror.text or 'empty'}, but {source.path}:{source.line} has {source.text}",
        evidence=pair.reason,
        remedy=f"run `{pair.command}`" if pair.command else remedy,
        confidence=pair.confidence,
        related=[Related(source.path, source.line, f"the source of {source.text}")],
        edits=rewriting(mirror, source.text) if pair.editable and pair.confidence == "high" else (),
    )
