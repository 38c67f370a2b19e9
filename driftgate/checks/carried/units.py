"""Files, sections, jobs and trees against the hub's canonicals."""

from collections.abc import Callable, Iterator
from functools import partial

from driftgate.checks.carried import SHARED_FILES
from driftgate.core.check import Level, check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.core.lazy import memoized
from driftgate.hub.standard import OwnedTree
from driftgate.hub.units import Unit, digest_in, digest_of, span_of
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP


def _copies(repo: Repo, findings: list[Finding]) -> list[Finding]:
    from driftgate.checks.carried.vendor import vendoring_edits, with_edits

    return [with_edits(finding, partial(vendoring_edits, repo, finding)) for finding in findings]


def deletions(repo: Repo, findings: list[Finding]) -> list[Finding]:
    from driftgate.checks.carried.inbound import with_deletions

    return with_deletions(repo, findings)


@check(
    "carried.missing",
    level="defect",
    reads=SHARED_FILES,
    needs=("standard",),
    fix="safe",
    repair=_copies,
    unless=NOT_SET_UP,
    bad={"TODO": "The hub declares SECURITY.md, and the repository has none."},
    good={"TODO": "SECURITY.md is copied from the hub."},
)
def missing(repo: Repo) -> Iterator[Finding]:
    """A file, section, job or folder that the hub requires is absent.

    Agents and CI rely on the baseline being there. An absent file is a defect. An absent section or interface workflow
    is drift, since it may only have been renamed.

    Applies: The hub's `spec/files.json` declares something for this repository.
    """
    return _of(repo, "carried.missing", lambda unit: True)


@check(
    "carried.stale",
    level="drift",
    reads=SHARED_FILES,
    needs=("standard",),
    fix="safe",
    repair=_copies,
    bad={"TODO": "## Releases\nTag from main."},
    good={"TODO": "## Releases\nTag from main, and sign the tag."},
)
def stale(repo: Repo) -> Iterator[Finding]:
    """A verbatim copy equals an earlier revision of the hub's canonical.

    The hub has moved on and the copy has not. Nobody edited it, so replacing it loses nothing.

    Applies: The hub declares a verbatim file, section, job or tree for this repository.
    """
    return _of(repo, "carried.stale", _is_verbatim)


@check(
    "carried.modified",
    level="drift",
    reads=SHARED_FILES,
    needs=("standard",),
    repair=_copies,
    bad={"TODO": "## Releases\nTag from any branch."},
    good={"TODO": "## Releases\nTag from main, and sign the tag."},
)
def modified(repo: Repo) -> Iterator[Finding]:
    """A verbatim copy matches no revision of the hub's canonical.

    Someone changed shared text in one repository. The change belongs in the hub, or nowhere.

    Applies: The hub declares a verbatim file, section, job or tree for this repository.
    """
    return _of(repo, "carried.modified", _is_verbatim)


@check(
    "carried.differs",
    level="drift",
    reads=SHARED_FILES,
    needs=("standard",),
    repair=_copies,
    bad={"TODO": "git clone --depth 1 https://github.com/acme/standards"},
    good={"TODO": "git clone https://github.com/acme/standards"},
)
def differs(repo: Repo) -> Iterator[Finding]:
    """A verbatim copy differs, and the hub lacks the history to say whether it is stale or modified.

    The difference is certain and its cause is not, so the copy must be read before it is replaced.

    Applies: The hub is a shallow clone or a plain folder, or the lock was written from one.
    """
    return _of(repo, "carried.differs", _is_verbatim)


