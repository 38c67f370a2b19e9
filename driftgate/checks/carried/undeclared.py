"""The files and sections that a repository has, and that the hub's manifest does not give it."""

from collections.abc import Iterator

from driftgate.checks.carried import SHARED_FILES
from driftgate.checks.carried.copies import exempt_the_hub, with_ruling
from driftgate.core.check import check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.formats.markdown import headings, opens_section
from driftgate.hub.divergences import Ruling, read_gaps
from driftgate.hub.files import FILES
from driftgate.hub.manifests import Hub
from driftgate.hub.standard import undeclared_paths
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP


def _delete(repo: Repo, findings: list[Finding]) -> list[Finding]:
    from driftgate.checks.carried.deleting import with_deletions

    return with_deletions(repo, findings)


@check(
    "carried.extra",
    level="drift",
    reads=SHARED_FILES,
    needs=("standard",),
    repair=_delete,
    bad={
        "hub:spec/files.yml": "trees: [{source: skills, prune: true}]\n",
        "hub:skills/review/SKILL.md": "# Review\n",
        "skills/review/SKILL.md": "# Review\n",
        "skills/deploy/SKILL.md": "# Deploy\n",
    },
    good={"skills/deploy/SKILL.md": None},
)
def extra(repo: Repo) -> Iterator[Finding]:
    """A folder that the hub owns holds a file that the hub lacks.

    The file was retired from the hub or added in the wrong place, and agents still read it.

    Applies: The hub declares a tree with `prune` for this repository.
    """
    pruned = [tree for tree in repo.standard.trees if tree.prune]
    if not pruned:
        raise NotApplicable("the hub prunes no tree here")
    declared = {repo.tree.follow(unit.path) for unit in repo.standard.units}
    for tree in pruned:
        folder = repo.tree.resolve(tree.target)
        for path, relative in repo.tree.files_under(folder) if folder is not None else ():
            if path not in declared and tree.includes(relative):
                declared.add(path)
                message = f"the hub owns {tree.target}/ and has no such file"
                remedy = f"delete it, or add it to {tree.source}/ in the hub"
                yield with_ruling(repo, path, found("carried.extra", Place(path), "", message, remedy=remedy))


@check(
    "carried.undeclared-section",
    level="note",
    reads=SHARED_FILES,
    needs=("standard",),
    unless=NOT_SET_UP,
    bad={
        "hub:spec/files.yml": "baseline: [{path: AGENTS.md, sections: [Releases]}]\n",
        "AGENTS.md": "## Releases\nTag from main.\n\n## Old release rules\nTag from any branch.\n",
    },
    good={"AGENTS.md": "## Releases\nTag from main.\n"},
)
def sections(repo: Repo) -> Iterator[Finding]:
    """A file whose sections the hub declares has a level-2 heading that the hub does not name.

    It may be the repository's own, or a leftover of shared text that has since moved.

    Applies: The hub declares sections of a Markdown file that this repository has. The hub itself is exempt.
    """
    exempt_the_hub(repo)
    declared: dict[str, set[str]] = {}  # by real file, since two declared paths may lead to one
    for path, names in repo.standard.outlines.items():
        if real := repo.tree.real_file(path):
            declared.setdefault(real, set()).update(map(str.casefold, names))
    if not declared:
        raise NotApplicable("no file here has sections that the hub declares")
    for path, known in declared.items():
        try:
            document = repo.tree.document(path)
        except Unreadable as error:
            yield unreadable("carried.undeclared-section", error)
            continue
        for heading in filter(opens_section, headings(document)):
            if known.isdisjoint((heading.text.casefold(), heading.plain.casefold())):
                message = f'the hub does not declare the section "{heading.text}"'
                remedy = "keep it if it is this repository's own; remove it if it repeats what the hub now says"
                place = Place(path, document.line_at(heading.start))
                finding = found("carried.undeclared-section", place, heading.text, message, remedy=remedy)
                yield with_ruling(repo, f"{path} > {heading.text}", finding)


@check(
    "carried.hub-only",
    level="drift",
    reads=SHARED_FILES,
    needs=("standard",),
    repair=_delete,
    unless=NOT_SET_UP,
    bad={
        "hub:spec/files.yml": "baseline: []\n",
        "hub:spec/divergences.yml": "gaps: [{path: configure.sh, disposition: retire, reason: Run the hub's.}]\n",
        "hub:configure.sh": "pre-commit install\n",
        "configure.sh": "pre-commit install\n",
    },
    good={"configure.sh": None},
)
def hub_only(repo: Repo) -> Iterator[Finding]:
    """The repository has a file that the hub tracks and gives to no member.

    Nothing keeps such a copy current. It is drift only where the hub's `spec/divergences.json` says `retire`.
    Otherwise it is a note, since the file may be the repository's own.

    Applies: The hub has `spec/files.json`. The hub itself is exempt.
    """
    exempt_the_hub(repo)
    retired, hub = repo.standard.retired, repo.membership.hub
    if not retired and (hub is None or hub.manifest_path(FILES) is None):
        raise NotApplicable("the hub has no manifest of files" if hub else "the lock lists no retired file")
    findings = [_retired(gap) for gap in retired if gap.unit in repo.tree.entries]
    if hub:  # the lock holds only the retired paths
        findings += _untriaged(repo, hub)
    return (with_ruling(repo, finding.path or "", finding) for finding in findings)


def _retired(gap: Ruling) -> Finding:
    message = "the hub hosts this file, and has retired its members' copies"
    remedy = "delete it, and point what refers to it at the hub's"
    return found("carried.hub-only", Place(gap.unit), "", message, evidence=gap.reason, remedy=remedy)


def _untriaged(repo: Repo, hub: Hub) -> Iterator[Finding]:
    gaps = read_gaps(hub)
    for path in sorted(undeclared_paths(hub) & repo.tree.entries.keys()):
        gap = gaps.get(path, Ruling(path, "", ""))
        if gap.disposition not in ("accepted", "retire"):
            message = "the hub has a file at this path too, and does not declare it"
            remedy = "have the hub declare it, or rule on it under `gaps` in its spec/divergences.json"
            said = gap.said if path in gaps else ""
            yield found("carried.hub-only", Place(path), "", message, evidence=said, remedy=remedy, level="note")
