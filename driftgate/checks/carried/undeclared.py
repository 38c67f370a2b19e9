"""What a repository has that the hub's manifest does not give it."""

from collections.abc import Iterator

from driftgate.checks.carried import SHARED_FILES
from driftgate.checks.carried.units import deletions, ruled, unless_hub
from driftgate.core.check import check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.formats.markdown import headings, opens_section
from driftgate.hub.divergences import Ruling, read_gaps
from driftgate.hub.manifests import Hub
from driftgate.hub.standard import FILES, undeclared_paths
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP


@check(
    "carried.undeclared-section",
    level="note",
    reads=SHARED_FILES,
    needs=("standard",),
    unless=NOT_SET_UP,
    bad={"TODO": "## Old release rules"},
    good={"TODO": "The section is removed, kept knowingly, or declared in the hub."},
)
def sections(repo: Repo) -> Iterator[Finding]:
    """A file whose sections the hub declares has a level-2 heading that the hub does not name.

    It may be the repository's own, or a leftover of shared text that has since moved.

    Applies: The hub declares sections of a Markdown file that this repository has. The hub itself is exempt.
    """
    unless_hub(repo)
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
                yield ruled(repo, f"{path} > {heading.text}", finding)


@check(
    "carried.hub-only",
    level="drift",
    reads=SHARED_FILES,
    needs=("standard",),
    repair=deletions,
    unless=NOT_SET_UP,
    bad={"TODO": "scripts/configure.sh was copied from the hub, whose ledger retires it."},
    good={"TODO": "The copy is deleted, and the hub's is run."},
)
def hub_only(repo: Repo) -> Iterator[Finding]:
    """The repository has a file that the hub tracks and gives to no member.

    Nothing keeps such a copy current. It is drift only where the hub's ledger says `retire`. Otherwise it is a note,
    since the file may be the repository's own.

    Applies: The hub has `spec/files.json`. The hub itself is exempt.
    """
    # The lock holds only the retired paths, so the notes need the hub itself.
    unless_hub(repo)
    retired, hub = repo.standard.retired, repo.membership.hub
    if not retired and (hub is None or hub.manifest_path(FILES) is None):
        raise NotApplicable("the hub has no manifest of files" if hub else "the lock lists no retired file")
    findings = [_retire(gap) for gap in retired if gap.unit in repo.tree.entries]
    if hub:
        findings += _untriaged(repo, hub)
    return (ruled(repo, finding.path or "", finding) for finding in findings)


def _retire(gap: Ruling) -> Finding:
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