@check(
    "carried.extra",
    level="drift",
    reads=SHARED_FILES,
    needs=("standard",),
    repair=deletions,
    bad={"TODO": ".github/skills/retired/SKILL.md is in the repository alone."},
    good={"TODO": "The file is deleted, or added to the hub."},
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
                yield ruled(repo, path, found("carried.extra", Place(path), "", message, remedy=remedy))


def ruled(repo: Repo, label: str, finding: Finding) -> Finding:
    """The finding, with what the hub's ledger says of this unit."""
    ruling = next((r for r in repo.standard.rulings if r.unit.casefold() == label.casefold()), None)
    if ruling is None or finding.level == "unverified":
        return finding
    finding = finding._replace(evidence="; ".join(filter(None, [finding.evidence, ruling.said])))
    if ruling.disposition == "accepted":
        return finding._replace(level="note", remedy="none: the hub accepts this difference")
    return finding


def unless_hub(repo: Repo) -> None:
    if repo.membership.is_hub:
        raise NotApplicable("this repository is the hub")


def _is_verbatim(unit: Unit) -> bool:
    return unit.fidelity == "verbatim"


def _of(repo: Repo, check: str, governs: Callable[[Unit], bool]) -> Iterator[Finding]:
    if not any(map(governs, repo.standard.units)):
        raise NotApplicable("the hub declares nothing of this kind for this repository")
    return (finding for finding in _compare(repo) if finding.check == check)


@memoized
def _compare(repo: Repo) -> list[Finding]:
    standard = repo.standard
    absent_trees = [tree for tree in standard.trees if _wholly_absent(repo, tree)]
    findings = [ruled(repo, tree.target, _absent_tree(tree)) for tree in absent_trees]
    covered = tuple(tree.target + "/" for tree in absent_trees)
    for unit in standard.units:
        if unit.kind == "tree-file" and unit.path.startswith(covered):
            continue
        try:
            findings += [ruled(repo, unit.label, finding) for finding in _compare_unit(repo, unit)]
        except Unreadable as error:
            findings += [unreadable(check, error) for check in ("carried.missing", "carried.stale", "carried.modified")]
    return findings


def _wholly_absent(repo: Repo, tree: OwnedTree) -> bool:
    has_files = any(unit.path.startswith(tree.target + "/") for unit in repo.standard.units)
    return has_files and repo.tree.resolve(tree.target) is None and not repo.tree.opaque(tree.target)


def _absent_tree(tree: OwnedTree) -> Finding:
    message = "the hub requires this folder, and it is absent"
    return found("carried.missing", Place(tree.target), "", message, remedy=f"copy {tree.source}/ from the hub")


def _compare_unit(repo: Repo, unit: Unit) -> Iterator[Finding]:
    path = repo.tree.real_file(unit.path)
    if path is None:
        if repo.tree.opaque(unit.path):
            raise Unreadable(unit.path, "it leads out of the repository, or into a submodule")
        is_wanted_folder = not _is_verbatim(unit) and repo.tree.resolve(unit.path) is not None
        if not unit.name and not is_wanted_folder:
            yield _absent(unit, unit.path)
        return
    place = Place(path, 1)
    if unit.name:
        document = repo.tree.document(path)
        span = span_of(unit, document)
        if span is None:
            yield _absent(unit, path)
            return
        place = document.place(*span)._replace(column=None)
    if _is_verbatim(unit):
        yield from _compare_content(repo, unit, path, place)


def _absent(unit: Unit, path: str) -> Finding:
    if unit.name:
        message = f"the hub requires {_noun(unit)}, and it is absent"
        remedy = f"copy the {unit.kind} from the hub's {unit.source}"
        return found("carried.missing", Place(path), unit.name, message, remedy=remedy, level="drift")
    remedy = (
        f"copy {unit.source} from the hub" if _is_verbatim(unit) else f"add it; the hub's {unit.source} is the model"
    )
    if unit.fidelity == "presence" and unit.source == unit.path:
        remedy = "add it"
    level: Level = "drift" if unit.fidelity == "interface" else "defect"
    return found(
        "carried.missing", Place(path), "", "the hub requires this file, and it is absent", remedy=remedy, level=level
    )


def _compare_content(repo: Repo, unit: Unit, path: str, place: Place) -> Iterator[Finding]:
    noun, canonical = _noun(unit), f"the hub's {unit.source}"
    if unit.digest is None:
        message = f"{noun} cannot be compared: the hub declares it verbatim and lacks it"
        for check_id in "carried.stale", "carried.modified":
            yield found(check_id, place, unit.name, message, remedy=f"restore it in {canonical}", level="unverified")
        return
    digest = digest_in(unit, repo.tree, path)
    if digest == unit.digest:
        return
    if digest and digest in repo.standard.past(unit):
        message, evidence = f"{noun} is behind the hub", f"it equals an earlier revision of {canonical}"
        yield found(
            "carried.stale", place, unit.name, message, evidence=evidence, remedy=f"replace it from {canonical}"
        )
    elif repo.standard.has_history():
        message = f"{noun} was changed here"
        evidence = _hidden_difference(repo, unit, path) or f"it matches no revision of {canonical}"
        remedy = f"restore it from {canonical}, and propose the change there"
        yield found("carried.modified", place, unit.name, message, evidence=evidence, remedy=remedy)
    else:
        blind = "the hub is shallow or has no history, so stale cannot be told from modified"
        remedy = f"compare it with {canonical}, then replace it"
        yield found("carried.differs", place, unit.name, f"{noun} differs from the hub", evidence=blind, remedy=remedy)
        for check_id in "carried.stale", "carried.modified":
            remedy = "use a full clone of the hub (`git fetch --unshallow`), and write the lock from it"
            yield found(check_id, Place(), "", blind, remedy=remedy, level="unverified")


def _hidden_difference(repo: Repo, unit: Unit, path: str) -> str | None:
    """Names a difference that nobody would see with the two files side by side."""
    if unit.name:
        return None
    try:
        text = repo.tree.document(path).text
    except Unreadable:
        return None
    clean = {"line ends or encoding": text, "final newline": text.rstrip("\n") + "\n"}
    for cause, content in clean.items():
        if digest_of(unit, content.encode()) == unit.digest:
            return f"it differs from the hub's {unit.source} only in its {cause}"
    return None


def _noun(unit: Unit) -> str:
    return f'the {unit.kind} "{unit.name}"' if unit.name else "this file"
